//! A local may get its entry late, and still lives just as long as its call.

use crate::{agreed, compile, in_slices};
use cminus_engine::{Supply, Threaded, Vm};
use cminus_runtime::TrapKind::{OutOfBounds, Returned};

const KEEP: &str = "int *kept[4]; void (*keep)(int *, int);
    void store(int *p, int at) { kept[at] = p; ++*p; }";

#[test]
fn it_has_none_in_a_call_that_does_not_use_it() {
    let source = std::sync::Arc::new(compile(&format!(
        "{KEEP}
        int test(int n) {{ int a[2]; if (n) return test(n - 1) ^ n; keep = store; keep(a, 0); return *a; }}"
    )));
    let (test, mut memory) =
        (source.code().function_named("test").unwrap(), source.load().unwrap());
    let mut vm = Vm::new(Threaded::new(Supply::on_demand(source)).into(), &mut memory);
    let result = in_slices(&mut memory, |begins, world| {
        #[expect(unsafe_code, reason = "that is how an engine is run")]
        // SAFETY: this is the engine's memory, and nothing touches it between slices.
        unsafe {
            vm.run(begins.then_some((test, &[4999])), world)
        }
    });
    assert_eq!(result, Ok(1));
    assert!(memory.table().len() < 2000);
}

#[test]
fn it_keeps_its_bytes_from_one_use_to_the_next() {
    let text = format!(
        "{KEEP}
        int walk(int n) {{
            int a[2], b[3], sum = 0;
            for (int i = 0; i < n; i++) {{
                int fresh[20];
                if (i % 2) keep(b, 1);
                if (i % 3 == 2) keep(a, 0), sum += *kept[0] + *kept[1];
                if (i % 4 == 1) keep(fresh, 2), sum += *kept[2] * 1000;
            }}
            if (n > 2) sum += walk(n - 1) + a[0] + b[0];
            return sum;
        }}
        int test(int one) {{ keep = store; return walk(9 * one); }}"
    );
    assert!(agreed(&text, 1 << 30).is_ok());
}

#[test]
fn it_outlives_the_locals_of_an_inlined_call_in_which_it_is_first_used() {
    for (place, outcome) in [(0, Ok(1)), (1, Err(Returned))] {
        let text = format!(
            "{KEEP}
            void inner(int *outer, int n) {{ int own[1]; keep(own, 1); if (n) keep(outer, 0); }}
            int test(int one) {{
                int outer[1];
                keep = store;
                for (int i = 0; i < 2 * one; i++) inner(outer, i);
                return *kept[{place}];
            }}"
        );
        assert_eq!(agreed(&text, 1 << 30), outcome);
    }
}

#[test]
fn it_ends_with_its_call_and_takes_no_other_along() {
    for (place, outcome) in [(0, Ok(1)), (1, Err(Returned)), (2, Err(Returned))] {
        let text = format!(
            "{KEEP}
            void some(int n) {{
                int a[1], b[1], unused[1];
                if (n > 0) keep(b, 2);
                if (n > 1) keep(a, 1);
                if (n > 2) keep(unused, 3);
            }}
            void (*call)(int) = some;
            int test(int one) {{
                int own[1];
                keep = store;
                keep(own, 0);
                for (int i = 0; i < 3 * one; i++) call(i);
                return *kept[{place}];
            }}"
        );
        assert_eq!(agreed(&text, 1 << 30), outcome);
    }
}

#[test]
fn its_bounds_are_checked() {
    let text = format!(
        "{KEEP} int test(int one) {{ int a[2]; keep = store; if (!one) return 0; keep(a, 0); return a[2 * one]; }}"
    );
    assert_eq!(agreed(&text, 1 << 30), Err(OutOfBounds { index: 2, length: 2 }));
}
