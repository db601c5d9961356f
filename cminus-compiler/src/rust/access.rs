//! Arithmetic on pointers, and reading and writing through them.

use super::code::Code;
use super::flow::Spelling::{self, Resolved, Thin};
use super::function::Body;
use super::syntax::{self, ident, plain};
use crate::Span;
use crate::tree::{Expr, ExprKind, Type, Var, Volatility};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// `pointer`, which is the first operand of `expr`, for a method to borrow. If a later operand may
/// change a pointer variable, that is a copy.
fn receiver(pointer: Code, expr: &Expr) -> Code {
    let mut assigns = false;
    if expr.operands().any(|operand| operand.has_effect) {
        expr.each(&mut |node| {
            assigns |= node.ty == Type::POINTER && matches!(node.kind, ExprKind::Assign(..));
        });
    }
    if !assigns || pointer.is_stable || pointer.spelling == Thin {
        return pointer;
    }
    Code { value: quote!({ #pointer }), is_compound: true, ..pointer }
}

impl Body<'_> {
    /// An `int` or a `long`, as an `i64`.
    pub fn index(&mut self, index: &Expr) -> Code {
        match &index.kind {
            ExprKind::Const(word) => Code::stable(plain(*word as i64).into_token_stream()),
            ExprKind::Bound(inner, length) => {
                let (length, at) = (plain(*length), self.generator.at(index.span));
                let inner = self.index(inner);
                self.join(vec![inner], 0, |_, codes| {
                    quote!(check::index(#(#codes)*, #length, #at)?).into()
                })
            }
            _ => self.number(index).cast(syntax::value(index.ty.scalar()), "i64"),
        }
    }

    /// `pointer` without the members and constant indices that end it, and the bytes they add.
    fn without_constants<'e>(&self, mut pointer: &'e Expr) -> (&'e Expr, i64) {
        let mut distance = 0_i64;
        loop {
            let (base, step) = match &pointer.kind {
                ExprKind::Member(base, id, field) => {
                    (base, self.program.unit[*id].fields[*field].offset.into())
                }
                ExprKind::Offset(base, index, stride)
                    if let ExprKind::Const(index) = index.kind =>
                {
                    (base, (index as i64).saturating_mul((*stride).into()))
                }
                _ => return (pointer, distance),
            };
            (pointer, distance) = (base, distance.wrapping_add(step));
        }
    }

    /// `p + i`, or `&p->member`.
    pub fn arithmetic(&mut self, expr: &Expr, wanted: Spelling) -> Code {
        let ExprKind::Offset(base, index, stride) = &expr.kind else {
            return self.skipped(expr, wanted);
        };
        let is_far = self.generator.flow.holdings.is_far(base, index);
        let codes = vec![self.leaning(base, wanted), self.index(index)];
        self.join(codes, 0, |body, mut codes| {
            let (index, stride) = (codes.remove(1), plain(*stride));
            let base = receiver(Code { is_stable: false, ..codes.remove(0) }, expr);
            match base.spelling {
                Resolved
                    if is_far && wanted == Resolved && (!body.frees || body.lookups.is_quiet) =>
                {
                    base.then(quote!(leap(#index, #stride, heap)))
                }
                Resolved if is_far => body.respell(base, Thin).then(quote!(plus(#index, #stride))),
                _ => base.then(quote!(plus(#index, #stride))),
            }
        })
    }

    fn skipped(&mut self, expr: &Expr, wanted: Spelling) -> Code {
        let (base, distance) = self.without_constants(expr);
        let base = self.leaning(base, wanted);
        if distance == 0 {
            return base;
        }
        let distance = plain(distance);
        base.then(quote!(skip(#distance)))
    }

    /// The load `expr`, or the store if there is a `value`.
    pub fn access(
        &mut self,
        expr: &Expr,
        pointer: &Expr,
        value: Option<&Expr>,
        volatility: Volatility,
    ) -> Code {
        let scalar = value.unwrap_or(expr).ty.scalar();
        let (base, place, methods) = match &pointer.kind {
            ExprKind::Offset(base, index, stride)
                if *stride == scalar.size()
                    && volatility == Volatility::Plain
                    && !matches!(index.kind, ExprKind::Const(_))
                    && !self.generator.flow.holdings.is_far(base, index) =>
            {
                (self.leaning(base, Resolved), self.index(index), ["get", "set"])
            }
            _ => {
                let (base, distance) = Some(self.without_constants(pointer))
                    .filter(|&(_, distance)| i32::try_from(distance).is_ok())
                    .unwrap_or((pointer, 0));
                let methods = match volatility {
                    Volatility::Plain => ["read", "write"],
                    Volatility::Volatile => ["read_volatile", "write_volatile"],
                };
                (
                    self.leaning(base, Resolved),
                    Code::stable(plain(distance).into_token_stream()),
                    methods,
                )
            }
        };
        let mut operands = vec![(base, Resolved), (place, Thin)];
        operands.extend(value.map(|value| (self.number(value), Thin)));
        let has_effect = expr.operands().any(|operand| operand.has_effect);
        let method = match (value, volatility) {
            (Some(_), _) => ident(methods[1]).into_token_stream(),
            (None, Volatility::Plain) => {
                format_ident!("{}_{}", methods[0], syntax::value(scalar)).into_token_stream()
            }
            (None, Volatility::Volatile) => {
                let (method, ty) = (ident(methods[0]), ident(syntax::value(scalar)));
                quote!(#method::<#ty>)
            }
        };
        let at = self.generator.at(expr.span);
        self.join_spelt(operands, has_effect, |_, mut codes| {
            let (pointer, args) = (receiver(codes.remove(0), expr).operand(), codes);
            quote!(#pointer.#method(#(#args,)* #at)?).into()
        })
    }

    /// Sets an object to zero.
    pub fn clear(&self, var: Var, span: Span) -> TokenStream {
        let (object, size, at) =
            (self.read(var), plain(self.program.size(var)), self.generator.at(span));
        quote!(#object.fill(0, #size, #at)?)
    }
}
