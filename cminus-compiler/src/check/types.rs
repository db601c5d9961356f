//! C's types.

use super::Checker;
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Access, Item, Layout, Passing, Scalar, Signature, StructId, Type, Var};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Ty {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    /// What an attribute asks for, in place of its own.
    pub alignment: Option<u32>,
    /// For an array of variable length, the variable that holds its size.
    pub size: Option<Var>,
    pub nuance: Nuance,
}

/// What sets a number apart from others that are stored as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nuance {
    /// It comes from a bit-field of more than 32 bits, and as in gcc, computes in that many.
    Width(u32),
    Plain,
    /// It is `long long` or `long double`.
    Longer,
}

pub use crate::ast::Qualifiers;

#[derive(Clone, Debug)]
pub enum Kind {
    Void,
    Scalar(Scalar),
    /// The result of a comparison or a logical operator, which serves as `bool` and as `int`.
    Truth,
    /// An enum with no negative constant. It is stored as `int`, and computes as `unsigned`.
    Enum,
    Pointer(Rc<Ty>),
    Null,
    Array(Rc<Ty>, Option<u32>),
    /// A struct or a union.
    Struct(StructId),
    Function(Rc<FunctionType>),
}

#[derive(Clone, Debug)]
pub struct FunctionType {
    pub params: Vec<Ty>,
    pub result: Ty,
    pub arity: Arity,
}

/// Which arguments a function takes, beside those that it has parameters for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Fixed,
    Variadic,
    /// It was declared with `()`, which in older C says nothing.
    Unknown,
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            qualifiers: Qualifiers::NONE,
            alignment: None,
            size: None,
            nuance: Nuance::Plain,
        }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Default for Ty {
    fn default() -> Self {
        Kind::Void.into()
    }
}

impl Ty {
    pub const INT: Self = Self {
        kind: Kind::Scalar(Scalar::I32),
        qualifiers: Qualifiers::NONE,
        alignment: None,
        size: None,
        nuance: Nuance::Plain,
    };

    pub fn pointer(self) -> Self {
        Kind::Pointer(self.into()).into()
    }

    pub fn array(self, len: Option<u32>) -> Self {
        Self { qualifiers: self.qualifiers, ..Kind::Array(self.into(), len).into() }
    }

