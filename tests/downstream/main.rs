//! Crates that depend on cminus in ways that this one cannot.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Writes a crate with this manifest, in which `CMINUS` stands for where cminus is.
fn new_crate(name: &str, manifest: &str, files: &[(&str, &str)]) -> PathBuf {
    let (root, folder) =
        (env!("CARGO_MANIFEST_DIR"), Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    let manifest = manifest.replace("CMINUS", &format!("path = {root:?}"));
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(
        folder.join("Cargo.toml"),
        format!("[workspace]\n[package]\nname = '{name}'\n{manifest}"),
    )
    .unwrap();
    fs::copy(Path::new(root).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    files.iter().for_each(|(path, text)| fs::write(folder.join(path), text).unwrap());
    folder
}

fn cargo(folder: &Path, args: &str) -> Output {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("downstream");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(args.split(' '))
        .env("CARGO_TARGET_DIR", target)
        .current_dir(folder)
        .output()
        .unwrap()
}

#[track_caller]
fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

const STRICT: &str = r#"//! A strict crate.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_results, clippy::pedantic)]

fn twice(n: i32) -> i32 { 2 * n }

static PROGRAM: c::Program = c::cminus! { #include "answer.c" };

c::cminus! {
    /// A module.
    pub mod module {
        struct point { int x; };
        int total, unused;
        int twice(int n);
        int add(struct point p) { return total += twice(p.x); }
    }
}

fn main() {
    let closure = c::cminus! { || { #include "answer.c" } };
    let sum = module::State::new().add(module::point { x: 2 });
    println!("{:?} {:?} {sum:?}", PROGRAM.run(), closure());
}
"#;

#[test]
fn a_strict_crate_of_2021_renames_it_and_rebuilds_when_a_file_changes() {
    let manifest = "edition = '2021'\n[dependencies]\nc = { package = 'cminus', CMINUS }";
    let answer = "int f(int n) { return n ? f(n - 1) + 1 : 0; } return f(9000);";
    let folder =
        new_crate("strict", manifest, &[("src/main.rs", STRICT), ("src/answer.c", answer)]);
    assert_eq!(stdout(cargo(&folder, "run")), "Ok(9000) Ok(9000) Ok(4)\n");
    fs::write(folder.join("src/answer.c"), "return 7;").unwrap();
    assert_eq!(stdout(cargo(&folder, "run")), "Ok(7) Ok(7) Ok(4)\n");
}

#[test]
#[ignore = "needs clippy and rustfmt"]
fn clippy_and_rustfmt_leave_it_alone() {
    let manifest = "edition = '2024'\n[dependencies]\nc = { package = 'cminus', CMINUS }";
    let folder =
        new_crate("linted", manifest, &[("src/main.rs", STRICT), ("src/answer.c", "return 7;")]);
    ["fmt", "clippy", "doc --no-deps"]
        .into_iter()
        .for_each(|args| _ = stdout(cargo(&folder, args)));
    assert_eq!(stdout(cargo(&folder, "run")), "Ok(7) Ok(7) Ok(4)\n");
}

const BARE: &str = r#"#![no_std]
cminus::cminus! { mod sums {
    int table[SIZE];
    int sum(int n) { return n ? sum(n - 1) + ++table[n % SIZE] : 0; }
} }

#[unsafe(no_mangle)]
extern "C" fn sum(n: i32) -> i32 { sums::State::new().sum(n).unwrap_or(-1) }

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
"#;

#[test]
fn a_static_library_needs_no_allocator_and_its_variables_must_fit() {
    let manifest = "edition = '2024'\n[lib]\ncrate-type = ['staticlib']\n\
                    [profile.dev]\npanic = 'abort'\n\
                    [dependencies]\ncminus = { CMINUS, default-features = false }";
    let build = |size| {
        cargo(&new_crate("bare", manifest, &[("src/lib.rs", &BARE.replace("SIZE", size))]), "build")
    };
    stdout(build("100"));
    assert!(
        String::from_utf8_lossy(&build("100000").stderr)
            .contains("must fit in CMINUS_STACK_BUDGET")
    );
}

#[test]
fn without_std_the_stack_interpreter_runs_and_deep_recursion_traps() {
    let manifest = "edition = '2024'\n[dependencies]\n\
                    cminus = { CMINUS, default-features = false, features = ['alloc'] }";
    let main = "fn main() {
        let mut machine = cminus::Machine::new(&cminus::cminus! { printi(6 * 7); });
        let deep = cminus::cminus! { |int n| -> int {
            int f(int n) { return n ? f(n - 1) + 1 : 0; }
            return f(n);
        } };
        let trap = deep(100_000).unwrap_err().kind();
        print!(\"{:?} {:?} {trap:?} {}\", machine.run(), deep(10), machine.console().text());
    }";
    let folder = new_crate("alloc_only", manifest, &[("src/main.rs", main)]);
    assert_eq!(stdout(cargo(&folder, "run")), "Ok(0) Ok(10) StackOverflow 42\n");
    assert!(!stdout(cargo(&folder, "tree")).contains("cminus-engine"));
}

const SMALL_THREAD: &str = r#"
static WORK: cminus::Program = cminus::cminus! {
    #define FOUR(s) s s s s
    #define MANY(s) FOUR(FOUR(FOUR(FOUR(FOUR(s)))))
    int a[1000];
    int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
    int spin(int n) { int x = 0; while (x * x < n * n) x++; return x; }
    int straight(int n) { MANY(n += a[n & 7] + 1;) return n; }
    int batched(int n) {
        for (int i = 0; i < n; i++) a[i] = i;
        return a[n - 1];
    }
};

fn main() {
    let work = || {
        let mut machine = cminus::Machine::new(&WORK);
        [("depth", 100_000), ("spin", 40_000), ("straight", 1), ("batched", 1000)]
            .map(|(name, n)| machine.call::<i32>(name, (n,)).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    print!("{:?}", thread.spawn(work).unwrap().join().unwrap());
}
"#;

#[test]
fn the_vm_runs_on_a_small_thread_when_its_tail_calls_are_not_made() {
    let manifest = "edition = '2024'\n[dependencies]\ncminus = { CMINUS }";
    let folder = new_crate("small_thread", manifest, &[("src/main.rs", SMALL_THREAD)]);
    for args in ["run", "run --release --config build.rustflags=['-Copt-level=0']"] {
        assert_eq!(stdout(cargo(&folder, args)), "[100000, 40000, 1025, 999]");
    }
}

#[test]
fn an_included_file_leaves_no_absolute_path_in_the_binary() {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let private = scratch.join("private_folder");
    fs::create_dir_all(&private).unwrap();
    let inner = r#"cminus::cminus! { pub mod inner { #include "relative.c" } }"#;
    fs::write(private.join("inner.rs"), inner).unwrap();
    fs::write(private.join("relative.c"), "int f(int n) { return 1 / n; }").unwrap();
    fs::write(private.join("absolute.c"), "int n; return 1 / n;").unwrap();
    let main = format!(
        r#"#[path = {:?}] mod outer;
        static PROGRAM: cminus::Program = cminus::cminus! {{ #include "{}" }};
        fn main() {{
            println!("{{}}", outer::inner::f(0).unwrap_err().position().file);
            println!("{{}}", PROGRAM.run().unwrap_err().trap().unwrap().position().file);
        }}"#,
        private.join("inner.rs"),
        private.join("absolute.c").display().to_string().replace('\\', "/"),
    );
    let manifest = "edition = '2024'\n[dependencies]\n\
                    cminus = { CMINUS, default-features = false, features = ['std'] }";
    let folder = new_crate("remapped", manifest, &[("src/main.rs", &main)]);
    let flags = format!("--remap-path-prefix={}=shown", private.display());
    fs::write(folder.join("flags"), flags).unwrap();
    stdout(cargo(&folder, "rustc -- @flags"));
    let binary = scratch.join(format!("downstream/debug/remapped{}", std::env::consts::EXE_SUFFIX));
    let printed = stdout(Command::new(&binary).output().unwrap());
    assert_eq!(printed.replace('\\', "/"), "shown/relative.c\nabsolute.c\n");
    assert!(!String::from_utf8_lossy(&fs::read(binary).unwrap()).contains("private_folder"));
}

/// Copies the text files of a folder, as Git on Windows may check them out.
fn copy_with_crlf(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for name in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name()) {
            copy_with_crlf(&from.join(&name), &to.join(&name));
        }
    } else if let Ok(text) = fs::read_to_string(from) {
        fs::write(to, text.lines().flat_map(|line| [line, "\r\n"]).collect::<String>()).unwrap();
    }
}

#[test]
#[ignore = "builds a second copy of the compiler"]
fn a_checkout_with_crlf_line_ends_has_the_whole_library() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let checkout = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crlf_checkout");
    fs::create_dir_all(&checkout).unwrap();
    for part in [
        "Cargo.toml",
        "src",
        "examples",
        "cminus-compiler",
        "cminus-engine",
        "cminus-macros",
        "cminus-core",
        "cminus-listing",
        "cminus-native",
        "cminus-runtime",
    ] {
        copy_with_crlf(&root.join(part), &checkout.join(part));
    }
    let manifest = format!(
        "edition = '2024'\n[dependencies]\n\
         cminus = {{ path = {checkout:?}, default-features = false, features = ['std'] }}"
    );
    let main = r#"fn main() {
        let print = cminus::cminus! { || {
            #include <limits.h>
            #define TEXT "four"
            printf("%d %zu %s", INT_MAX, strlen(TEXT), __TIME__);
        } };
        print().unwrap();
    }"#;
    let folder = new_crate("crlf", &manifest, &[("src/main.rs", &main.replace('\n', "\r\n"))]);
    assert_eq!(stdout(cargo(&folder, "run")), "2147483647 4 00:00:00");
}

#[test]
fn the_examples_do_not_build_cranelift() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let tree = stdout(cargo(root, "tree --package cminus-examples"));
    assert!(tree.contains("cminus-macros") && !tree.contains("cranelift"), "{tree}");
}

#[test]
fn without_alloc_a_state_holds_its_heap() {
    let manifest =
        "edition = '2024'\n[dependencies]\ncminus = { CMINUS, default-features = false }";
    let main = include_str!("inline_heap.rs");
    let folder = new_crate("inline_heap", manifest, &[("src/main.rs", main)]);
    assert_eq!(stdout(cargo(&folder, "run")), "1 20 300 \n");

    let main = "fn sample() -> Result<i32, std::fmt::Error> { Ok(1) }
                cminus::cminus! { mod m { int sample(void); int f(void) { return sample(); } } }
                fn main() {}";
    let refused = cargo(&new_crate("typed_error", manifest, &[("src/main.rs", main)]), "check");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("an error is a `&'static str`"));
}
