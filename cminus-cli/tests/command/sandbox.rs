//! A folder in which to run the command.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

/// The arguments of `run` for each thing that can run Stack code.
pub const MACHINES: [&str; 9] = [
    "--engine jit",
    "--engine stack",
    "--engine register",
    "--as accumulator",
    "--as two-address",
    "--as register",
    "--as accumulator --optimise",
    "--as two-address --optimise",
    "--as register --optimise",
];

pub struct Sandbox(tempfile::TempDir);

/// How a process ended. The code is `None` after a signal.
#[derive(Debug, PartialEq)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn quietly(code: i32, stdout: &str) -> Self {
        Self { code: Some(code), stdout: stdout.into(), stderr: String::new() }
    }

    /// The output of a process that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!((self.code, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    /// The message of a process that must have failed with `code`.
    #[track_caller]
    pub fn error(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stderr
    }
}

impl Sandbox {
    /// One that holds the sample programs.
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
            .with("gcd.c", include_str!("../programs/gcd.c"))
            .with("shapes.c", include_str!("../programs/shapes.c"))
            .with("list.c", include_str!("../programs/list.c"))
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// The command, with arguments that spaces divide.
    pub fn cminus(&self, args: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_cminus"));
        command.args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Ended {
        finish(&mut self.cminus(args), b"")
    }

    /// Assembles what `emit` prints, and gives the command that runs the result.
    pub fn link(&self, emit: &mut Command) -> Command {
        std::fs::write(self.path("program.s"), finish(emit, b"").output()).unwrap();
        finish(self.command("cc").args(["program.s", "-o", "program"]), b"").output();
        self.command(self.path("program"))
    }
}

/// Runs the command on `source`, given with `-e`.
pub fn inline(args: &str, source: &str, input: &str) -> Ended {
    finish(Sandbox::new().cminus(args).args(["-e", source]), input.as_bytes())
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ended {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
    let output = command.stdin(stdin).output().unwrap();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    Ended { code: output.status.code(), stdout, stderr }
}

/// Bytes as text, with an escape for each that is not UTF-8.
pub fn text(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii())).collect()
}
