//! The programs, each in every form that can be made ahead of time.

use crate::contenders;
use crate::table::{Row, Table};
use cminus::{Program, cminus};

/// Each is `int bench(int seed)`, which gives a checksum.
pub struct Benchmark {
    pub name: &'static str,
    /// `tuned`; `unseen` for those that were set aside; or `heap` for those that store pointers.
    pub set: &'static str,
    pub source: &'static str,
    pub gcc: fn(i32) -> i32,
    pub closure: fn(i32) -> i32,
    /// A fresh program, which has yet to be verified and translated.
    pub program: fn() -> Program,
    pub wasm: &'static [u8],
}

pub fn table() -> Table<Benchmark> {
    const CHARTED: &[&str] = &["tuned", "unseen"];
    Table {
        title: "programs",
        rows: ALL
            .iter()
            .map(|subject| Row { name: subject.name, set: subject.set, subject })
            .collect(),
        contenders: contenders::ALL,
        means: &[&["tuned"], &["unseen"], CHARTED, &["heap"]],
        charted: CHARTED,
    }
}

macro_rules! programs {
    ($($name:ident $symbol:ident $set:tt $source:tt $wasm:tt;)*) => {
        unsafe extern "C" {
            $(safe fn $symbol(seed: i32) -> i32;)*
        }

        pub static ALL: &[Benchmark] = &[$(Benchmark {
            name: stringify!($name),
            set: $set,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $source)),
            gcc: |seed| $symbol(seed),
            closure: |seed| {
                let bench = cminus! { |int seed| -> int { #include $source return bench(seed); } };
                bench(seed).unwrap()
            },
            program: || cminus! { #include $source },
            wasm: include_bytes!($wasm),
        }),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
