//! What every good command does.

use crate::sandbox::{Sandbox, inline};
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

pub const ASKS: &str = "putch('?'); printi(getint() + 1);";

/// Answers the prompt of [`ASKS`], but only once it has appeared.
pub fn assert_prompts(command: &mut Command) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdout, (sender, bytes)) = (child.stdout.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        std::io::BufReader::new(&mut stdout).bytes().try_for_each(|it| sender.send(it.unwrap()))
    });
    // The limit only turns a deadlock into a failure.
    let prompt = bytes.recv_timeout(Duration::from_secs(60));
    child.stdin.take().unwrap().write_all(b"41\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!((prompt, Vec::from_iter(bytes)), (Ok(b'?'), b"42\n".into()));
}

#[test]
fn a_prompt_appears_before_input_is_read() {
    for machine in ["--engine tree", "--engine stack", "--engine register", "--as accumulator"] {
        assert_prompts(Sandbox::new().cminus(&format!("run {machine}")).args(["-e", ASKS]));
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let sandbox = Sandbox::new().with("yes.c", "for (;;) printi(1);");
    let commands = ["run", "run --engine tree", "run --as register", "emit", "trace"];
    let commands = commands.map(|command| format!("{command} yes.c"));
    for args in commands.into_iter().chain(["compare gcd.c".into(), "completions zsh".into()]) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = sandbox.cminus(&args).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]), "{args}");
    }
}

#[test]
fn a_pipe_gets_no_colour() {
    for (command, source) in [("trace", "return 1;"), ("compare", "return 1;"), ("check", "x;")] {
        let ended = inline(command, source, "");
        let text = ended.stdout + &ended.stderr;
        assert!(!text.is_empty() && !text.contains('\x1b'), "{command}");
    }
}

#[test]
fn help_version_and_completions() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("--help").output().contains("Examples:\n  cminus run"));
    assert_eq!(
        sandbox.run("--version").output(),
        format!("cminus {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(sandbox.run("completions bash").output().contains("two-address"));
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    for args in ["run", "run gcd.c --engine tree --as register", "run gcd.c -O"] {
        assert!(Sandbox::new().run(args).error(2).contains("Usage:"), "{args}");
    }
}
