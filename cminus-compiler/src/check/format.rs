//! What the formats of `printf` and `scanf` share.

use super::function::Prototype;
use super::{Checker, Temporaries, Value, Want};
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
        let size = match self.eat(b"hljztLq")? {
            b'h' => 2 - u32::from(self.eat(b"h").is_some()),
            _ => {
                self.eat(b"l");
                8
            }
        };
        Some(size)
    }
}

/// Whether a format has none of the rare conversions that only the library itself knows.
fn is_plain(mut text: &[u8]) -> bool {
    while let Some(percent) = text.iter().position(|&byte| byte == b'%') {
        let rest = &text[percent + 1..];
        let options =
            rest.iter().take_while(|byte| b"-+ #0123456789.*hljztLq".contains(byte)).count();
        match (&rest[..options], &rest[options..]) {
            (_, [b'n' | b'\'' | b'B', ..]) | ([.., b'l'], [b'c' | b's', ..]) => return false,
            (_, [_, after @ ..]) => text = after,
            (_, []) => break,
        }
    }
    true
}

impl Checker<'_> {
    /// A call to `printf`, `scanf` or one of their kin, with a literal format, which is checked now.
    ///
    /// On the console, it becomes one call for each piece of the format. That stores no pointer, and
    /// brings in only the conversions that it uses.
    pub(super) fn formatted_call(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Option<Outcome<Value>> {
        let (prints, is_on_console) = match &*function.name {
            "printf" | "putf" => (true, true),
            "fprintf" | "sprintf" | "snprintf" => (true, false),
            "scanf" => (false, true),
            "fscanf" | "sscanf" => (false, false),
            _ => return None,
        };
        let place = function.ty.params.len() - 1;
        let text =
            if let ast::ExprKind::Str(text) = &args[place].kind { text.bytes() } else { None };
        let text = match text.filter(|text| is_plain(text)) {
            None if &*function.name == "putf" => {
                return Some(
                    self.library_function("printf")
                        .ok_or_else(|| self.report.earlier())
                        .and_then(|printf| self.plain_call(&printf, args, span)),
                );
            }
            text => text?,
        };
        let want = if function.ty.result.is_void() { Want::Effect } else { want };
        Some(self.values(args).and_then(|values| {
            let mut first = Temporaries::default();
            let format =
                self.format(&text, values[place + 1..].to_vec(), args[place].span, &mut first)?;
            let lowered = if prints {
                self.printf(format, want, span)?
            } else {
                self.scanf(format, &mut first, span)?
            };
            if is_on_console {
                return Ok(Value::new(first.around(lowered), function.ty.result.clone(), span));
            }
            let args = self.pass(&function.ty, values, span)?;
            self.call_function(function, args, want, span)
        }))
    }

    fn plain_call(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Value> {
        let args = self.values(args).and_then(|values| self.pass(&function.ty, values, span))?;
        self.call_function(function, args, Want::Effect, span)
    }

    /// The arguments are evaluated, in `first`, before any input or output.
    fn format<'f>(
        &mut self,
        text: &'f [u8],
        mut values: Vec<Value>,
        span: Span,
        first: &mut Temporaries,
    ) -> Outcome<Format<'f>> {
        if let Some(nothing) = values.iter().find(|value| value.ty.is_void()) {
            return Err(self.mismatch(nothing, "a value"));
        }
        if !values.iter().all(|value| value.expr.is_pure()) {
            values = values
                .into_iter()
                .map(|value| Value { expr: self.bind(value.expr, first), ..value })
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
                Some(letter) => format!("`%{letter}` is not a conversion"),
            };
            self.error(format.span, message)
        })
    }
}
