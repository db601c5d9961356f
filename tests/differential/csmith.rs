//! Small programs from Csmith, with pointers, unions, bit-fields and packed structs.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const OPTIONS: &str = "--no-argc --concise --pointers --unions --bitfields --packed-struct \
    --max-funcs 3 --max-block-depth 3 --max-block-size 3 --max-expr-complexity 5 \
    --max-array-dim 2 --max-array-len-per-dim 4 --max-pointer-depth 3";

/// Below these many bytes a program tests little, and above them it takes rustc long.
const SIZES: std::ops::Range<usize> = 2_500..14_000;

/// What stands for csmith.h, which is many times the size of a program.
const PRELUDE: &str = r#"#include <inttypes.h>
#include <stdio.h>
static uint64_t crc32_context;
static void mix(uint64_t x) { crc32_context = (crc32_context ^ x) * 0x9e3779b97f4a7c15u + 1; }
static void show(void) { printf("%" PRIx64 "\n", crc32_context); }
#define transparent_crc(x, name, flag) mix(x)
#define platform_main_begin()
#define crc32_gentab()
#define platform_main_end(sum, flag) show()
#define printf(...) 0
"#;

/// The program of this seed, unless its size is unsuitable. Csmith leaves a file in `folder`.
pub fn program(seed: u64, folder: &Path) -> Option<String> {
    let mut csmith = Command::new("csmith");
    csmith.args(OPTIONS.split_whitespace()).args(["--seed", &seed.to_string()]);
    let run = csmith.current_dir(folder).output().expect("csmith is installed");
    let text = String::from_utf8(run.stdout).unwrap();
    let (_, body) = text.split_once("#include \"csmith.h\"")?;
    let words = body.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let operators = BTreeSet::from_iter(words.filter(|word| word.starts_with("safe_")));
    let operators = String::from_iter(operators.into_iter().map(operator));
    (run.status.success() && SIZES.contains(&body.len()))
        .then(|| [PRELUDE, &operators, body].concat())
}

/// Defines an operator such as `safe_add_func_int8_t_s_s`, for all operands under `-fwrapv`.
fn operator(name: &str) -> String {
    let (operation, types) = name.split_once("_func_").expect("it has a type");
    let ty = &types[..types.find("_t").expect("it is an integer") + 2];
    let value = match operation {
        "safe_unary_minus" => return format!("static {ty} {name}({ty} a) {{ return -a; }}\n"),
        "safe_add" => "a + b",
        "safe_sub" => "a - b",
        "safe_mul" => "a * b",
        "safe_div" => "b == 0 || b + 1 == 0 ? a : a / b",
        "safe_mod" => "b == 0 || b + 1 == 0 ? a : a % b",
        "safe_lshift" => "(uint64_t)a << (b & 31)",
        "safe_rshift" => "a >> (b & 31)",
        _ => panic!("{name} is unknown"),
    };
    format!("static {ty} {name}({ty} a, {ty} b) {{ return {value}; }}\n")
}
