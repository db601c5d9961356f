//! Tokens to a syntax tree, by recursive descent. After a mistake it goes on at the next statement.

mod attributes;
mod declaration;
mod expr;
mod keywords;
mod old_style;
mod recover;
mod specifiers;
mod stmt;

pub use keywords::STATEMENT_KEYWORDS;

use crate::ast::{Closure, Expr, Name, Params, Program, Stmt};
use crate::diagnostic::{Outcome, Report, Reported};
use crate::lex::{Kind, Token};
use crate::{Span, library, limits};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// What the tokens of a program may hold beyond C--.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// They may start with `|parameters|`.
    pub closure: bool,
    /// The first file is Rust source, where rustfmt may end a call with a comma.
    pub inline: bool,
}

pub struct Parser<'a> {
    /// The last is of kind `End`.
    tokens: Vec<Token>,
    at: usize,
    report: &'a mut Report,
    dialect: Dialect,
    /// For each open scope, its names, and whether each is a type.
    scopes: Vec<HashMap<Rc<str>, bool>>,
    nesting: u32,
    chain: u32,
    /// The height of the highest expression in this unary one, those in types included.
    highest: u32,
    /// A limit was passed, or the text ended early. Whatever else is wrong follows from that.
    abandoned: bool,
    unparsed: HashSet<Rc<str>>,
    is_in_function: bool,
    is_in_params: bool,
    used_by_functions: HashSet<Rc<str>>,
}

/// Parses `tokens` as one expression. They follow `after`.
pub fn expression(tokens: Vec<Token>, after: Span, report: &mut Report) -> Outcome<Expr> {
    let mut parser = Parser::new(tokens, after, Dialect::default(), report);
    parser.whole_expression()
}

impl<'a> Parser<'a> {
    pub fn new(tokens: Vec<Token>, after: Span, dialect: Dialect, report: &'a mut Report) -> Self {
        let mut parser = Self {
            tokens: Vec::new(),
            at: 0,
            report,
            dialect,
            scopes: vec![HashMap::new()],
            nesting: 0,
            chain: 0,
            highest: 0,
            abandoned: false,
            unparsed: HashSet::new(),
            is_in_function: false,
            is_in_params: false,
            used_by_functions: HashSet::new(),
        };
        parser.restart(tokens, after);
        parser
    }

    fn restart(&mut self, mut tokens: Vec<Token>, after: Span) {
        tokens.retain(|token| !token.is("__extension__"));
        for token in &mut tokens {
            if let Some(keyword) = keywords::standard_spelling(&token.text) {
                token.text = keyword.into();
            }
        }
        tokens.push(Token::new(Kind::End, "", tokens.last().map_or(after, |last| last.span)));
        (self.tokens, self.at, self.abandoned) = (tokens, 0, false);
    }

    fn whole_expression(&mut self) -> Outcome<Expr> {
        let expr = self.expr()?;
        if self.at_end() { Ok(expr) } else { Err(self.expected("an operator")) }
    }

    /// Parses what a macro stands for, with the program's types, if it is an expression.
    pub fn definition(&mut self, tokens: Vec<Token>) -> Option<Expr> {
        let report = std::mem::take(self.report);
        self.restart(tokens, Span::default());
        let expr = self.whole_expression().ok();
        let is_clean = std::mem::replace(self.report, report).is_empty();
        expr.filter(|_| is_clean)
    }

    /// `program := closure? (item* | "{" item* "}")`
    pub fn program(&mut self) -> Outcome<Program> {
        let closure = self.dialect.closure.then(|| self.closure()).transpose()?;
        if self.at > 0 && !self.unwrap_braces() {
            return Err(match self.is("{") {
                true => {
                    self.error(self.span(), "the closure's body must end where this `{` is closed")
                }
                false => self.expected("the closure's body, in braces"),
            });
        }
        self.unwrap_braces();
        let mut items = Vec::<Stmt>::new();
        while !self.at_end() {
            if self.is("}") {
                self.error(self.span(), "this `}` closes nothing");
                self.bump();
            } else if !self.eat(";") {
                items.extend(self.recovering(Self::item));
            }
        }
        let unparsed = std::mem::take(&mut self.unparsed);
        if self.abandoned {
            Err(self.report.earlier())
        } else {
            let used_by_functions = std::mem::take(&mut self.used_by_functions);
            let has_older_bool =
                self.tokens.iter().any(|token| token.is("_Bool")) || self.is_declared("bool");
            Ok(Program {
                closure,
                items,
                unparsed,
                used_by_functions,
                has_older_bool,
                headers: HashSet::new(),
                definitions: Vec::new(),
            })
        }
    }

