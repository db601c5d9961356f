//! The macro in awkward surroundings. `tests/downstream.rs` has those that need a crate of their
//! own.

#![deny(warnings, clippy::pedantic)]

#[allow(dead_code, non_upper_case_globals, non_camel_case_types, non_snake_case, unused_macros)]
#[no_implicit_prelude]
mod shadowed {
    struct Result;
    struct Option;
    struct Ok;
    struct Some;
    struct Box;
    mod core {}
    mod cminus {}
    const n: u8 = 0;
    const run: u8 = 0;
    const x: u8 = 0;

    fn twice(value: i32) -> i32 {
        2 * value
    }

    pub static PROGRAM: ::cminus::Program = ::cminus::cminus! { int x = 3; return x; };
    ::cminus::cminus! {
        pub mod module { int twice(int); int total; int add(int n) { return total += twice(n); } }
    }

    pub fn closure() -> i32 {
        (::cminus::cminus! { |int n| -> int { int twice(int); int x = twice(n); return x; } })(4)
            .unwrap()
    }
}

#[test]
fn prelude_names_may_be_shadowed() {
    assert_eq!(
        (shadowed::PROGRAM.run(), shadowed::module::State::new().add(1), shadowed::closure()),
        (Ok(3), Ok(2), 8)
    );
}

macro_rules! scaler {
    ($vis:vis $name:ident, $factor:literal, $($more:tt)*) => {
        cminus::cminus! { $vis mod $name {
            #define FACTOR $factor
            #define MORE $($more)*
            int scale(int n) { return n * FACTOR + MORE; }
        } }
    };
}

scaler!(pub(crate) triple, 3, 1 + 1);

#[test]
fn it_works_inside_macro_rules() {
    assert_eq!(triple::scale(5), Ok(17));
}
