//! `#define`.

use super::Preprocessor;
use super::substitute::{optional_part, unspaced};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use std::{cell::Cell, collections::HashMap, rc::Rc};

pub struct Macro {
    pub name: Token,
    /// The place of each parameter.
    pub params: Option<HashMap<Rc<str>, usize>>,
    /// Whether the last parameter takes all the arguments that are left.
    pub variadic: bool,
    pub body: Vec<Token>,
    /// Whether its expansion is being read, in which it does not expand again.
    pub busy: Cell<bool>,
}

impl Macro {
    pub fn param(&self, token: &Token) -> Option<usize> {
        self.params.as_ref()?.get(&token.text).copied()
    }

    /// Checks that each `#`, `##` and `__VA_OPT__` has its operands.
    fn check_operators(&self) -> Result<(), (Span, &'static str)> {
        let check_ends = |tokens: &[Token]| {
            let mut ends = [tokens.first(), tokens.last()].into_iter().flatten();
            let paste = ends.find(|token| token.is("##"));
            paste.map_or(Ok(()), |paste| Err((paste.span, "`##` needs a token on each side")))
        };
        let is_optional = |token: &Token| self.variadic && token.is("__VA_OPT__");
        let is_operand = |token: &Token| self.param(token).is_some() || is_optional(token);
        for (index, token) in self.body.iter().enumerate() {
            let rest = &self.body[index + 1..];
            if token.is("#") && self.params.is_some() && !rest.first().is_some_and(is_operand) {
                return Err((token.span, "`#` needs a parameter after it"));
            }
            if is_optional(token) {
                let message = "expected `__VA_OPT__(…)`, with no other inside it";
                check_ends(optional_part(rest).ok_or((token.span, message))?)?;
            }
        }
        check_ends(&self.body)
    }
}

impl Preprocessor<'_> {
    /// `define := name ("(" (name ",")* (name | "...")? ")")? token*`
    pub(super) fn define(&mut self, directive: Span, line: &[Token]) -> Outcome {
        let name = self.macro_name(directive, line)?.clone();
        if name.is("defined") {
            return Err(self.report.error(name.span, "`defined` cannot be the name of a macro"));
        }
        let (mut body, mut params, mut variadic) = (&line[1..], None, false);
        if body.first().is_some_and(|open| open.is("(") && !open.after_space) {
            let close = body.iter().position(|token| token.is(")"));
            let close =
                close.ok_or_else(|| self.malformed(body[0].span, body, "this has no `)`"))?;
            let names = params.insert(HashMap::new());
            for param in body[1..close].split(|token| token.is(",")).filter(|_| close > 1) {
                let (name, takes_rest) = match param {
                    [dots] if dots.is("...") && !variadic => ("__VA_ARGS__".into(), true),
                    [name, dots] if dots.is("...") && !variadic => (name.text.clone(), true),
                    [name] if name.kind == Kind::Word && !variadic => (name.text.clone(), false),
                    _ => {
                        let span = param.first().unwrap_or(&body[close]).span;
                        return Err(self.malformed(
                            span,
                            param,
                            "expected the name of a parameter",
                        ));
                    }
                };
                if names.insert(name, names.len()).is_some() {
                    return Err(self.report.error(param[0].span, "this parameter comes twice"));
                }
                variadic = takes_rest;
            }
            body = &body[close + 1..];
        }
        let body = unspaced(body.to_vec());
        let definition = Macro { name, params, variadic, body, busy: false.into() };
        if let Err((span, message)) = definition.check_operators() {
            return Err(self.report.error(span, message));
        }
        let name = &definition.name;
        // The headers give way to the program, which may have had to define `M_PI` for itself.
        if name.span.file != Span::LIBRARY || !self.macros.contains_key(&name.text) {
            self.macros.insert(definition.name.text.clone(), Rc::new(definition));
        }
        Ok(())
    }
}
