//! Each engine against the table of operators, on edge values.

use cminus::{Engine, Machine, Op, Program, TrapKind};
use cminus_runtime::{Scalar, Type, Word};

fn edges(ty: Type) -> Vec<u64> {
    let integers =
        [0, 1, -1, 2, -2, 3, 7, 31, 32, 33, 63, 64, 127, 128, 255, 256, 65_535, 1_000_000_007];
    let extremes =
        [i32::MAX.into(), i32::MIN.into(), u32::MAX.into(), (1 << 53) + 1, i64::MAX, i64::MIN];
    let integers = integers.into_iter().chain(extremes);
    let floats =
        [-0.0, 0.5, -1.5, 2.5, 1e-310, 1e30, -1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let floats = floats.into_iter().chain(integers.clone().map(|n| n as f64));
    let words: std::collections::BTreeSet<u64> = match ty {
        Type::Int => integers.map(|n| (n as i32).to_word()).collect(),
        Type::Float => floats.map(|x| (x as f32).to_word()).collect(),
        Type::Double => floats.map(f64::to_word).collect(),
        _ => integers.map(i64::to_word).collect(),
    };
    Vec::from_iter(words)
}

fn scalar(ty: Type) -> (Scalar, &'static str) {
    match ty {
        Type::Int => (Scalar::I32, "push"),
        Type::Float => (Scalar::F32, "fpush"),
        Type::Double => (Scalar::F64, "dpush"),
        _ => (Scalar::I64, "lpush"),
    }
}

/// A function `f(long, long) -> long` for each way to get `b`: at run time, and then as each
/// constant, which engines treat apart. Words go in and out through memory, so no bit changes.
fn listing(op: Op, constants: &[u64]) -> String {
    let types: Vec<_> = op.operands().iter().map(|it| scalar(it.on_stack())).collect();
    let view = |ty: Scalar| format!("load word\nmember {}[1] at 0 of 8\n", ty.size());
    let operand = |name: &str, ty: Scalar| {
        format!("load word\nload {name}\nput long\n{}get {ty}\n", view(ty))
    };
    let result = scalar(op.result().on_stack()).0;
    let function = |name: String, b: String| {
        let (a, view) = (operand("a", types[0].0), view(result));
        format!(
            ".func {name} -> long\n.param long a\n.param long b\n{view}{a}{b}{}\nput {result}\n\
             load word\nget long\nreturn\n.end\n",
            op.name()
        )
    };
    let pushed = constants
        .iter()
        .map(|&b| function(format!("by{b}"), format!("{} {}\n", types[1].1, types[1].0.show(b))));
    let loaded = types.get(1).map_or(String::new(), |ty| operand("b", ty.0));
    format!(".long word[1]\n{}{}", function("f".into(), loaded), String::from_iter(pushed))
}

fn agrees_with_the_table(engine: Engine) {
    for &op in Op::ALL {
        let values: Vec<_> = op.operands().iter().map(|it| edges(it.on_stack())).collect();
        let has_constants = values.len() == 2 && !op.operands()[1].is_float();
        let program: Program =
            listing(op, if has_constants { &values[1] } else { &[] }).parse().unwrap();
        let (mut machine, result) =
            (Machine::new(&program).with_engine(engine), scalar(op.result().on_stack()).0);
        // Which NaN comes out is the processor's choice.
        let show = |word: u64| result.show(result.extend(word)).to_string();
        for (&a, &b) in
            values[0].iter().flat_map(|a| values[values.len() - 1].iter().map(move |b| (a, b)))
        {
            for name in ["f".into()].into_iter().chain(has_constants.then(|| format!("by{b}"))) {
                let got = machine.call::<i64>(&name, (a as i64, b as i64));
                let got =
                    got.map(|word| show(word as u64)).map_err(|error| error.trap().unwrap().kind());
                assert_eq!(
                    got,
                    op.apply(a, b).map(show).ok_or(TrapKind::DivisionByZero),
                    "{op:?} {a:#x} {b:#x} {name}"
                );
            }
        }
    }
}

#[test]
fn the_vm_agrees_with_the_table() {
    agrees_with_the_table(Engine::Register);
}

#[test]
fn the_jit_agrees_with_the_table() {
    agrees_with_the_table(Engine::Jit);
}
