//! How a program stops when it cannot go on.

#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, boxed::Box, sync::Arc, vec::Vec};
use core::{error::Error, fmt};

/// A name that is either part of the binary or made at run time.
#[cfg(feature = "alloc")]
pub type Name = Cow<'static, str>;
/// A name that is part of the binary.
#[cfg(not(feature = "alloc"))]
pub type Name = &'static str;

/// The error of an import. Any error, `String` or `&str` converts to it.
#[cfg(feature = "alloc")]
pub type Failure = Box<dyn Error + Send + Sync>;
/// The error of an import.
#[cfg(not(feature = "alloc"))]
pub type Failure = &'static str;

/// Why a program stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrapKind {
    /// An integer was divided by zero.
    DivisionByZero,
    /// An access left its array. The `mem` functions count in bytes, all else in elements.
    OutOfBounds {
        /// The first index that was not there.
        index: i64,
        /// The length of the whole array.
        length: u64,
    },
    /// An access left its heap block, or reached over the end of a variable. All is in bytes.
    OutsideBlock {
        /// Whether it was a write.
        writes: bool,
        /// How much it was to touch.
        size: u64,
        /// Where it began, from the start of the block.
        offset: i64,
        /// The size of the block.
        length: u64,
    },
    /// An access went through a null pointer.
    NullPointer,
    /// An access went through a number that is nowhere near an object.
    WildPointer,
    /// An access went to a heap block that was freed.
    Freed,
    /// An access went to a local of a call that has returned.
    Returned,
    /// An access went to a slice that Rust no longer lends.
    NoLongerLent,
    /// A write went to a literal, a `const` global or a `&[T]` from Rust.
    ReadOnly,
    /// A heap block was freed twice.
    DoubleFree,
    /// `free` or `realloc` was given something else than the start of a heap block.
    InvalidFree,
    /// A call went through a pointer that is no function's.
    NotAFunction,
    /// A call went through a pointer to a function with other parameters, or another result.
    WrongFunctionType,
    /// `va_arg` or a format asked for an argument that was not passed, or is of another kind.
    NoArgument,
    /// `longjmp` was to go to a call that has returned, or `setjmp` was never called.
    NoJump,
    /// A `FILE *` is no open stream.
    NotAStream,
    /// `abort` was called.
    Aborted,
    /// Too many calls were in progress at once.
    StackOverflow,
    /// The variables did not fit in the memory that is allowed, or that there is.
    OutOfMemory,
    /// The fuel ran out. A `Machine` can resume from here.
    OutOfFuel,
    /// A number was to be read, and the input had none.
    NoNumber,
    /// An `assert` failed.
    AssertionFailed,
    /// `exit` was called outside a whole program.
    Exit(i32),
    /// An import returned an error, which [`Trap::cause`] gives back.
    ImportFailed,
    /// An import was to be given two arrays that overlap, and may write to one.
    Overlap,
    /// A pointer leads to what Rust cannot see as a slice of that type.
    NotASlice,
    /// The console took no more output.
    OutputFailed,
    /// A `size_t` was too large for a `usize`, on a target with 32 bits.
    TooLarge,
    /// Rust asked for C's text as a `str`, and it is not UTF-8.
    NotUtf8,
    /// Rust used a `Ptr` in a module that has no heap.
    NoHeap,
    /// Rust was to end an object while a call that may be using it is in progress.
    InUse,
}

impl fmt::Display for TrapKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds { index, length } => {
                return write!(f, "out of bounds: index {index}, length {length}");
            }
            &Self::OutsideBlock { writes, size, offset, length } => {
                let bytes = |count| if count == 1 { "byte" } else { "bytes" };
                write!(f, "{} of {size} {}", if writes { "write" } else { "read" }, bytes(size))?;
                return write!(f, " at offset {offset} of a block of {length} {}", bytes(length));
            }
            Self::Exit(code) => return write!(f, "exit({code}) was called"),
            Self::DivisionByZero => "division by zero",
            Self::NullPointer => "access through a null pointer",
            Self::WildPointer => "access through an address that is not in or near any object",
            Self::Freed => "this block was freed",
            Self::Returned => "this was a local variable of a call that has returned",
            Self::NoLongerLent => "this was lent by Rust for a call that has returned",
            Self::ReadOnly => "write to a string literal, a `const` or a `&[T]` from Rust",
            Self::DoubleFree => "this block was freed already",
            Self::InvalidFree => "only the start of a block from `malloc` can be freed",
            Self::NotAFunction => "call through a pointer that is null, or not to a function",
            Self::WrongFunctionType => {
                "call through a pointer to a function with other parameters or another result"
            }
            Self::NoArgument => "there is no further argument of this kind",
            Self::NoJump => "longjmp() has no setjmp() in a call that is still running",
            Self::NotAStream => "this `FILE *` was closed, or was never opened",
            Self::Aborted => "abort() was called",
            Self::StackOverflow => "stack overflow: the recursion is too deep",
            Self::OutOfMemory => "out of memory",
            Self::OutOfFuel => "out of fuel",
            Self::NoNumber => "the input has no number to read",
            Self::AssertionFailed => "assertion failed",
            Self::ImportFailed => "an import failed",
            Self::Overlap => "the arrays given to an import or a callback overlap",
            Self::NotASlice => "this is misaligned, or its bytes are not those of Rust's type",
            Self::OutputFailed => "the output could not be written",
            Self::TooLarge => "a `size_t` is too large for this target's `usize`",
            Self::NotUtf8 => "the text is not UTF-8; take it as a `CStr`",
            Self::NoHeap => "this module has no heap; give it one with `#[c(memory = …)]`",
            Self::InUse => "nothing can be freed while a call is in progress",
        })
    }
}

