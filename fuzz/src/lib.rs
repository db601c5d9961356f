//! What the fuzz targets share.

pub mod program;

use cminus::{Buffer, Engine, Error, Machine, Program, TrapKind};

const FUEL: u64 = 20_000;

fn run(program: &Program, engine: Engine, fuel: u64) -> (Result<i32, Error>, Vec<u8>) {
    let machine = Machine::new(program).with_engine(engine).with_console(Buffer::new("3 -1 x"));
    let mut machine = machine.with_fuel(fuel).with_max_memory(1 << 20).with_max_depth(200);
    (machine.run(), machine.console_mut().take_output())
}

/// Runs `program` on every engine. Unless a limit strikes, all must do as the Stack interpreter
/// does.
pub fn compare_engines(program: &Program) {
    let hit_limit = |outcome: &Result<i32, Error>| {
        let kind = outcome.as_ref().err().and_then(Error::trap).map(|trap| trap.kind());
        matches!(kind, Some(TrapKind::OutOfFuel | TrapKind::StackOverflow | TrapKind::OutOfMemory))
    };
    let expected = run(program, Engine::Stack, FUEL);
    #[cfg_attr(not(feature = "jit"), expect(clippy::single_element_loop))]
    for engine in [
        Engine::Register,
        #[cfg(feature = "jit")]
        Engine::Jit,
    ] {
        let outcome = run(program, engine, 4 * FUEL);
        if !hit_limit(&expected.0) && !hit_limit(&outcome.0) {
            assert_eq!(outcome, expected, "{engine:?} on\n{program}");
        }
    }
}