    /// The same type, with these qualifiers as well as its own.
    pub fn qualified(self, more: Qualifiers) -> Self {
        let kind = match self.kind {
            Kind::Array(element, len) if more != Qualifiers::NONE => {
                Kind::Array(Self::clone(&element).qualified(more).into(), len)
            }
            kind => kind,
        };
        Self { kind, qualifiers: self.qualifiers | more, ..self }
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::NONE, alignment: None, ..self }
    }

    pub fn longer(scalar: Scalar) -> Self {
        Self { nuance: Nuance::Longer, ..scalar.into() }
    }

    /// Whether an array of variable length is part of it.
    pub fn is_variable(&self) -> bool {
        self.size.is_some()
            || matches!(&self.kind, Kind::Pointer(inner) | Kind::Array(inner, _) if inner.is_variable())
    }

    /// What an argument of this type becomes where there is no prototype.
    pub fn promoted(self) -> Self {
        match self.scalar() {
            Some(Scalar::F32) => Scalar::F64.into(),
            Some(scalar) if scalar.size() < 4 => Self::INT,
            _ => self,
        }
    }

    pub fn is_const(&self) -> bool {
        self.qualifiers.is_const
    }

    /// Whether its first value is its value for good.
    pub fn never_changes(&self) -> bool {
        self.qualifiers == Qualifiers::CONST
    }

    /// The number that it is.
    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Truth => Some(Scalar::Bool),
            Kind::Enum => Some(Scalar::I32),
            _ => None,
        }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    pub fn function(&self) -> Option<&Rc<FunctionType>> {
        if let Kind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    /// Whether it is declared `bool`, as a comparison is not.
    pub fn is_bool(&self) -> bool {
        matches!(self.kind, Kind::Scalar(Scalar::Bool))
    }

    pub fn is_integer(&self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_) | Kind::Null)
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Struct(_))
    }

    /// Whether it is `void` or a kind of `char`.
    pub fn is_byte(&self) -> bool {
        matches!(self.kind, Kind::Void | Kind::Scalar(Scalar::Char | Scalar::I8 | Scalar::U8))
    }

    /// An array's innermost element, or else the type itself.
    pub fn innermost(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind { element.innermost() } else { self }
    }

    /// How memory holds a value that is no aggregate.
    pub fn stored(&self) -> Scalar {
        self.scalar().unwrap_or(if self.is_pointer() { Scalar::Pointer } else { Scalar::U8 })
    }

    /// How memory holds it. An unknown length is 0.
    pub fn layout(&self) -> Layout {
        match &self.kind {
            Kind::Array(element, len) => {
                let mut layout = element.layout();
                layout.dims.insert(0, len.unwrap_or(0));
                layout
            }
            Kind::Struct(id) => Layout::one(Item::Struct(*id)),
            _ => Layout {
                pointee: self.pointed_layout(),
                is_void: self.is_void(),
                ..Layout::one(Item::Scalar(self.stored()))
            },
        }
    }

    /// For a pointer to data, or an array of them, what it points to.
    pub fn pointed_layout(&self) -> Option<Rc<Layout>> {
        let pointee = self.innermost().pointee()?;
        pointee.function().is_none().then(|| pointee.layout().into())
    }

    /// The items of that.
    pub fn pointed_item(&self) -> Option<Item> {
        self.pointed_layout().map(|layout| layout.item)
    }

    /// The type of its values in the tree.
    pub fn tree(&self) -> Type {
        match self.scalar() {
            Some(scalar) => Type::Scalar(scalar),
            None if self.is_void() => Type::Void,
            None => Type::POINTER,
        }
    }

    /// Whether two declarations with these types can be of one thing, qualifiers aside.
    pub fn matches(&self, other: &Self) -> bool {
        let plain = |ty: &Self| match ty.kind {
            Kind::Scalar(Scalar::Size) => Some(Scalar::U64),
            _ => ty.scalar(),
        };
        match (&self.kind, &other.kind) {
            (Kind::Void, Kind::Void)
            | (Kind::Enum, Kind::Scalar(Scalar::U32))
            | (Kind::Scalar(Scalar::U32), Kind::Enum) => true,
            (Kind::Pointer(a), Kind::Pointer(b)) => a.matches(b),
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                a.matches(b) && m.zip(*n).is_none_or(|(m, n)| m == n)
            }
            (Kind::Struct(a), Kind::Struct(b)) => a == b,
            (Kind::Function(a), Kind::Function(b)) => Rc::ptr_eq(a, b) || a.matches(b),
            _ => plain(self).is_some() && plain(self) == plain(other),
        }
    }
}

impl FunctionType {
    pub fn matches(&self, other: &Self) -> bool {
        let has_same_params = self.arity == other.arity
            && self.params.len() == other.params.len()
            && self.params.iter().zip(&other.params).all(|(a, b)| a.matches(b));
        let is_open = self.arity == Arity::Unknown || other.arity == Arity::Unknown;
        self.result.matches(&other.result) && (has_same_params || is_open)
    }

    pub fn signature(&self) -> Signature {
        let mut signature = self.flat_signature();
        for (passing, ty) in signature.params.iter_mut().zip(&self.params) {
            if let Some(function) = ty.pointee().and_then(Ty::function) {
                *passing = Passing::Callback(function.flat_signature().into());
            }
        }
        signature
    }

    /// The same, with every pointer to a function as a scalar.
    fn flat_signature(&self) -> Signature {
        let passing = |ty: &Ty| match &ty.kind {
            Kind::Struct(id) => Passing::Struct(*id),
            Kind::Pointer(to) if to.function().is_none() => Passing::Pointer(
                to.layout(),
                if to.is_const() { Access::Const } else { Access::Mut },
            ),
            _ => Passing::Scalar(ty.stored()),
        };
        let result = (!self.result.is_void()).then(|| passing(&self.result));
        let further =
            (self.arity == Arity::Variadic).then(|| passing(&Ty::from(Scalar::I64).pointer()));
        let params = self.params.iter().map(passing).chain(further).collect();
        Signature { params, result, declared_at: None }
    }

