//! From the typed tree to safe Rust, as text. It keeps the source's names and loops.
//!
//! The text has three markers, which the macro replaces:
//!
//! - `__runtime` is the path of the support module.
//! - `__blame OFFSET […]` holds code whose errors belong to that place in the source.
//! - `__user name`, inside that, is a name from the user's own scope.

mod call;
mod closure;
mod data;
mod expr;
mod function;
mod module;
mod needs;
mod nesting;
mod recursion;
mod stmt;
pub(crate) mod syntax;

use crate::names::Names;
use crate::tree::{Home, Item, Layout, Passing, Type, Unit, Var};
use crate::{Span, check};
use needs::{Needs, Usage};
use syntax::identifier;

pub use closure::closure;
pub use module::module;

/// What the crate that the code lands in has, and how the user wrote the macro.
#[derive(Clone, Copy)]
pub struct Target {
    /// It has `std`, and so a heap and standard input and output.
    pub has_std: bool,
    /// The code is for a macro. If not, it has no markers.
    pub in_macro: bool,
    /// The closure takes what it captures by value.
    pub is_move: bool,
}

impl Target {
    fn runtime(self) -> &'static str {
        if self.in_macro { "__runtime" } else { "::cminus::__runtime" }
    }
}

const LINTS: &str = "#![allow(unused, unreachable_code, unreachable_pub, nonstandard_style, \
    missing_copy_implementations, missing_debug_implementations, unused_comparisons, \
    invalid_nan_comparisons, clippy::all, clippy::pedantic)]";

/// The values and types that generated code names, and so that the program's own must not hide.
const VALUES: &str = "run at g host depth state outcome padded boxed call drop Ok Err Some None \
    Stop FILES DATA STACK_BUDGET self Self super crate _";
const TYPES: &str = "bool i8 u8 i16 u16 i32 u32 i64 u64 u128 usize f32 f64 str Array ArrayMut At \
    Box Cell Clone Console ConstPtr Default Failure Field FnMut Globals Host Imports Option Plain \
    Pointer Ptr Result Run State Stdio Step Trap TrapKind c core math self Self super crate _";

/// What all the functions of one program share.
struct Generator<'a> {
    unit: &'a Unit,
    target: Target,
    usage: Usage,
    /// The Rust name of each struct, global, function and import.
    structs: Vec<String>,
    globals: Vec<String>,
    functions: Vec<String>,
    imports: Vec<String>,
    values: Names<'static>,
    types: Names<'static>,
}

impl<'a> Generator<'a> {
    fn new(unit: &'a Unit, target: Target) -> Self {
        let (mut values, mut types) = (Names::avoiding(VALUES), Names::avoiding(TYPES));
        let usage = Usage::of(unit);
        let name_of = |it: &crate::tree::Struct| {
            identifier(it.names.first().map_or("Anonymous", |name| name))
        };
        let structs = unit.structs.iter().map(|it| types.claim(&name_of(it))).collect();
        let mut claim = |name: &str| match name {
            "" => values.claim("statements"),
            check::LITERAL => values.claim("TEXT"),
            _ => values.claim(&identifier(name)),
        };
        let mut globals = vec![String::new(); unit.variables.len()];
        let mut in_order = usage.globals.clone();
        in_order.sort_by_key(|&var| !unit[var].is_top_level);
        in_order.into_iter().for_each(|var| globals[var.index()] = claim(&unit[var].name));
        let functions = unit.functions.iter().map(|it| claim(&it.name)).collect();
        let imports = unit.imports.iter().map(|it| claim(&it.name)).collect();
        Self { unit, target, usage, structs, globals, functions, imports, values, types }
    }

    fn is_closure(&self) -> bool {
        self.unit.closure.is_some()
    }

    /// All that closures and modules both have: constants, and functions that call one another.
    fn shared_items(&self) -> String {
        let files = syntax::list(&self.unit.sources, |source| format!("{:?}", source.name));
        let functions =
            self.usage.functions.iter().map(|&id| {
                nesting::parsable(self.function(id), self.unit.place(self.unit[id].span).0)
            });
        let functions: String = functions.collect();
        let (constants, globals, host) =
            (self.constants(), self.globals_struct(), self.host_struct());
        format!("pub const FILES: &[&str] = &[{files}]; {constants} {globals} {host} {functions}")
    }

    /// What the crate lacks that the program needs, as a compile error.
    fn requirements(&self, has_console: bool) -> String {
        let mut out = String::new();
        if self.usage.all.console && !has_console && !self.target.has_std {
            out += "compile_error!(\"this C-- reads or prints, and without `std` only a \
                    closure with a `console` parameter can\");";
        }
        if self.usage.all.math {
            out += "const _: () = assert!(math::AVAILABLE,
                    \"math.h needs the feature `std` or `libm` of cminus\");";
        }
        out
    }

    fn item(&self, item: Item) -> &str {
        match item {
            Item::Scalar(scalar) => syntax::memory(scalar),
            Item::Struct(id) => &self.structs[id.0 as usize],
        }
    }

    /// `[[i32; 4]; 3]`
    fn nested(&self, layout: &Layout) -> String {
        layout
            .dims
            .iter()
            .rfold(self.item(layout.item).into(), |inner, len| format!("[{inner}; {len}]"))
    }

    /// The type of a value, where a pointer has the lifetime `life` if that is not empty.
    fn type_of(&self, ty: Type, is_written: bool, life: &str) -> String {
        match ty {
            Type::Void => "()".into(),
            Type::Scalar(scalar) => syntax::value(scalar).into(),
            Type::Pointer(item) => format!("{}<{life}{}>", pointer(is_written), self.item(item)),
        }
    }

    /// Whether a pointer that is read from `var` can be written through.
    fn is_mut(&self, var: Var) -> bool {
        let variable = &self.unit[var];
        variable.written || variable.home == Home::Local && variable.object.is_some()
    }

    /// What Rust passes or gets for `passing`.
    fn passed(&self, passing: Option<&Passing>) -> String {
        match passing {
            None => "()".into(),
            Some(Passing::Scalar(scalar)) => syntax::boundary(*scalar).into(),
            Some(Passing::Pointer(row, access)) => syntax::slice(*access, &self.nested(row)),
            Some(Passing::Struct(id)) => self.item(Item::Struct(*id)).into(),
        }
    }

    /// The name of `item` for code that reaches the program's structs through `path`.
    fn item_in(&self, path: &str, item: Item) -> String {
        format!("{}{}", if let Item::Struct(_) = item { path } else { "" }, self.item(item))
    }

    fn in_users_scope(&self, name: &str, span: Span, make: impl FnOnce(&str) -> String) -> String {
        match self.target.in_macro {
            true => syntax::in_users_scope(self.unit, name, span, make),
            false => make(&syntax::users(name)),
        }
    }

    /// The position of `span`, as a value that can trap.
    fn at(&self, span: Span) -> String {
        match (span.file, self.unit.place(span)) {
            (Span::LIBRARY, _) => "at".into(),
            (0, (line, column)) => format!("run.at({line}, {column})"),
            (file, (line, column)) => format!("run.at_in({file}, {line}, {column})"),
        }
    }
}

fn pointer(is_mut: bool) -> &'static str {
    if is_mut { "Ptr" } else { "ConstPtr" }
}

/// The arguments that follow a function's own, for a call from Rust or from another function.
fn context(needs: Needs, depth: Option<&str>, run: &str) -> Vec<String> {
    let wanted = [depth, needs.state.then_some("g"), needs.host.then_some("host"), Some(run)];
    wanted.into_iter().flatten().map(Into::into).collect()
}
