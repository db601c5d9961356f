//! The libraries that the features choose, each with its load, in every form that can be made
//! ahead of time.

use cminus::{Compiler, Program};

/// Each load is `int bench(int seed)`, which gives a checksum.
pub struct Library {
    pub name: &'static str,
    /// `tuned`, or `aside` for those on which nobody tunes.
    pub set: &'static str,
    folder: &'static str,
    files: &'static [&'static str],
    defines: &'static [&'static str],
    pub gcc: fn(i32) -> i32,
    /// An executable with AddressSanitizer, which prints its checksum and its seconds.
    pub sanitized: &'static str,
    pub module: fn(i32) -> i32,
    pub fuelled: fn(i32) -> i32,
    pub wasm: &'static [u8],
    /// Only Lua has it.
    pub large_tree: Option<TreeBuilds>,
}

/// Each builds a tree of tables of some depth, and counts them.
pub struct TreeBuilds {
    pub gcc: fn(i32) -> i32,
    pub module: fn(i32) -> i32,
}

#[allow(unused_macros, reason = "Lua may not be chosen")]
macro_rules! tree_builds {
    ($module:ident) => {{
        unsafe extern "C" {
            safe fn large_tree(depth: i32) -> i32;
        }
        TreeBuilds {
            gcc: |depth| large_tree(depth),
            module: |depth| $module::State::new().large_tree(depth).unwrap(),
        }
    }};
}

pub static ALL: &[Library] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

impl Library {
    pub fn compile(&self) -> Program {
        let compiler =
            Compiler::new().with_includes(env!("OUT_DIR")).with_include_path(self.folder);
        let compiler = self.files.iter().copied().fold(compiler, Compiler::with_file);
        let compiler = self.defines.iter().copied().fold(compiler, Compiler::with_define);
        compiler.compile("int bench(int seed);").unwrap_or_else(|error| panic!("{error}"))
    }
}
