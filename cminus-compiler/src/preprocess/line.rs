//! `#line`, `__LINE__` and `__FILE__`. Errors and traps keep to the real file and its lines.

use super::{Context, Preprocessor, substitute};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::lex::{self, Kind, Token};
use std::rc::Rc;

/// What `#line` has said of the file that is being read.
#[derive(Default)]
pub struct Numbering {
    /// What to add to a real line's number.
    shift: i64,
    /// A string literal.
    file: Option<Rc<str>>,
}

impl Preprocessor<'_> {
    /// `line := digits string?`. The marks in gcc's own output have flags after that.
    pub(super) fn line(&mut self, directive: Span, line: &[Token]) -> Outcome {
        let tokens = self.expand(line.to_vec(), Context::Directive)?;
        let number = tokens.first().and_then(|token| token.text.replace('\'', "").parse().ok());
        let file = tokens.get(1);
        let is_string = |token: &Token| token.kind == Kind::Str && token.text.starts_with('"');
        let Some(number): Option<i32> = number.filter(|_| file.is_none_or(is_string)) else {
            return Err(self.malformed(
                directive,
                line,
                "expected `#line 10` or `#line 10 \"file\"`",
            ));
        };
        if let Some(last) = line.last()
            && let Some(source) = self.sources.get(last.span.file as usize)
        {
            let end = lex::line_end(&source.text, last.span.end as usize);
            self.numbering.shift = i64::from(number) - i64::from(source.place(end as u32).0 + 1);
        }
        if let Some(file) = file {
            self.numbering.file = Some(file.text.clone());
        }
        Ok(())
    }

    /// Replaces `__FILE__` and `__LINE__`.
    pub(super) fn located(&self, token: Token) -> Token {
        let source = || self.sources.get(token.span.file as usize);
        match &*token.text {
            "__LINE__" if let Some(source) = source() => {
                let line = i64::from(source.place(token.span.start).0) + self.numbering.shift;
                Token { kind: Kind::Number, text: line.to_string().into(), ..token }
            }
            "__FILE__" if let Some(source) = source() => {
                let real = || format!("\"{}\"", substitute::escaped(&source.name)).into();
                let text = self.numbering.file.clone().unwrap_or_else(real);
                Token { kind: Kind::Str, text, ..token }
            }
            _ => token,
        }
    }
}
