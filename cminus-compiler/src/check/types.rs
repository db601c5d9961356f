//! C's types.

use super::Checker;
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Item, Layout, Scalar, StructId, Type};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Ty {
    pub kind: Kind,
    pub is_const: bool,
}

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
    Struct(StructId),
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Self {
        Self { kind, is_const: false }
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
    pub const INT: Self = Self { kind: Kind::Scalar(Scalar::I32), is_const: false };

    pub fn pointer(self) -> Self {
        Kind::Pointer(self.into()).into()
    }

    pub fn array(self, len: Option<u32>) -> Self {
        Self { is_const: self.is_const, kind: Kind::Array(self.into(), len) }
    }

    /// The same type, `const` if it was or if `is_const`.
    pub fn qualified(self, is_const: bool) -> Self {
        match &self.kind {
            _ if !is_const => self,
            Kind::Array(element, len) => Self::clone(element).qualified(true).array(*len),
            _ => Self { is_const, ..self },
        }
    }

    pub fn unqualified(self) -> Self {
        self.kind.into()
    }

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

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    /// Whether it is declared `bool`, as a comparison is not.
    pub fn is_bool(&self) -> bool {
        matches!(self.kind, Kind::Scalar(Scalar::Bool))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_) | Kind::Null)
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Struct(_))
    }

    /// Whether it is `void` or a kind of `char`, pointers to which all convert to one another.
    pub fn is_byte(&self) -> bool {
        matches!(self.kind, Kind::Void | Kind::Scalar(Scalar::Char | Scalar::I8 | Scalar::U8))
    }

    /// Whether memory can hold it: it is no pointer, or one that can be to a string literal.
    pub fn is_storable(&self) -> bool {
        self.pointee().is_none_or(|pointee| pointee.is_byte() && !pointee.is_void())
    }

    /// An array's innermost element, or else the type itself.
    pub fn innermost(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind { element.innermost() } else { self }
    }

    /// How memory holds a value that is no aggregate. A string's pointer is held as a number.
    pub fn stored(&self) -> Scalar {
        self.scalar().unwrap_or(if self.is_void() { Scalar::U8 } else { Scalar::U64 })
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
            _ => Layout::one(Item::Scalar(self.stored())),
        }
    }

    /// The type of its values in the tree.
    pub fn tree(&self) -> Type {
        match &self.kind {
            Kind::Void => Type::Void,
            Kind::Pointer(pointee) => Type::Pointer(pointee.layout().item),
            Kind::Null => Type::Pointer(Item::Scalar(Scalar::U8)),
            Kind::Array(..) | Kind::Struct(_) => Type::Pointer(self.layout().item),
            _ => Type::Scalar(self.stored()),
        }
    }

    /// Whether two declarations with these types can be of one thing, `const` aside.
    pub fn matches(&self, other: &Self) -> bool {
        let plain = |ty: &Self| match ty.kind {
            Kind::Scalar(Scalar::Size) => Some(Scalar::U64),
            _ => ty.scalar(),
        };
        match (&self.kind, &other.kind) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Pointer(a), Kind::Pointer(b)) => a.matches(b),
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                a.matches(b) && m.zip(*n).is_none_or(|(m, n)| m == n)
            }
            (Kind::Struct(a), Kind::Struct(b)) => a == b,
            _ => plain(self).is_some() && plain(self) == plain(other),
        }
    }
}

impl Checker<'_> {
    /// The size of a type that must have one.
    pub(super) fn size_of(&mut self, ty: &Ty, span: Span) -> Outcome<u32> {
        let problem = match (&ty.kind, &ty.innermost().kind) {
            (Kind::Truth, _) => return Ok(4),
            (Kind::Array(_, None), _) => "the length of this array is not known here".into(),
            (_, Kind::Void) => "`void` has no size and no values".into(),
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
        match ty.layout().item {
            Item::Scalar(scalar) => scalar.size(),
            Item::Struct(id) => self.records[id.0 as usize].align,
        }
    }

    /// How many arrays and structs lie inside one another in it.
    pub(super) fn depth_of(&self, ty: &Ty) -> u32 {
        let Layout { item, dims } = ty.layout();
        dims.len() as u32
            + if let Item::Struct(id) = item { self.records[id.0 as usize].depth } else { 0 }
    }

    /// The type as a C programmer would write it.
    pub(super) fn spell(&self, ty: &Ty) -> String {
        let dims = |ty: &Ty| -> String {
            let dim = |len| if len == 0 { "[]".into() } else { format!("[{len}]") };
            ty.layout().dims.into_iter().map(dim).collect()
        };
        let name = match &ty.kind {
            Kind::Array(..) => return self.spell(ty.innermost()) + &dims(ty),
            Kind::Pointer(to) if matches!(to.kind, Kind::Array(..)) => {
                return format!("{} (*){}", self.spell(to.innermost()), dims(to));
            }
            Kind::Pointer(to) => return format!("{} *", self.spell(to)),
            Kind::Struct(id) => {
                &format!("struct {}", self.unit[*id].names.first().map_or("{…}", |it| it))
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
        format!("{}{name}", if ty.is_const { "const " } else { "" })
    }
}
