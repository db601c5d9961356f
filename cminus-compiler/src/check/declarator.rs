//! From specifiers and declarators to types.

use super::scope::Symbol;
use super::strings::STORED_POINTER;
use super::types::Kind;
use super::{Checker, Ty};
use crate::ast::{Base, Declarator, Expr, Layer, Param, Specifiers, Subject, TypeName};
use crate::diagnostic::{Outcome, Reported};
use crate::{Span, limits};
use cminus_runtime::MAX_MEMORY;

pub const VARIABLE_LENGTH: &str =
    "C-- has no arrays of variable length; give it the largest length that it needs, as a constant";
pub const FUNCTION_POINTER: &str =
    "C-- has no pointers to functions; call by name, or pass a number and `switch` on it";
pub const POINTER_TO_POINTER: &str =
    "C-- has no pointers to pointers; pass an index into the array, or return the new pointer";

impl Checker<'_> {
    pub(super) fn base(&mut self, specifiers: &Specifiers) -> Outcome<Ty> {
        let ty = match &specifiers.base {
            Base::Void => Kind::Void.into(),
            Base::Scalar(scalar) => Ty::from(*scalar),
            Base::Named(name) => match self.resolve(&name.text, name.span)? {
                Symbol::Typedef(ty) => ty,
                _ => return Err(self.error(name.span, format!("`{}` is not a type", name.text))),
            },
            Base::Struct(tag, body) => {
                self.struct_type(tag.as_ref(), body.as_ref(), specifiers.span)?
            }
            Base::Enum(definition) => self.enum_type(definition, specifiers.span)?,
            Base::TypeOf(subject) => self.subject(subject)?,
        };
        Ok(ty.qualified(specifiers.is_const))
    }

    pub(super) fn subject(&mut self, subject: &Subject) -> Outcome<Ty> {
        match subject {
            Subject::Type(name) => self.type_name(name),
            Subject::Expr(expr) => self.operand(expr).map(|operand| operand.ty().clone()),
        }
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Outcome<Ty> {
        let base = self.base(&name.specifiers)?;
        self.derive(base, &name.declarator.layers, name.specifiers.span.to(name.declarator.span))
    }

    /// The type of what `declarator` declares, which is no function.
    pub(super) fn declared(&mut self, base: &Ty, declarator: &Declarator) -> Outcome<Ty> {
        self.derive(base.clone(), &declarator.layers, declarator.span)
    }

    pub(super) fn derive(&mut self, base: Ty, layers: &[Layer], span: Span) -> Outcome<Ty> {
        layers.iter().try_rfold(base, |inner, layer| match layer {
            Layer::Pointer { is_const } => Ok(self.pointer_to(inner, span)?.qualified(*is_const)),
            Layer::Array(len) => {
                let len = len.as_ref().map(|len| self.array_len(len)).transpose()?;
                self.array_of(inner, len, span)
            }
            Layer::Function(..) => Err(self.error(span, FUNCTION_POINTER)),
        })
    }

    fn pointer_to(&mut self, pointee: Ty, span: Span) -> Outcome<Ty> {
        if pointee.innermost().is_pointer() {
            return Err(self.error(span, POINTER_TO_POINTER));
        }
        if let Kind::Array(..) = pointee.kind {
            self.size_of(&pointee, span)?;
        }
        Ok(pointee.pointer())
    }

    fn array_len(&mut self, len: &Expr) -> Outcome<u64> {
        let value = self.integer_constant_or(len, VARIABLE_LENGTH)?;
        let positive = u64::try_from(value).ok().filter(|&len| len > 0);
        positive.ok_or_else(|| {
            self.error(len.span, format!("an array's length must be above 0, not {value}"))
        })
    }

    pub(super) fn array_of(&mut self, element: Ty, len: Option<u64>, span: Span) -> Outcome<Ty> {
        self.check_storable(&element, span)?;
        let size = u64::from(self.size_of(&element, span)?).saturating_mul(len.unwrap_or(1));
        self.check_extent(size, self.depth_of(&element) + 1, span)?;
        Ok(element.array(len.map(|len| len as u32)))
    }

    pub(super) fn check_extent(&mut self, size: u64, depth: u32, span: Span) -> Outcome {
        // The margin is for the machine's own words.
        if size > u64::from(MAX_MEMORY) - (4 << 20) {
            return Err(
                self.error(span, format!("this needs {size} bytes, past the limit of 2 GiB"))
            );
        }
        if depth > limits::TYPE_DEPTH {
            return Err(
                self.error(span, "arrays and structs nest here past the limit of 48 levels")
            );
        }
        Ok(())
    }

    pub(super) fn check_storable(&mut self, ty: &Ty, span: Span) -> Outcome {
        if ty.is_storable() { Ok(()) } else { Err(self.error(span, STORED_POINTER)) }
    }

    /// The types of a function's parameters. An array there is a pointer.
    pub(super) fn params(&mut self, params: &[Param]) -> Outcome<Vec<Ty>> {
        self.scoped(|checker| {
            let types: Vec<_> = params.iter().map(|param| checker.param(param)).collect();
            types.into_iter().collect::<Result<_, Reported>>()
        })
    }

    fn param(&mut self, Param { specifiers, declarator }: &Param) -> Outcome<Ty> {
        let (base, span) = (self.base(specifiers)?, specifiers.span.to(declarator.span));
        // The first length of a parameter means nothing, so it may be any expression.
        let ty = match &declarator.layers[..] {
            [Layer::Array(_), rest @ ..] => self.derive(base, rest, span)?.array(None),
            layers => self.derive(base, layers, span)?,
        };
        if let Some(name) = &declarator.name {
            self.bind_name(name, Symbol::Parameter, false)?;
        }
        match &ty.kind {
            Kind::Void => {
                Err(self.error(span, "a parameter cannot be `void`; `(void)` alone means none"))
            }
            Kind::Array(element, _) => {
                self.size_of(element, span)?;
                self.pointer_to(Ty::clone(element), span)
            }
            _ => Ok(ty),
        }
    }
}
