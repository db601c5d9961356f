//! Attributes. Those that change layout are kept, hints are dropped, and the rest are refused.

use super::Parser;
use crate::ast::{Alignment, Attributes, Subject};
use crate::diagnostic::Outcome;
use crate::lex::Kind;

/// Attributes that cannot change what a correct program does.
const HINTS: &str = "access alloc_align alloc_size always_inline artificial assume_aligned cdecl \
    cold const counted_by deprecated designated_init error externally_visible fallthrough flatten \
    format format_arg gcc_struct gnu_inline hot leaf malloc may_alias maybe_unused no_icf \
    no_instrument_function no_sanitize no_sanitize_address no_sanitize_undefined \
    no_stack_protector noclone nocommon common nodiscard noinline noipa nonnull nonstring noplt \
    noreturn Noreturn nothrow optimize pure regparm reproducible retain returns_nonnull \
    returns_twice section sentinel stdcall target unsequenced unused used visibility \
    warn_unused_result warning";

/// Whether a program may use the attribute `name`, which is written without its underscores.
fn is_known_attribute(name: &str) -> bool {
    matches!(name, "packed" | "aligned") || HINTS.split(' ').any(|hint| hint == name)
}

impl Parser<'_> {
    /// `attributes := ("__attribute__" "((" list "))" | "[[" list "]]" | "alignas" subject)*`
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Outcome {
        loop {
            let [open, close] = if self.eat("__attribute__") {
                ["(", ")"]
            } else if self.is("[") && self.ahead(1).is("[") {
                ["[", "]"]
            } else if self.eat("alignas") {
                found.alignments.push(match self.subject()? {
                    Subject::Type(name) => Alignment::Of(name.into()),
                    Subject::Expr(bytes) => Alignment::Bytes(bytes),
                });
                continue;
            } else {
                return Ok(());
            };
            self.expect(open)?;
            self.expect(open)?;
            while !self.eat(close) {
                if !self.eat(",") {
                    self.attribute(found)?;
                }
            }
            self.expect(close)?;
        }
    }

    /// Attributes in a place where only hints mean anything.
    pub(super) fn hints(&mut self) -> Outcome {
        let start = self.span();
        let mut found = Attributes::default();
        self.attributes(&mut found)?;
        if found.is_packed || !found.alignments.is_empty() {
            let message = "C-- cannot change a layout here; put this on the member or the type";
            return Err(self.error(self.since(start), message));
        }
        Ok(())
    }

    /// `attribute := (word "::")? word ("(" token* ")")?`
    fn attribute(&mut self, found: &mut Attributes) -> Outcome {
        if self.ahead(1).is(":") && self.ahead(2).is(":") {
            self.at += 3;
        }
        if self.peek().kind != Kind::Word {
            return Err(self.expected("the name of an attribute"));
        }
        let word = self.bump().clone();
        match word.text.trim_matches('_') {
            "packed" => found.is_packed = true,
            "aligned" if self.is("(") => {
                found.alignments.push(Alignment::Bytes(self.nested(Self::parenthesised)?));
            }
            "aligned" => found.alignments.push(Alignment::Largest),
            name if is_known_attribute(name) => self.skip_parentheses(),
            name => {
                let message =
                    format!("C-- has no attribute `{name}`; write what it does in plain C");
                return Err(self.error(word.span, message));
            }
        }
        Ok(())
    }

    fn skip_parentheses(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.is("(")) && !self.at_end() {
            depth += i32::from(self.is("(")) - i32::from(self.is(")"));
            self.bump();
        }
    }
}