/// A place in a source file. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The file's path.
    pub file: Name,
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One line of a backtrace.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The function, or an empty name for a program's own statements.
    pub function: Name,
    /// How far it had come.
    pub position: Position,
}

/// A program stopped: why, and where. Two traps are equal if those two are.
#[derive(Clone, Debug)]
pub struct Trap {
    kind: TrapKind,
    position: Position,
    lacks_zero: bool,
    #[cfg(feature = "alloc")]
    details: Option<Arc<Details>>,
    #[cfg(not(feature = "alloc"))]
    cause: Option<Failure>,
}

#[cfg(feature = "alloc")]
#[derive(Debug)]
struct Details {
    cause: Option<Failure>,
    backtrace: Vec<Call>,
}

impl Trap {
    /// A trap with no backtrace.
    pub fn new(kind: TrapKind, position: Position, cause: Option<Failure>) -> Self {
        core::cfg_select! {
            feature = "alloc" => {
                let details = |it| Arc::new(Details { cause: Some(it), backtrace: Vec::new() });
                Self { kind, position, lacks_zero: false, details: cause.map(details) }
            }
            _ => { Self { kind, position, lacks_zero: false, cause } }
        }
    }

    /// A trap at the first position of `backtrace`.
    #[cfg(feature = "alloc")]
    pub fn with_backtrace(kind: TrapKind, backtrace: Vec<Call>, cause: Option<Failure>) -> Self {
        let position = backtrace.first().map(|call| call.position.clone()).unwrap_or_default();
        let details = Some(Arc::new(Details { cause, backtrace }));
        Self { kind, position, lacks_zero: false, details }
    }

    /// The same trap, with advice if it is just past the end of Rust's text of this length.
    #[doc(hidden)]
    #[must_use]
    pub fn after_text(mut self, length: Option<usize>) -> Self {
        let end = |length| TrapKind::OutOfBounds { index: length as i64, length: length as u64 };
        self.lacks_zero |= length.map(end) == Some(self.kind);
        self
    }

    /// Why the program stopped.
    pub fn kind(&self) -> TrapKind {
        self.kind
    }

    /// Where it stopped. For a trap inside the library, that is the call.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The error that an import returned.
    pub fn cause(&self) -> Option<&Failure> {
        core::cfg_select! {
            feature = "alloc" => { self.details.as_ref()?.cause.as_ref() }
            _ => { self.cause.as_ref() }
        }
    }

    /// The calls in progress, innermost first and at most 100. Only a `Machine` records them.
    #[cfg(feature = "alloc")]
    pub fn backtrace(&self) -> &[Call] {
        self.details.as_ref().map_or(&[], |details| &details.backtrace)
    }
}

impl PartialEq for Trap {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.position == other.position
    }
}

impl Eq for Trap {}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.position, self.kind)?;
        if self.lacks_zero {
            f.write_str("; if C reads this text to its final zero, pass `c\"…\"` or a `CString`")?;
        }
        self.cause().map_or(Ok(()), |cause| write!(f, ": {cause}"))
    }
}

impl Error for Trap {
    /// The message has an import's error already, so the chain goes on with what caused that.
    #[cfg(feature = "alloc")]
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause()?.source()
    }
}

/// So that `?` works in `Read` and `Write`. The trap is the inner error.
#[cfg(feature = "std")]
impl From<Trap> for std::io::Error {
    fn from(trap: Trap) -> Self {
        Self::other(trap)
    }
}
