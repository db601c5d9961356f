//! Any text is refused with an error that can be drawn, or becomes code that the verifier accepts.

#![no_main]

use cminus::Program;

libfuzzer_sys::fuzz_target!(|source: &str| match cminus::compile(source) {
    Ok(program) => {
        program.to_string().parse::<Program>().expect("a listing reads back");
        assert!(!program.to_string().starts_with(';'), "{program}");
        cminus_fuzz::compare_engines(&program);
    }
    Err(error) => assert!(error.to_string().starts_with("error")),
});
