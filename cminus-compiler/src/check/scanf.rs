//! Lowers `scanf` to one call for each piece of its format, until one fails.

use super::convert::to_scalar;
use super::format::Format;
use super::initializer::balanced;
use super::{Checker, TEMPORARY, Temporaries, Ty};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Home, Scalar, Type};
use cminus_runtime::Op;

const SPACES: &[u8] = b" \t\n\x0b\x0c\r";

/// A call that gives 1, 0 or -1 as the library's conversions do, and if it assigns, what is left
/// to do once it has succeeded.
type Piece = (Expr, Option<Expr>);

impl Checker<'_> {
    pub(super) fn scanf(
        &mut self,
        mut format: Format,
        first: &mut Temporaries,
        span: Span,
    ) -> Outcome<Expr> {
        let int = |n| Expr::int(n, span);
        let source = self.scratch(Ty::from(Scalar::I64).array(Some(2)), span);
        let console = &[Expr::zero(Type::POINTER, span), self.read_var(source, span)];
        let [status, count] =
            [(); 2].map(|()| self.new_variable(TEMPORARY.into(), Ty::INT, Home::Local, span));
        first.0.extend([(status, int(1)), (count, int(0))]);
        let (mut steps, mut assigned) = (vec![Expr::number(Scalar::Bool, 1, span)], 0);
        while let Some((&byte, rest)) = format.rest.split_first() {
            format.rest = rest;
            let (call, finish) = match byte {
                b'%' if format.eat(b"%").is_none() => {
                    self.scan_conversion(&mut format, console, span)?
                }
                b'%' => (
                    self.scan("__scan_space", console, Vec::new(), span)?.then(self.scan(
                        "__scan_literal",
                        console,
                        vec![int(37)],
                        span,
                    )?),
                    None,
                ),
                _ if SPACES.contains(&byte) => {
                    (self.scan("__scan_space", console, Vec::new(), span)?.then(int(1)), None)
                }
                _ => (self.scan("__scan_literal", console, vec![int(byte.into())], span)?, None),
            };
            steps.push(call.assign_to(status, span).binary(Op::Gt, int(0), span));
            if let Some(finish) = finish {
                assigned += 1;
                steps
                    .push(finish.then(int(assigned).assign_to(count, span)).then(steps[0].clone()));
            }
        }
        let (status, count) = (self.read_var(status, span), self.read_var(count, span));
        let is_over =
            status.binary(Op::Lt, int(0), span).and(count.clone().binary(Op::Eq, int(0), span));
        Ok(balanced(steps, Expr::and).then(is_over.select(int(-1), count)))
    }

    /// Calls one of the library's conversions, whose first arguments are its `source`.
    fn scan(&mut self, name: &str, source: &[Expr], args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        self.helper(name, [source.to_vec(), args].concat(), span)
    }

    /// `conversion := "%" "*"? digits? length? (letter | "[" set "]")`
    fn scan_conversion(
        &mut self,
        format: &mut Format,
        console: &[Expr],
        span: Span,
    ) -> Outcome<Piece> {
        let (start, int) = (format.rest, |n| Expr::int(n, span));
        let (is_dropped, width, length) =
            (format.eat(b"*").is_some(), format.number(), format.length());
        let letter = self.conversion(format, b"diuoxXfFeEgGaAcs[")?.to_ascii_lowercase();
        let (is_text, is_float) = (b"cs[".contains(&letter), b"fega".contains(&letter));
        let size = if is_text { 1 } else { length.unwrap_or(4) };
        let target = (!is_dropped).then(|| self.next_argument(format)).transpose()?;
        let suits = |to: &Ty| {
            to.scalar().is_some_and(|it| it.size() == size && it.is_float() == is_float)
                && !to.is_bool()
        };
        if let Some(wrong) =
            target.as_ref().filter(|it| !it.ty.pointee().map(Ty::innermost).is_some_and(suits))
        {
            let written = String::from_utf8_lossy(&start[..start.len() - format.rest.len()]);
            let hint = if wrong.ty.is_pointer() {
                ""
            } else {
                "; it needs an address, so put `&` before this"
            };
            return Err(self.error(
                wrong.span,
                format!("`%{written}` cannot read into `{}`{hint}", self.spell(&wrong.ty)),
            ));
        }
        let stored = target
            .as_ref()
            .and_then(|target| target.ty.pointee())
            .map(|to| to.innermost().stored());
        let (target, width) = (
            target.map(|it| it.expr),
            int(width.unwrap_or(if letter == b'c' { 1 } else { i32::MAX })),
        );

        if is_text {
            let done = target.is_some().then(|| Expr::zero(Type::Void, span));
            let to = target.unwrap_or(Expr::zero(Type::POINTER, span));
            if letter == b'c' {
                return Ok((self.scan("__scan_chars", console, vec![to, width], span)?, done));
            }
            let wanted = if letter == b'[' { self.scan_set(format)? } else { table(SPACES, true) };
            let wanted = self.text(&wanted, span)?;
            let scan = self.scan("__scan_set", console, vec![to, width, wanted], span)?;
            return Ok((
                if letter == b's' {
                    self.scan("__scan_space", console, Vec::new(), span)?.then(scan)
                } else {
                    scan
                },
                done,
            ));
        }
        let (helper, wide, option) = match letter {
            _ if is_float => ("__scan_float", Scalar::F64, i32::from(size == 4)),
            b'i' => ("__scan_integer", Scalar::I64, 0),
            b'o' => ("__scan_integer", Scalar::I64, 8),
            b'x' => ("__scan_integer", Scalar::I64, 16),
            _ => ("__scan_integer", Scalar::I64, 10),
        };
        let number = self.scratch(Ty::from(wide).array(Some(1)), span);
        let number = self.read_var(number, span);
        let scan = self.scan(
            helper,
            console,
            vec![number.clone(), width, int(option), int(b"di".contains(&letter).into())],
            span,
        )?;
        let store = |(to, scalar): (Expr, Scalar)| {
            to.store(to_scalar(number.load(wide, span), scalar), span)
        };
        Ok((scan, target.zip(stored).map(store)))
    }

    /// `set := "^"? (character ("-" character)?)+`
    fn scan_set(&mut self, format: &mut Format) -> Outcome<[u8; 256]> {
        let is_negated = format.eat(b"^").is_some();
        let close = format.rest.iter().skip(1).position(|&byte| byte == b']');
        let close =
            close.ok_or_else(|| self.error(format.span, "the `%[` in this format has no `]`"))?;
        let (mut set, mut members) = (&format.rest[..=close], Vec::new());
        format.rest = &format.rest[close + 2..];
        while let [low, rest @ ..] = set {
            let (high, rest) =
                if let [b'-', high, rest @ ..] = rest { (high, rest) } else { (low, rest) };
            members.extend(*low..=*high);
            set = rest;
        }
        Ok(table(&members, is_negated))
    }
}

fn table(members: &[u8], is_negated: bool) -> [u8; 256] {
    std::array::from_fn(|byte| u8::from(members.contains(&(byte as u8)) != is_negated))
}
