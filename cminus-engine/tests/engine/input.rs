//! Taking a byte and looking at the next may be one call out.

#[test]
fn both_bytes_are_right_up_to_the_end_of_the_input() {
    let text = "int test(int one) {
        int first = getint(), space = getchar(), high = getchar(), last = getint();
        return first * 10000 + high * 10 + last + space * getchar();
    }";
    assert_eq!(crate::agreed(text, 1 << 30), Ok(120_000 + 2550 - 3 - 32));
}
