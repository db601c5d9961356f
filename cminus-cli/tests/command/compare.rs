//! `compare`.

use crate::sandbox::{Sandbox, inline};
use insta::assert_snapshot;
use serde_json::{Value, json};

fn compare(source: &str, input: &str) -> Value {
    serde_json::from_str(&inline("compare --json", source, input).output()).unwrap()
}

fn column(table: &Value, key: &str) -> Value {
    table.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_table_has_five_machines_and_then_the_engines() {
    let output = Sandbox::new().run("compare gcd.c --engine tree,stack").output();
    let (machines, engines) = output.split_once("\n\n").unwrap();
    assert_snapshot!(machines);
    let names = engines.lines().filter_map(|line| line.split(' ').next());
    assert_eq!(Vec::from_iter(names), ["engine", "tree", "stack"]);
}

#[test]
fn straight_code_executes_each_instruction_once() {
    let machines = &compare("int x = getch(), y; y = x * x - 1; printi(y);", "a")["machines"];
    assert_eq!(column(machines, "executed"), column(machines, "instructions"));
}

#[test]
fn every_machine_reads_the_same_input() {
    assert_eq!(compare("int a = getint(); return a * getint();", "6 7\n")["result"], 42);
}

#[test]
fn nothing_after_exit_is_counted() {
    let source = "void stop(void) { exit(3); putch(1); } void main(void) { stop(); putch(2); }";
    assert_eq!(column(&compare(source, "")["machines"], "executed"), json!([3, 2, 2, 2, 1]));
}

#[test]
fn a_constant_takes_the_bytes_that_it_needs() {
    let bytes = |n| compare(&format!("return {n};"), "")["machines"][0]["bytes"].clone();
    assert_eq!([5, 6, 127, 128, 32767, 32768].map(bytes), [2, 3, 3, 4, 4, 6]);
}

#[test]
fn a_program_that_traps_has_no_table() {
    let ended = inline("compare", "int n; return 1 / n;", "");
    assert_eq!(ended.stdout, "");
    assert!(ended.error(70).starts_with("error: division by zero"));
}
