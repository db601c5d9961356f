//! What the library asks of the world outside: streams, the time and the program's arguments.

use crate::{Console, TrapKind};

macro_rules! services {
    ($($(#[$doc:meta])* $service:ident,)*) => {
        /// One kind of request. Listings hold their numbers, so new ones go at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Service { $($(#[$doc])* $service,)* }

        const SERVICES: &[Service] = &[$(Service::$service,)*];
    };
}

services! {
    /// Writes the bytes.
    Write,
    /// Passes on what was written.
    Flush,
    /// Takes a byte, or gives -1.
    ReadByte,
    /// The same, but leaves it there.
    Peek,
    /// Puts the number back as a byte, and gives it, or -1.
    Unread,
    /// Whether a read has met the end.
    HasEnded,
    /// Whether a read or a write has failed.
    HasFailed,
    /// Forgets the end, and unless the number is 1, a failure.
    Clear,
    /// Opens the path in the bytes, with the number as flags, in place of the stream if not 0.
    Open,
    /// Ends the stream.
    Close,
    /// Moves by the number, and gives the new place.
    SeekFromStart,
    /// The same.
    SeekFromHere,
    /// The same.
    SeekFromEnd,
    /// Removes the file at the path in the bytes.
    Remove,
    /// The bytes are two paths, and the number is the length of the first.
    Rename,
    /// Nanoseconds since 1970.
    Time,
    /// Microseconds since some earlier moment.
    Clock,
    /// How many arguments the program has, its name included.
    CountArguments,
    /// Fills the bytes, and gives how many it could.
    Read,
    /// The same, but stops after a newline.
    ReadLine,
    /// Fills the bytes with the argument whose number stands as the stream, and gives its length.
    Argument,
}

/// One request. Its answer is a number, and for a failure, minus its `errno`.
#[derive(Debug)]
pub struct Request<'a> {
    /// What is asked.
    pub service: Service,
    /// The stream that it is about.
    pub stream: i64,
    /// A number that the service explains.
    pub number: i64,
    /// What the program sends.
    pub given: &'a [u8],
    /// Where it receives.
    pub room: &'a mut [u8],
}

/// The streams that a console is.
pub const STDIN: i64 = 1;
/// See [`STDIN`].
pub const STDOUT: i64 = 2;
/// See [`STDIN`].
pub const STDERR: i64 = 3;

/// The answers for some failures, as Linux numbers them.
pub mod failure {
    /// The stream cannot do that.
    pub const BAD_FILE: i64 = -9;
    /// It is not allowed.
    pub const ACCESS: i64 = -13;
    /// The stream has no places.
    pub const NO_SEEKING: i64 = -29;
}

/// The primitives `send` and `receive`.
pub fn ask(
    console: &mut dyn Console,
    service: i32,
    stream: i64,
    number: i64,
    given: &[u8],
    room: &mut [u8],
) -> Result<i64, TrapKind> {
    let &service = SERVICES.get(service as usize).ok_or(TrapKind::NotAStream)?;
    console.serve(Request { service, stream, number, given, room })
}

impl Request<'_> {
    /// Fills the room from `next`, as `Read` or `ReadLine`.
    pub fn read_from(self, mut next: impl FnMut() -> Option<u8>) -> i64 {
        let mut count = 0;
        while let Some(place) = self.room.get_mut(count)
            && let Some(byte) = next()
        {
            (*place, count) = (byte, count + 1);
            if byte == b'\n' && self.service == Service::ReadLine {
                break;
            }
        }
        count as i64
    }

    /// The answer to `Argument`.
    pub fn give_argument(self, argument: &[u8]) -> i64 {
        self.room.iter_mut().zip(argument).for_each(|(place, &byte)| *place = byte);
        argument.len() as i64
    }

    /// The answer of a console that has nothing but its three streams.
    pub fn answer_from<C: Console + ?Sized>(self, console: &mut C) -> Result<i64, TrapKind> {
        use Service::*;
        let byte = |byte: Option<u8>| byte.map_or(-1, i64::from);
        Ok(match (self.service, self.stream) {
            (Open | Remove | Rename, _) => failure::ACCESS,
            (Time | Clock, _) => now(self.service),
            (CountArguments, _) => 1,
            (Argument, _) => self.give_argument(b"program"),
            (_, 0) => return Err(TrapKind::NullPointer),
            (_, ..=-1 | 4..) => return Err(TrapKind::NotAStream),
            (Write, STDOUT) => console.write(self.given).map(|()| self.given.len() as i64)?,
            (Write, STDERR) => console.write_error(self.given).map(|()| self.given.len() as i64)?,
            (Flush | Close, _) => console.flush().map(|()| 0)?,
            (ReadByte, STDIN) => byte(console.read()),
            (Peek, STDIN) => byte(console.peek()),
            (Unread, STDIN) if console.unread(self.number as u8) => self.number,
            (Read | ReadLine, STDIN) => self.read_from(|| console.read()),
            (HasEnded, STDIN) => console.has_ended().into(),
            (HasEnded | HasFailed | Clear, _) => 0,
            (ReadByte | Peek | Unread, _) => -1,
            (SeekFromStart | SeekFromHere | SeekFromEnd, _) => failure::NO_SEEKING,
            (Write | Read | ReadLine, _) => failure::BAD_FILE,
        })
    }
}

core::cfg_select! {
    // On the web, `std` has a clock that panics.
    all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))) => {
        fn now(service: Service) -> i64 {
            use std::{sync::LazyLock, time::Instant};
            static START: LazyLock<Instant> = LazyLock::new(Instant::now);
            match service {
                Service::Clock => START.elapsed().as_micros() as i64,
                _ => std::time::UNIX_EPOCH.elapsed().map_or(-1, |time| time.as_nanos() as i64),
            }
        }
    }
    _ => {
        fn now(_: Service) -> i64 {
            -1
        }
    }
}
