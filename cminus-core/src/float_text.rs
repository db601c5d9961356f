//! Floating-point numbers to and from text, exactly.

use crate::{Scalar, Word};
use core::fmt::{self, Write};

/// The most text that one number may have. A `double` has no digit that is not zero past it.
pub const MAX_LEN: usize = 1500;

/// Reads a decimal or hexadecimal number as a `float` or a `double`, rounded once.
pub fn parse(text: &str, ty: Scalar) -> Option<u64> {
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    match (hex, ty) {
        (Some(hex), Scalar::F32) => parse_hex(hex, 24, 127),
        (Some(hex), _) => parse_hex(hex, 53, 1023),
        (None, Scalar::F32) => text.parse().ok().map(f32::to_word),
        (None, _) => text.parse().ok().map(f64::to_word),
    }
}

/// The bits of `text` in a format with `precision` significant bits and the exponent `bias`.
fn parse_hex(text: &str, precision: i64, bias: i64) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 64 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down only break ties.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    if mantissa == 0 {
        return Some(0);
    }
    let leading = (exponent + i64::from(mantissa.ilog2())).max(1 - bias);
    let excess = (leading - (precision - 1) - exponent).min(100);
    let rounded = if excess <= 0 {
        mantissa << -excess
    } else {
        (mantissa + (1 << (excess - 1)) - 1 + (mantissa >> excess & 1)) >> excess
    };
    // The leading bit, or a carry out of it, adds to the exponent field.
    let bits = (((leading + bias - 1) as u128) << (precision - 1)) + rounded;
    let infinity = ((2 * bias + 1) as u128) << (precision - 1);
    Some(bits.min(infinity) as u64)
}

/// What the `parse` instruction gives: a `float` if `single`, as a `double`; NaN for no number.
pub fn parse_bytes(text: &[u8], single: bool) -> f64 {
    let text = core::str::from_utf8(text).unwrap_or_default();
    if single {
        parse(text, Scalar::F32).map_or(f64::NAN, |word| f32::from_word(word).into())
    } else {
        parse(text, Scalar::F64).map_or(f64::NAN, f64::from_word)
    }
}

/// The digits of a number, as the `format` instruction writes them.
pub struct Digits {
    bytes: [u8; MAX_LEN],
    len: usize,
}

impl Digits {
    /// The magnitude of `x` with `precision` digits after the point: `12.50`, or `1.25e1`.
    pub fn new(x: f64, precision: i32, scientific: bool) -> Self {
        let mut digits = Self { bytes: [0; MAX_LEN], len: 0 };
        let (x, precision) = (x.abs(), precision.clamp(0, 1100) as usize);
        let written = match scientific {
            true => write!(digits, "{x:.precision$e}"),
            false => write!(digits, "{x:.precision$}"),
        };
        debug_assert!(written.is_ok(), "309 digits, a point and 1100 more fit");
        digits
    }

    /// The text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_rounds_once_and_to_even() {
        let double = |text| f64::from_word(parse(text, Scalar::F64).unwrap());
        let float = |text| f32::from_word(parse(text, Scalar::F32).unwrap());
        assert_eq!(double("0x1.999999999999ap-4"), 0.1);
        assert_eq!(double("0x1p-1074"), f64::from_bits(1));
        assert_eq!(double("0x1p-1075"), 0.0);
        assert_eq!(double("0x1.00000000000000000000001p-1075"), f64::from_bits(1));
        assert_eq!(double("0x1.fffffffffffff8p1023"), f64::INFINITY);
        assert_eq!(double("0x1p-99999"), 0.0);
        assert_eq!(float("0x1.000001p0"), 1.0);
        assert_eq!(float("0x1.0000010000000000000001p0"), 1.0 + f32::EPSILON);
        assert_eq!(parse("0x.p1", Scalar::F64), None);
    }
}
