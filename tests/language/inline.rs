//! C inside the macro means what the same text means in a file. `tests/ui/inline.rs` has what is
//! refused instead.

use cminus::cminus;

/// Its own tokens come earlier in this file than its arguments.
macro_rules! returning_r {
    ($($body:tt)*) => {
        cminus! { || -> int { int r = 1; $($body)* return r; } }
    };
}

#[test]
fn a_directive_in_an_argument_leaves_the_wrapper_alone() {
    let ends_in_endif = returning_r! {
        #if 1
        r = 7;
        #endif
    };
    let ends_in_define = returning_r! {
        #define r 8
    };
    assert_eq!((ends_in_endif(), ends_in_define()), (Ok(7), Ok(8)));
}

#[test]
fn a_directive_in_a_wrapper_takes_only_its_own_arguments() {
    macro_rules! with {
        ($name:ident, $op:tt, $size:expr, $($constant:ident = $value:tt),*; $($body:tt)*) => {
            cminus! { || -> int {
                $(
                    #define $constant $value
                )*
                #define $name(x) ((x) $op 1)
                #define SIZE $size
                $($body)*
            } }
        };
    }
    let closure =
        with!(TWICE, <<, 1 + 2, A = 100, B = (500 + 500); return TWICE(SIZE * 2) + A + B;);
    assert_eq!(closure(), Ok(1112));
}

#[test]
fn an_expression_fragment_stays_whole() {
    macro_rules! doubled {
        ($e:expr) => {
            (
                cminus!(|| -> int {
                    return $e * 2;
                })(),
                cminus! { return $e * 2; }.run().unwrap(),
            )
        };
    }
    macro_rules! doubled_from_ten {
        ($e:expr) => {
            doubled!(10 - $e)
        };
    }
    assert_eq!(doubled!(1 + 2), (Ok(6), 6));
    assert_eq!(doubled!(-4), (Ok(-8), -8));
    assert_eq!(doubled_from_ten!(3 - 1), (Ok(16), 16));
}

#[test]
fn other_fragments_are_their_text() {
    macro_rules! assembled {
        ($ty:ty, $first:stmt, $block:block, $last:expr) => {
            cminus!(|| -> $ty { $ty x; $first; $block $last; })
        };
    }
    assert_eq!(
        assembled!(
            int,
            x = 2,
            {
                x *= 3;
            },
            return x + 1
        )(),
        Ok(7)
    );
}

#[test]
fn operators_from_different_places_do_not_join() {
    macro_rules! negated {
        ($op:tt, $x:tt) => {
            cminus!(|int a| -> int { return a $op-$x; })
        };
    }
    assert_eq!(negated!(-, 2)(5), Ok(7));
}

#[test]
fn comments_end_where_c_ends_them() {
    let _not_comments = ("/* \\", r#"" /*"#, '"', '\'');
    let closure = cminus! { || -> int {
        //  /\
        // /__\

        /* é */ #define SUM 1 /* a comment
            of two lines */ + 2 // and /* another
        #define OPEN {
        #define CLOSE }
        if (SUM) OPEN return SUM; CLOSE
    } };
    assert_eq!(closure(), Ok(3));
}

#[test]
fn line_renumbers_inline_c() {
    let closure = cminus! { || -> int {
        #line 500

        return __LINE__;
    } };
    assert_eq!(closure(), Ok(501));
}
