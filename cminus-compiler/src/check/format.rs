//! What the formats of `printf` and `scanf` share.

use super::{Checker, Temporaries, Value};
use crate::diagnostic::Outcome;
use crate::{Span, ast};

/// What is left of a format, and of the arguments that go with it.
pub(super) struct Format<'a> {
    pub rest: &'a [u8],
    pub args: std::vec::IntoIter<Value>,
    pub span: Span,
}

impl Format<'_> {
    /// Takes the next byte, if it is one of `choices`.
    pub fn eat(&mut self, choices: &[u8]) -> Option<u8> {
        let (&first, rest) =
            self.rest.split_first().filter(|(first, _)| choices.contains(first))?;
        self.rest = rest;
        Some(first)
    }

    pub fn number(&mut self) -> Option<i32> {
        let digits =
            std::iter::from_fn(|| self.eat(b"0123456789")).map(|digit| i32::from(digit - b'0'));
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    /// The size in bytes that a length such as `hh` or `l` asks for.
    pub fn length(&mut self) -> Option<u32> {
        let size = match self.eat(b"hljzt")? {
            b'h' => 2 - u32::from(self.eat(b"h").is_some()),
            _ => {
                self.eat(b"l");
                8
            }
        };
        Some(size)
    }
}

impl Checker<'_> {
    /// Checks the arguments of a call. They are evaluated, in `first`, before any input or output.
    pub(super) fn format<'f>(
        &mut self,
        args: &'f [ast::Expr],
        first: &mut Temporaries,
    ) -> Outcome<Format<'f>> {
        let (ast::ExprKind::Str(text), span) = (&args[0].kind, args[0].span) else {
            return Err(self.error(
                args[0].span,
                "the format must be a string literal, so that it can be checked",
            ));
        };
        let values: Vec<_> = args[1..].iter().map(|arg| self.value(arg)).collect();
        let mut values = values.into_iter().collect::<Outcome<Vec<_>>>()?;
        if let Some(nothing) = values.iter().find(|value| value.ty.is_void()) {
            return Err(self.mismatch(nothing, "a value"));
        }
        if !values.iter().all(|value| value.expr.is_pure()) {
            values = values
                .into_iter()
                .map(|it| Value { expr: self.bind(it.expr, first), ..it })
                .collect();
        }
        let rest = text.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Format { rest, args: values.into_iter(), span })
    }

    pub(super) fn next_argument(&mut self, format: &mut Format) -> Outcome<Value> {
        format
            .args
            .next()
            .ok_or_else(|| self.error(format.span, "this format needs more arguments than it has"))
    }

    /// Takes the letter that ends a conversion.
    pub(super) fn conversion(&mut self, format: &mut Format, known: &[u8]) -> Outcome<u8> {
        format.eat(known).ok_or_else(|| {
            let message = match format
                .rest
                .first()
                .map(|&letter| letter.escape_ascii().to_string())
                .as_deref()
            {
                None => {
                    "this format ends in the middle of a `%`; write `%%` for a per cent sign".into()
                }
                Some("n") => "C-- has no `%n`; use the function's result".into(),
                Some("L") => "C-- has no `long double`; drop the `L`".into(),
                Some(letter) => format!("`%{letter}` is not a conversion"),
            };
            self.error(format.span, message)
        })
    }
}
