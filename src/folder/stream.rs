//! One open file, with the buffers and flags of C's `FILE`.

use crate::{Console, ConsoleError};
use cminus_core::service::{Request, Service};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::vec::Vec;

/// Output is held back until there is this much.
const CHUNK: usize = 8192;

#[derive(Debug)]
pub struct Stream {
    file: BufReader<File>,
    /// What `ungetc` put back, last first.
    held: Vec<u8>,
    /// What is written, but not yet in the file. Until it is, nothing is read ahead.
    output: Vec<u8>,
    is_writable: bool,
    has_ended: bool,
    has_failed: bool,
}

impl Stream {
    pub fn new(file: File, is_writable: bool) -> Self {
        let (held, output) = Default::default();
        let file = BufReader::new(file);
        Self { file, held, output, is_writable, has_ended: false, has_failed: false }
    }

    pub fn answer(&mut self, request: Request) -> io::Result<i64> {
        use Service::*;
        let byte = |byte: Option<u8>| byte.map_or(-1, i64::from);
        let number = request.number;
        Ok(match request.service {
            Write => self.put(request.given).map(|()| request.given.len() as i64)?,
            Flush => self.write_out().map(|()| 0)?,
            ReadByte => byte(self.read()),
            Peek => byte(self.peek()),
            Unread => byte(self.unread(number as u8).then_some(number as u8)),
            Read | ReadLine => request.read_from(|| self.read()),
            HasEnded => self.has_ended.into(),
            HasFailed => self.has_failed.into(),
            Clear => {
                self.has_ended = false;
                self.has_failed &= number == 1;
                0
            }
            SeekFromHere if number == 0 => self.position()?,
            SeekFromHere => {
                self.position().and_then(|here| self.go(here.saturating_add(number)))?
            }
            SeekFromStart => self.go(number)?,
            SeekFromEnd => self.seek(SeekFrom::End(number))?,
            _ => return Err(ErrorKind::Unsupported.into()),
        })
    }

    pub fn write_out(&mut self) -> io::Result<()> {
        let outcome = self.file.get_mut().write_all(&self.output);
        self.output.clear();
        outcome.inspect_err(|_| self.has_failed = true)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.is_writable {
            self.has_failed = true;
            return Err(ErrorKind::Unsupported.into());
        }
        if !self.held.is_empty() || !self.file.buffer().is_empty() {
            self.position().and_then(|here| self.go(here))?;
        }
        self.output.extend_from_slice(bytes);
        if self.output.len() < CHUNK { Ok(()) } else { self.write_out() }
    }

    fn position(&mut self) -> io::Result<i64> {
        self.write_out()?;
        Ok(self.file.stream_position()?.saturating_sub(self.held.len() as u64) as i64)
    }

    fn go(&mut self, place: i64) -> io::Result<i64> {
        self.seek(SeekFrom::Start(place.try_into().map_err(|_| ErrorKind::InvalidInput)?))
    }

    fn seek(&mut self, place: SeekFrom) -> io::Result<i64> {
        self.write_out()?;
        let place = self.file.seek(place)?;
        self.held.clear();
        Ok(place as i64)
    }
}

impl Console for Stream {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.put(bytes).map_err(|_| ConsoleError)
    }

    fn write_error(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.write(bytes)
    }

    fn peek(&mut self) -> Option<u8> {
        if let Some(&byte) = self.held.last() {
            return Some(byte);
        }
        self.write_out().ok()?;
        let buffered = self.file.fill_buf().inspect_err(|_| self.has_failed = true).ok()?;
        self.has_ended = buffered.is_empty();
        buffered.first().copied()
    }

    fn read(&mut self) -> Option<u8> {
        self.held.pop().or_else(|| self.peek().inspect(|_| self.file.consume(1)))
    }

    fn unread(&mut self, byte: u8) -> bool {
        self.has_ended = false;
        self.held.push(byte);
        true
    }

    fn has_ended(&mut self) -> bool {
        self.has_ended
    }

    fn flush(&mut self) -> Result<(), ConsoleError> {
        self.write_out().map_err(|_| ConsoleError)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Nobody is left to tell. A run that ends has flushed already.
        _ = self.write_out();
    }
}
