//! The macro, and the names that its expansions use.

macro_rules! facade {
    ($dollar:tt $features:ident) => {
        /// Compiles C--. Its first token picks one of three forms.
        ///
        /// **A closure** is plain Rust. Its body is a program, whose variables are fresh for each
        /// call. A parameter named `console` takes a [`Console`](crate::Console).
        ///
        /// ```
        /// let sum = cminus::cminus!(|const int a[], int n| -> int {
        ///     int total = 0;
        ///     for (int i = 0; i < n; i++) total += a[i];
        ///     return total;
        /// });
        /// assert_eq!(sum(&[1, 2, 3], 3), Ok(6));
        /// assert!(sum(&[1, 2, 3], 4).is_err());
        /// ```
        ///
        /// **A module** is plain Rust too: a function for each C function that is not `static`,
        /// with the structs, the constants, and a `State` for the variables that change.
        ///
        /// ```
        /// cminus::cminus! {
        ///     pub mod tickets {
        ///         #define FIRST 100
        ///         int last = FIRST;
        ///         int take(void) { return ++last; }
        ///     }
        /// }
        /// assert_eq!(tickets::State::new().take(), Ok(tickets::FIRST + 1));
        /// ```
        ///
        /// **A program** is a static array of Stack instructions, which a `Machine` can run under
        /// limits. It may also be written `cminus!(< … >)`.
        ///
        /// ```
        /// static ANSWER: cminus::Program = cminus::cminus! { int x = 6; return x * 7; };
        /// assert_eq!(ANSWER.run(), Ok(42));
        /// ```
        ///
        /// In each, `#include "file"` looks beside the including file, then in the crate's root.
        ///
        /// Each may start with `#[c(…)]`, whose paths are found in the same way:
        ///
        /// | option | meaning |
        /// | --- | --- |
        /// | `files("a.c", "lib/*.c")` | further files, each with a scope of its own |
        /// | `include("folder")` | where `#include` also looks |
        /// | `define(NAME, LEVEL = 3)` | macros, for every file |
        /// | `export(a, b)` | a module has just these functions, `static` or not |
        /// | `import(a, b)` | Rust supplies these, even if the library has them |
        /// | `host` | a module's imports are the methods of its trait `Host` |
        /// | `fuel` | a module's `State` has `set_fuel`, and running out is a trap |
        /// | `memory = 4096` | the most bytes of heap. Without `alloc`, the `State` holds them |
        #[macro_export]
        macro_rules! cminus {
            ($dollar($dollar token:tt)*) => {
                $crate::__runtime::expand! { $crate $features $dollar($dollar token)* }
            };
        }
    };
}

#[cfg(feature = "std")]
facade!($ std);
#[cfg(all(feature = "alloc", not(feature = "std")))]
facade!($ alloc);
#[cfg(not(feature = "alloc"))]
facade!($ core);

/// The little-endian bytes of a constant slice of `$len` numbers, each `$size` bytes long.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_le_bytes {
    ([$ty:ty; $len:literal], $size:literal, $values:expr, $($bits:ident)?) => {{
        let __values: &[$ty] = $values;
        ::core::assert!(__values.len() == $len, "C-- declares this array with another length");
        let (mut __bytes, mut __at) = ([0_u8; $len * $size], 0);
        while __at < __bytes.len() {
            __bytes[__at] = (__values[__at / $size]$(.$bits())? as u64).to_le_bytes()[__at % $size];
            __at += 1;
        }
        __bytes
    }};
}

#[allow(missing_docs)]
pub mod __runtime {
    pub use cminus_macros::cminus as expand;
    pub use cminus_native as native;

    #[cfg(feature = "alloc")]
    pub mod stack {
        pub use crate::__cminus_le_bytes as le_bytes;
        pub use alloc::borrow::Cow::{self, Borrowed};
        pub use cminus_runtime::instr::names::*;
        pub use cminus_runtime::{Access, Element, Scalar, Shape};
        pub use cminus_runtime::{
            Case, Code, Data, Function, Home::*, Import, Link, Mark, Name, Signature, Target,
            Variable,
        };
        pub use cminus_runtime::{FuncId, ImportId, Instr, Label, SignatureId, TableId, Var};
        pub use core::option::Option::{None, Some};

        pub const fn data(var: u32, offset: u32, bytes: &'static [u8]) -> Data {
            Data { var: Var(var), offset, bytes: Borrowed(bytes) }
        }

        pub const fn program(code: Code) -> crate::Program {
            crate::Program::new(code)
        }
    }
}
