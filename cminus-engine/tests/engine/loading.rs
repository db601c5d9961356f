//! A function is translated when it is first called, once for all machines.

use crate::{Freeing, compile};
use cminus_engine::{Supply, Threaded, Vm};
use cminus_runtime::{FuncId, MAX_DEPTH, Verified, World};
use std::sync::Arc;

const PARTLY_USED: &str = "int used(int n) { return n ? used(n - 1) * 3 % 1000 + 1 : 0; }
    int unused(int n) { return n ? unused(n - 1) * 5 % 1000 : 1; }
    int pointed(int a, int b, int c, int d, int e, int f, int g) { return a + b + c + d + e + f * g; }
    int (*pointer)(int, int, int, int, int, int, int) = pointed;
    int test(int one) { return one ? used(5) + pointer(1, 2, 3, 4, 5, 6, 7) : unused(5); }";

fn named(source: &Verified, name: &str) -> FuncId {
    source.code().function_named(name).unwrap()
}

/// Runs `test(1)` on a new machine, and gives its result and the fuel that is left.
macro_rules! run {
    ($engine:ty, $code:expr, $source:expr) => {{
        let (memory, host) = (&mut $source.load().unwrap(), &mut Freeing(Default::default()));
        let mut engine = <$engine>::new($code.clone(), memory);
        let mut world = World { memory, host, fuel: 1 << 40, max_depth: MAX_DEPTH };
        #[expect(unsafe_code, reason = "that is how an engine is run")]
        // SAFETY: this is the engine's memory.
        let result = unsafe { engine.run(Some((named(&$source, "test"), &[1])), &mut world) };
        (result, world.fuel)
    }};
}

/// Runs it on several threads at once and then once more, all for the same fuel.
fn race(run: impl Fn() -> (Result<u64, cminus_runtime::TrapKind>, i64) + Sync) {
    let outcomes = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(&run)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(outcomes, [run(); 4]);
    assert_eq!(outcomes[0].0, Ok(121 + 57));
}

#[test]
fn the_vm_loads_only_what_is_called() {
    let source = Arc::new(compile(PARTLY_USED));
    let code = Arc::new(Threaded::new(Supply::on_demand(source.clone())));
    let loaded = || ["used", "pointed", "unused"].map(|name| code.has_loaded(named(&source, name)));
    assert_eq!(loaded(), [false; 3]);
    race(|| run!(Vm, code, source));
    assert_eq!(loaded(), [true, true, false]);
}

#[test]
fn a_long_chain_of_callees_takes_no_native_stack() {
    let link = |n| format!("int f{}(int x) {{ return f{n}(x) + 1; }}", n + 1);
    let chain = String::from_iter((0..5000).map(link));
    let text =
        format!("int f0(int x) {{ return x; }} {chain} int test(int x) {{ return f5000(x); }}");
    let source = Arc::new(compile(&text));
    let code = Arc::new(Threaded::new(Supply::on_demand(source.clone())));
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    assert_eq!(thread.spawn(move || run!(Vm, code, source).0).unwrap().join().unwrap(), Ok(5001));
}

#[cfg(feature = "jit")]
mod jit {
    use super::*;
    use cminus_engine::{Compiled, Jit};

    #[test]
    fn it_compiles_only_what_is_called() {
        let source = Arc::new(compile(PARTLY_USED));
        if Compiled::IS_AVAILABLE {
            let code = Arc::new(Compiled::new(Supply::on_demand(source.clone())).unwrap());
            let is_compiled = |name| code.has_optimised(named(&source, name)).is_some();
            race(|| run!(Jit, code, source));
            assert_eq!(["used", "pointed", "unused"].map(is_compiled), [true, true, false]);
        }
    }

    #[test]
    fn a_wide_switch_over_many_variables_costs_only_its_own_function_the_effort() {
        let numbered = |piece: &str| {
            String::from_iter((0..600).map(|number| piece.replace('N', &number.to_string())))
        };
        let source = Arc::new(compile(&format!(
            "int small(int n) {{ return n > 0 ? small(n / 2) * 3 % 7 : 1; }}
             int test(int x) {{
                 int turns = 3000; {}
                 while (turns--) switch (x) {{ {} default: return -1; }}
                 return x + small(v1);
             }}",
            numbered("int vN = x;"),
            numbered("case N: x = (++vN + 7 * N) % 600; break;"),
        )));
        if Compiled::IS_AVAILABLE {
            let code = Arc::new(Compiled::new(Supply::on_demand(source.clone())).unwrap());
            run!(Jit, code, source).0.unwrap();
            let efforts = ["small", "test"].map(|name| code.has_optimised(named(&source, name)));
            assert_eq!(efforts, [Some(true), Some(false)]);
        }
    }
}