    /// The type of a call. A struct comes back through a pointer instead.
    pub fn call_type(&self) -> Type {
        if self.result.is_aggregate() { Type::Void } else { self.result.tree() }
    }
}

impl Checker<'_> {
    /// The size of a type that must have one.
    pub(super) fn size_of(&mut self, ty: &Ty, span: Span) -> Outcome<u32> {
        let problem = match (&ty.kind, &ty.innermost().kind) {
            (Kind::Truth, _) => return Ok(4),
            (Kind::Array(_, None), _) => "the length of this array is not known here".into(),
            (_, Kind::Void) => "`void` has no size and no values".into(),
            (_, Kind::Function(_)) => "a function has no size; use a pointer to it".into(),
            (_, Kind::Struct(id)) if !self.records[id.0 as usize].is_complete => {
                if self.unit[*id].names.first().is_some_and(|tag| self.excused.contains(tag)) {
                    return Err(self.report.earlier());
                }
                format!("`{}` is not defined here", self.spell(ty.innermost()))
            }
            _ => return Ok(self.unit.size_of(&ty.layout())),
        };
        Err(self.error(span, problem))
    }

    pub(super) fn align_of(&self, ty: &Ty) -> u32 {
        ty.alignment.unwrap_or_else(|| match &ty.kind {
            Kind::Array(element, _) => self.align_of(element),
            Kind::Struct(id) => self.unit[*id].alignment,
            Kind::Truth => 4,
            _ => ty.stored().size(),
        })
    }

    /// How many arrays and structs lie inside one another in it.
    pub(super) fn depth_of(&self, ty: &Ty) -> u32 {
        match &ty.kind {
            Kind::Array(element, _) => 1 + self.depth_of(element),
            Kind::Struct(id) => self.records[id.0 as usize].depth,
            _ => 0,
        }
    }

    /// The type as a C programmer would write it.
    pub(super) fn spell(&self, ty: &Ty) -> String {
        self.spell_around(ty, String::new(), 0)
    }

    /// `ty` round a declarator, inside so many lists of parameters.
    fn spell_around(&self, ty: &Ty, inner: String, nesting: u32) -> String {
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let name = match &ty.kind {
            Kind::Pointer(to) => return self.spell_around(to, format!("*{inner}"), nesting),
            Kind::Array(element, len) => {
                let len = len.map_or(String::new(), |len| len.to_string());
                return self.spell_around(element, format!("{}[{len}]", grouped()), nesting);
            }
            Kind::Function(function) => {
                let params = self.spell_params(function, nesting);
                return self.spell_around(
                    &function.result,
                    format!("{}({params})", grouped()),
                    nesting,
                );
            }
            Kind::Struct(id) => {
                let keyword = if self.unit[*id].is_union { "union" } else { "struct" };
                &format!("{keyword} {}", self.unit[*id].names.first().map_or("{…}", |tag| tag))
            }
            Kind::Void => "void",
            Kind::Null => "void *",
            Kind::Enum => "enum",
            Kind::Truth => "int",
            Kind::Scalar(Scalar::I8) => "signed char",
            Kind::Scalar(Scalar::U8) => "unsigned char",
            Kind::Scalar(Scalar::U16) => "unsigned short",
            Kind::Scalar(Scalar::U32) => "unsigned",
            Kind::Scalar(Scalar::U64) => "unsigned long",
            Kind::Scalar(Scalar::Size) => "size_t",
            Kind::Scalar(scalar) => &scalar.to_string(),
        };
        let gap = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{}{name}{gap}{inner}", if ty.is_const() { "const " } else { "" })
    }

    fn spell_params(&self, function: &FunctionType, nesting: u32) -> String {
        // Typedefs can double the text at each level.
        if nesting > 1 {
            return "…".into();
        }
        let spell = |param| self.spell_around(param, String::new(), nesting + 1);
        let mut params = Vec::from_iter(function.params.iter().map(spell));
        match function.arity {
            Arity::Variadic => params.push("...".into()),
            Arity::Fixed if params.is_empty() => params.push("void".into()),
            _ => {}
        }
        params.join(", ")
    }
}
