//! Headers that a host supplies from memory, for the scripts of its users.

use crate::ENGINES;
use cminus::{Compiler, Machine};

const API: &str = "\
#include <stdint.h>
#define FAR 10
struct place { int32_t x, y; };
int walk(int steps);
void never_called(void);
static int share(int all, int among) { return all / among; }";

fn host() -> Compiler {
    Compiler::new().with_name("orc.c").with_prelude("game.h", API)
}

fn places_of_errors(compiler: &Compiler, script: &str) -> Vec<String> {
    let error = compiler.compile(script).unwrap_err();
    error.diagnostics().iter().map(|mistake| mistake.position().to_string()).collect()
}

#[test]
fn a_script_sees_the_prelude_once_whether_or_not_it_includes_it() {
    for start in ["", "#include \"game.h\"\n", "#include <game.h>\n"] {
        let script = format!("{start}struct place p = {{1, 2}}; return walk(FAR + p.y);");
        let program = host().compile(&script).unwrap();
        assert_eq!(Machine::new(&program).with_import("walk", |n: i32| n + 1).run(), Ok(13));
    }
}

#[test]
fn an_error_has_the_line_of_its_own_file() {
    let error = host().compile("int n;\n\n  wlak(n);").unwrap_err();
    let position = error.diagnostics()[0].position();
    assert_eq!((&*position.file, position.line, position.column), ("orc.c", 3, 3));
    assert_eq!(places_of_errors(&host(), "\nint a[FAR - 11];")[0].split(':').nth(1), Some("2"));

    let broken = host().with_prelude("more.h", "\nint n = missing;");
    assert_eq!(places_of_errors(&broken, "return 0;"), ["more.h:2:9"]);
    let broken = host().with_header("more.h", "\nint n = missing;");
    assert_eq!(broken.compile("return 0;").unwrap().run(), Ok(0));
    let shown = broken.compile("\n#include \"more.h\"").unwrap_err().to_string();
    assert!(shown.contains("more.h:2:9") && shown.contains("included at orc.c:2:1"), "{shown}");
}

#[test]
fn a_trap_has_the_line_of_its_own_file() {
    let program = host().compile("int none = 0;\nreturn share(__LINE__, none);").unwrap();
    for engine in ENGINES {
        let error = Machine::new(&program).with_engine(engine).run().unwrap_err();
        let calls = error.trap().unwrap().backtrace().iter();
        let places = Vec::from_iter(calls.map(|call| call.position.to_string()));
        assert_eq!(places, ["game.h:6:51", "orc.c:2:8"]);
    }
}

#[test]
fn a_supplied_header_is_found_as_a_file_would_be() {
    let compiler = Compiler::new()
        .with_header("once.h", "#pragma once\nstruct once { int n; };")
        .with_header("step.h", "n += 100;")
        .with_header("step.h", "#include \"once.h\"\nn += STEP;")
        .with_header("stddef.h", "#define STEP 3")
        .with_header("itself.h", "#include \"itself.h\"");
    let script = "#include <stdlib.h>\n#include <stddef.h>\nint n;\n\
                  #if __has_include(\"step.h\") && !__has_include(\"Cargo.toml\")\n\
                  #include \"step.h\"\n#include \"step.h\"\n#endif\nreturn n;";
    assert_eq!(compiler.compile(script).unwrap().run(), Ok(6));
    assert_eq!(places_of_errors(&compiler, "#include \"itself.h\""), ["itself.h:1:1"]);
    let error = compiler.compile("#include \"Cargo.toml\"").unwrap_err();
    assert!(error.to_string().contains("may not read files"), "{error}");
}
