//! What a program is made of beside its first source, as `#[c(…)]` and the command say it.

use std::path::PathBuf;

/// Further files, and what holds for all of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files that each have a scope of their own. The last part of a path may have a `*`.
    pub files: Vec<PathBuf>,
    /// Where `#include` also looks.
    pub include: Vec<PathBuf>,
    /// Macros for every file: `NAME`, which is 1, or `NAME=text`.
    pub defines: Vec<String>,
    /// The only functions that Rust sees.
    pub exports: Option<Vec<String>>,
    /// Functions that Rust supplies, even if the library has them.
    pub imports: Vec<String>,
    /// A module's imports are the methods of its trait `Host`.
    pub has_host: bool,
    /// A module's `State` counts fuel.
    pub has_fuel: bool,
    /// The most bytes of heap for a closure or a module.
    pub memory: Option<u32>,
    /// Rust supplies nothing, so what no file defines is a mistake, if it can be reached.
    pub stands_alone: bool,
    /// Headers that come from memory. No two have one name.
    pub headers: Vec<SuppliedHeader>,
}

/// A header that is in no file. `#include` finds it before any other of its name.
#[derive(Clone, Debug)]
pub struct SuppliedHeader {
    /// What `#include`, errors and traps call it.
    pub name: String,
    /// What it says.
    pub text: String,
    /// Every file starts with it, and an `#include` of it adds nothing.
    pub is_prelude: bool,
}
