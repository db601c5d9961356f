//! Files as people save them give the clean file's result, and its positions.

use cminus::{Buffer, Compiler, Machine, Position};
use std::path::PathBuf;

const CLEAN: &str = "// a comment\n#define N \\\n 3\nint a[N];\nprinti(N); // done\n  a[N] = 1;\n";

fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("files, née saved").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn include(name: &str, bytes: &[u8]) -> Result<(String, Position), String> {
    std::fs::write(folder(name).join("café 1.c"), bytes).unwrap();
    let program = Compiler::new().with_includes(folder(name)).compile("#include \"café 1.c\"");
    let program = program.map_err(|error| error.diagnostics()[0].message().to_string())?;
    let mut machine = Machine::new(&program).with_console(Buffer::default());
    let position = machine.run().unwrap_err().trap().unwrap().position().clone();
    Ok((machine.console().text().into(), position))
}

fn with_comment(comment: &[u8]) -> Vec<u8> {
    let (before, after) = CLEAN.split_once("a comment").unwrap();
    [before.as_bytes(), comment, after.as_bytes()].concat()
}

#[test]
fn every_way_of_saving_gives_the_same() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [(&str, Vec<u8>); 14] = [
        ("clean", CLEAN.into()),
        ("crlf", CLEAN.replace('\n', "\r\n").into()),
        ("cr", CLEAN.replace('\n', "\r").into()),
        ("bom", format!("\u{feff}{CLEAN}").into()),
        ("utf-16le", utf16(u16::to_le_bytes)),
        ("utf-16be", utf16(u16::to_be_bytes)),
        ("latin-1", with_comment(b"caf\xe9")),
        ("gbk ending in a backslash", with_comment(b"\xd7\xa2\xca\xcd\xd5\x5c")),
        ("gbk that ends like utf-8", with_comment(b"\xb0\xc4\xb5\x5c")),
        ("marks of direction", CLEAN.replace("int a", "\u{200e}int a").into()),
        ("decomposed accents", CLEAN.replace("a[", "e\u{301}[").into()),
        ("tabs and form feeds", CLEAN.replace("  ", "\t\x0c").into()),
        ("no final newline", CLEAN.trim_end().into()),
        ("no-break spaces", CLEAN.replace(' ', "\u{a0}").into()),
    ];
    let position = Position { file: "café 1.c".into(), line: 6, column: 3 };
    for (name, bytes) in variants {
        assert_eq!(include(name, &bytes), Ok(("3\n".into(), position.clone())), "{name}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let message = |bytes: &[u8]| include("faulty", bytes).unwrap_err();
    assert!(message(b"puts(\"caf\xe9\");").contains("bytes that are not UTF-8"));
    assert_eq!(
        message("int x；".as_bytes()),
        "`；` is a full-width semicolon; write the ASCII `;`"
    );
    for curly in ["puts(“x“);", "puts(\"x“);", "#include “x.h“"] {
        assert_eq!(message(curly.as_bytes()), "`“` is a curly quote; write the ASCII `\"`");
    }
    for bytes in [&b"/\0/\0"[..], b"puts(\"\xd5\x5c\");", b"#define\xa0N"] {
        assert_eq!(message(bytes), "these bytes are not text; save the file as UTF-8");
    }
    assert!(message("in\u{ad}t x;".as_bytes()).contains("invisible character U+00AD"));
}

#[test]
fn only_allowed_files_are_read() {
    std::fs::write(folder("").join("secret.c"), "int x;").unwrap();
    let message =
        |compiler: Compiler| compiler.compile("#include \"../secret.c\"").unwrap_err().to_string();
    assert!(message(Compiler::new()).contains("this program may not read files"));
    assert!(
        message(Compiler::new().with_includes(folder("inner"))).contains("not among the files")
    );
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    assert!(
        include("itself", "#include \"café 1.c\"".as_bytes())
            .unwrap_err()
            .contains("include itself")
    );
}

#[test]
fn static_names_of_two_files_may_not_clash() {
    for name in ["a.c", "b.c"] {
        std::fs::write(folder("clash").join(name), "static int count;").unwrap();
    }
    let error = Compiler::new()
        .with_includes(folder("clash"))
        .compile("#include \"a.c\"\n#include \"b.c\"");
    assert!(
        error.unwrap_err().to_string().contains("`count` is also defined in another included file")
    );
}
