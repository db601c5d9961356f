//! Keeps the docs true.
//!
//! A `c` or `text` block after a line that ends in `` `NAME`: `` is a file. In a `console` block,
//! each `$ cminus …` is run, and must print what follows it. A line `…` stands for any lines.

use crate::sandbox::Sandbox;

fn check(page: &str) {
    let (mut sandbox, mut commands) = (Sandbox::new(), 0);
    for pair in Vec::from_iter(page.split("```")).chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        let name = pair[0].trim_end().strip_suffix("`:").and_then(|it| it.rsplit('`').next());
        match (language, name) {
            ("c" | "text", Some(name)) => sandbox = sandbox.with(name, block),
            ("console", _) => {
                for session in block.split("$ cminus ").skip(1) {
                    let (args, shown) = session.split_once('\n').unwrap();
                    let ended = sandbox.run(args);
                    let printed = ended.stdout + &ended.stderr;
                    assert!(abridges(shown, &printed), "`cminus {args}` prints\n{printed}");
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    assert!(commands > 0);
}

fn abridges(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once("…\n") else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|printed| {
        let mut line_starts = printed.match_indices('\n').map(|(at, _)| at + 1);
        line_starts.any(|at| abridges(rest, &printed[at..]))
    })
}

#[test]
fn the_tutorial_is_true() {
    check(include_str!("../../../docs/tutorial.md"));
}

#[test]
fn the_manual_is_true() {
    check(include_str!("../../../docs/command.md"));
}
