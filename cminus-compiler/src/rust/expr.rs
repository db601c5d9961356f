//! Expressions. Effects and long chains are laid out as statements, so that nothing nests deeply.

use super::function::Body;
use super::needs::is_state;
use super::pointer;
use super::stmt::if_chain;
use super::syntax::{self, literal};
use crate::check::TEMPORARY;
use crate::tree::{Expr, ExprKind, Home, Scalar, Type, Var};
use cminus_runtime::Op;
use std::fmt::Write;

/// Statements to run, and then an expression to evaluate.
#[derive(Default)]
pub(super) struct Code {
    pub before: String,
    pub text: String,
    /// It needs parentheses to be an operand.
    is_compound: bool,
    /// It has the same value whenever it is evaluated.
    is_stable: bool,
    depth: u32,
}

/// Deeper expressions are cut into several `let`s, to spare rustc's stack.
const MAX_DEPTH: u32 = 24;

/// Each `let` opens a scope of debug information, and thousands overflow LLVM's stack.
const MAX_LETS: usize = 256;

/// A block of the code of one expression. If that has many temporaries, one `let` declares them.
pub(super) fn braced(code: &str) -> String {
    if code.matches("let ").count() <= MAX_LETS {
        return format!("{{ {code} }}");
    }
    let start = format!("let {TEMPORARY}");
    let code = code.replace(&format!("let mut {TEMPORARY}"), &start);
    let suffixes = code.split(&start).skip(1).filter_map(|rest| rest.split(' ').next());
    let names = syntax::list(suffixes, |suffix| format!("mut {TEMPORARY}{suffix}"));
    format!("{{ let ({names}); {} }}", code.replace(&start, TEMPORARY))
}

impl Code {
    fn compound(text: String) -> Self {
        Self { text, is_compound: true, ..Self::default() }
    }

    fn stable(text: String) -> Self {
        Self { is_compound: text.starts_with('-'), text, is_stable: true, ..Self::default() }
    }

    /// The same, as one expression.
    pub fn sealed(self) -> Self {
        if self.before.is_empty() {
            self
        } else {
            Self::compound(braced(&format!("{} {}", self.before, self.text)))
        }
    }

    fn after(self, mut before: String) -> Self {
        if before.is_empty() {
            return self;
        }
        before += &self.before;
        Self { before, ..self }
    }

