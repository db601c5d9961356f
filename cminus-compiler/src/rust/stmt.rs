//! Statements.

use super::code::Code;
use super::expr::constant;
use super::flow::Spelling::{self, Thin};
use super::function::Body;
use super::lookups::Twins;
use super::recursion::tail_call;
use super::syntax::literal;
use super::types::value_type;
use crate::tree::{Expr, Label, Stmt, Var};
use proc_macro2::{Punct, Spacing, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashSet;
use std::slice;

/// rustc nests each `else if` inside the last, so longer chains leave a block instead.
const MAX_ELSE_IFS: usize = 16;

/// rustc parses a macro's input only when it expands the macro, on a fresh stack. So every so many
/// levels, a block goes through a macro that changes nothing.
pub const PARSED_LEVELS: usize = 100;

/// rustc's check of borrows grows with the square of a function's length, and with the cube of its
/// loops. So a list with more than these is cut into pieces.
const MAX_STATEMENTS: usize = 500;
const MAX_LOOPS: usize = 64;
const PIECE: usize = 32;
/// LLVM joins the pieces of a list again, unless it is so long that this would take minutes.
const MAX_REJOINED: usize = 4000;

fn is_long(stmts: &[Stmt]) -> bool {
    let mut loops = 0;
    if stmts.len() > PIECE {
        Stmt::each(stmts, &mut |stmt| loops += usize::from(matches!(stmt, Stmt::Loop(..))));
    }
    stmts.len() > MAX_STATEMENTS || loops > MAX_LOOPS
}

/// Whether `stmt` declares nothing for those after it, does not return, and does not jump out.
fn is_self_contained(stmt: &Stmt) -> bool {
    let mut own = HashSet::new();
    let mut leaves = false;
    Stmt::each(slice::from_ref(stmt), &mut |inner| match inner {
        Stmt::Block(Some(label), _) | Stmt::Loop(label, ..) => _ = own.insert(*label),
        Stmt::Break(label, _) | Stmt::Continue(label, _) => leaves |= !own.contains(label),
        _ => leaves |= matches!(inner, Stmt::Return(..)),
    });
    !leaves && !matches!(stmt, Stmt::Declare(..))
}

/// An `if` with these conditions and blocks, which may be statements or values.
pub(super) fn if_chain(
    arms: Vec<(TokenStream, TokenStream)>,
    otherwise: Option<TokenStream>,
) -> TokenStream {
    let (conditions, blocks): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
    if conditions.len() > MAX_ELSE_IFS {
        return quote!('chosen: { #(if #conditions { break 'chosen (#blocks); })* #otherwise });
    }
    let arms = conditions.iter().zip(blocks).map(|(condition, block)| quote!(if #condition #block));
    let mut chain = TokenStream::new();
    for (index, arm) in arms.chain(otherwise).enumerate() {
        chain.extend((index > 0).then(|| quote!(else)));
        chain.extend([arm]);
    }
    chain
}

fn lifetime(label: Label) -> TokenStream {
    let (tick, name) = (Punct::new('\'', Spacing::Joint), format_ident!("l{}", label.0));
    quote!(#tick #name)
}

impl Body<'_> {
    /// What `inside` gives, as a block.
    pub fn braced(&mut self, inside: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        self.level += 1;
        self.deepest = self.deepest.max(self.level);
        let inside = inside(self);
        self.level -= 1;
        match (self.level + 1) % PARSED_LEVELS {
            0 => quote!({
                deeper! { #inside }
            }),
            _ => quote!({ #inside }),
        }
    }

    fn block(&mut self, stmts: &[Stmt]) -> TokenStream {
        self.braced(|body| body.stmts(stmts))
    }

    pub fn stmts(&mut self, stmts: &[Stmt]) -> TokenStream {
        let (outer, in_scope) = (self.lookups.twins.clone(), self.lookups.in_scope);
        let tokens = match stmts.split_last() {
            _ if is_long(stmts) => self.in_pieces(stmts),
            // A last block ends with its list, so it needs no braces of its own.
            Some((block @ Stmt::Block(None, last), others)) if !self.sites.is_site(block) => {
                let mut tokens: TokenStream = others.iter().map(|stmt| self.stmt(stmt)).collect();
                tokens.extend([self.stmts(last)]);
                tokens
            }
            _ => stmts.iter().map(|stmt| self.stmt(stmt)).collect(),
        };
        self.lookups.meet(&outer);
        self.lookups.in_scope = in_scope;
        for stmt in stmts {
            if let Stmt::Declare(var, _) = stmt
                && !self.hoisted.contains(var)
                && !self.sites.has(*var)
            {
                self.declared.remove(var);
                self.names.release(&self.locals[var].to_string());
            }
        }
        tokens
    }

    /// Puts runs of statements in closures, which rustc checks one by one.
    fn in_pieces(&mut self, mut stmts: &[Stmt]) -> TokenStream {
        let inline = (stmts.len() <= MAX_REJOINED)
            .then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
        let mut pieces = Vec::new();
        while let [first, rest @ ..] = stmts {
            let is_apart = |stmt: &&Stmt| is_self_contained(stmt) && !self.sites.is_site(stmt);
            let len = stmts.iter().take(PIECE).take_while(is_apart).count();
            if len == 0 {
                pieces.push(self.stmt(first));
                stmts = rest;
            } else {
                // A borrow of the heap cannot leave a closure.
                self.lookups.twins.clear();
                let piece = self.block(&stmts[..len]);
                pieces.push(quote!(check::piece(#inline || { #piece Ok(()) })?;));
                stmts = &stmts[len..];
            }
        }
        pieces.into_iter().collect()
    }

    fn label(&self, label: Option<Label>) -> Option<TokenStream> {
        let label = lifetime(label.filter(|label| self.labels.contains(label))?);
        Some(quote!(#label:))
    }

    /// A statement's own expression.
    pub fn value(&mut self, expr: &Expr, spelling: Spelling) -> TokenStream {
        self.outermost(expr, |body| body.spelt(expr, spelling)).0.sealed().value
    }

    /// One arm of a choice. It leaves the twins as they were, and drops from `after` any that it spoils.
    fn arm(&mut self, stmts: &[Stmt], after: &mut Twins) -> TokenStream {
        let before = self.lookups.twins.clone();
        let block = self.block(stmts);
        if !Stmt::jumps_away(stmts) {
            self.lookups.meet(after);
            *after = std::mem::take(&mut self.lookups.twins);
        }
        self.lookups.twins = before;
        block
    }

    fn stmt(&mut self, stmt: &Stmt) -> TokenStream {
        let mut tokens = self.objects_for(stmt);
        tokens.extend([self.lookups_for(stmt), self.after_lookups(stmt)]);
        tokens
    }

    fn after_lookups(&mut self, stmt: &Stmt) -> TokenStream {
        let mut after = self.lookups.twins.clone();
        match stmt {
            _ if let Some((var, value)) = self.derivation(stmt) => {
                self.derive(var, value, matches!(stmt, Stmt::Declare(..)))
            }
            // Its site has made it, or will.
            Stmt::Declare(var, _)
                if self.sites.has(*var) && (self.level == 0 || !self.sites.is_repeated(*var)) =>
            {
                TokenStream::new()
            }
            Stmt::Declare(var, _) if self.hoisted.contains(var) || self.sites.has(*var) => {
                let clear = self.clear(*var, self.program[*var].span);
                quote!(#clear;)
            }
            Stmt::Declare(var, _) if self.program[*var].object.is_some() => self.object(*var),
            Stmt::Declare(var, value) => self.declaration(*var, value.as_ref()),
            Stmt::Expr(expr) => {
                let (code, declares) = self.outermost(expr, |body| {
                    Code::from(TokenStream::new()).after(body.effect(expr))
                });
                // A block ends the temporaries, which would otherwise pile up as scopes.
                if declares { code.sealed().value } else { code.whole() }
            }
            Stmt::Block(label, body) => {
                let block = self.block(body);
                label.inspect(|&label| self.lookups.end_block(label));
                let label = self.label(*label);
                quote!(#label #block)
            }
            Stmt::If(arms, otherwise) => {
                let arms = arms
                    .iter()
                    .map(|(test, body)| (self.value(test, Thin), self.arm(body, &mut after)))
                    .collect();
                let last = self.arm(otherwise, &mut after);
                self.lookups.twins = after;
                if_chain(arms, (!otherwise.is_empty()).then_some(last))
            }
            Stmt::Loop(label, condition, body) => {
                let label = self.label(Some(*label));
                let payment = self.round_payment(condition.as_ref(), body);
                let condition = condition.as_ref().map(|test| self.value(test, Thin));
                let block =
                    self.braced(|this| payment.into_iter().chain([this.stmts(body)]).collect());
                // Either nothing in it frees, or there were no twins before it.
                self.lookups.twins = after;
                match condition {
                    Some(condition) => quote!(#label while #condition #block),
                    None => quote!(#label loop #block),
                }
            }
            Stmt::Switch(value, arms, otherwise) => {
                let chosen = self.value(value, Thin);
                let arms = Vec::from_iter(arms.iter().map(|(words, body)| {
                    let cases = words.iter().map(|&word| literal(value.ty.scalar(), word as u64));
                    let block = self.arm(body, &mut after);
                    quote!(#(#cases)|* => #block)
                }));
                let otherwise = self.arm(otherwise, &mut after);
                self.lookups.twins = after;
                quote!(match #chosen { #(#arms)* _ => #otherwise })
            }
            Stmt::Break(label, _) => {
                self.lookups.note_break(*label);
                let label = lifetime(*label);
                quote!(break #label;)
            }
            Stmt::Continue(label, _) => {
                let label = lifetime(*label);
                quote!(continue #label;)
            }
            Stmt::Label(_) | Stmt::Goto(..) => unreachable!("`goto::structure` leaves none"),
            _ if self.recursion.loops
                && let Some((call, args)) = tail_call(self.id, stmt) =>
            {
                self.tail_call(call, args)
            }
            Stmt::Return(value, _) => {
                let spelling = self.generator.flow.result(self.id);
                let value = value.as_ref().map(|value| self.value(value, spelling));
                let result = self.result(value);
                quote!(return #result;)
            }
        }
    }

    /// The statement that pays for one round of a loop, if there is fuel.
    fn round_payment(&self, condition: Option<&Expr>, body: &[Stmt]) -> Option<TokenStream> {
        let price = self.generator.prices.as_ref()?.round(condition, body);
        let mut span = condition.map(|condition| condition.span);
        if span.is_none() {
            Stmt::each(body, &mut |stmt| {
                span = span.or(stmt.exprs().first().map(|expr| expr.span))
            });
        }
        Some(self.generator.burn(price, span.unwrap_or(self.program[self.id].span)))
    }

    fn declaration(&mut self, var: Var, value: Option<&Expr>) -> TokenStream {
        let ty = self.program[var].ty;
        let spelling = self.generator.flow.local(var, self.frees);
        let value = match value {
            Some(value) => self.value(value, spelling),
            None => constant(ty, 0, spelling).value,
        };
        let mutability = self.generator.usage.assigned.contains(&var).then(|| quote!(mut));
        let (name, ty) = (self.declare(var), value_type(ty, spelling, quote!('_)));
        quote!(let #mutability #name: #ty = #value;)
    }
}
