//! Expressions.

use super::Parser;
use crate::ast::{Association, Expr, ExprKind, Operator, Subject, Text, TypeName};
use crate::diagnostic::{Outcome, Reported};
use crate::lex::Kind;
use crate::{Span, limits, literal};
use cminus_runtime::Scalar;

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const ASSIGNMENT: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

impl Parser<'_> {
    /// `expr := assignment ("," assignment)*`
    pub(super) fn expr(&mut self) -> Outcome<Expr> {
        let mut left = self.assignment()?;
        while let Some(comma) = self.operator(&[","]) {
            let (start, right) = (left.span, self.assignment()?);
            left = self.node(start, ExprKind::Binary(comma, left.into(), right.into()))?;
        }
        Ok(left)
    }

    /// `assignment := conditional (assignment-operator assignment)?`
    pub(super) fn assignment(&mut self) -> Outcome<Expr> {
        let target = self.conditional()?;
        let Some(op) = self.operator(ASSIGNMENT) else { return Ok(target) };
        let value = self.chained(Self::assignment)?;
        self.node(target.span, ExprKind::Assign(op, target.into(), value.into()))
    }

    /// `conditional := binary ("?" expr ":" conditional)?`
    pub(super) fn conditional(&mut self) -> Outcome<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        if self.eat(":") {
            let otherwise = self.chained(Self::conditional)?;
            return self.node(condition.span, ExprKind::Otherwise([condition, otherwise].into()));
        }
        let then = self.nested(Self::expr)?;
        self.expect(":")?;
        let otherwise = self.chained(Self::conditional)?;
        self.node(condition.span, ExprKind::Conditional([condition, then, otherwise].into()))
    }

    /// `binary := unary (operator unary)*`, with operators no looser than `loosest`.
    fn binary(&mut self, loosest: usize) -> Outcome<Expr> {
        let mut left = self.unary()?;
        while let Some((level, op)) = self.binary_operator(loosest) {
            let (start, right) = (left.span, self.binary(level + 1)?);
            left = self.node(start, ExprKind::Binary(op, left.into(), right.into()))?;
        }
        Ok(left)
    }

    fn binary_operator(&mut self, loosest: usize) -> Option<(usize, Operator)> {
        let ends = matches!(&*self.peek().text, ";" | "," | ")" | "]" | "=");
        let mut levels = (loosest..BINARY.len()).rev().filter(|_| !ends);
        levels.find_map(|level| Some((level, self.operator(BINARY[level])?)))
    }

    /// `unary := (operator | "(" type ")") unary | ("sizeof" | "alignof") subject | postfix`
    fn unary(&mut self) -> Outcome<Expr> {
        let outer = std::mem::take(&mut self.highest);
        let unary = self.unary_alone();
        self.highest = self.highest.max(outer);
        unary
    }

    fn unary_alone(&mut self) -> Outcome<Expr> {
        let start = self.span();
        let kind = if let Some((op, _)) = self.operator(&["-", "+", "!", "~", "*", "&"]) {
            ExprKind::Unary(op, self.chained(Self::unary)?.into())
        } else if let Some(op) = self.operator(&["++", "--"]) {
            ExprKind::Step { op, target: self.chained(Self::unary)?.into(), postfix: false }
        } else if self.eat("sizeof") {
            ExprKind::SizeOf(self.subject()?.into())
        } else if self.eat("alignof") {
            ExprKind::AlignOf(self.subject()?.into())
        } else if self.is("(") && self.starts_type(self.ahead(1)) {
            return self.cast();
        } else {
            let primary = self.primary()?;
            return self.postfix(primary);
        };
        self.node(start, kind)
    }

    /// `cast := "(" type ")" (unary | initializer postfix)`
    fn cast(&mut self) -> Outcome<Expr> {
        let start = self.bump().span;
        let ty = self.nested(Self::type_name)?;
        self.expect(")")?;
        if self.is("{") {
            return self.compound_literal(start, ty);
        }
        let operand = self.chained(Self::unary)?;
        self.node(start, ExprKind::Cast(ty.into(), operand.into()))
    }

    fn compound_literal(&mut self, start: Span, ty: TypeName) -> Outcome<Expr> {
        let literal = ExprKind::Compound(ty.into(), self.initializer()?.into());
        let literal = self.node(start, literal)?;
        self.postfix(literal)
    }

    /// `subject := "(" type ")" | unary`
    pub(super) fn subject(&mut self) -> Outcome<Subject> {
        if !self.is("(") {
            return self.nested(Self::unary).map(Subject::Expr);
        }
        if !self.starts_type(self.ahead(1)) {
            let primary = self.primary()?;
            return self.postfix(primary).map(Subject::Expr);
        }
        let start = self.bump().span;
        let ty = self.nested(Self::type_name)?;
        self.expect(")")?;
        if self.is("{") {
            self.compound_literal(start, ty).map(Subject::Expr)
        } else {
            Ok(Subject::Type(ty))
        }
    }

    /// `postfix := primary ("[" expr "]" | "(" arguments ")" | ("." | "->") name | "++" | "--")*`
    fn postfix(&mut self, mut left: Expr) -> Outcome<Expr> {
        while let Some(op) = self.operator(&["[", "(", ".", "->", "++", "--"]) {
            let (start, of) = (left.span, Box::new(left));
            let kind = match op.0 {
                "[" => {
                    let index = self.nested(Self::expr)?;
                    self.expect("]").map(|()| ExprKind::Index(of, index.into()))?
                }
                "(" => ExprKind::Call(of, self.nested(Self::arguments)?),
                "." | "->" => ExprKind::Member { of, field: self.name()?, arrow: op.0 == "->" },
                _ => ExprKind::Step { op, target: of, postfix: true },
            };
            left = self.node(start, kind)?;
        }
        Ok(left)
    }

    /// `arguments := (assignment ("," assignment)*)?`
    fn arguments(&mut self) -> Outcome<Vec<Expr>> {
        let mut args = Vec::new();
        let may_trail = self.dialect.inline && self.span().file == 0;
        while !((args.is_empty() || may_trail) && self.eat(")")) {
            if self.starts_type(self.peek()) {
                return Err(self.error(self.span(), "expected a value, found a type"));
            }
            args.push(self.assignment()?);
            if self.eat(")") {
                break;
            } else if !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(args)
    }

    /// `primary := number | character | string+ | name | "(" (expr | block) ")" | generic`
    fn primary(&mut self) -> Outcome<Expr> {
        let token = self.peek().clone();
        let kind = match (token.kind, &*token.text) {
            (Kind::Number, text) => {
                let longs = text.matches(['l', 'L']).count();
                literal::number(text).map(|(ty, word)| match longs + usize::from(ty.is_float()) {
                    2 => ExprKind::Longer(ty, word),
                    _ => ExprKind::Number(ty, word),
                })
            }
            (Kind::Char, text) => {
                literal::character(text).map(|(ty, word)| ExprKind::Number(ty, word))
            }
            (Kind::Str, _) => return self.string(),
            (_, "(") if self.ahead(1).is("{") => {
                return self
                    .enclosed(|parser| parser.scoped(Self::block).map(ExprKind::Statements));
            }
            (_, "_Generic") => return self.enclosed(Self::generic),
            (_, "__builtin_va_arg") => return self.enclosed(Self::next_argument),
            (_, "(") if self.casts_to_unknown_type() => {
                self.bump();
                return Err(self.unknown_type(""));
            }
            (_, "(") => {
                self.bump();
                let inner = self.nested(Self::expr)?;
                return self.expect(")").map(|()| Expr { span: self.since(token.span), ..inner });
            }
            _ if self.at_name() || token.is("nullptr") => {
                self.used_by_functions.extend(self.is_in_function.then(|| token.text.clone()));
                Ok(ExprKind::Name(token.text.clone()))
            }
            _ => return Err(self.expected("an expression")),
        };
        let kind = kind.map_err(|message| self.error(token.span, message))?;
        self.bump();
        self.node(token.span, kind)
    }

    /// `word? "(" rule ")"`
    fn enclosed(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<ExprKind>) -> Outcome<Expr> {
        let start = self.span();
        self.at += usize::from(!self.is("("));
        self.expect("(")?;
        let kind = self.nested(rule)?;
        self.expect(")")?;
        self.node(start, kind)
    }

    /// `generic := assignment ("," (type | "default") ":" assignment)*`
    fn generic(&mut self) -> Outcome<ExprKind> {
        let (subject, mut choices) = (self.assignment()?, Vec::new());
        while self.eat(",") {
            let ty = (!self.eat("default")).then(|| self.type_name()).transpose()?;
            self.expect(":")?;
            choices.push(Association { ty, value: self.assignment()? });
        }
        Ok(ExprKind::Generic(subject.into(), choices))
    }

    /// `next-argument := assignment "," type`
    fn next_argument(&mut self) -> Outcome<ExprKind> {
        let list = self.assignment()?;
        self.expect(",")?;
        Ok(ExprKind::NextArgument(list.into(), self.type_name()?.into()))
    }

    /// `(T *)` and `(T) x` can only be casts, though `T` be no type.
    fn casts_to_unknown_type(&self) -> bool {
        let (second, third) = (self.ahead(2), self.ahead(3));
        let is_operand = matches!(third.kind, Kind::Word | Kind::Number) && !third.starts_line;
        let is_typeof = self.at > 0 && self.tokens[self.at - 1].text.contains("typeof");
        (second.is("*") && third.is(")") || second.is(")") && is_operand && !is_typeof)
            && self.is_unknown(self.ahead(1))
    }

    fn string(&mut self) -> Outcome<Expr> {
        let (start, mut units) = (self.span(), Vec::new());
        let mut parts = self.tokens[self.at..].iter().take_while(|token| token.kind == Kind::Str);
        let unit = parts.find_map(|token| literal::wide_unit(&token.text)).unwrap_or(Scalar::Char);
        while self.peek().kind == Kind::Str {
            let token = self.bump().clone();
            units.extend(
                literal::units(&token.text, unit).map_err(|why| self.error(token.span, why))?,
            );
        }
        self.node(start, ExprKind::Str(Text { units, unit }))
    }

    /// Takes the next token, if it is one of `choices`.
    fn operator(&mut self, choices: &[&'static str]) -> Option<Operator> {
        let token = Some(self.peek()).filter(|token| token.kind == Kind::Punct)?;
        let op = choices.iter().find(|op| token.is(op))?;
        Some((op, self.bump().span))
    }

    /// Runs `rule` for the next link of a chain that leans to the right.
    fn chained(&mut self, rule: fn(&mut Self) -> Outcome<Expr>) -> Outcome<Expr> {
        if self.chain == limits::CHAIN {
            return Err(self.too_long());
        }
        self.chain += 1;
        let outcome = rule(self);
        self.chain -= 1;
        outcome
    }

    fn too_long(&mut self) -> Reported {
        self.error(self.span(), "this passes the limit of 16,384 operators in one chain");
        self.abandon()
    }

    fn node(&mut self, start: Span, kind: ExprKind) -> Outcome<Expr> {
        let highest = |exprs: &[Expr]| exprs.iter().map(|expr| expr.height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Unary(_, a) => a.height,
            ExprKind::Step { target: a, .. } | ExprKind::Member { of: a, .. } => a.height,
            ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => {
                a.height.max(b.height)
            }
            ExprKind::Conditional(operands) => highest(&operands[..]),
            ExprKind::Call(callee, args) => callee.height.max(highest(args)),
            ExprKind::Cast(..) | ExprKind::Compound(..) => self.highest,
            ExprKind::SizeOf(_) | ExprKind::AlignOf(_) => self.highest,
            ExprKind::Otherwise(operands) => highest(&operands[..]),
            ExprKind::Statements(_) | ExprKind::Generic(..) | ExprKind::NextArgument(..) => {
                self.highest
            }
            ExprKind::Number(..) | ExprKind::Longer(..) | ExprKind::Str(_) | ExprKind::Name(_) => 0,
        };
        if height > limits::CHAIN {
            return Err(self.too_long());
        }
        self.highest = self.highest.max(height);
        Ok(Expr { kind, span: self.since(start), height })
    }
}
