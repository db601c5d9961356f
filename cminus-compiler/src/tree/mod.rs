//! The typed tree, which the checker hands to every back end.
//!
//! None of C's rules is left in it. Every conversion is explicit, arrays are flat, structs are
//! reached through pointers, and a pointer has no type but `Pointer`. Operands run left to right.

mod calls;
mod conversion;
mod evaluate;
mod expr;
mod image;
mod print;
mod stmt;
mod walk;

pub use cminus_runtime::{Access, FuncId, ImportId, Label, Scalar, Target, Var};
pub(crate) use conversion::conversion;
pub(crate) use evaluate::{Effect, State, evaluate};
pub use expr::{Callee, Expr, ExprKind, Volatility};
pub use image::{Image, Link};
pub use stmt::Stmt;
pub use walk::walk;

use crate::{Options, Source, Span};
use cminus_runtime::{Element, Position};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

/// A checked program.
#[derive(Default)]
pub struct Unit {
    pub(crate) sources: Vec<Source>,
    pub(crate) options: Options,
    pub(crate) structs: Vec<Struct>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    pub(crate) imports: Vec<Import>,
    /// The program's statements, or its `main`.
    pub(crate) entry: Option<FuncId>,
    pub(crate) closure: Option<Closure>,
    /// What a module exports beside its functions and structs.
    pub(crate) constants: Vec<Constant>,
    pub(crate) aliases: Vec<(Rc<str>, FuncId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StructId(pub u32);

/// What an array holds, and what Rust sees a pointer as pointing to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Scalar(Scalar),
    Struct(StructId),
}

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Scalar(Scalar),
}

/// Items in memory. All but the item and their number matters only to the type that Rust sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub item: Item,
    /// Outermost first.
    pub dims: Vec<u32>,
    /// If the items are pointers to data, what they point to.
    pub pointee: Option<Rc<Layout>>,
    /// It is `void`, which counts as a byte.
    pub is_void: bool,
}

pub struct Struct {
    /// Its tag, then the names that `typedef` gave it.
    pub names: Vec<Rc<str>>,
    /// None, if it is only declared.
    pub fields: Vec<Field>,
    pub is_union: bool,
    pub size: u32,
    pub alignment: u32,
    pub span: Span,
}

pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: Rc<str>,
    pub layout: Layout,
    pub offset: u32,
    /// For a bit-field, its place from there. The checker has lowered every access to it.
    pub bits: Option<Bits>,
    /// It is a bit-field whose top bit is its sign.
    pub is_signed: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// How many bits lie below it.
    pub shift: u32,
    pub width: u32,
}

pub struct Variable {
    pub name: Rc<str>,
    /// The type of its value, which for an object is a pointer to its start.
    pub ty: Type,
    /// It is an object in memory if it is an array or a struct, or if its address is taken.
    pub object: Option<Layout>,
    pub home: Home,
    /// It is a global that the whole program sees under this name.
    pub is_top_level: bool,
    /// A global's first value.
    pub image: Image,
    /// It is a global whose initialiser is no constant, and so runs among the statements.
    pub is_computed: bool,
    /// It is a global that nothing may write to.
    pub read_only: bool,
    /// For a pointer to data, or an array of them, what it is declared to point to.
    pub pointee: Option<Rc<Layout>>,
    /// It is a global that a module keeps to itself.
    pub is_private: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    Global,
    /// Rust supplies its value.
    Extern,
}

#[derive(Clone)]
pub struct Function {
    /// Empty for a program's own statements.
    pub name: Rc<str>,
    /// A struct is passed as a pointer to a copy, and returned through a first parameter.
    pub params: Vec<Var>,
    pub result: Type,
    pub signature: Signature,
    pub body: Vec<Stmt>,
    pub linkage: Linkage,
    /// It is defined `inline`.
    pub is_inline: bool,
    /// Its name, and its closing brace.
    pub span: Span,
    pub end: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Public,
    Static,
    Library,
}

/// A function as Rust sees it.
#[derive(Clone, Default)]
pub struct Signature {
    pub params: Vec<Passing>,
    pub result: Option<Passing>,
    /// Its prototype in a module's interface.
    pub declared_at: Option<Span>,
}

#[derive(Clone)]
pub enum Passing {
    Scalar(Scalar),
    /// A pointer to data, with the layout of one element.
    Pointer(Layout, Access),
    /// The same, which an import gets or gives as a `Ptr`.
    Address(Layout),
    /// A parameter that points to a function. Any other such pointer is a scalar.
    Callback(Rc<Signature>),
    Struct(StructId),
}

pub struct Import {
    pub name: Rc<str>,
    pub signature: Signature,
    /// Those of its parameters, as far as its prototype gives them.
    pub names: Vec<Option<Rc<str>>>,
    /// It takes a `Caller` first, through which it uses its `Ptr`s.
    pub has_caller: bool,
    pub span: Span,
}

pub struct Closure {
    /// Where `console` stands among the parameters.
    pub console: Option<usize>,
    /// It declares no result, so `exit` gives one.
    pub is_whole_program: bool,
}

pub struct Constant {
    pub name: Rc<str>,
    pub value: Value,
    pub span: Span,
}

