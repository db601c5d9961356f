//! The values of numbers, characters and strings.

use cminus_runtime::{Scalar, Word, float_text};

/// A number's type and word.
pub fn number(text: &str) -> Result<(Scalar, u64), String> {
    let lower = text.to_ascii_lowercase().replace('\'', "");
    let (radix, digits) = match lower.as_bytes() {
        [b'0', b'x', ..] => (16, &lower[2..]),
        [b'0', b'b', ..] => (2, &lower[2..]),
        [b'0', ..] => (8, &lower[..]),
        _ => (10, &lower[..]),
    };
    let invalid = || format!("`{text}` is not a valid number");
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        let (ty, digits) = lower
            .strip_suffix('f')
            .map_or((Scalar::F64, lower.strip_suffix('l').unwrap_or(&lower)), |s| (Scalar::F32, s));
        let word = float_text::parse(digits, ty).filter(|_| radix != 16 || digits.contains('p'));
        return word.map(|word| (ty, word)).ok_or_else(invalid);
    }

    let (digits, suffix) = digits.split_at(digits.find(['u', 'l']).unwrap_or(digits.len()));
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => format!("`{text}` does not fit in 64 bits"),
        _ if radix == 8 && digits.parse::<u64>().is_ok() => {
            format!("`{text}` starts with 0, so it is octal, and can have no 8 or 9")
        }
        _ => invalid(),
    })?;
    use Scalar::{I32, I64, U32, U64};
    let candidates: &[Scalar] = match suffix {
        "" if radix == 10 => &[I32, I64],
        "" => &[I32, U32, I64, U64],
        "u" => &[U32, U64],
        "l" | "ll" if radix == 10 => &[I64],
        "l" | "ll" => &[I64, U64],
        "ul" | "lu" | "ull" | "llu" => &[U64],
        _ => return Err(invalid()),
    };
    let fits = |ty: &&Scalar| u128::from(value) >> (8 * ty.size() - u32::from(ty.is_signed())) == 0;
    let ty = candidates.iter().find(fits);
    let ty = *ty.ok_or_else(|| format!("`{text}` is too large for `long`; write `{text}u`"))?;
    Ok((ty, ty.extend(value)))
}

/// A character constant's type and word. Several characters pack into one `int`, as in gcc.
pub fn character(text: &str) -> Result<(Scalar, u64), String> {
    let is_utf8 = text.starts_with("u8");
    if let Some(unit) = wide_unit(text) {
        let [value] = units(text, unit)?[..] else {
            return Err(format!("{text} is not one character"));
        };
        return Ok((unit, unit.extend(value.into())));
    }
    let value = match bytes(text)?[..] {
        [] => return Err("a character constant cannot be empty".into()),
        [byte] if is_utf8 => return Ok((Scalar::U8, byte.into())),
        [byte] => (byte as i8).into(),
        _ if is_utf8 || !text.is_ascii() => {
            return Err(format!("{text} is more than one byte; use a string"));
        }
        ref bytes if bytes.len() > 4 => {
            return Err(format!("{text} is too long; a string needs `\"`"));
        }
        ref bytes => bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte)),
    };
    Ok((Scalar::I32, value.to_word()))
}

/// The type of the characters of a literal with the prefix `L`, `u` or `U`.
pub fn wide_unit(text: &str) -> Option<Scalar> {
    match text.as_bytes() {
        [b'L', ..] => Some(Scalar::I32),
        [b'U', ..] => Some(Scalar::U32),
        [b'u', b'"' | b'\'', ..] => Some(Scalar::U16),
        _ => None,
    }
}

/// The bytes between the quotes of a string or character constant.
pub fn bytes(text: &str) -> Result<Vec<u8>, String> {
    Ok(units(text, Scalar::Char)?.into_iter().map(|unit| unit as u8).collect())
}

/// Adds `text` in UTF-8, UTF-16 or UTF-32, whichever has units of this type.
fn encode(text: &str, unit: Scalar, units: &mut Vec<u32>) {
    match unit.size() {
        1 => units.extend(text.bytes().map(u32::from)),
        2 => units.extend(text.encode_utf16().map(u32::from)),
        _ => units.extend(text.chars().map(u32::from)),
    }
}

/// What is between the quotes of a literal, as characters of the type `unit`.
pub fn units(text: &str, unit: Scalar) -> Result<Vec<u32>, String> {
    let text = text.trim_start_matches(['L', 'u', 'U', '8']);
    if text.contains('\u{fffd}') {
        return Err("this literal holds bytes that are not UTF-8; save the file as UTF-8, \
                    or write them as escapes"
            .into());
    }
    let (mut rest, mut units) = (&text[1..text.len() - 1], Vec::new());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        encode(plain, unit, &mut units);
        rest = escape(escaped, unit, &mut units)?;
    }
    encode(rest, unit, &mut units);
    Ok(units)
}

/// Adds what follows a backslash to `units`, and gives the text after it.
fn escape<'a>(text: &'a str, unit: Scalar, units: &mut Vec<u32>) -> Result<&'a str, String> {
    let first = text.chars().next().unwrap_or_default();
    let (start, radix, most) = match first {
        '0'..='7' => (0, 8, 3),
        'x' => (1, 16, usize::MAX),
        'u' => (1, 16, 4),
        'U' => (1, 16, 8),
        _ => {
            let index = "abefnrtv\\'\"?".find(first);
            let index =
                index.ok_or_else(|| format!("`\\{first}` is not an escape; write `\\\\`"))?;
            units.push(b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[index].into());
            return Ok(&text[1..]);
        }
    };
    let len = text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let (escape, rest) = text.split_at(start + len);
    let value = u32::from_str_radix(&escape[start..], radix).ok();
    if matches!(first, 'u' | 'U') {
        let c = value.and_then(char::from_u32).filter(|_| len == most);
        let c = c.ok_or_else(|| format!("`\\{escape}` is not a character"))?;
        encode(c.encode_utf8(&mut [0; 4]), unit, units);
    } else {
        let fitting = value.filter(|&value| u64::from(value) >> (8 * unit.size()) == 0);
        let room = if unit.size() == 1 { "byte" } else { "character" };
        units.push(fitting.ok_or_else(|| format!("`\\{escape}` is not one {room}"))?);
    }
    Ok(rest)
}
