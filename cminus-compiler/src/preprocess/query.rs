//! `defined`, `__has_include` and their kin.

use super::substitute::remove_placemarkers;
use super::{Context, Preprocessor};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use crate::library;

/// The attributes of C23, each with the date that `__has_c_attribute` gives for it.
const STANDARD_ATTRIBUTES: [(&str, &str); 5] = [
    ("deprecated", "201904"),
    ("fallthrough", "201910"),
    ("maybe_unused", "202106"),
    ("nodiscard", "202003"),
    ("noreturn", "202202"),
];

/// To deny these would let a program go on, in silence, with another layout than gcc's. Of any
/// other attribute it is safe to say no, and the program takes its portable path.
const LAYOUT_ATTRIBUTES: [&str; 2] = ["aligned", "packed"];

#[derive(Clone, Copy)]
pub enum Query {
    Include,
    Attribute,
    StandardAttribute,
    Builtin,
    Feature,
}

impl Query {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "__has_include" => Self::Include,
            "__has_attribute" => Self::Attribute,
            "__has_c_attribute" => Self::StandardAttribute,
            "__has_builtin" => Self::Builtin,
            "__has_feature" | "__has_extension" => Self::Feature,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name)
            || matches!(name, "__FILE__" | "__LINE__" | "_Pragma")
            || Query::named(name).is_some()
    }

    /// The number that `operator(operand)` stands for. `inner` is the context of the operand.
    pub(super) fn answer(
        &mut self,
        query: Query,
        operator: &Token,
        operand: Vec<Token>,
        inner: Context,
    ) -> Outcome<Token> {
        let span = operator.span;
        let is_header = operand.first().is_some_and(|first| first.is("<"));
        let mut operand = if is_header { operand } else { self.expand(operand, inner)? };
        remove_placemarkers(&mut operand);
        if let Query::Include = query {
            let header = self.header(span, &operand)?;
            return Ok(Token::truth(self.can_include(&header, span), span));
        }
        let Some(name) = operand.last().filter(|name| name.kind == Kind::Word) else {
            return Err(self.malformed(
                span,
                &operand,
                &format!("`{}` takes a name", operator.text),
            ));
        };
        let attribute = name.text.trim_matches('_');
        let standard = STANDARD_ATTRIBUTES.into_iter().find(|&(known, _)| known == attribute);
        let has_prefix = operand.len() > 1;
        let holds = match query {
            Query::StandardAttribute if !has_prefix => {
                return Ok(Token::new(Kind::Number, standard.map_or("0", |(_, date)| date), span));
            }
            Query::Attribute | Query::StandardAttribute => LAYOUT_ATTRIBUTES.contains(&attribute),
            Query::Builtin => library::has_builtin(&name.text),
            Query::Include | Query::Feature => false,
        };
        Ok(Token::truth(holds, span))
    }
}
