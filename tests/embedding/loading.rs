//! Loading takes time and memory in proportion to a program, whatever its shape.

use crate::ENGINES;
use cminus::{Machine, Program};
use cminus_engine::{ir, optimised, plain};
use cminus_runtime::Verified;

/// `count` copies of `piece`, each with its number for `N`.
fn numbered(count: usize, piece: &str) -> String {
    (0..count).map(|number| piece.replace('N', &number.to_string())).collect()
}

fn verified(program: &Program) -> Verified {
    cminus_listing::parse(&program.to_string(), "").unwrap()
}

/// The instructions, and the places that they may jump to.
fn size(program: &ir::Program) -> usize {
    let blocks = program.functions.iter().flat_map(|function| &function.blocks);
    blocks.map(|block| block.insts.len() + block.targets.len()).sum()
}

#[test]
fn the_optimiser_has_a_budget_for_the_whole_program() {
    let inlined = "int g[64];
        int h(int x) { for (int i = 0; i < 12; i++) x = x * 3 + g[x & 63]; return x; }";
    let switch = format!(
        "int h(int x) {{ switch (x) {{ {} return 1; }} return 0; }}",
        numbered(2000, "case N:")
    );
    let calls = "int fN(int x) { while (x) x = h(h(h(h(h(h(h(h(h(h(h(h(x)))))))))))); return x; }";
    let unrolled = "int fN(int x) { for (int i = 0; i < 24; i++) x = x * x + i; return x; }";
    for source in [
        inlined.to_string() + &numbered(1000, calls),
        switch + &numbered(100, calls),
        numbered(8000, unrolled),
    ] {
        let helped = "int twice(int x) { return 2 * x; } int last(int x) { return twice(x); }";
        let source = verified(&cminus::compile(&(source + helped)).unwrap());
        let (before, after) = (plain(&source), optimised(&source));
        let (size_before, size_after) = (size(&before), size(&after));
        assert!(size_after < 2 * size_before + 300_000, "{size_before} to {size_after}");
        let last = &after.functions[source.code().function_named("last").unwrap().index()];
        assert!(!last.insts().any(|inst| matches!(inst.kind, ir::Kind::Call(_))));
    }
}

#[test]
fn the_engines_agree_on_a_wide_switch_over_many_variables() {
    let source = format!(
        "int small(int n) {{ int sum = 0; while (n) sum += n--; return sum; }}
         int wide(int x, int turns) {{
             double half = x; {}
             while (turns--) switch (x) {{ {} default: return -1; }}
             return x + half + small(v1);
         }}",
        numbered(600, "int vN = x;"),
        numbered(600, "case N: half /= 2; x = (++vN + 7 * N) % 600; break;"),
    );
    let program = cminus::compile(&source).unwrap();
    let results = ENGINES.map(|engine| {
        Machine::new(&program).with_engine(engine).call::<i32>("wide", (5, 3000)).unwrap()
    });
    assert_eq!(results, [results[0]; 3]);
}
