//! Programs at the limits of the language. Each prints 1.

use std::fmt::Write;

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn main(body: &str) -> String {
    format!("int main(void) {{ int x = getchar() + 2, a[2]; {body} }}")
}

/// `nesting` levels of each kind of nesting, and `chain` links of each kind of chain.
pub fn programs(nesting: usize, chain: usize) -> Vec<(&'static str, String)> {
    let nested = |open: &str, inner: &str, close: &str| {
        open.repeat(nesting) + inner + &close.repeat(nesting)
    };
    vec![
        ("parentheses", main(&format!("printi({});", nested("(x * ", "x", ")")))),
        ("indices", main(&format!("printi(!{});", nested("a[", "0", "]")))),
        ("blocks", main(&nested("{ int y = x;", "printi(y);", "}"))),
        ("ifs", main(&nested("if (x) {", "printi(x);", "} else x++;"))),
        (
            "loops",
            main(&nested("for (int i = 0; i < x; i++) { if (i) continue;", "printi(x);", "}")),
        ),
        (
            "macros",
            format!("#define F(a) a\n{}", main(&format!("printi({});", nested("F(", "x", ")")))),
        ),
        ("terms", main(&format!("printi(x {});", "+ a[1] ".repeat(chain)))),
        ("ands", main(&format!("printi(x {});", "&& x ".repeat(chain)))),
        ("nots", main(&format!("printi({}x);", "! ".repeat(chain)))),
        ("assignments", main(&format!("printi({}x);", "a[1] = ".repeat(chain)))),
        ("commas", main(&format!("printi(({}x - {chain}));", "x++, ".repeat(chain)))),
        (
            "choices",
            main(&format!("printi({}x);", each(chain, |n| format!("x == {} ? 0 : ", n + 2)))),
        ),
        (
            "else ifs",
            main(&(each(chain, |n| format!("if (x == {}) x = 0; else ", n + 2)) + "printi(x);")),
        ),
    ]
}

pub fn wide_programs() -> Vec<(&'static str, String)> {
    let (params, args) = (each(999, |n| format!("int p{n}, ")), each(999, |n| format!("{n}, ")));
    let mut cases = String::new();
    (0..2000).for_each(|n| write!(cases, "case {n}: x++; ").unwrap());
    vec![
        (
            "parameters",
            format!("int f({params}int last) {{ return last - p998; }} printi(f({args}999));"),
        ),
        (
            "dimensions",
            format!("int m{0}; m{1} = 1; printi(m{1});", "[2]".repeat(20), "[1]".repeat(20)),
        ),
        ("globals", "int big[1 << 28]; big[(1 << 28) - 1]++; printi(big[(1 << 28) - 1]);".into()),
        ("cases", main(&format!("switch (x) {{ {cases} }} printi(x - 1999);"))),
    ]
}
