//! Statements.

use super::{Parser, keywords};
use crate::ast::{Expr, Stmt, StmtKind};
use crate::diagnostic::Outcome;
use crate::lex::Kind;
use crate::{limits, literal};

impl Parser<'_> {
    /// `item := declaration | static-assert | label | statement`
    pub(super) fn item(&mut self) -> Outcome<Stmt> {
        let start = self.span();
        self.skip_statement_hints()?;
        let kind = if self.eat("static_assert") {
            self.static_assert()?
        } else if self.starts_declaration() || self.is("[") || self.starts_with_unknown_type() {
            self.declaration()?
        } else if let Some(label) = self.label()? {
            label
        } else {
            self.statement_kind()?
        };
        Ok(Stmt { kind, span: self.since(start) })
    }

    /// Skips attributes, unless they begin a declaration.
    fn skip_statement_hints(&mut self) -> Outcome {
        let start = self.at;
        self.attributes(&mut Default::default())?;
        if self.starts_declaration() {
            self.at = start;
        }
        Ok(())
    }

    /// `T x` and `T *x =` can only be declarations, though `T` be no type.
    fn starts_with_unknown_type(&self) -> bool {
        let next = self.ahead(1);
        let is_pointer = || {
            next.is("*")
                && self.ahead(2).kind == Kind::Word
                && [";", "=", ",", "("].contains(&&*self.ahead(3).text)
                && self.is_unknown(self.peek())
        };
        self.at_name()
            && !self.is("asm")
            && (next.kind == Kind::Word && !next.starts_line || is_pointer())
    }

    /// `static-assert := "static_assert" "(" conditional ("," string)? ")" ";"`
    pub(super) fn static_assert(&mut self) -> Outcome<StmtKind> {
        self.expect("(")?;
        let (condition, mut reason) = (self.conditional()?, Vec::new());
        self.eat(",");
        while self.peek().kind == Kind::Str {
            reason.extend(literal::bytes(&self.bump().text).unwrap_or_default());
        }
        self.expect(")")?;
        self.semicolon()?;
        Ok(StmtKind::StaticAssert(condition, String::from_utf8_lossy(&reason).into()))
    }

    /// `label := (name | "case" conditional | "default") ":"`
    fn label(&mut self) -> Outcome<Option<StmtKind>> {
        let label = if self.eat("case") {
            StmtKind::Case(Some(self.range()?))
        } else if self.eat("default") {
            StmtKind::Case(None)
        } else if self.ahead(1).is(":") && self.at_name() {
            StmtKind::Label(self.name()?)
        } else {
            return Ok(None);
        };
        self.expect(":").map(|()| Some(label))
    }

    /// `block := "{" item* "}"`
    pub(super) fn block(&mut self) -> Outcome<Vec<Stmt>> {
        let (open, mut items) = (self.span(), Vec::new());
        self.expect("{")?;
        self.nested(|parser| {
            while !parser.eat("}") {
                if parser.at_end() {
                    parser.error(open, "this `{` is never closed");
                    return Err(parser.abandon());
                }
                items.extend(parser.recovering(Self::item));
            }
            Ok(items)
        })
    }

    /// The body of an `if`, a loop or a `switch`: `label* statement`
    fn body(&mut self) -> Outcome<Stmt> {
        let (start, mut items) = (self.span(), Vec::new());
        if self.is("{") {
            return Ok(Stmt { kind: self.statement_kind()?, span: self.since(start) });
        }
        while let (span, Some(kind)) = (self.span(), self.label()?) {
            items.push(Stmt { kind, span: self.since(span) });
        }
        let span = self.span();
        if self.starts_declaration() {
            return Err(self.error(span, "a declaration here needs braces round it"));
        }
        items.push(Stmt { kind: self.nested(Self::statement_kind)?, span: self.since(span) });
        Ok(Stmt { kind: StmtKind::Block(items), span: self.since(start) })
    }

    /// ```text
    /// statement := block | if | for
    ///            | ("while" | "switch") "(" expr ")" body
    ///            | "do" body "while" "(" expr ")" ";"
    ///            | ("break" | "continue" | "goto" name | "return" expr? | expr?) ";"
    /// ```
    fn statement_kind(&mut self) -> Outcome<StmtKind> {
        let first = self.peek().clone();
        if first.is("{") {
            return self.scoped(Self::block).map(StmtKind::Block);
        }
        if first.is("asm") && (self.ahead(1).is("(") || self.ahead(1).kind == Kind::Word) {
            return Err(self.error(first.span, keywords::ASSEMBLY));
        }
        self.at += usize::from(keywords::STATEMENT_KEYWORDS.contains(&&*first.text));
        let kind = match &*first.text {
            "if" => return self.if_statement(),
            "for" => return self.scoped(Self::for_statement),
            "while" => {
                let (condition, body) = (Some(self.parenthesised()?), Box::new(self.body()?));
                return Ok(StmtKind::For { init: None, condition, step: None, body });
            }
            "switch" => return Ok(StmtKind::Switch(self.parenthesised()?, Box::new(self.body()?))),
            "else" => return Err(self.error(first.span, "this `else` has no `if`")),
            "do" => {
                let body = Box::new(self.body()?);
                self.expect("while")?;
                StmtKind::Do(body, self.parenthesised()?)
            }
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "goto" if self.is("*") => {
                return Err(self.error(self.span(), keywords::COMPUTED_GOTO));
            }
            "goto" => StmtKind::Goto(self.name()?),
            "return" => StmtKind::Return(self.expr_before(";")?),
            ";" => StmtKind::Block(Vec::new()),
            _ if self.lacks_result_type() => {
                let message =
                    format!("`{}` needs a result type before it, such as `int`", first.text);
                return Err(self.error(first.span, message));
            }
            _ => StmtKind::Expr(self.expr()?),
        };
        self.semicolon().map(|()| kind)
    }

    /// Whether this is `name(…) {` at the top level.
    fn lacks_result_type(&self) -> bool {
        let close = || {
            self.tokens[self.at + 2..]
                .iter()
                .position(|it| it.is("(") || it.is(")") || it.is(";"))
                .map(|it| it + 2)
        };
        self.scopes.len() == 1
            && self.ahead(1).is("(")
            && close().is_some_and(|close| {
                let next = self.ahead(close + 1);
                let is_old_style = || self.old_style_body(self.at + 1).is_some();
                self.ahead(close).is(")")
                    && (next.is("{") || self.starts_type(next) && is_old_style())
            })
    }

    /// `if := "if" "(" expr ")" body ("else" body)?`
    fn if_statement(&mut self) -> Outcome<StmtKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.parenthesised()?, self.body()?));
            if !self.eat("else") {
                return Ok(StmtKind::If(arms, None));
            } else if arms.len() > limits::CHAIN as usize {
                self.error(self.span(), "this passes the limit of 16,384 `else if`s");
                return Err(self.abandon());
            } else if !self.eat("if") {
                return Ok(StmtKind::If(arms, Some(Box::new(self.body()?))));
            }
        }
    }

    /// `for := "for" "(" (declaration | expr? ";") expr? ";" expr? ")" body`
    fn for_statement(&mut self) -> Outcome<StmtKind> {
        self.expect("(")?;
        let start = self.span();
        let init = if self.starts_declaration() {
            Some(self.declaration()?)
        } else {
            let init = self.expr_before(";")?;
            self.expect(";").map(|()| init.map(StmtKind::Expr))?
        };
        let init = init.map(|kind| Box::new(Stmt { kind, span: self.since(start) }));
        let condition = self.expr_before(";")?;
        self.expect(";")?;
        let step = self.expr_before(")")?;
        self.expect(")")?;
        Ok(StmtKind::For { init, condition, step, body: Box::new(self.body()?) })
    }

    fn expr_before(&mut self, end: &str) -> Outcome<Option<Expr>> {
        (!self.is(end)).then(|| self.expr()).transpose()
    }

    pub(super) fn parenthesised(&mut self) -> Outcome<Expr> {
        self.expect("(")?;
        let expr = self.expr()?;
        self.expect(")").map(|()| expr)
    }
}
