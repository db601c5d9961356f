//! The few things that the library cannot do in C--.

use crate::Type::{self, Double, Int, Long};
use crate::float_text::{self, Digits};
use crate::memory::{difference, span};
use crate::{TrapKind, Word, World};
use crate::{print_bool, print_int};

const POINTER: Type = Long;

macro_rules! primitives {
    ($($(#[$doc:meta])* $primitive:ident $name:literal $params:tt -> $result:expr;)*) => {
        /// An instruction that reaches the console, stops the program, or works on the heap or on many bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive {
            $($(#[$doc])* $primitive,)*
        }

        const TABLE: &[(&str, &[Type], Option<Type>)] = &[$(($name, &$params, $result),)*];

        impl Primitive {
            /// Every primitive.
            pub const ALL: &[Self] = &[$(Self::$primitive,)*];
        }

        /// Each primitive as an instruction.
        #[allow(missing_docs, non_upper_case_globals)]
        pub mod instrs {
            use crate::{Instr, Primitive};
            $(pub const $primitive: Instr = Instr::Primitive(Primitive::$primitive);)*
            impl Instr {
                $(#[doc(hidden)] pub const $primitive: Instr = $primitive;)*
            }
        }
    };
}

primitives! {
    /// `n →`, and prints `n` on a line.
    PrintI "printi" [Int] -> None;
    /// `b →`, and prints `true` or `false` on a line.
    PrintB "printb" [Int] -> None;
    /// `n →`, and prints `n` with no newline.
    PutInt "putint" [Int] -> None;
    /// `c →`, and prints the byte `c`.
    PutChar "putchar" [Int] -> None;
    /// `text n →`, and prints `n` bytes.
    Print "print" [POINTER, Long] -> None;
    /// `→ c`, the next byte of input, or -1 at its end.
    GetChar "getchar" [] -> Some(Int);
    /// `→ c`, the same, but leaves it to be read again.
    PeekChar "peekchar" [] -> Some(Int);
    /// `n → c`, the byte `n` places after the next, or -1.
    PeekAhead "peekahead" [Int] -> Some(Int);
    /// `service stream number p n → answer`, a request that sends `n` bytes outside.
    Send "send" [Int, Long, Long, POINTER, Long] -> Some(Long);
    /// `service stream p n → answer`, a request that receives up to `n` bytes.
    Receive "receive" [Int, Long, POINTER, Long] -> Some(Long);
    /// `n →`, and ends the program with the result `n`.
    Exit "exit" [Int] -> None;
    /// `→`, and traps: an assertion failed.
    Fail "fail" [] -> None;
    /// `→`, and traps: the input has no number.
    NoNumber "nonumber" [] -> None;
    /// `→`, and traps: the program gave up.
    Abort "abort" [] -> None;
    /// `→`, and traps: a variadic function has no such argument.
    NoArgument "noargument" [] -> None;
    /// `→`, and traps: `longjmp` has nowhere to go.
    NoJump "nojump" [] -> None;
    /// `x y z → x × y + z`, rounded once.
    Fma "fma" [Double, Double, Double] -> Some(Double);
    /// `p → c`, whether `p` points into a live object.
    IsLive "islive" [POINTER] -> Some(Int);
    /// `→ m`, how many locals there are.
    Mark "mark" [] -> Some(Long);
    /// `n element → p`, a new local of `n` zeros, with elements of that size.
    Alloca "alloca" [Long, Int] -> Some(POINTER);
    /// `m →`, and ends the locals that are newer than the mark `m`.
    Release "release" [Long] -> None;
    /// `n alignment → p`, a heap block of `n` zeros, or null if there is no room.
    Allocate "allocate" [Long, Long] -> Some(POINTER);
    /// `p n → q`, a block of `n` bytes in place of the block `p`, or null if there is no room.
    Reallocate "reallocate" [POINTER, Long] -> Some(POINTER);
    /// `p →`, and ends the heap block `p`.
    Free "free" [POINTER] -> None;
    /// `to from n →`, and copies `n` bytes, which may overlap.
    Move "move" [POINTER, POINTER, Long] -> None;
    /// `to c n →`, and sets `n` bytes to `c`.
    Fill "fill" [POINTER, Int, Long] -> None;
    /// `p q n → d`, the difference of the first of `n` bytes that differ, or 0.
    Compare "compare" [POINTER, POINTER, Long] -> Some(Int);
    /// `p c n → k`, how many of `n` bytes come before a `c` or the end of their object.
    Span "span" [POINTER, Int, Long] -> Some(Long);
    /// `to x precision scientific → n`, and writes the `n` characters of the magnitude of `x`.
    Format "format" [POINTER, Double, Int, Int] -> Some(Int);
    /// `text n single → x`, the number in `n` characters, rounded to `float` if `single`.
    Parse "parse" [POINTER, Int, Int] -> Some(Double);
}

impl Primitive {
    /// Its name in a listing.
    pub const fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    /// What it pops, deepest first.
    pub const fn params(self) -> &'static [Type] {
        TABLE[self as usize].1
    }

    /// What it pushes.
    pub const fn result(self) -> Option<Type> {
        TABLE[self as usize].2
    }

    /// Whether a pointer that was good before it may be dangling after it.
    pub const fn ends_objects(self) -> bool {
        matches!(self, Self::Free | Self::Reallocate | Self::Release)
    }

    /// Runs it on `args`, which match its parameters, and gives the word of its result.
    #[inline(always)]
    pub fn run(self, args: &[u64], world: &mut World) -> Result<u64, TrapKind> {
        let int = |i: usize| args[i] as i32;
        let input = |byte: Option<u8>| byte.map_or(-1, i32::from).to_word();
        match self {
            Self::PrintI => print_int(world.host.console(), int(0), true)?,
            Self::PrintB => print_bool(world.host.console(), int(0) != 0)?,
            Self::PutInt => print_int(world.host.console(), int(0), false)?,
            Self::PutChar => world.host.console().write(&[int(0) as u8])?,
            Self::Print => {
                world.host.console().write(world.memory.bytes(args[0], args[1])?)?;
                world.charge(args[1] * 16);
            }
            Self::GetChar => return Ok(input(world.host.console().read())),
            Self::PeekChar => return Ok(input(world.host.console().peek())),
            Self::Exit => return Err(TrapKind::Exit(int(0))),
            Self::Fail => return Err(TrapKind::AssertionFailed),
            Self::NoNumber => return Err(TrapKind::NoNumber),
            Self::PeekAhead => return Ok(input(world.host.console().peek_ahead(int(0) as usize))),
            Self::Send | Self::Receive => return request(self, args, world),
            Self::NoArgument => return Err(TrapKind::NoArgument),
            Self::NoJump => return Err(TrapKind::NoJump),
            Self::Fma => {
                let [x, y, z] = [0, 1, 2].map(|index| f64::from_word(args[index]));
                return Ok(crate::math::fma(x, y, z).to_word());
            }
            Self::IsLive => return Ok(world.memory.get(args[0], crate::Scalar::U8).is_ok().into()),
            Self::Mark => return Ok(world.memory.mark() as u64),
            Self::Alloca => {
                let local = world.memory.alloca(args[0], int(1) as u32)?;
                world.charge(args[0]);
                return Ok(local);
            }
            Self::Release => world.memory.release(args[0].try_into().unwrap_or(usize::MAX)),
            Self::Abort => return Err(TrapKind::Aborted),
            Self::Allocate | Self::Reallocate => {
                let (address, size) = match self {
                    Self::Allocate => (world.memory.allocate(args[0], args[1]), args[0]),
                    _ => (world.memory.reallocate(args[0], args[1])?, args[1]),
                };
                world.charge(if address == 0 { 0 } else { size });
                return Ok(address);
            }
            Self::Free => world.memory.free(args[0])?,
            Self::Move => {
                world.memory.copy(args[0], args[1], args[2])?;
                world.charge(args[2]);
            }
            Self::Fill => {
                world.memory.bytes_mut(args[0], args[2])?.fill(int(1) as u8);
                world.charge(args[2]);
            }
            Self::Compare => {
                let left = world.memory.bytes(args[0], args[2])?;
                let result = difference(left, world.memory.bytes(args[1], args[2])?);
                world.charge(args[2]);
                return Ok(result.to_word());
            }
            Self::Span => {
                let rest = world.memory.rest(args[0]).unwrap_or(0);
                let count = span(world.memory.bytes(args[0], rest)?, int(1) as u8, args[2]);
                world.charge(count);
                return Ok(count);
            }
            Self::Format => {
                return format(args[0], f64::from_word(args[1]), int(2), int(3) != 0, world);
            }
            Self::Parse => {
                let result =
                    float_text::parse_bytes(world.memory.bytes(args[0], args[1])?, int(2) != 0);
                world.charge(args[1] * 256);
                return Ok(result.to_word());
            }
        }
        Ok(0)
    }
}

/// A request costs as much as printing its bytes, and this many more.
const REQUEST_BYTES: u64 = 16;

#[inline(never)]
fn request(primitive: Primitive, args: &[u64], world: &mut World) -> Result<u64, TrapKind> {
    let (service, stream, console) = (args[0] as i32, args[1] as i64, world.host.console());
    let (answer, moved) = if primitive == Primitive::Send {
        let given = world.memory.bytes(args[3], args[4])?;
        (crate::service::ask(console, service, stream, args[2] as i64, given, &mut [])?, args[4])
    } else {
        let room = world.memory.bytes_mut(args[2], args[3])?;
        let answer = crate::service::ask(console, service, stream, 0, &[], room)?;
        (answer, args[3].min(answer.max(0) as u64))
    };
    world.charge((moved + REQUEST_BYTES) * 16);
    Ok(answer as u64)
}

/// Its digits take a large frame, which the other primitives should not pay for.
#[inline(never)]
fn format(
    to: u64,
    x: f64,
    precision: i32,
    scientific: bool,
    world: &mut World,
) -> Result<u64, TrapKind> {
    let digits = Digits::new(x, precision, scientific);
    let text = digits.as_bytes();
    world.memory.bytes_mut(to, text.len() as u64)?.copy_from_slice(text);
    world.charge(text.len() as u64 * 256);
    Ok(text.len() as u64)
}
