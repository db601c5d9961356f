//! How large a program may be. Each limit keeps the compiler, or rustc after it, within its stack
//! and its time.

/// Parentheses, brackets, blocks, statements and macro arguments inside one another.
pub const NESTING: u32 = 400;
/// Operators in one chain, and `else if`s in one statement.
pub const CHAIN: u32 = 16_384;
/// Arrays and structs inside one another.
pub const TYPE_DEPTH: u32 = 48;
/// Parameters of one function.
pub const PARAMS: usize = 4096;
/// Members of one struct.
pub const MEMBERS: usize = 2048;
/// Variables in scope at once in generated Rust. rustc recurses on each `let` and each field.
pub const RUST_VARIABLES: usize = 2048;
/// Blocks inside one another in generated Rust.
pub const RUST_NESTING: usize = 1300;
/// Files that include one another.
pub const INCLUDE_DEPTH: usize = 200;
/// Different files in one program.
pub const FILES: usize = 4000;
/// Bytes in one file.
pub const FILE_SIZE: u64 = 16 << 20;
/// Tokens read and made by the preprocessor.
pub const TOKENS: usize = 20_000_000;
/// Declarations that `goto` and `switch` jump over, each counted once for each jump.
pub const SKIPPED_DECLARATIONS: usize = 1_000_000;
/// Errors reported for one program.
pub const ERRORS: usize = 100;
/// Elements that one range in an initialiser gives a value to.
pub const RANGE: i128 = 1_000_000;
