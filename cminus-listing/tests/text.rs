//! Listings read, run on the interpreter, and written again.

use cminus_listing::{Listing, parse};
use cminus_runtime::{Buffer, Console, Host, ImportId, Interpreter, Memory, TrapKind, World};
use cminus_runtime::{Instr, MAX_DEPTH, Verified};

struct Printer(Buffer);

impl Host for Printer {
    fn console(&mut self) -> &mut dyn Console {
        &mut self.0
    }

    fn call(&mut self, _: ImportId, _: &[u64], _: &mut Memory) -> Result<u64, TrapKind> {
        Err(TrapKind::ImportFailed)
    }
}

fn run(program: &Verified) -> Result<String, TrapKind> {
    let mut memory = program.load()?;
    let mut host = Printer(Buffer::default());
    let mut world =
        World { memory: &mut memory, host: &mut host, fuel: 100_000, max_depth: MAX_DEPTH };
    let mut interpreter = Interpreter::default();
    interpreter.start(program, program.code().entry().unwrap(), &[], &mut world)?;
    interpreter.run(program, &mut world)?;
    Ok(host.0.text().replace('\n', " ").trim_end().into())
}

/// Reads a listing whose lines may also end in `|`.
#[track_caller]
fn read(text: &str) -> Verified {
    parse(&text.replace('|', "\n"), "test").unwrap()
}

fn written(text: &str) -> String {
    Listing::new(&read(text)).to_string().lines().map(str::trim).collect::<Vec<_>>().join("|")
}

/// What a listing prints, which must not change when it is written and read again.
#[track_caller]
fn outcome(text: &str) -> Result<String, TrapKind> {
    let again = written(text);
    assert_eq!(written(&again), again);
    assert_eq!(run(&read(&again)), run(&read(text)));
    run(&read(text))
}

#[track_caller]
fn prints(text: &str) -> String {
    outcome(text).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    parse(&text.replace('|', "\n"), "test").unwrap_err().to_string()
}

#[test]
fn index_counts_elements_where_they_are_declared_and_otherwise_bytes() {
    let text = ".long m[6] = 1 2 3 4 5 6|load m|push 1|index 3|push 1|index|member 0|\
                push 1|index 8 bytes|get long|l2i|printi";
    let strides = read(text)
        .code()
        .instrs
        .iter()
        .copied()
        .filter_map(|instr| match instr {
            Instr::Index(stride) => Some(stride),
            _ => None,
        })
        .collect::<Vec<_>>();
    assert_eq!(strides, [24, 8, 8]);
    assert_eq!(written(text), text);
    assert_eq!(prints(text), "6");
    assert_eq!(written(".int a[2]|load a|push 1|index 8 bytes"), ".int a[2]|load a|push 1|index 2");
    assert!(written(".int a[2]|load a|push 1|index 1 byte").ends_with("index 1 byte"));
}

#[test]
fn paths_that_meet_must_agree_on_the_elements() {
    let choice = |other: &str, index: &str| {
        format!(
            ".int a[2] = 1 2|.int b[2] = 3 4|.char c[8] = [4] 5|push 0|jumpunless other|load a|\
             jump both|other: load {other}|both: dup|pop|push 1|{index}|get|printi"
        )
    };
    assert_eq!(prints(&choice("b", "index")), "4");
    assert_eq!(prints(&choice("c", "index 4 bytes")), "5");
    assert_eq!(
        refusal(&choice("c", "index")),
        "12:1: the size of this pointer's elements is not declared; \
         count in bytes, as `index 4 bytes` does"
    );
}

#[test]
fn first_values_may_be_addresses() {
    let text = ".int* p = &a+4|.pointer table[3] = @twice [2] &a-4|.struct 16 s[1] = 7 [8] &a|\
                .int a[2] = 5 6|load p|get int|printi|\
                load table|get pointer|load s|member 8|get pointer|get int|\
                callpointer (int) -> int|printi|address twice|push 4|callpointer (int) -> int|printi||\
                .func twice -> int  ; stack 2, slots 1|.param int n|load n|dup|add|return|.end";
    assert_eq!(written(text), text);
    assert_eq!(prints(text), "6 10 8");
    assert_eq!(refusal(".int n|.int* p = &n"), "2:11: there is no global array `n`");
    assert_eq!(refusal(".int a[1] = &a"), "1:13: `a` has no room for this value");
    assert_eq!(refusal(".pointer p = @f"), "1:14: there is no function `f`");
    assert!(refusal(".import f()|address f").contains("an import has no address"));
}

#[test]
fn a_constant_cannot_be_written() {
    let text = ".constant int a[1] = 3|load a|push 1|put int";
    assert_eq!(written(text), text);
    assert_eq!(outcome(text), Err(TrapKind::ReadOnly));
}

#[test]
fn bounds_and_computed_globals_are_kept() {
    let text = ".int n|.computed n|push 3|bound 3|store n";
    assert_eq!(written(text), text);
    assert_eq!(*read(text).code().computed, ["n"]);
    assert_eq!(outcome(text), Err(TrapKind::OutOfBounds { index: 3, length: 3 }));
    assert_eq!(refusal(".computed n"), "1:11: the global `n` is not declared");
}

#[test]
fn the_first_release_s_members_and_bytes_set_the_elements() {
    let member = ".struct 24 s[2] = [36] 9|load s|push 1|index|member 4[3] at 8 of 24|push 1|index";
    assert_eq!(prints(&format!("{member}|get|printi")), "9");
    assert_eq!(prints(".struct 8 s[1] = [4] 2|load s|MEMBER 4 AT 4 OF 8|get|printi"), "2");
    assert_eq!(prints(".int a[2] = 0 0x700|load a|bytes 4|push 5|index|get char|printi"), "7");
    assert!(refusal(".long a[1]|load a|member 4[3] at 0 of 8").contains("inside its struct"));
}

#[test]
fn a_copy_of_numbers_lists_as_in_the_first_release() {
    let text =
        ".int a[1]|.int b[1] = 6|load a|bytes 4|load b|bytes 4|lpush 4|move|load a|get int|printi";
    assert_eq!(written(text), text);
    assert_eq!(prints(text), "6");
    let joined =
        ".int a[1] = 0x100|.int b[1] = 0x200|load a|push 1|jumpif both|pop|load b|both: bytes 4";
    assert_eq!(prints(&format!("{joined}|push 1|index|get char|printi")), "1");
}

#[test]
fn the_first_release_s_pointers_compare_and_subtract() {
    let distance = |from, to| {
        prints(&format!(
            ".struct 12 s[9]|load s|push {to}|index|load s|push {from}|index|distance|l2i|printi"
        ))
    };
    assert_eq!([distance(2, 7), distance(7, 2)], ["5", "-5"]);
    assert_eq!(prints(".int a[1]|load a|null 4|same|printi|null 4|null 4|same|printi"), "0 1");
    assert_eq!(outcome("null 4|push 2|index|get|printi"), Err(TrapKind::NullPointer));
    let either = ".int a[2] = 1 2|push 0|jumpunless some|null 4|jump both|some: load a|both:";
    assert_eq!(prints(&format!("{either}|push 1|index|get|printi")), "2");
}

#[test]
fn the_first_release_s_narrow_gives_null_for_no_bytes_and_labels_follow_it() {
    let narrow = |count| {
        outcome(&format!(
            ".char t[3] = 4 5 6|load t|push {count}|narrow|push 1|switch 1:on|pop|jump end|\
             on: push 1|index|get char|printi|end:"
        ))
    };
    assert_eq!(narrow(2).unwrap(), "5");
    assert_eq!(narrow(0), Err(TrapKind::NullPointer));
}
