//! The closure form.

use cminus::{Buffer, TrapKind, cminus};

#[test]
fn scalars_have_their_rust_types() {
    let mix = cminus! { |uint8_t a, double b, bool c, size_t n, char d| -> size_t {
        return c ? a * b + n + d : 0;
    } };
    assert_eq!(mix(200_u8, 0.5_f64, true, 7_usize, -1_i8), Ok(106_usize));
}

#[test]
fn arrays_are_borrowed() {
    let transpose = cminus! { |const int from[][2], int to[][2], const char *label| -> void {
        for (int i = 0; i < 4; i++) to[i % 2][i / 2] = from[i / 2][i % 2] + label[0];
    } };
    let mut to = [[0; 2]; 2];
    assert_eq!(transpose(&[[1, 2], [3, 4]], &mut to, b"\n"), Ok(()));
    assert_eq!(to, [[11, 13], [12, 14]]);
}

#[test]
fn an_empty_slice_is_not_null() {
    let first = cminus! { |const int *p| -> int { return p ? p[0] : -1; } };
    assert_eq!(first(&[]).unwrap_err().kind(), TrapKind::OutOfBounds { index: 0, length: 0 });
}

#[test]
fn variables_are_fresh_for_each_call() {
    let count = cminus! { |console, int by| {
        int n = 1;
        void add(int k) { n += k; }
        add(by); printi(n);
    } };
    let mut console = Buffer::default();
    assert_eq!((count(&mut console, 1), count(&mut console, 1)), (Ok(0), Ok(0)));
    assert_eq!(console.text(), "2\n2\n");
}

#[test]
fn exit_is_a_result_only_for_a_whole_program() {
    assert_eq!((cminus! { || { exit(3); } })(), Ok(3));
    assert_eq!((cminus! { || -> int { exit(3); } })().unwrap_err().kind(), TrapKind::Exit(3));
}

#[test]
fn endless_recursion_with_large_locals_is_a_trap() {
    let run = cminus! { || {
        int down(int n) { int a[1 << 20]; a[n & 7] = n; return down(n + 1) + a[0]; }
        return down(0);
    } };
    assert_eq!(run().unwrap_err().kind(), TrapKind::OutOfMemory);
}

#[test]
fn the_addresses_of_arguments_and_captures_may_be_stored() {
    let table = [true, false];
    let pick = cminus! { |int a[], const int b[], int i| -> int {
        extern const bool table[];
        const void *all[] = {a, b, table};
        ++*(int *)all[i];
        return *(const int *)all[1] + (int)*(const bool *)all[2];
    } };
    let mut a = [1];
    assert_eq!((pick(&mut a, &[5], 0), a), (Ok(6), [2]));
    assert_eq!(pick(&mut a, &[5], 1).unwrap_err().kind(), TrapKind::ReadOnly);
}

#[test]
fn an_import_gets_a_misaligned_pointer_as_a_copy() {
    let add = |to: &mut [i32]| to[0] += to.len() as i32;
    let run = cminus! { || -> int {
        void add(int *to);
        char bytes[11] = {0, 40};
        add((int *)(bytes + 1));
        return bytes[1];
    } };
    assert_eq!(run(), Ok(42));
}

#[test]
fn a_pointer_called_tmp_keeps_an_inner_blocks_local_alive() {
    let run = cminus! { || -> int { int *tmp; { int a[1] = {4}; tmp = a; } return *tmp; } };
    assert_eq!(run(), Ok(4));
}

#[test]
fn a_pointer_is_looked_up_after_whatever_frees_its_block() {
    let run = cminus! { |int how| -> int {
        int drop(int *p) { free(p); return 0; }
        int at(int *p, int i) { return p[i]; }
        int own[1], *p = malloc(4);
        if (how == 0) *p = drop(p);
        if (how == 1) at(p, drop(p));
        if (how == 2) (how ? p : own)[drop(p)]++;
        if (how == 3) for (int i = 0; i < 2; i++) i ? *p : drop(p);
        if (how == 4) ((char *)memset(p, 0, 4))[drop(p)]++;
        return 0;
    } };
    for how in 0..5 {
        assert_eq!(run(how).unwrap_err().kind(), TrapKind::Freed, "{how}");
    }
}

#[test]
fn a_difference_of_pointers_leads_from_one_object_to_another() {
    let run = cminus! { || -> int {
        int a[1] = {1}, b[1] = {20};
        int read(const int *p, long distance) { return p[distance]; }
        int *old = malloc(4), *new = malloc(4);
        *new = 300;
        return a[0] + a[b - a] + read(old, new - old);
    } };
    assert_eq!(run(), Ok(321));
}

#[test]
fn locals_of_different_calls_have_different_addresses() {
    let run = cminus! { || -> int {
        int same(int *outer, int n) {
            int own[1];
            return (own == outer) + (n ? same(own, n - 1) : 0);
        }
        return same(0, 3);
    } };
    assert_eq!(run(), Ok(0));
}

fn on_a_small_thread<T: Send + 'static>(work: fn() -> T) -> T {
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap()
}

#[test]
fn recursion_goes_deep_on_a_small_thread() {
    let depth =
        || (cminus! { || { int f(int n) { return n ? f(n - 1) + 1 : 0; } return f(100000); } })();
    assert_eq!(on_a_small_thread(depth), Ok(100_000));
}

#[test]
fn a_long_chain_of_calls_with_large_locals_fits_on_a_small_thread() {
    let chain = || (cminus! { || { #include "chain.c" } })();
    assert_eq!(on_a_small_thread(chain), Ok(144));
}
