//! Code that a faulty optimiser might make is refused before it runs.

use cminus_engine::ir::{Access, Inst, Kind, LocalId, Operand, Outside, Step, Via};
use cminus_engine::{Supply, Threaded, Vm, plain};
use cminus_runtime::{FuncId, Primitive, Scalar, Var, World};

const FREE: Kind = Kind::Outside(Outside::Primitive(Primitive::Free));

fn load(via: Via) -> Kind {
    Kind::Load(Access { scalar: Scalar::I32, step: Step::NONE, offset: 0, via, bulk: None })
}

/// Whether a function is accepted with `first` at its very start, and `repeated` in its loop.
fn is_accepted(first: &[Kind], repeated: &[Kind]) -> bool {
    let source =
        crate::compile("int array[2]; void test(void) { int local[2]; for (;;) putchar(1); }");
    let (mut program, test) = (plain(&source), source.code().function_named("test").unwrap());
    let blocks = &mut program.functions[test.index()].blocks;
    for (block, kinds) in [(0, first), (1, repeated)] {
        let site = blocks[block].exit().site;
        let insts = kinds.iter().map(|&kind| Inst::new(kind, None, &[Operand::Const(0); 2], site));
        blocks[block].insts.splice(0..0, insts);
    }
    let load = || {
        let memory = &mut source.load().unwrap();
        let mut vm = Vm::new(Threaded::new(Supply::given(program, &source)).into(), memory);
        let host = &mut crate::Freeing(Default::default());
        #[expect(unsafe_code, reason = "that is how an engine is run")]
        // SAFETY: this is the engine's memory. With no fuel, the function is only loaded.
        unsafe {
            _ = vm.run(Some((test, &[])), &mut World { memory, host, fuel: 0, max_depth: 1 })
        }
    };
    let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(load)) else {
        return true;
    };
    assert_eq!(panic.downcast_ref::<String>().unwrap(), "cminus mistranslated `test`");
    false
}

#[test]
fn an_entry_is_found_before_it_is_used() {
    assert!(is_accepted(&[Kind::Find(0)], &[load(Via::Found(0))]));
    assert!(!is_accepted(&[], &[load(Via::Found(0))]));
    assert!(!is_accepted(&[], &[load(Via::Found(0)), Kind::Find(0)]));
}

#[test]
fn nothing_is_freed_between_the_two() {
    let (find, load) = (Kind::Find(0), load(Via::Found(0)));
    assert!(is_accepted(&[], &[find, load, Kind::Pass, FREE]));
    assert!(!is_accepted(&[], &[find, Kind::Pass, FREE, load]));
    assert!(!is_accepted(&[find], &[load, Kind::Pass, FREE]));
}

#[test]
fn a_local_begins_once_and_before_it_is_used() {
    let local = LocalId(0);
    assert!(is_accepted(&[], &[load(Via::Local(local)), Kind::Clear(local)]));
    assert!(!is_accepted(&[load(Via::Local(local))], &[]));
    assert!(!is_accepted(&[Kind::Clear(local)], &[]));
    assert!(!is_accepted(&[], &[Kind::Begin(local)]));
}

#[test]
fn calls_parameters_and_globals_are_as_declared() {
    assert!(!is_accepted(&[], &[FREE]));
    assert!(!is_accepted(&[], &[Kind::Pass, Kind::Pass, Kind::Pass, Kind::Call(FuncId(0))]));
    assert!(!is_accepted(&[Kind::Param(0)], &[]));
    assert!(!is_accepted(&[], &[Kind::Write(Var(0))]));
}
