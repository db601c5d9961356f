//! Lowers `printf` to one call for each piece of its format.

use super::builtin::primitive;
use super::convert::{How, discard, to_scalar};
use super::format::Format;
use super::initializer::balanced;
use super::{Checker, Ty, Want};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Scalar, Type};
use cminus_runtime::{Op, Primitive};

/// Each flag is the bit of its place here, and the next bit asks for capitals.
const FLAGS: &[u8] = b"-+ #0";

impl Checker<'_> {
    pub(super) fn printf(&mut self, mut format: Format, want: Want, span: Span) -> Outcome<Expr> {
        // Each piece gives the number of characters that it wrote, if that is wanted.
        let mut pieces = Vec::new();
        while !format.rest.is_empty() {
            let plain =
                format.rest.iter().position(|&byte| byte == b'%').unwrap_or(format.rest.len());
            let (text, rest) = match format.rest {
                [b'%', b'%', rest @ ..] => (&b"%"[..], rest),
                rest => rest.split_at(plain),
            };
            format.rest = rest;
            pieces.push(match text {
                [] => self.print_conversion(&mut format, want, span)?,
                _ if want == Want::Effect => self.print_text(text, span)?,
                _ => self.print_text(text, span)?.then(Expr::int(text.len() as i32, span)),
            });
        }
        pieces.extend(pieces.is_empty().then(|| Expr::int(0, span)));
        Ok(match want {
            Want::Value => balanced(pieces, |a, b| a.binary(Op::Add, b, span)),
            Want::Effect => discard(balanced(pieces, Expr::then)),
        })
    }

    fn print_text(&mut self, text: &[u8], span: Span) -> Outcome<Expr> {
        let (op, args) = match text {
            [byte] => (Primitive::PutChar, vec![Expr::int((*byte).into(), span)]),
            _ => (
                Primitive::Print,
                vec![self.text(text, span)?, Expr::number(Scalar::U64, text.len() as u64, span)],
            ),
        };
        Ok(primitive(op, args, Type::Void, span))
    }

    /// `conversion := "%" flag* amount? ("." amount?)? length? letter`
    fn print_conversion(&mut self, format: &mut Format, want: Want, span: Span) -> Outcome<Expr> {
        let start = format.rest;
        format.eat(b"%");
        let mut flags = 0;
        while let Some(flag) = format.eat(FLAGS) {
            flags |= 1 << FLAGS.iter().position(|&known| known == flag).unwrap_or(0);
        }
        let width = self.amount(format, span)?;
        let precision =
            format.eat(b".").map_or(Ok(Expr::int(-1, span)), |_| self.amount(format, span))?;
        let (length, letter) = (format.length(), self.conversion(format, b"diuoxXbcspfFeEgGaA")?);
        let written = String::from_utf8_lossy(&start[..start.len() - format.rest.len()]);
        let (arg, int) = (self.next_argument(format)?, |n| Expr::int(n, span));
        flags |= i32::from(letter.is_ascii_uppercase()) << FLAGS.len();

        let size = length.unwrap_or(4);
        let suits = match (letter.to_ascii_lowercase(), arg.ty.scalar()) {
            (b's', _) => {
                (self.is_null(&arg) && arg.ty.is_pointer()
                    || arg.ty.pointee().is_some_and(Ty::is_byte))
                    && length.is_none()
            }
            (b'p', _) => arg.ty.is_pointer(),
            (b'f' | b'e' | b'g' | b'a', scalar) => scalar.is_some_and(Scalar::is_float),
            (_, scalar) => {
                scalar.is_some_and(|it| !it.is_float() && (it.size() == 8) == (size == 8))
            }
        };
        if !suits {
            let hint = match arg.ty.scalar() {
                Some(scalar) if scalar.is_float() => "; use `%f`",
                Some(Scalar::Size) => "; use `%zu`",
                Some(scalar) if scalar.size() == 8 => "; use `%ld` or `%lu`",
                Some(_) => "; use `%d` or `%u`",
                None => "",
            };
            return Err(self.error(
                arg.span,
                format!("`{written}` cannot print `{}`{hint}", self.spell(&arg.ty)),
            ));
        }
        let value = if arg.ty.is_pointer() { arg.expr } else { self.number(arg)? };
        let integer = |types: [Scalar; 4]| to_scalar(value.clone(), types[size.ilog2() as usize]);
        let signed = || integer([Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]);
        let unsigned =
            |base| vec![integer([Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64]), int(base)];
        let (helper, mut args) = match (&*written, letter.to_ascii_lowercase()) {
            ("%d" | "%i", _) if want == Want::Effect => {
                return Ok(primitive(Primitive::PutInt, vec![signed()], Type::Void, span));
            }
            ("%c", _) if want == Want::Effect => {
                return Ok(primitive(Primitive::PutChar, vec![signed()], Type::Void, span));
            }
            (_, b'd' | b'i') => ("__put_signed", vec![signed()]),
            (_, b'u') => ("__put_unsigned", unsigned(10)),
            (_, b'x') => ("__put_unsigned", unsigned(16)),
            (_, b'o') => ("__put_unsigned", unsigned(8)),
            (_, b'b') => ("__put_unsigned", unsigned(2)),
            (_, b'p') => ("__put_pointer", vec![value]),
            (_, b'c') => ("__put_char", vec![value]),
            (_, b's') => ("__put_string", vec![value]),
            (_, style) => ("__put_float", vec![value, int(style.into())]),
        };
        // Room below zero stands for the console.
        args.splice(0..0, [Expr::zero(Type::POINTER, span), int(-1)]);
        args.extend([int(flags), width, precision]);
        self.helper(helper, args, span)
    }

    /// `amount := digits | "*"`
    fn amount(&mut self, format: &mut Format, span: Span) -> Outcome<Expr> {
        match format.eat(b"*") {
            Some(_) => self
                .next_argument(format)
                .and_then(|arg| self.convert(arg, &Ty::INT, How::Implicitly)),
            None => Ok(Expr::int(format.number().unwrap_or(0), span)),
        }
    }
}
