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
