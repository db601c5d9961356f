//! Builds each program with gcc and with clang for WebAssembly, and lists them for the macro.

#[path = "builds/tool.rs"]
mod tool;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use tool::run;

fn to_wasm(source: &Path, wasm: &Path) {
    let flags = "--target=wasm32 -O2 -fwrapv -mbulk-memory -nostdlib -w -Wl,--no-entry \
                 -Wl,--export=bench -Wl,--export-if-defined=add -Wl,--allow-undefined -o";
    run("clang", flags, &[wasm, source, Path::new("programs/allocator.c")]);
}

fn main() {
    println!("cargo::rerun-if-changed=programs");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let mut list = String::from("programs! {\n");
    for set in ["tuned", "unseen", "heap"] {
        let entries = std::fs::read_dir(Path::new("programs").join(set)).unwrap();
        let mut sources: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        sources.sort();
        for source in sources {
            let name = source.file_stem().unwrap().to_str().unwrap();
            let (object, wasm) = (out.join(format!("{name}.o")), out.join(format!("{name}.wasm")));
            run("gcc", "-O2 -fwrapv -w -c -o", &[&object, &source]);
            run(
                "objcopy",
                &format!("--redefine-sym bench={name}_by_gcc -G {name}_by_gcc"),
                &[&object],
            );
            println!("cargo::rustc-link-arg={}", object.display());
            to_wasm(&source, &wasm);
            writeln!(list, "{name} {name}_by_gcc {set:?} {source:?} {wasm:?};").unwrap();
        }
    }
    std::fs::write(out.join("programs.rs"), list + "}").unwrap();
    to_wasm(Path::new("programs/boundary.c"), &out.join("boundary.wasm"));
    // Without the flag, gcc would drop the calls that are to be timed.
    let object = out.join("library_paths.o");
    run(
        "gcc",
        "-O2 -fwrapv -fno-builtin -w -c -o",
        &[&object, Path::new("programs/library_paths.c")],
    );
    println!("cargo::rustc-link-arg={}", object.display());
    println!("cargo::rustc-link-arg=-lm");
}
