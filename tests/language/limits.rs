//! What the limits allow works, and what passes them is refused. The suites' runner puts the same
//! programs through the macro.

use crate::agree::{on_machine, on_tree};
use crate::large;
use cminus::Engine;

#[test]
fn programs_at_the_limits_work() {
    for (name, source) in large::programs(256, 10_000).into_iter().chain(large::wide_programs()) {
        let program = cminus::compile(&source).unwrap_or_else(|error| panic!("{name}: {error}"));
        let outcomes =
            [Engine::Stack, Engine::Register].map(|engine| on_machine(&program, engine, ""));
        for outcome in outcomes.into_iter().chain([on_tree(&source, "")]) {
            assert_eq!(outcome, ("1\n".into(), Ok(0)), "{name}");
        }
    }
}

#[test]
fn the_compilers_stack_holds_the_longest_chains() {
    for (name, source) in large::programs(390, 16_300) {
        assert!(cminus::compile(&source).is_ok(), "{name}");
    }
}

#[test]
fn programs_past_the_limits_are_refused() {
    let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let others = [
        ("doubling macros", doubling + "M0"),
        ("a terabyte", "char a[1L << 40];".into()),
        ("many globals", "int a[1 << 28], b[1 << 28];".into()),
        ("dimensions", format!("int m{};", "[1]".repeat(100))),
    ];
    for (name, source) in large::programs(20_000, 20_000).into_iter().chain(others) {
        let error = cminus::compile(&source).expect_err(name);
        assert!(
            matches!(error.diagnostics(), [only] if only.message().contains("the limit of")),
            "{name}: {error}"
        );
        assert!(error.to_string().len() < 1000, "{name}");
    }
}

#[test]
fn a_function_that_is_too_large_for_the_jit_still_runs() {
    let loops = "for (int i = 0; i < n; i++) sum++;".repeat(4000);
    let program = cminus::compile(&format!("int f(int n) {{ int sum; {loops} return sum; }}"));
    let mut machine = cminus::Machine::new(&program.unwrap()).with_engine(Engine::Jit);
    assert_eq!(machine.call("f", (2,)), Ok(8000));
}
