//! Expressions.

use super::code::Code;
use super::flow::Spelling::{self, Resolved, Thin};
use super::function::Body;
use super::syntax::{self, literal, plain};
use crate::tree::{Expr, ExprKind, Home, Type, Var};
use cminus_runtime::Op;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};

impl Body<'_> {
    /// The code of `expr`, in this spelling.
    pub fn spelt(&mut self, expr: &Expr, wanted: Spelling) -> Code {
        let code = self.leaning(expr, wanted);
        self.respell(code, wanted)
    }

    /// The code of a number, or of a pointer's address.
    pub fn number(&mut self, expr: &Expr) -> Code {
        self.spelt(expr, Thin)
    }

    /// The code of `expr`, in the spelling that is wanted if that comes as easily as the other.
    pub fn leaning(&mut self, expr: &Expr, wanted: Spelling) -> Code {
        match &expr.kind {
            ExprKind::Const(word) => constant(expr.ty, *word, wanted),
            ExprKind::Function(id) => {
                let number = plain(self.program.taken[id]);
                address(quote!(storage::function(#number)), wanted)
            }
            ExprKind::Read(var) => self.read_as(*var, wanted),
            ExprKind::Assign(var, _) => {
                let before = self.effect(expr);
                self.read_as(*var, wanted).after(before)
            }
            ExprKind::Clear(var) => self.clear(*var, expr.span).into(),
            ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => self.operator(*op, expr),
            ExprKind::Convert(value) => self.convert(value, expr.ty, wanted),

            ExprKind::Load(pointer, volatility) => self.access(expr, pointer, None, *volatility),
            ExprKind::Store(pointer, value, volatility) => {
                self.access(expr, pointer, Some(value), *volatility)
            }
            ExprKind::Offset(..) | ExprKind::Member(..) => self.arithmetic(expr, wanted),
            ExprKind::Bound(..) => self.index(expr).cast("i64", syntax::value(expr.ty.scalar())),

            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.logical(expr, left, right)
            }
            ExprKind::Conditional(..) => self.conditional(expr, wanted),
            ExprKind::Sequence(first, second) => {
                let before = self.effect(first);
                self.leaning(second, wanted).after(before)
            }
            ExprKind::Keep(first, second) => {
                let first = self.leaning(first, wanted);
                let mut kept = self.spill(first);
                kept.before.extend(self.effect(second));
                kept
            }
            ExprKind::Let(var, value, body) => {
                let before = self.temporary(*var, value);
                self.leaning(body, wanted).after(before)
            }
            ExprKind::Call(callee, args) => self.call(*callee, args, expr),
            ExprKind::Block(_) => unreachable!("the checker has lifted it out"),
        }
    }

    /// The statements that run `expr` for its effects.
    pub fn effect(&mut self, expr: &Expr) -> Vec<TokenStream> {
        let mut before;
        match &expr.kind {
            ExprKind::Const(_) | ExprKind::Read(_) | ExprKind::Function(_) => before = Vec::new(),
            ExprKind::Assign(var, value) if let Some(twin) = self.lookups.twin(*var).cloned() => {
                let (variable, code) = (self.read(*var), self.spelt(value, Resolved));
                let assignments = quote!(#twin = #code; #variable = #twin.address(););
                before = code.before;
                before.push(assignments);
            }
            ExprKind::Assign(var, value) => {
                let variable = self.read(*var);
                let code = self.spelt(value, variable.spelling);
                let assignment = quote!(#variable = #code;);
                before = code.before;
                before.push(assignment);
            }
            ExprKind::Sequence(first, second) => {
                before = self.effect(first);
                before.extend(self.effect(second));
            }
            ExprKind::Let(var, value, body) => {
                before = self.temporary(*var, value);
                before.extend(self.effect(body));
            }
            ExprKind::Convert(value) => before = self.effect(value),
            _ => {
                let code = self.leaning(expr, Thin);
                let statement = if code.is_compound || expr.is_pure() {
                    quote!(_ = #code;)
                } else {
                    quote!(#code;)
                };
                before = code.before;
                before.push(statement);
            }
        }
        before
    }

    /// A variable, or its twin if that is the spelling that is wanted.
    fn read_as(&self, var: Var, wanted: Spelling) -> Code {
        let code = self.read(var);
        match self.lookups.twin(var).filter(|_| wanted == Resolved) {
            Some(twin) => Code { value: twin.to_token_stream(), ..code }.spelt(Resolved),
            None => code,
        }
    }

    pub fn read(&self, var: Var) -> Code {
        let generator = self.generator;
        let variable = &self.program[var];
        let is_stable = !generator.usage.assigned.contains(&var);
        if variable.home == Home::Local {
            let is_resolved = variable.object.is_some() || self.looked_up.contains(&var);
            let spelling =
                if is_resolved { Resolved } else { generator.flow.local(var, self.frees) };
            return Code { is_stable, ..Code::from(self.locals[&var].to_token_stream()) }
                .spelt(spelling);
        }
        let name = &generator.globals[&var];
        let is_state = generator.usage.is_state(&generator.flow, var);
        let value = match (variable.home, variable.object.is_some()) {
            (Home::Extern, false) if !generator.is_closure() => quote!(__Imports::#name()),
            (Home::Extern, _) => quote!(host.#name),
            (_, false) if is_state => quote!(g.#name),
            (_, true) if !is_state => quote!(#name.pointer()),
            _ => quote!(#name),
        };
        Code { is_stable, ..value.into() }.spelt(if variable.object.is_some() {
            Resolved
        } else {
            Thin
        })
    }

    fn temporary(&mut self, var: Var, value: &Expr) -> Vec<TokenStream> {
        let mut spelling = self.generator.flow.local(var, self.frees);
        if self.lookups.is_quiet && self.accessed.contains(&var) && value.ty == Type::POINTER {
            self.looked_up.insert(var);
            spelling = Resolved;
        } else {
            self.looked_up.remove(&var);
        }
        let Code { mut before, value, .. } = self.spelt(value, spelling);
        let name = self.declare(var);
        self.declared.remove(&var);
        before.push(self.bind(&name, self.generator.usage.assigned.contains(&var), value));
        before
    }

    /// The operator's row of the table, with the operands in place of `a` and `b`.
    fn operator(&mut self, op: Op, expr: &Expr) -> Code {
        let divisor = expr.operands().last().filter(|_| op.divides());
        let may_be_zero = divisor.is_some_and(|b| !matches!(b.kind, ExprKind::Const(1..)));
        let operands = expr.operands().map(|operand| (operand, Thin));
        let code = self.combine(operands, |body, mut operands| {
            if may_be_zero {
                let (b, at) = (&operands[1], body.generator.at(expr.span));
                operands[1] = quote!(check::divisor(#b, #at)?).into();
            }
            let row = body.rows.entry(op).or_insert_with(|| {
                op.meaning().parse::<TokenStream>().into_iter().flatten().collect()
            });
            let is_compound = !matches!(row.last(), Some(TokenTree::Group(_)));
            Code { is_compound, ..filled(row.iter().cloned(), &operands, Code::operand).into() }
        });
        let is_difference =
            op == Op::LSub && expr.operands().any(|operand| operand.ty == Type::POINTER);
        if is_difference { code.cast("u64", syntax::value(expr.ty.scalar())) } else { code }
    }

    fn convert(&mut self, value: &Expr, to: Type, wanted: Spelling) -> Code {
        match to {
            Type::Void => Code::stable(quote!(())).after(self.effect(value)),
            _ if to == value.ty => self.leaning(value, wanted),
            Type::Scalar(to) => self.combine([(value, Thin)], |_, mut operands| {
                operands.remove(0).cast(syntax::value(value.ty.scalar()), syntax::value(to))
            }),
        }
    }

    fn logical(&mut self, expr: &Expr, left: &Expr, right: &Expr) -> Code {
        let codes = vec![self.number(left), self.number(right).sealed()];
        let is_chain = std::mem::discriminant(&left.kind) == std::mem::discriminant(&expr.kind);
        let symbol = if matches!(expr.kind, ExprKind::And(..)) { quote!(&&) } else { quote!(||) };
        self.join(codes, 0, |_, codes| {
            let left = if is_chain { codes[0].value.clone() } else { codes[0].operand() };
            let right = codes[1].operand();
            Code::compound(quote!(#left #symbol #right))
        })
    }

    fn conditional(&mut self, mut expr: &Expr, wanted: Spelling) -> Code {
        let is_thin =
            expr.ty != Type::POINTER || self.frees && self.generator.flow.may_be_found(expr);
        let spelling = if is_thin { Thin } else { wanted };
        let mut arms = Vec::new();
        let mut before = None;
        while let ExprKind::Conditional(condition, then, otherwise) = &expr.kind {
            let mut condition = self.number(condition);
            before.get_or_insert_with(|| std::mem::take(&mut condition.before));
            arms.push((
                condition.sealed().value,
                self.braced(|body| body.spelt(then, spelling).whole()),
            ));
            expr = otherwise;
        }
        let otherwise = self.braced(|body| body.spelt(expr, spelling).whole());
        Code::compound(super::stmt::if_chain(arms, Some(otherwise)))
            .spelt(spelling)
            .after(before.unwrap_or_default())
    }
}

/// A number, a pointer that is one, or for `void`, nothing.
pub fn constant(ty: Type, word: u64, wanted: Spelling) -> Code {
    match ty {
        Type::Void => Code::stable(quote!(())),
        Type::POINTER if word == 0 && wanted == Resolved => {
            Code::stable(quote!(Pointer::NULL)).spelt(wanted)
        }
        Type::POINTER => address(literal(ty.scalar(), word), wanted),
        Type::Scalar(scalar) => Code {
            is_compound: syntax::is_negative(scalar, word),
            ..Code::stable(literal(scalar, word))
        },
    }
}

/// An address that is known to be in no object.
fn address(address: TokenStream, wanted: Spelling) -> Code {
    Code::stable(if wanted == Thin { address } else { quote!(Pointer::wild(#address)) })
        .spelt(wanted)
}

/// A row, with `a` and `b` as `show` has them. Within parentheses they are arguments.
fn filled(
    row: impl Iterator<Item = TokenTree>,
    operands: &[Code],
    show: fn(&Code) -> TokenStream,
) -> TokenStream {
    let mut tokens = TokenStream::new();
    for tree in row {
        match tree {
            TokenTree::Ident(name) if name == "a" => tokens.extend([show(&operands[0])]),
            TokenTree::Ident(name) if name == "b" => tokens.extend([show(&operands[1])]),
            TokenTree::Group(group) => {
                let arguments = filled(group.stream().into_iter(), operands, Code::to_token_stream);
                tokens.extend([TokenTree::from(Group::new(group.delimiter(), arguments))]);
            }
            _ => tokens.extend([tree]),
        }
    }
    tokens
}
