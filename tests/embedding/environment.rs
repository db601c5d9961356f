//! `stderr`, and the folder that a host grants.

use cminus::{Buffer, Environment, Error, Machine, TrapKind, cminus};
use std::fs;
use std::path::Path;

fn run_in(folder: &Path, source: &str) -> (String, Result<i32, Error>) {
    let console = Environment::new(Buffer::default()).with_folder(folder).unwrap();
    let program = cminus::compile(&format!("#include <errno.h>\n#include <stdio.h>\n{source}"));
    let mut machine = Machine::new(&program.unwrap()).with_console(console);
    let result = machine.run();
    (machine.console().inner().text().into(), result)
}

#[test]
fn stderr_is_apart_from_stdout() {
    let mut console = Buffer::default();
    cminus!(|console| {
        #include <stdio.h>
        puts("out");
        fprintf(stderr, "error %d", 1);
    })(&mut console)
    .unwrap();
    assert_eq!((console.output(), console.errors()), (&b"out\n"[..], &b"error 1"[..]));
}

#[test]
fn a_file_is_written_read_and_changed_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"
        FILE *file = fopen("a.txt", "w+");
        fprintf(file, "%d apples\n", 12);
        rewind(file);
        int n;
        fscanf(file, "%d", &n);
        printf("%d %ld", n, ftell(file));
        fseek(file, 1, SEEK_CUR);
        fputc('A', file);
        fclose(file);
        rename("a.txt", "b.txt");
        fputs("more", fopen("b.txt", "a"));"#;
    assert_eq!(run_in(folder.path(), source), ("12 2".into(), Ok(0)));
    assert_eq!(fs::read_to_string(folder.path().join("b.txt")).unwrap(), "12 Apples\nmore");
}

#[test]
fn freopen_redirects_the_console() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), "20").unwrap();
    let source = r#"freopen("in", "r", stdin); freopen("out", "w", stdout); printi(getint() + 1);"#;
    assert_eq!(run_in(folder.path(), source), (String::new(), Ok(0)));
    assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "21\n");
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, secret) = (outer.path().join("granted"), outer.path().join("secret"));
    fs::create_dir(&folder).unwrap();
    fs::write(&secret, "secret").unwrap();
    let mut paths = vec!["../secret", secret.to_str().unwrap()];
    #[cfg(unix)]
    paths.extend(std::os::unix::fs::symlink(&secret, folder.join("link")).map(|()| "link"));
    for path in paths {
        let source = format!(r#"return !fopen({path:?}, "r") && errno == EACCES;"#);
        assert_eq!(run_in(&folder, &source).1, Ok(1), "{path}");
    }
}

#[test]
fn the_use_of_a_closed_file_traps() {
    let folder = tempfile::tempdir().unwrap();
    let (_, result) = run_in(folder.path(), "FILE *f = tmpfile(); fclose(f); fputc(1, f);");
    assert_eq!(result.unwrap_err().trap().unwrap().kind(), TrapKind::NotAStream);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
