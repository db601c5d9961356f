//! From specifiers and declarators to types.

use super::scope::Symbol;
use super::types::{Arity, FunctionType, Kind};
use super::{Checker, Ty};
use crate::ast::{Alignment, Attributes, Base, Declarator, Expr, Layer, Param, Params};
use crate::ast::{Specifiers, Subject, TypeName};
use crate::diagnostic::{Outcome, Reported};
use crate::{Span, limits};
use cminus_runtime::MAX_MEMORY;
use cminus_runtime::memory::address::{BLOCK_ALIGNMENT, VARIABLE_ALIGNMENT};

impl Checker<'_> {
    pub(super) fn base(&mut self, specifiers: &Specifiers) -> Outcome<Ty> {
        let ty = match &specifiers.base {
            Base::Void => Kind::Void.into(),
            Base::Scalar(scalar) => Ty::from(*scalar),
            Base::Longer(scalar) => Ty::longer(*scalar),
            Base::Named(name) => match self.resolve(&name.text, name.span)? {
                Symbol::Typedef(ty) => ty,
                _ => return Err(self.error(name.span, format!("`{}` is not a type", name.text))),
            },
            Base::Struct(definition) => self.struct_type(definition, specifiers.span)?,
            Base::Enum(definition) => self.enum_type(definition, specifiers.span)?,
            Base::TypeOf(subject) => self.subject(subject)?,
        };
        Ok(ty.qualified(specifiers.qualifiers))
    }

    pub(super) fn subject(&mut self, subject: &Subject) -> Outcome<Ty> {
        match subject {
            Subject::Type(name) => self.type_name(name),
            Subject::Expr(expr) => self.operand(expr).map(|operand| operand.ty().clone()),
        }
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Outcome<Ty> {
        let base = self.base(&name.specifiers)?;
        self.declared(&name.specifiers, &base, &name.declarator)
    }

    /// The type of what `declarator` declares, with the alignment that it asks for.
    pub(super) fn declared(
        &mut self,
        specifiers: &Specifiers,
        base: &Ty,
        declarator: &Declarator,
    ) -> Outcome<Ty> {
        let span = if declarator.name.is_some() {
            declarator.span
        } else {
            specifiers.span.to(declarator.span)
        };
        let ty = self.derive(base.clone(), &declarator.layers, span)?;
        let asked = self.alignment(&[&specifiers.attributes, &declarator.attributes])?;
        Ok(Ty { alignment: asked.or(ty.alignment), ..ty })
    }

    /// The largest alignment that any of these attributes asks for.
    pub(super) fn alignment(&mut self, all: &[&Attributes]) -> Outcome<Option<u32>> {
        let mut largest = None;
        for alignment in all.iter().flat_map(|attributes| &attributes.alignments) {
            largest = largest.max(match alignment {
                Alignment::Largest => Some(BLOCK_ALIGNMENT as u32),
                Alignment::Of(name) => self.type_name(name).map(|ty| Some(self.align_of(&ty)))?,
                Alignment::Bytes(expr) => match self.integer_constant(expr)? {
                    0 => None,
                    bytes if bytes.count_ones() == 1 && bytes <= VARIABLE_ALIGNMENT.into() => {
                        Some(bytes as u32)
                    }
                    _ => {
                        return Err(self.error(
                            expr.span,
                            "an alignment must be a power of two, up to the limit of 4,096",
                        ));
                    }
                },
            });
        }
        Ok(largest)
    }

    pub(super) fn derive(&mut self, base: Ty, layers: &[Layer], span: Span) -> Outcome<Ty> {
        layers.iter().try_rfold(base, |inner, layer| {
            if derivations(&inner) >= limits::NESTING {
                return Err(self.error(span, "this type nests past the limit of 400 levels"));
            }
            match layer {
                Layer::Pointer(qualifiers) => Ok(inner.pointer().qualified(*qualifiers)),
                Layer::Array(Some(len)) => self.array_with(inner, len, span),
                Layer::Array(None) if inner.size.is_some() => Ok(inner.array(None)),
                Layer::Array(None) => self.array_of(inner, None, span),
                Layer::Function(params) => self.function_returning(inner, params, span),
            }
        })
    }

    fn function_returning(&mut self, result: Ty, params: &Params, span: Span) -> Outcome<Ty> {
        let problem = match result.kind {
            Kind::Array(..) => "a function cannot return an array; wrap it in a struct",
            Kind::Function(_) => "a function cannot return a function; return a pointer to it",
            _ => {
                let arity = match params.dots {
                    Some(_) => Arity::Variadic,
                    None if params.is_open => Arity::Unknown,
                    None => Arity::Fixed,
                };
                let promote = |ty: Ty| if params.is_old_style { ty.promoted() } else { ty };
                let params = self.params(&params.list)?.into_iter().map(promote).collect();
                let result = result.unqualified();
                return Ok(Kind::Function(FunctionType { params, result, arity }.into()).into());
            }
        };
        Err(self.error(span, problem))
    }

    fn array_with(&mut self, element: Ty, len: &Expr, span: Span) -> Outcome<Ty> {
        let value = self.value(len).and_then(|value| self.integer(value))?;
        let is_variable = matches!(self.fold(&value), Err(super::constant::NotConstant::Runs(_)));
        if is_variable || element.size.is_some() {
            return self.variable_array(element, value, len.span);
        }
        let count = self.whole_number(&value, "this must be a constant")?;
        let message = || format!("an array's length cannot be negative, and this is {count}");
        let count = u64::try_from(count).map_err(|_| self.error(len.span, message()))?;
        self.array_of(element, Some(count), span)
    }

    pub(super) fn array_of(&mut self, element: Ty, len: Option<u64>, span: Span) -> Outcome<Ty> {
        let size = u64::from(self.size_of(&element, span)?);
        // Empty elements count, so that their number stays in range too.
        let size = size.max(element.layout().len().into()).max(1);
        self.check_extent(
            size.saturating_mul(len.unwrap_or(1)),
            self.depth_of(&element) + 1,
            span,
        )?;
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

    /// The types of a function's parameters. An array or a function there is a pointer.
    pub(super) fn params(&mut self, params: &[Param]) -> Outcome<Vec<Ty>> {
        // A type may depend on an earlier parameter. Only the definition works such a size out.
        let outer = std::mem::take(&mut self.body);
        let types = self.scoped(|checker| {
            Vec::from_iter(params.iter().map(|param| {
                let ty = checker.param(param);
                if let Some(name) = &param.declarator.name {
                    let symbol = ty.clone().map_or(Symbol::Faulty, |ty| {
                        Symbol::Variable(checker.new_variable(
                            name.text.clone(),
                            ty,
                            crate::tree::Home::Local,
                            name.span,
                        ))
                    });
                    checker.bind_name(name, symbol, false)?;
                }
                ty
            }))
        });
        self.body = outer;
        types.into_iter().collect::<Result<_, Reported>>()
    }

    pub(super) fn param(&mut self, Param { specifiers, declarator }: &Param) -> Outcome<Ty> {
        let (base, span) = (self.base(specifiers)?, specifiers.span.to(declarator.span));
        // The first length of a parameter is no part of its type, so it may be any expression.
        let ty = match &declarator.layers[..] {
            [Layer::Array(_), rest @ ..] => self.derive(base, rest, span)?.array(None),
            layers => self.derive(base, layers, span)?,
        };
        match &ty.kind {
            Kind::Void => {
                Err(self.error(span, "a parameter cannot be `void`; `(void)` alone means none"))
            }
            Kind::Array(element, _) => {
                self.bytes_of(element, span).map(|_| Ty::clone(element).pointer())
            }
            Kind::Function(_) => Ok(ty.pointer()),
            _ => Ok(ty),
        }
    }
}

/// How many pointers, arrays and functions stand between a type and its base.
fn derivations(ty: &Ty) -> u32 {
    match &ty.kind {
        Kind::Pointer(inner) | Kind::Array(inner, _) => 1 + derivations(inner),
        Kind::Function(function) => 1 + derivations(&function.result),
        _ => 0,
    }
}
