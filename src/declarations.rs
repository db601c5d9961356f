//! What a machine's program has for Rust, and needs of it.

use crate::signature::Declared;
use crate::{Console, Imports, Machine};
use alloc::{format, string::String, string::ToString, vec::Vec};
use cminus_runtime::{Code, FuncId, Home};

/// A function, an import or a global of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The name by which Rust reaches it.
    pub name: String,
    /// Its type, such as `int (const char*, struct point)` or `double[3]`, without `typedef`s.
    pub c_type: String,
}

impl<C: Console, I: Imports> Machine<'_, C, I> {
    /// The functions that the program defines. Those of a listing include the library's.
    pub fn functions(&self) -> Vec<Declaration> {
        self.declarations(
            |code| code.functions.len(),
            |code, index| {
                let name = &code.functions[index].name;
                let is_own =
                    !name.is_empty() && code.prototypes.get(index).is_none_or(Option::is_some);
                is_own.then(|| {
                    Declaration::new(name, Declared::function(code, FuncId(index as u32)).spelled())
                })
            },
        )
    }

    /// The functions that the program calls, and that Rust must supply.
    pub fn imports(&self) -> Vec<Declaration> {
        self.declarations(
            |code| code.imports.len(),
            |code, index| {
                Some(Declaration::new(
                    &code.imports[index].name,
                    Declared::import(code, index).spelled(),
                ))
            },
        )
    }

    /// The globals that the program has, without the constants and `extern`s that it never uses.
    pub fn globals(&self) -> Vec<Declaration> {
        self.declarations(
            |code| code.globals().len(),
            |code, index| {
                let is_own = code.global_types.get(index).is_none_or(Option::is_some);
                is_own.then(|| {
                    Declaration::new(&code.variables[index].name, global_type(code, index))
                })
            },
        )
    }

    fn declarations(
        &self,
        count: fn(&Code) -> usize,
        declare: fn(&Code, usize) -> Option<Declaration>,
    ) -> Vec<Declaration> {
        let Ok(program) = self.instance.program() else { return Vec::new() };
        let code = program.verified.code();
        (0..count(code)).filter_map(|index| declare(code, index)).collect()
    }
}

impl Declaration {
    fn new(name: &str, c_type: String) -> Self {
        Self { name: name.into(), c_type }
    }
}

/// The type of a global as C spells it, or else as a listing does.
pub fn global_type(code: &Code, index: usize) -> String {
    let global = &code.variables[index];
    match code.global_types.get(index) {
        Some(Some(text)) => text.to_string(),
        _ if global.home == Home::Constant => format!("const {}", global.shape),
        _ => global.shape.to_string(),
    }
}
