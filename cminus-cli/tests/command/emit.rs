//! `emit`.

use crate::sandbox::{Sandbox, inline};
use insta::assert_snapshot;

#[test]
fn each_form_of_a_level_1_program() {
    for form in ["tree", "stack", "accumulator", "two-address", "register"] {
        let code = Sandbox::new().run(&format!("emit gcd.c --as {form}")).output();
        assert_snapshot!(format!("gcd_as_{form}"), code);
    }
}

#[test]
fn register_code_spells_pointers_floats_and_switches() {
    assert_snapshot!(Sandbox::new().run("emit shapes.c --as register --source").output());
}

#[test]
fn a_constant_on_its_way_to_an_operator_has_that_type() {
    let source = "int f(double x) { return 1.5 - x < 2.5; }";
    assert!(inline("emit --as accumulator", source, "").output().contains("load 1.5\n"));
    assert!(inline("emit --as two-address", source, "").output().contains("move %0, 1.5\n"));
}

#[test]
fn a_shared_slot_has_the_name_of_the_variable_in_scope() {
    let source = "void f(int n) { { int i = n + 1; putch(i); } { int j = n * 2; putch(j); } }";
    assert_snapshot!(inline("emit --as register", source, "").output());
}

#[test]
fn quoted_source_names_an_included_file() {
    let sandbox = Sandbox::new().with("main.c", "#include \"gcd.c\"\n");
    let code = sandbox.run("emit main.c --source").output();
    assert!(code.contains("; line 6 of gcd.c: return a;\n"), "{code}");
}

#[test]
fn rust_is_a_closure_or_a_module() {
    assert!(inline("emit --as rust", "printi(1);", "").output().starts_with("fn main()"));
    let library = inline("emit --as rust", "int one(void) { return 1; }", "").output();
    assert!(library.starts_with("pub mod library") && library.contains("pub fn one"));
}

#[test]
fn a_flag_for_another_form_is_refused() {
    for (form, flag) in [("stack", "--optimise"), ("register", "--naive"), ("tree", "--source")] {
        let message = inline(&format!("emit --as {form} {flag}"), "return 1;", "").error(1);
        assert!(message.starts_with(&format!("error: `{flag}` is for")), "{message}");
    }
}
