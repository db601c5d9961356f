//! Listings and expansions, as users see them.

use cminus::{Instr, Program, cminus};
use cminus_compiler::{Files, Form, Input, Source, rust, stack};

static SUM: Program = cminus! {
    int x; int y;
    x = 10; y = (x + 5) * 2;
    printi(y);
};

#[test]
fn the_listing_is_the_literal_translation() {
    let listing = ".int x\n.int y\npush 10\nstore x\n\
                   load x\npush 5\nadd\npush 2\ntimes\nstore y\nload y\nprinti\n";
    assert_eq!(SUM.to_string(), listing);
    assert!(matches!(
        SUM.code(),
        [Instr::Push(10), Instr::Store(_), _, _, Instr::Add, .., Instr::PrintI]
    ));
    assert_eq!(cminus!(< int x; int y; x = 10; y = (x + 5) * 2; printi(y); >).code(), SUM.code());
}

#[test]
fn functions_record_their_frames_and_blocks_share_slots() {
    let program = cminus! {
        int table[4] = {1, 2};
        int pick(int a[], int n) {
            bool small = n > 0 && n < 4;
            if (small && a[n]) { int t = a[n]; return t; } else { int u = n; return -u; }
        }
    };
    insta::assert_snapshot!(program);
}

fn expansion(source: &str, form: Form) -> String {
    let input = Input { source: Source::new("gcd.c", source), form, files: Files::None };
    let target = rust::Target::standalone();
    let compiled = cminus_compiler::compile(input, |unit| match form {
        Form::Program => stack::expand(unit, &target),
        Form::Closure => rust::closure(unit, quote::quote!(), &target),
        Form::Module => rust::module(unit, &quote::format_ident!("counter"), &target).inside,
    });
    let code = compiled.result.unwrap();
    let file = syn::parse2(quote::quote!(fn expansion() { #code }));
    prettyplease::unparse(&file.unwrap())
}

#[test]
fn a_program_expands_to_its_instructions() {
    insta::assert_snapshot!(expansion(
        "int x; int y; x = 10; y = (x + 5) * 2; printi(y);",
        Form::Program
    ));
}

#[test]
fn a_closure_keeps_its_names_and_loops() {
    let gcd = "|int a, int b| -> int { while (b != 0) { int t = a % b; a = b; b = t; } return a; }";
    insta::assert_snapshot!(expansion(gcd, Form::Closure));
}

#[test]
fn a_module_has_its_comments_as_text() {
    let source = "int count;\n/* Adds `n` <b>more</b>.\n *\n *     ```[x]\n */\n\
                  int add(int n) { return count += n; }";
    insta::assert_snapshot!(expansion(source, Form::Module));
}