pub enum Value {
    Number(Scalar, u64),
    /// A pointer that is made from a number, with what it points to.
    Address(Option<Rc<Layout>>, u64),
    Text(Vec<u8>),
}

impl Layout {
    pub fn one(item: Item) -> Self {
        Self { item, dims: Vec::new(), pointee: None, is_void: false }
    }

    /// How many items it has.
    pub fn len(&self) -> u32 {
        self.dims.iter().product()
    }
}

impl Passing {
    /// What the machine passes for it.
    pub fn scalar(&self) -> Scalar {
        if let Self::Scalar(scalar) = self { *scalar } else { Scalar::Pointer }
    }

    /// What it is or points to, unless that is a number or a function.
    pub fn layout(&self) -> Option<Layout> {
        match self {
            Self::Pointer(layout, _) | Self::Address(layout) => Some(layout.clone()),
            Self::Struct(id) => Some(Layout::one(Item::Struct(*id))),
            Self::Scalar(_) | Self::Callback(_) => None,
        }
    }
}

impl Signature {
    /// Its parameters and its result.
    pub fn passings(&self) -> impl Iterator<Item = &Passing> {
        self.params.iter().chain(&self.result)
    }

    /// Whether a slice will not do for one of its pointers: a result, or one to further pointers.
    pub fn is_deep(&self) -> bool {
        let has_pointee =
            |passing: &Passing| passing.layout().is_some_and(|to| to.pointee.is_some());
        matches!(self.result, Some(Passing::Pointer(..))) || self.params.iter().any(has_pointee)
    }

    /// The types that a call through a pointer to such a function has.
    pub fn lowered(&self) -> cminus_runtime::Signature {
        let is_struct = matches!(self.result, Some(Passing::Struct(_)));
        let place = is_struct.then_some(Scalar::Pointer);
        let params = place.into_iter().chain(self.params.iter().map(Passing::scalar));
        let result = self.result.as_ref().filter(|_| !is_struct);
        cminus_runtime::Signature::new(params, result.map(Passing::scalar))
    }
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const INT: Self = Self::Scalar(Scalar::I32);
    pub const POINTER: Self = Self::Scalar(Scalar::Pointer);

    /// The type of its value, unless it has none.
    pub fn value(self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// The type of a value that is known to be there.
    pub fn scalar(self) -> Scalar {
        self.value().unwrap_or(Scalar::U8)
    }
}

impl Variable {
    /// What it holds in memory, or else what it points to.
    pub fn items(&self) -> Option<Item> {
        self.object.as_ref().or(self.pointee.as_deref()).map(|layout| layout.item)
    }

    pub fn new(name: Rc<str>, ty: Type, home: Home, span: Span) -> Self {
        Self {
            name,
            ty,
            object: None,
            home,
            is_top_level: false,
            image: Image::default(),
            is_computed: false,
            read_only: false,
            pointee: None,
            is_private: false,
            span,
        }
    }
}

impl Unit {
    pub(crate) fn element(&self, item: Item) -> Element {
        match item {
            Item::Scalar(scalar) => Element::Scalar(scalar),
            Item::Struct(id) => Element::Struct(self[id].size),
        }
    }

    pub(crate) fn size_of(&self, layout: &Layout) -> u32 {
        self.element(layout.item).size() * layout.len()
    }

    /// The line and column of `span`; 0 and 0 in the library.
    pub(crate) fn place(&self, span: Span) -> (u32, u32) {
        self.sources.get(span.file as usize).map_or((0, 0), |source| source.place(span.start))
    }

    pub(crate) fn position(&self, span: Span) -> Option<Position> {
        let (file, (line, column)) =
            (&self.sources.get(span.file as usize)?.name, self.place(span));
        Some(Position { file: file.clone().into(), line, column })
    }

    /// Whether it has no statements and no `main`.
    pub fn is_library(&self) -> bool {
        self.entry.is_none() && self.functions.iter().all(|function| &*function.name != "main")
    }

    /// The name of a function or variable that Rust would have to supply.
    pub fn first_import(&self) -> Option<&str> {
        let mut name = self.imports.first().map(|import| &*import.name);
        for function in &self.functions {
            Stmt::each_expr(&function.body, &mut |expr| {
                if let ExprKind::Read(var) | ExprKind::Assign(var, _) = expr.kind
                    && self[var].home == Home::Extern
                {
                    name.get_or_insert(&self[var].name);
                }
            });
        }
        name
    }

    /// The program's first source, and then the files that it includes.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }
}

macro_rules! tables {
    ($($table:ident[$index:ty] = $entry:ty;)*) => {$(
        impl Index<$index> for Unit {
            type Output = $entry;
            fn index(&self, index: $index) -> &$entry {
                &self.$table[index.0 as usize]
            }
        }

        impl IndexMut<$index> for Unit {
            fn index_mut(&mut self, index: $index) -> &mut $entry {
                &mut self.$table[index.0 as usize]
            }
        }
    )*};
}

tables! {
    structs[StructId] = Struct;
    variables[Var] = Variable;
    functions[FuncId] = Function;
    imports[ImportId] = Import;
}