    /// `closure := "|" (("console" | param) ",")* "|" ("->" type)?`
    fn closure(&mut self) -> Outcome<Closure> {
        let (start, mut params, mut console) = (self.span(), Vec::new(), None);
        if !self.eat("||") && self.eat("|") {
            while !self.eat("|") {
                if console.is_none() && self.eat("console") {
                    console = Some(params.len());
                } else {
                    let param = self.param()?;
                    param.declarator.name.iter().for_each(|name| self.declare(name, false));
                    params.push(param);
                }
                if !self.is("|") {
                    self.expect(",")?;
                }
            }
        }
        let result = self.eat("->").then(|| self.type_name()).transpose()?;
        let params = Params { list: params, dots: None, is_open: false, is_old_style: false };
        Ok(Closure { params, console, result, span: self.since(start) })
    }

    /// Drops a pair of braces that holds all that is left.
    fn unwrap_braces(&mut self) -> bool {
        let mut depth = 0;
        let close = self.tokens[self.at..].iter().position(|token| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            depth <= 0
        });
        let close = self.at + close.unwrap_or(0);
        let holds_all =
            close > self.at && self.tokens[close + 1..].iter().all(|it| it.is(";") || it.is(""));
        if holds_all {
            self.tokens.drain(close..self.tokens.len() - 1);
            self.bump();
        }
        holds_all
    }

    fn abandon(&mut self) -> Reported {
        (self.at, self.abandoned) = (self.tokens.len() - 1, true);
        self.report.earlier()
    }

    /// Runs `rule` one level of nesting further in.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.nesting == limits::NESTING {
            self.error(self.span(), "this nests past the limit of 400 levels");
            return Err(self.abandon());
        }
        self.nesting += 1;
        let outcome = rule(self);
        self.nesting -= 1;
        outcome
    }

    /// Runs `rule` in a scope of its own.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.scopes.push(HashMap::new());
        let outcome = rule(self);
        self.scopes.pop();
        outcome
    }

    fn declare(&mut self, name: &Name, is_type: bool) {
        self.scopes.last_mut().map(|scope| scope.insert(name.text.clone(), is_type));
    }

    fn is_declared(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.contains_key(name))
    }

    fn is_typedef(&self, token: &Token) -> bool {
        let declared = self.scopes.iter().rev().find_map(|scope| scope.get(&token.text).copied());
        declared.unwrap_or_else(|| library::is_type(&token.text))
    }

    fn ahead(&self, count: usize) -> &Token {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.at]
    }

    fn span(&self) -> Span {
        self.peek().span
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    fn bump(&mut self) -> &Token {
        let at = self.at;
        self.at += usize::from(!self.at_end());
        &self.tokens[at]
    }

    fn is(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Outcome {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// A `;` that is plainly just forgotten is reported, and taken as read.
    fn semicolon(&mut self) -> Outcome {
        let next = self.peek();
        let is_keyword = STATEMENT_KEYWORDS.contains(&&*next.text) || self.starts_declaration();
        let forgotten = next.starts_line || next.is("}") || self.at_end() || is_keyword;
        if !next.is(";") && forgotten && next.kind != Kind::Stray {
            let last = &self.tokens[self.at.saturating_sub(1)];
            self.error(last.span, format!("expected `;` after `{}`", last.text));
            return Ok(());
        }
        self.expect(";")
    }

    fn at_name(&self) -> bool {
        self.peek().kind == Kind::Word && !keywords::is_keyword(&self.peek().text)
    }

    fn name(&mut self) -> Outcome<Name> {
        if !self.at_name() {
            return Err(self.expected("a name"));
        }
        let token = self.bump();
        Ok(Name { text: token.text.clone(), span: token.span })
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        if self.abandoned { self.report.earlier() } else { self.report.error(span, message) }
    }

    fn expected(&mut self, what: &str) -> Reported {
        let token = self.peek();
        let message = match (token.kind, &*token.text) {
            (Kind::End, _) => format!("expected {what}, but the text ends here"),
            (Kind::Stray, _) => token.complaint(),
            (_, word) if let Some(refusal) = keywords::refusal(word) => refusal.into(),
            (_, word) if keywords::is_keyword(word) => {
                format!("expected {what}, found the keyword `{word}`")
            }
            (_, other) => format!("expected {what}, found `{other}`"),
        };
        let reported = self.error(token.span, message);
        if self.at_end() { self.abandon() } else { reported }
    }
}
