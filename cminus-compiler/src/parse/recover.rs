//! Going on after a mistake, so that it gives one message and the rest is still checked.

use super::{Parser, keywords};
use crate::ast::Stmt;
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use std::rc::Rc;

impl Parser<'_> {
    /// Runs `rule`. If it fails, skips to the end of the statement.
    pub(super) fn recovering(&mut self, rule: fn(&mut Self) -> Outcome<Stmt>) -> Option<Stmt> {
        let (start, scopes) = (self.at, self.scopes.len());
        if let Ok(stmt) = rule(self) {
            return Some(stmt);
        }
        self.scopes.truncate(scopes);
        if self.abandoned || self.report.is_full() {
            self.abandon();
            return None;
        }
        let open = self.tokens[start..].iter().take(self.at - start + 2).position(|it| it.is("("));
        let body = open.and_then(|open| self.old_style_body(start + open));
        let failed = self.at.max(body.unwrap_or(0));
        self.at = start;
        self.skip_statement(failed);
        None
    }

    /// Skips past the token `failed`, and notes what the text may have declared.
    fn skip_statement(&mut self, failed: usize) {
        let (start, mut braces, mut in_header) = (self.at, 0, 0);
        let (mut is_typedef, mut is_outside) = (false, true);
        while !(self.at_end() || braces == 0 && self.is("}") && self.at > start) {
            let token = self.bump().clone();
            self.unparsed.extend((token.kind == Kind::Word).then(|| token.text.clone()));
            braces += i32::from(token.is("{")) - i32::from(token.is("}"));
            if braces == 0 {
                is_typedef |= token.is("typedef");
                is_outside = token.is("]") || is_outside && !token.is("[");
                let is_last = [";", ",", ")", "[", "__attribute__"].iter().any(|it| self.is(it));
                if is_typedef && is_outside && is_last && token.kind == Kind::Word {
                    self.assume_type(&token.text);
                }
            }
            // The two semicolons of a `for` do not end it.
            in_header = if token.is("for") { 3 } else { in_header - i32::from(token.is(";")) };
            let ends = token.is(";") && in_header <= 0
                || token.is("}") && !is_typedef && !self.continues_braces();
            if ends && braces <= 0 && self.at > failed && !self.is("else") {
                break;
            }
        }
    }

    /// Lets the uses of a type parse, though its definition is faulty or missing.
    pub(super) fn assume_type(&mut self, name: &Rc<str>) {
        if !keywords::is_keyword(name) && !self.is_declared(name) {
            self.scopes[0].insert(name.clone(), true);
        }
    }

    /// Whether what follows a `}` belongs to the same statement, as in `} name;` or `} while`.
    fn continues_braces(&self) -> bool {
        let is_declarator = self.at_name() && [";", ",", "=", "["].contains(&&*self.ahead(1).text);
        !self.peek().starts_line
            && (is_declarator || self.is("while") || self.is(",") || self.is(")") || self.is(";"))
    }

    /// Where the `{` is, if `(a, b) int a, b; {` or `(a, b) {` starts at the token `open`.
    pub(super) fn old_style_body(&self, open: usize) -> Option<usize> {
        let is_name = |it: &Token| it.kind == Kind::Word && !self.starts_type(it);
        let list = &self.tokens[open + 1..];
        let len = list.iter().position(|it| !is_name(it) && !it.is(","))?;
        let [close, rest @ ..] = &list[len..] else { return None };
        let first = rest.first().filter(|_| close.is(")") && len > 0)?;
        if first.kind != Kind::Word && !first.is("{") {
            return None;
        }
        let brace = rest.iter().position(|it| it.is("{") || it.is("="))?;
        let is_body = rest[brace].is("{") && (brace == 0 || rest[brace - 1].is(";"));
        let follows_name = open > 0 && !keywords::is_keyword(&self.tokens[open - 1].text);
        (is_body && follows_name).then_some(open + len + 2 + brace)
    }
}
