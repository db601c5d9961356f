//! The conditions of `#if` and its kin.

use super::Preprocessor;
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use crate::{Span, check, parse};

impl Preprocessor<'_> {
    fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || matches!(name, "__FILE__" | "__LINE__")
    }

    pub(super) fn condition(
        &mut self,
        directive: &str,
        span: Span,
        mut line: &[Token],
    ) -> Outcome<bool> {
        if directive != "if" {
            let name = self.macro_name(span, line)?;
            return Ok(self.is_defined(&name.text) == (directive == "ifdef"));
        }
        let digit = |is_one, span| Token::new(Kind::Number, if is_one { "1" } else { "0" }, span);
        let mut tokens = Vec::new();
        while let [first, rest @ ..] = line {
            let (token, after) = match rest {
                [open, name, close, after @ ..]
                    if first.is("defined") && open.is("(") && close.is(")") =>
                {
                    (digit(self.is_defined(&name.text), name.span), after)
                }
                [name, after @ ..] if first.is("defined") => {
                    (digit(self.is_defined(&name.text), name.span), after)
                }
                _ => (first.clone(), rest),
            };
            tokens.push(token);
            line = after;
        }
        let mut tokens = self.expand(tokens, super::Context::Directive)?;
        for token in &mut tokens {
            if token.kind == Kind::Word {
                *token = digit(token.is("true"), token.span);
            }
            // Here every number is 64 bits wide.
            if token.kind == Kind::Number && !token.text.contains(['l', 'L']) {
                token.text = format!("{}L", token.text).into();
            }
        }
        let expr = parse::expression(tokens, span, self.report)?;
        check::condition(&expr, self.report)
    }
}
