//! The folder that a host grants, and the streams that are open in it.

mod stream;

use crate::{Console, ConsoleError, TrapKind};
use cap_std::fs::{Dir, OpenOptions};
use cminus_core::service::{Request, STDERR, Service};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;
use stream::Stream;

/// A program cannot use up all of its host's descriptors.
const MAX_STREAMS: usize = 256;

/// How to open a file, as the library's services.h numbers it.
mod flag {
    pub const READING: i64 = 1;
    pub const WRITING: i64 = 2;
    pub const CREATING: i64 = 4;
    pub const TRUNCATING: i64 = 8;
    pub const APPENDING: i64 = 16;
    pub const ONLY_NEW: i64 = 32;
    pub const TEMPORARY: i64 = 64;
}

#[derive(Debug)]
pub struct Folder {
    dir: Dir,
    streams: BTreeMap<i64, Stream>,
    /// No number is given twice, so the use of a closed stream always traps.
    last_stream: i64,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { dir, streams: BTreeMap::new(), last_stream: STDERR })
    }

    pub fn file(&mut self, stream: i64) -> Option<&mut Stream> {
        self.streams.get_mut(&stream)
    }

    pub fn flush(&mut self) -> Result<(), ConsoleError> {
        self.streams.values_mut().map(Stream::flush).fold(Ok(()), Result::and)
    }

    pub fn serves(&self, request: &Request) -> bool {
        use Service::*;
        match request.service {
            Open | Remove | Rename => true,
            Time | Clock | CountArguments | Argument => false,
            _ => self.streams.contains_key(&request.stream),
        }
    }

    pub fn serve(&mut self, request: Request) -> Result<i64, TrapKind> {
        let outcome = match request.service {
            Service::Open => self.open_stream(&request),
            Service::Remove => path(request.given).and_then(|path| self.remove(path)).map(|()| 0),
            Service::Rename => self.rename(&request).map(|()| 0),
            Service::Close => {
                let stream = self.streams.remove(&request.stream);
                stream.ok_or(TrapKind::NotAStream)?.write_out().map(|()| 0)
            }
            _ => self.file(request.stream).ok_or(TrapKind::NotAStream)?.answer(request),
        };
        Ok(outcome.unwrap_or_else(|error| -errno(error.kind())))
    }

    fn open_stream(&mut self, request: &Request) -> io::Result<i64> {
        let has = |flag: i64| request.number & flag != 0;
        self.streams.remove(&request.stream);
        if self.streams.len() >= MAX_STREAMS {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        self.last_stream += 1;
        let mut options = OpenOptions::new();
        options.read(has(flag::READING)).write(has(flag::WRITING)).append(has(flag::APPENDING));
        options.create(has(flag::CREATING)).truncate(has(flag::TRUNCATING));
        options.create_new(has(flag::ONLY_NEW | flag::TEMPORARY));
        let file = if has(flag::TEMPORARY) {
            let name = std::format!("temporary-{}-{}", std::process::id(), self.last_stream);
            let file = self.dir.open_with(&name, &options)?;
            self.dir.remove_file(name)?;
            file
        } else {
            self.dir.open_with(path(request.given)?, &options)?
        };
        let number = if request.stream == 0 { self.last_stream } else { request.stream };
        self.streams.insert(number, Stream::new(file.into_std(), has(flag::WRITING)));
        Ok(number)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        match self.dir.symlink_metadata(path)?.is_dir() {
            true => self.dir.remove_dir(path),
            false => self.dir.remove_file(path),
        }
    }

    fn rename(&self, request: &Request) -> io::Result<()> {
        let paths = request.given.split_at_checked(request.number as usize);
        let (from, to) = paths.ok_or(ErrorKind::InvalidInput)?;
        self.dir.rename(path(from)?, &self.dir, path(to)?)
    }
}

fn path(bytes: &[u8]) -> io::Result<&str> {
    str::from_utf8(bytes).map_err(|_| ErrorKind::InvalidInput.into())
}

/// As Linux numbers them, whatever the host is.
fn errno(kind: ErrorKind) -> i64 {
    match kind {
        ErrorKind::NotFound => 2,
        ErrorKind::Unsupported => 9,
        ErrorKind::PermissionDenied => 13,
        ErrorKind::AlreadyExists => 17,
        ErrorKind::NotADirectory => 20,
        ErrorKind::IsADirectory => 21,
        ErrorKind::InvalidInput => 22,
        ErrorKind::QuotaExceeded => 24,
        ErrorKind::StorageFull => 28,
        ErrorKind::NotSeekable => 29,
        ErrorKind::ReadOnlyFilesystem => 30,
        ErrorKind::InvalidFilename => 36,
        ErrorKind::DirectoryNotEmpty => 39,
        _ => 5,
    }
}