    pub fn operand(&self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn cast(self, from: &str, to: &str) -> Self {
        if from == to {
            self
        } else {
            Self { text: format!("{} as {to}", self.operand()), is_compound: true, ..self }
        }
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// A pointer, as the pointer that it was reached from and the index that was added last.
fn split(pointer: &Expr) -> (&Expr, Option<&Expr>) {
    if let ExprKind::Offset(base, index, 1) = &pointer.kind {
        (base, Some(index))
    } else {
        (pointer, None)
    }
}

impl Body<'_> {
    /// The code of `expr`. If that is a pointer, it can be written through just when `is_mut`.
    pub fn expr(&mut self, expr: &Expr, is_mut: bool) -> Code {
        let (program, span) = (self.program, expr.span);
        let at = || program.at(span);
        match &expr.kind {
            ExprKind::Const(word) if matches!(expr.ty, Type::Scalar(_)) => {
                Code::stable(literal(expr.ty.scalar(), *word))
            }
            ExprKind::Const(_) => Code::stable(self.zero(expr.ty, is_mut)),
            ExprKind::Read(var) => self.read(*var, is_mut),
            ExprKind::Assign(var, _) => {
                let before = self.effect(expr);
                self.read(*var, is_mut).after(before)
            }
            ExprKind::Clear(var) => format!("{}.clear()", self.locals[var]).into(),
            ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => self.operator(*op, expr),
            ExprKind::Convert(value) => self.convert(value, expr.ty, is_mut),

            ExprKind::Load(pointer) => {
                let scalar = expr.ty.scalar();
                let load = self.access(pointer, self.is_mut_already(pointer), None, |p, i, _| {
                    format!("{p}.get({i}, {})?", at())
                });
                load.cast(syntax::memory(scalar), syntax::value(scalar))
            }
            ExprKind::Store(pointer, value) => {
                self.access(pointer, true, Some(value), |p, i, value| {
                    let value = match pointer.ty.scalar() {
                        Scalar::Char => format!("{} as u8", value[0].operand()),
                        Scalar::Size => format!("{}.size({})?", at(), value[0].text),
                        _ => value[0].text.clone(),
                    };
                    format!("{p}.set({i}, {value}, {})?", at())
                })
            }
            ExprKind::Member(pointer, id, field) => {
                self.access(pointer, is_mut, None, |p, i, _| {
                    let (owner, field) =
                        (&program.structs[id.0 as usize], program.projection(*id, *field));
                    format!("{p}.field({i}, {owner}::{field}, {})?", at())
                })
            }
            ExprKind::Offset(pointer, index, stride) => {
                self.combine(&[(pointer, is_mut), (index, false)], |it| {
                    let (pointer, index) = (it[0].operand(), as_index(&it[1], index));
                    match stride {
                        1 => format!("{pointer}.plus({index})").into(),
                        _ => format!("{pointer}.row({index}, {stride})").into(),
                    }
                })
            }
            ExprKind::Narrow(text, len) => self.combine(&[(text, is_mut), (len, false)], |it| {
                format!("{}.narrow({}, {})?", it[0].operand(), it[1].text, at()).into()
            }),
            ExprKind::Same(p, q) => self.combine(&[(p, false), (q, false)], |it| {
                format!("{}.same({})", it[0].operand(), it[1].text).into()
            }),
            ExprKind::Distance(p, q) => self.combine(&[(p, false), (q, false)], |it| {
                format!("{}.distance({}, {})?", it[0].operand(), it[1].text, at()).into()
            }),

            ExprKind::And(left, right) => self.logical(left, "&&", right),
            ExprKind::Or(left, right) => self.logical(left, "||", right),
            ExprKind::Conditional(..) => self.conditional(expr, is_mut),
            ExprKind::Sequence(first, second) => {
                let before = self.effect(first);
                self.expr(second, is_mut).after(before)
            }
            ExprKind::Keep(first, second) => {
                let first = self.expr(first, is_mut);
                let mut kept = self.spill(first);
                kept.before += &self.effect(second);
                kept
            }
            ExprKind::Let(var, value, body) => {
                let before = self.temporary(*var, value);
                self.expr(body, is_mut).after(before)
            }
            ExprKind::Call(callee, args) => self.call(*callee, args, expr, is_mut),
        }
    }

    /// The statements that run `expr` for its effects.
    pub fn effect(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Const(_) | ExprKind::Read(_) => String::new(),
            ExprKind::Assign(var, value) => {
                let Code { mut before, text, .. } =
                    self.expr(value, self.program.unit[*var].written);
                _ = write!(before, "{} = {text};", self.variable(*var));
                before
            }
            ExprKind::Sequence(first, second) => self.effect(first) + &self.effect(second),
            ExprKind::Let(var, value, body) => self.temporary(*var, value) + &self.effect(body),
            ExprKind::Convert(value) => self.effect(value),
            _ => {
                let code = self.expr(expr, false);
                let discard = if code.is_compound { "_ = " } else { "" };
                code.before + &format!("{discard}{};", code.text)
            }
        }
    }

    pub fn zero(&self, ty: Type, is_mut: bool) -> String {
        match ty {
            Type::Void => "()".into(),
            Type::Scalar(scalar) => literal(scalar, 0),
            Type::Pointer(item) => {
                format!("{}::<{}>::NULL", pointer(is_mut), self.program.item(item))
            }
        }
    }

    fn variable(&self, var: Var) -> String {
        let (program, variable) = (self.program, &self.program.unit[var]);
        let name = &program.globals[var.index()];
        match variable.home {
            Home::Local => self.locals[&var].clone(),
            Home::Extern if program.is_closure() => format!("host.{name}"),
            Home::Extern => format!("Imports::{name}()"),
            Home::Global if variable.object.is_none() && is_state(program.unit, variable) => {
                format!("g.{name}")
            }
            Home::Global => name.clone(),
        }
    }

    fn read(&self, var: Var, is_mut: bool) -> Code {
        let (variable, name) = (&self.program.unit[var], self.variable(var));
        let is_pointer = matches!(variable.ty, Type::Pointer(_));
        let text = if is_pointer && self.program.is_mut(var) && !is_mut {
            name + ".shared()"
        } else {
            name
        };
        let changes = if is_pointer { variable.reassigned } else { variable.written };
        Code { text, is_stable: !changes, ..Code::default() }
    }

    /// Reading works through either kind of pointer, so there is no need to ask for the other.
    fn is_mut_already(&self, pointer: &Expr) -> bool {
        match &pointer.kind {
            ExprKind::Read(var) => self.program.is_mut(*var),
            ExprKind::Offset(base, ..) | ExprKind::Member(base, ..) => self.is_mut_already(base),
            _ => false,
        }
    }

    fn temporary(&mut self, var: Var, value: &Expr) -> String {
        let Code { mut before, text, .. } = self.expr(value, self.program.unit[var].written);
        let is_assigned = self.program.unit[var].written && matches!(value.ty, Type::Scalar(_));
        _ = write!(
            before,
            "let {}{} = {text};",
            if is_assigned { "mut " } else { "" },
            self.declare(var)
        );
        before
    }

    /// Evaluates `code` among its statements, so that others can follow them.
    pub fn spill(&mut self, mut code: Code) -> Code {
        if code.is_stable {
            return code;
        }
        let name = self.names.claim(TEMPORARY);
        _ = write!(code.before, "let {name} = {};", code.text);
        Code { before: code.before, ..Code::stable(name) }
    }

    /// Builds code from operands that run in order. Each has a flag, as for [`Self::expr`].
    pub fn combine(
        &mut self,
        operands: &[(&Expr, bool)],
        build: impl FnOnce(&[Code]) -> Code,
    ) -> Code {
        let codes = operands.iter().map(|&(operand, is_mut)| self.expr(operand, is_mut)).collect();
        self.join(codes, 0, build)
    }

    /// The same for code that is made already, of which at least the first `spilled` get names.
    pub fn join(
        &mut self,
        codes: Vec<Code>,
        spilled: usize,
        build: impl FnOnce(&[Code]) -> Code,
    ) -> Code {
        let spilled =
            codes.iter().rposition(|code| !code.before.is_empty()).unwrap_or(0).max(spilled);
        let (mut before, mut operands) = (String::new(), Vec::new());
        for (index, code) in codes.into_iter().enumerate() {
            let code = if index < spilled { self.spill(code) } else { code };
            let mut code = code.after(before);
            before = std::mem::take(&mut code.before);
            operands.push(code);
        }
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let code = Code { depth, ..build(&operands) }.after(before);
        if depth > MAX_DEPTH { self.spill(code) } else { code }
    }

    /// `build` is given the pointer, the index into it, and the value to store if there is one.
    fn access(
        &mut self,
        pointer: &Expr,
        is_mut: bool,
        value: Option<&Expr>,
        build: impl FnOnce(&str, &str, &[Code]) -> String,
    ) -> Code {
        let (base, index) = split(pointer);
        let others = index.into_iter().chain(value).map(|operand| (operand, false));
        self.combine(&Vec::from_iter([(base, is_mut)].into_iter().chain(others)), |it| {
            let text = index.map_or("0".into(), |index| as_index(&it[1], index));
            build(&it[0].operand(), &text, &it[1 + usize::from(index.is_some())..]).into()
        })
    }

    /// The operator's row of the table, with the operands in place of `a` and `b`.
    fn operator(&mut self, op: Op, expr: &Expr) -> Code {
        let (program, meaning) = (self.program, op.meaning());
        self.combine(&Vec::from_iter(expr.operands().map(|operand| (operand, false))), |operands| {
            let mut text = String::new();
            for piece in meaning.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
                let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
                let is_argument = text.ends_with('(') || text.ends_with(", ");
                text +=
                    &match ["a", "b"].iter().position(|&name| name == word).map(|it| &operands[it])
                    {
                        None => word.into(),
                        Some(b) if word == "b" && op.divides() && !is_nonzero(expr) => {
                            format!("{}.divisor({})?", program.at(expr.span), b.text)
                        }
                        Some(operand) if is_argument => operand.text.clone(),
                        Some(operand) => operand.operand(),
                    };
                text += &piece[word.len()..];
            }
            if meaning.ends_with(')') { text.into() } else { Code::compound(text) }
        })
    }

