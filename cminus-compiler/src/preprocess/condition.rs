//! The conditions of `#if` and its kin.

use super::{Context, Preprocessor, arithmetic};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use crate::{Span, literal, parse};
use cminus_runtime::Scalar;

impl Preprocessor<'_> {
    pub(super) fn condition(
        &mut self,
        directive: &str,
        span: Span,
        line: &[Token],
    ) -> Outcome<bool> {
        if directive != "if" {
            let name = self.macro_name(span, line)?;
            return Ok(self.is_defined(&name.text) == (directive == "ifdef"));
        }
        let mut tokens = self.expand(line.to_vec(), Context::Condition)?;
        let is_call = |pair: &&[Token]| pair[0].kind == Kind::Word && pair[1].is("(");
        if let Some([name, _]) = tokens.windows(2).find(is_call) {
            let message = format!("`{}` is not a macro, so `#if` cannot call it", name.text);
            return Err(self.report.error(name.span, message));
        }
        for token in &mut tokens {
            match token.kind {
                Kind::Word => *token = Token::truth(token.is("true"), token.span),
                // `0xffffffff` is unsigned only where it would not fit an `int`. Here it does.
                Kind::Number if matches!(literal::number(&token.text), Ok((Scalar::U32, _))) => {
                    token.text = format!("{}L", token.text).into();
                }
                _ => {}
            }
        }
        let expr = parse::expression(tokens, span, self.report)?;
        arithmetic::holds(&expr, self.report)
    }
}
