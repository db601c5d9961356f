//! The language, on every back end.

#![forbid(unsafe_code)]

#[macro_use]
mod agree;

mod control;
mod dialects;
mod files;
mod frames;
mod function_pointers;
mod heap;
mod inline;
mod large;
mod layout;
mod level1;
mod library;
mod limits;
mod listings;
mod loops;
mod numbers;
mod operators;
mod pointers;
mod pragmas;
mod preprocessor;
mod snapshots;
mod structs;
mod traps;
