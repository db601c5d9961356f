//! The command never writes over what it reads.

use crate::sandbox::Sandbox;
use std::fs::{self, File};

const FILES: [(&str, &str); 3] =
    [("a.c", "#include \"b.h\"\nreturn b;"), ("b.h", "int b;"), ("numbers.txt", "1 2")];

fn sandbox() -> Sandbox {
    FILES.iter().fold(Sandbox::new(), |sandbox, (name, text)| sandbox.with(name, text))
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    for (name, text) in FILES {
        assert_eq!(fs::read_to_string(sandbox.path(name)).unwrap(), text);
    }
}

#[test]
fn a_page_does_not_replace_a_source_under_any_name() {
    let sandbox = sandbox();
    fs::hard_link(sandbox.path("a.c"), sandbox.path("link.html")).unwrap();
    for page in ["a.c", "./a.c", "b.h", "link.html"] {
        let error = sandbox.run(&format!("trace a.c --html {page}")).error(1);
        assert!(error.contains("would overwrite the source file"), "{error}");
    }
    assert_untouched(&sandbox);
}

#[test]
fn a_page_does_not_replace_a_listing() {
    let listing = sandbox().run("emit a.c").output();
    let sandbox = Sandbox::new().with("a.stack", &listing);
    assert!(sandbox.run("trace a.stack --html a.stack").error(1).contains("would overwrite"));
    assert_eq!(fs::read_to_string(sandbox.path("a.stack")).unwrap(), listing);
}

#[test]
fn a_page_does_not_replace_standard_input() {
    let sandbox = sandbox();
    let input = File::open(sandbox.path("numbers.txt")).unwrap();
    let output = sandbox.cminus("trace a.c --html numbers.txt").stdin(input).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_untouched(&sandbox);
}

#[test]
fn a_page_replaces_an_older_one() {
    let sandbox = sandbox().with("a.html", "old");
    sandbox.run("trace a.c --html a.html").output();
    assert!(fs::read_to_string(sandbox.path("a.html")).unwrap().contains("<script"));
}
