//! Fetches the chosen libraries, builds them for the peers, and writes their modules' macro calls.

mod recipes;
mod tool;

use recipes::Recipe;
use std::path::{Path, PathBuf};
use std::{env, fs};
use tool::run;

const LOADS: &str = "../libraries";
/// Without contraction, all contenders round alike.
const FLAGS: &str = "-O2 -fwrapv -ffp-contract=off -w";
const WASM_FLAGS: &str = "--target=wasm32-wasi -mbulk-memory -nostartfiles -Iwasi wasi/stubs.c \
    -D_Thread_local= -D__thread= -D_WASI_EMULATED_SIGNAL \
    -D_WASI_EMULATED_PROCESS_CLOCKS -lwasi-emulated-process-clocks \
    -Wl,--no-entry,--export=bench,--strip-all,-z,stack-size=1048576";

/// Copies the loads beside the packages. A file of data becomes numbers that C can include.
fn copy_loads(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let source = entry.path();
        let copy = to.join(entry.file_name());
        if source.is_dir() {
            copy_loads(&source, &copy);
        } else if source.extension().is_some_and(|ending| ending == "c" || ending == "h") {
            fs::copy(source, copy).unwrap();
        } else {
            let bytes = fs::read(source).unwrap();
            let numbers = String::from_iter(bytes.iter().map(|byte| format!("{byte},\n")));
            fs::write(copy.with_added_extension("inc"), numbers).unwrap();
        }
    }
}

fn fetch(recipes: &[&Recipe]) {
    let mut manifest = "[workspace]\n[package]\nname = 'sources'\nedition = '2024'\n\
                        [lib]\npath = 'Cargo.toml'\n[dependencies]\n"
        .to_owned();
    manifest.extend(
        recipes.iter().map(|recipe| format!("{} = {:?}\n", recipe.package, recipe.version)),
    );
    fs::write("Cargo.toml", manifest).unwrap();
    run(env!("CARGO"), "vendor -q", &[]);
}

/// Builds a library in the current folder, `out`, and gives its `Library` as Rust.
fn build(recipe: &Recipe, out: &Path) -> String {
    let Recipe { name, set, package, .. } = recipe;
    let folder = format!("vendor/{package}/{}", recipe.folder);
    let mut files = vec![format!("{name}_load.c")];
    files.extend(recipe.files.split_whitespace().map(|file| format!("{folder}/{file}.c")));
    let defines = [&["NDEBUG"], recipe.defines].concat();
    let input = format!("{FLAGS} -I{folder} -D{} {}", defines.join(" -D"), files.join(" "));

    run("gcc", &format!("{input} -r -o {name}.o"), &[]);
    let exports = format!("--redefine-sym bench={name}_by_gcc -G {name}_by_gcc -G large_tree");
    run("objcopy", &format!("{exports} {name}.o"), &[]);
    run("ar", &format!("rcs lib{name}_by_gcc.a {name}.o"), &[]);
    println!("cargo::rustc-link-lib=static={name}_by_gcc");
    run("gcc", &format!("{input} -fsanitize=address timed_main.c -lm -o {name}_sanitized"), &[]);
    run("clang", &format!("{input} {WASM_FLAGS} -o {name}.wasm"), &[]);

    let paths = String::from_iter(files.iter().map(|file| format!("{:?},", out.join(file))));
    let options =
        format!("files({paths}), include({:?}), define({})", out.join(&folder), defines.join(","));
    let tree = if *name == "lua" { "Some(tree_builds!(plain))" } else { "None" };
    format!(
        "{{
            cminus::cminus! {{ #[c({options})] mod plain {{ int bench(int seed); int large_tree(int depth); }} }}
            cminus::cminus! {{ #[c({options}, fuel)] mod fuelled {{ int bench(int seed); }} }}
            unsafe extern \"C\" {{ safe fn {name}_by_gcc(seed: i32) -> i32; }}
            Library {{
                name: {name:?}, set: {set:?}, folder: {folder:?}, files: &{files:?}, defines: &{defines:?},
                gcc: |seed| {name}_by_gcc(seed),
                sanitized: {:?},
                module: |seed| plain::State::new().bench(seed).unwrap(),
                fuelled: |seed| fuelled::State::new().bench(seed).unwrap(),
                wasm: include_bytes!({:?}),
                large_tree: {tree},
            }}
        }},\n",
        out.join(format!("{name}_sanitized")),
        out.join(format!("{name}.wasm")),
    )
}

fn main() {
    println!("cargo::rerun-if-changed={LOADS}");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    // Clippy has nothing to say about the libraries, and would take minutes to say it.
    let is_chosen = |recipe: &&Recipe| {
        !cfg!(clippy)
            && env::var_os(format!("CARGO_FEATURE_{}", recipe.name.to_uppercase())).is_some()
    };
    let chosen = Vec::from_iter(recipes::ALL.iter().filter(is_chosen));
    copy_loads(Path::new(LOADS), &out);
    env::set_current_dir(&out).unwrap();
    if !chosen.is_empty() {
        fetch(&chosen);
    }
    let libraries = String::from_iter(chosen.iter().map(|recipe| build(recipe, &out)));
    fs::write("libraries.rs", format!("&[{libraries}]")).unwrap();
    println!("cargo::rustc-link-search={}", out.display());
}
