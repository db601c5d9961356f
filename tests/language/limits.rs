//! What the limits allow works, and what passes them is refused. The suites' runner puts the same
//! programs through the macro.

use crate::agree::{on_machine, on_tree};
use crate::large;
use cminus::{Engine, TrapKind};
use cminus_compiler::{Files, Form, Input, Source, rust};

fn as_rust(text: &str, form: Form) -> String {
    let input = Input { source: Source::new("", text), form, files: Files::None };
    let target = rust::Target::standalone();
    let compiled = cminus_compiler::compile(input, |unit| match form {
        Form::Module => rust::module(unit, &quote::format_ident!("m"), &target).inside.to_string(),
        _ => rust::closure(unit, quote::quote!(), &target).to_string(),
    });
    compiled.result.unwrap()
}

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
    let structs: String =
        (0..40).map(|n| format!("struct s{} {{ struct s{n} a, b; }};", n + 1)).collect();
    let members: String = (0..3000).map(|n| format!("int m{n};")).collect();
    let others = [
        ("doubling macros", doubling + "M0"),
        ("a terabyte", "char a[1L << 40];".into()),
        ("many globals", "int a[1 << 28], b[1 << 28];".into()),
        ("a far index", "char a[] = {[1L << 40] = 1};".into()),
        ("doubling structs", format!("struct s0 {{ int a; }}; {structs} struct s40 all;")),
        ("members", format!("struct s {{ {members} }};")),
        ("jumps", format!("void f(void) {{ {} {members} end:; }}", "goto end;".repeat(400))),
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
fn a_function_that_is_too_large_for_the_jit_to_optimise_still_runs() {
    let loops = "for (int i = 0; i < n; i++) sum++;".repeat(4000);
    let program = cminus::compile(&format!("int f(int n) {{ int sum; {loops} return sum; }}"));
    let mut machine = cminus::Machine::new(&program.unwrap()).with_engine(Engine::Jit);
    assert_eq!(machine.call("f", (2,)), Ok(8000));
}

#[test]
fn only_generated_rust_limits_the_variables_in_scope() {
    let many =
        |piece: &str| String::from_iter((0..3000).map(|n| piece.replace('N', &n.to_string())));
    let local = format!("void f(int *p) {{ {} }}", many("int vN;"));
    let lasting = format!("void f(int *p) {{ {} }}", many("{ int v; p = &v; }"));
    for text in [local, lasting, many("int gN; void fN(void) { gN++; }")] {
        assert!(as_rust(&text, Form::Module).contains("limit of 2,048 variables"));
        assert!(cminus::compile(&text).is_ok());
    }
    let brief = format!("void f(void) {{ {} }}", many("{ int v; }"));
    assert!(!as_rust(&brief, Form::Module).contains("compile_error"));
}

#[test]
fn generated_rust_may_nest_deeper_than_rustc_can_parse() {
    let deep = cminus::cminus! { |int n| -> int {
        #define FOR(s) for (int i = 0; i < 2; i++) { if (i) continue; s n++; }
        #define FOR_4(s) FOR(FOR(FOR(FOR(s))))
        #define FOR_16(s) FOR_4(FOR_4(FOR_4(FOR_4(s))))
        #define FOR_64(s) FOR_16(FOR_16(FOR_16(FOR_16(s))))
        FOR_64(FOR_64(FOR_64(FOR_64(n *= 2;))))
        return n;
    } };
    assert_eq!(deep(1), Ok(258));
}

#[test]
fn generated_rust_has_a_limit_on_its_blocks() {
    let level = |level: usize| {
        let each = |piece: &str| {
            String::from_iter((0..50).map(|n| piece.replace('N', &format!("{level}_{n}"))))
        };
        (each("if (x) goto lN;") + "{", "}".to_string() + &each("lN: x++;"))
    };
    let text =
        (0..30).map(level).fold(String::new(), |inner, (open, close)| open + &inner + &close);
    assert!(as_rust(&format!("int x; {text}"), Form::Closure).contains("limit of 1,300 blocks"));
}

#[test]
fn an_expression_in_rust_may_have_many_temporaries() {
    let sum = cminus::cminus! { || {
        #define FOUR(e) e + e + e + e
        int x = 0, sum = 0, rounds = 0;
        while (sum += FOUR(FOUR(FOUR(FOUR((x >= 0 ? x++ % 256 : 0))))) + x++, ++rounds < 3) {}
        return FOUR(FOUR(FOUR(FOUR(x++ + x++)))) - sum;
    } };
    let (first, then) =
        (3 * (0..256).sum::<i32>() + 256 + 513 + 770, (771..771 + 512).sum::<i32>());
    assert_eq!(sum(), Ok(then - first));
}

#[test]
fn a_long_line_and_a_long_name_are_shown_in_part() {
    let source = format!("{}{};", " ".repeat(5000), "é".repeat(5000));
    let error = cminus::compile(&source).unwrap_err().to_string();
    assert!(error.contains("--> <source>:1:5001\n") && error.len() < 1500, "{error}");
}

#[test]
fn a_long_list_of_statements_in_rust_keeps_its_jumps_and_pointers() {
    let count = cminus::cminus! { |int n| -> int {
        #define FOUR(s) s s s s
        #define MANY(s) FOUR(FOUR(FOUR(s))) s
        int total;
        int *count(int *p, int n) {
            int own[2], *q = p;
            for (;;) {
                MANY(for (int i = 0; i < 3; i++) { int t[1] = {1}; q = t; total += *q; })
                if (n) break;
                if (++own[1]) { total++; return p; }
            }
            MANY(while (n < 9) own[n++] = 0;)
            return 0;
        }
        int a[1] = {1000};
        return *count(a, n) + total;
    } };
    assert_eq!(count(0), Ok(1196));
    assert_eq!(count(1).unwrap_err().kind(), TrapKind::OutOfBounds { index: 2, length: 2 });
}
