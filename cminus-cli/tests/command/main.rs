//! Tests of the `cminus` command, which they run as a user does.

#[path = "../../../tests/suites/cases.rs"]
mod cases;
mod compare;
mod docs;
mod emit;
mod habits;
mod listings;
mod memory;
mod overwriting;
mod page;
mod passes;
mod random;
mod run;
mod sandbox;
mod suites;
mod trace;
mod x86;
