//! `#define`.

use super::Preprocessor;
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
}

impl Preprocessor<'_> {
    /// `define := name ("(" (name ",")* (name | "...")? ")")? token*`
    pub(super) fn define(&mut self, directive: Span, line: &[Token]) -> Outcome {
        let name = self.macro_name(directive, line)?.clone();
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
        if let Some(paste) =
            [body.first(), body.last()].into_iter().flatten().find(|it| it.is("##"))
        {
            return Err(self.report.error(paste.span, "`##` needs a token on each side"));
        }
        // The headers give way to the program, which may have had to define `M_PI` for itself.
        if name.span.file != Span::LIBRARY || !self.macros.contains_key(&name.text) {
            let definition =
                Macro { name, params, variadic, body: body.to_vec(), busy: false.into() };
            self.macros.insert(definition.name.text.clone(), Rc::new(definition));
        }
        Ok(())
    }
}
