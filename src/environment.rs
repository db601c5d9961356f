//! A console that gives a program more: arguments, and a folder.

#[cfg(feature = "folder")]
use crate::folder::Folder;
use crate::{Console, ConsoleError, TrapKind};
use alloc::vec::Vec;
use cminus_core::service::{Request, STDERR, STDIN, STDOUT, Service};

/// Wraps a [`Console`], and gives the program on it arguments or the files of one folder.
///
/// ```
/// use cminus::{Buffer, Environment, Machine, Program, cminus};
///
/// static GREET: Program = cminus! {
///     int main(int argc, char **argv) { printf("hello, %s\n", argv[argc - 1]); }
/// };
/// let console = Environment::new(Buffer::new("")).with_arguments(["greet", "world"]);
/// let mut machine = Machine::new(&GREET).with_console(console);
/// machine.run()?;
/// assert_eq!(machine.console().inner().text(), "hello, world\n");
/// # Ok::<(), cminus::Error>(())
/// ```
#[derive(Debug)]
pub struct Environment<C> {
    console: C,
    arguments: Option<Vec<Vec<u8>>>,
    #[cfg(feature = "folder")]
    folder: Option<Folder>,
    refused_path: Option<Vec<u8>>,
}

impl<C: Console> Environment<C> {
    /// One that adds nothing yet.
    pub fn new(console: C) -> Self {
        Self {
            console,
            arguments: None,
            #[cfg(feature = "folder")]
            folder: None,
            refused_path: None,
        }
    }

    /// Sets `argv`. The first is the program's name.
    #[must_use]
    pub fn with_arguments(self, arguments: impl IntoIterator<Item: Into<Vec<u8>>>) -> Self {
        Self { arguments: Some(arguments.into_iter().map(Into::into).collect()), ..self }
    }

    /// Lets the program read, write and remove the files in and below `folder`, which becomes its
    /// current folder. No path or link leads out of it.
    #[cfg(feature = "folder")]
    pub fn with_folder(self, folder: impl AsRef<std::path::Path>) -> std::io::Result<Self> {
        Ok(Self { folder: Some(Folder::open(folder.as_ref())?), ..self })
    }

    /// The console inside.
    pub fn inner(&self) -> &C {
        &self.console
    }

    /// The console inside, to change it.
    pub fn inner_mut(&mut self) -> &mut C {
        &mut self.console
    }

    /// The first path that the program could not open because it has no folder.
    pub fn refused_path(&self) -> Option<&[u8]> {
        self.refused_path.as_deref()
    }

    /// The console, unless `freopen` has put a file in the place of this stream.
    #[cfg_attr(not(feature = "folder"), expect(unused_variables))]
    fn stream(&mut self, stream: i64) -> &mut dyn Console {
        #[cfg(feature = "folder")]
        if let Some(file) = self.folder.as_mut().and_then(|folder| folder.file(stream)) {
            return file;
        }
        &mut self.console
    }
}

impl<C: Console> Console for Environment<C> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.stream(STDOUT).write(bytes)
    }

    fn write_error(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.stream(STDERR).write_error(bytes)
    }

    fn peek(&mut self) -> Option<u8> {
        self.stream(STDIN).peek()
    }

    fn peek_ahead(&mut self, count: usize) -> Option<u8> {
        self.stream(STDIN).peek_ahead(count)
    }

    fn read(&mut self) -> Option<u8> {
        self.stream(STDIN).read()
    }

    fn unread(&mut self, byte: u8) -> bool {
        self.stream(STDIN).unread(byte)
    }

    fn has_ended(&mut self) -> bool {
        self.stream(STDIN).has_ended()
    }

    fn flush(&mut self) -> Result<(), ConsoleError> {
        let flushed = self.console.flush();
        #[cfg(feature = "folder")]
        self.folder.as_mut().map_or(Ok(()), Folder::flush)?;
        flushed
    }

    fn serve(&mut self, request: Request) -> Result<i64, TrapKind> {
        #[cfg(feature = "folder")]
        if let Some(folder) = &mut self.folder {
            if folder.serves(&request) {
                return folder.serve(request);
            }
            // `fflush(NULL)` comes as this, and is for every stream.
            if request.service == Service::Flush {
                folder.flush()?;
            }
        }
        match (request.service, &self.arguments) {
            (Service::CountArguments, Some(arguments)) => return Ok(arguments.len() as i64),
            (Service::Argument, Some(arguments)) => {
                let argument = arguments.get(request.stream as usize);
                return Ok(request.give_argument(argument.map_or(&[], Vec::as_slice)));
            }
            (Service::Open, _) => _ = self.refused_path.get_or_insert_with(|| request.given.into()),
            _ => {}
        }
        self.console.serve(request)
    }
}