    fn convert(&mut self, value: &Expr, to: Type, is_mut: bool) -> Code {
        let (from_item, to_item) =
            (self.program.item(value.ty.item()), self.program.item(to.item()));
        match to {
            Type::Void => Code::stable("()".into()).after(self.effect(value)),
            Type::Pointer(_) if from_item == to_item => self.expr(value, is_mut),
            Type::Pointer(_) => self.combine(&[(value, is_mut)], |it| {
                format!("{}.cast::<{to_item}>()", it[0].operand()).into()
            }),
            Type::Scalar(to) => self.combine(&[(value, false)], |it| {
                let value_code = Code {
                    text: it[0].text.clone(),
                    is_compound: it[0].is_compound,
                    ..Code::default()
                };
                value_code.cast(syntax::value(value.ty.scalar()), syntax::value(to))
            }),
        }
    }

    fn logical(&mut self, left: &Expr, symbol: &str, right: &Expr) -> Code {
        let codes = vec![self.expr(left, false), self.expr(right, false).sealed()];
        let is_chain =
            matches!((&left.kind, symbol), (ExprKind::And(..), "&&") | (ExprKind::Or(..), "||"));
        self.join(codes, 0, |it| {
            Code::compound(format!(
                "{} {symbol} {}",
                if is_chain { it[0].text.clone() } else { it[0].operand() },
                it[1].operand()
            ))
        })
    }

    fn conditional(&mut self, mut expr: &Expr, is_mut: bool) -> Code {
        let (mut arms, mut before) = (Vec::new(), None);
        let whole = |code: Code| code.before + &code.text;
        while let ExprKind::Conditional(condition, then, otherwise) = &expr.kind {
            let mut condition = self.expr(condition, false);
            before.get_or_insert_with(|| std::mem::take(&mut condition.before));
            arms.push((condition.sealed().text, whole(self.expr(then, is_mut))));
            expr = otherwise;
        }
        Code::compound(if_chain(arms, &whole(self.expr(expr, is_mut))))
            .after(before.unwrap_or_default())
    }
}

fn is_nonzero(division: &Expr) -> bool {
    matches!(division.operands().last().map(|divisor| &divisor.kind), Some(ExprKind::Const(1..)))
}

fn as_index(code: &Code, index: &Expr) -> String {
    match index.kind {
        ExprKind::Const(word) => (word as i64).to_string(),
        _ if index.ty == Type::INT => format!("{} as i64", code.operand()),
        _ => code.text.clone(),
    }
}
