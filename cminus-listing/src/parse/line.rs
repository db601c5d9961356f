//! Reads the words, numbers and types on one line of a listing.

use super::ListingError;
use alloc::{format, string::String, vec::Vec};
use cminus_runtime::{Access, Element, Scalar, Shape, float_text};

pub type Parsed<T = ()> = Result<T, ListingError>;

/// What is left of one line.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub rest: &'a str,
    pub number: u32,
    /// The column at which `rest` starts.
    pub column: u32,
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || "_.$+-".contains(c)
}

impl<'a> Line<'a> {
    /// The line without its comment, which starts at `;`, `#` or `//`.
    pub fn new(text: &'a str, number: u32) -> Self {
        let text = text.split([';', '#']).next().and_then(|text| text.split("//").next());
        let mut line = Self { rest: text.unwrap_or_default().trim_end(), number, column: 1 };
        line.advance(0);
        line
    }

    /// Takes `len` bytes, and the white space after them.
    fn advance(&mut self, len: usize) -> &'a str {
        let (taken, rest) = (&self.rest[..len], self.rest[len..].trim_start());
        self.column += self.rest[..self.rest.len() - rest.len()].chars().count() as u32;
        self.rest = rest;
        taken
    }

    /// Takes all that is left, to be read later.
    pub fn take_rest(&mut self) -> Self {
        let rest = *self;
        self.advance(self.rest.len());
        rest
    }

    pub fn error(&self, message: impl Into<String>) -> ListingError {
        ListingError { message: message.into(), line: self.number, column: self.column }
    }

    pub fn expected(&self, what: &str) -> ListingError {
        self.error(match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} before the end of the line"),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    fn word_len(&self) -> usize {
        let len = self.rest.find(|c| !is_word_part(c)).unwrap_or(self.rest.len());
        if self.rest[..len].ends_with('-') && self.rest[len..].starts_with('>') {
            len - 1
        } else {
            len
        }
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        match self.word_len() {
            0 => Err(self.expected(what)),
            len => Ok(self.advance(len)),
        }
    }

    /// Takes a symbol, if it is next.
    pub fn eat(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol) && !self.advance(symbol.len()).is_empty()
    }

    /// Takes a keyword in any letter case, if it is next.
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        self.rest[..self.word_len()].eq_ignore_ascii_case(keyword) && {
            self.advance(keyword.len());
            true
        }
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        let found = self.eat_word(text) || self.eat(text);
        if found { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// A number of type `scalar`, as its word.
    pub fn number(&mut self, scalar: Scalar) -> Parsed<u64> {
        let start = *self;
        let text = self.word("a number")?.to_ascii_lowercase();
        if scalar.is_float() {
            return float_text::parse(&text, scalar).ok_or_else(|| start.expected("a number"));
        }
        let value = match text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16),
            None => text.parse(),
        };
        let value = value.map_err(|_| start.expected("a whole number"))?;
        // Bits are not signed or unsigned, so either reading will do.
        let bits = 8 * scalar.size();
        if !(-1 << (bits - 1)..1 << bits).contains(&value) {
            return Err(start.error(format!("`{text}` does not fit in {bits} bits")));
        }
        Ok(scalar.extend(value as u64))
    }

    /// A size, a length or an offset.
    pub fn count(&mut self) -> Parsed<u32> {
        let start = *self;
        let count = self.number(Scalar::I64)?;
        let count = i32::try_from(count).map(|count| count as u32);
        count.map_err(|_| start.error("this must be from 0 to 2147483647"))
    }

    /// `[count]`, if it is next.
    pub fn bracketed(&mut self) -> Parsed<Option<u32>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let count = self.count()?;
        self.expect("]").map(|()| Some(count))
    }

    pub fn scalar(&mut self) -> Parsed<Scalar> {
        let found = Scalar::NAMES.into_iter().find(|(_, name)| self.eat_word(name));
        found.map(|(scalar, _)| scalar).ok_or_else(|| self.expected("a type, such as `int`"))
    }

    fn element(&mut self) -> Parsed<Element> {
        match self.eat_word("struct") {
            true => self.count().map(Element::Struct),
            false => self.scalar().map(Element::Scalar),
        }
    }

    /// `value := "const"? element "*" | scalar`
    pub fn value_shape(&mut self) -> Parsed<Shape> {
        let access = if self.eat_word("const") { Access::Const } else { Access::Mut };
        match self.element()? {
            element if self.eat("*") => Ok(Shape::Pointer(element, access)),
            Element::Scalar(scalar) => Ok(Shape::Scalar(scalar)),
            Element::Struct(_) => Err(self.expected("`*`")),
        }
    }

    /// `declaration := element name "[" count "]" | value name`
    pub fn declaration(&mut self) -> Parsed<(Shape, &'a str)> {
        let mut array = *self;
        if let (Ok(element), Ok(name)) = (array.element(), array.word("a name"))
            && let Some(len) = array.bracketed()?
        {
            *self = array;
            return Ok((Shape::Array(element, len), name));
        }
        Ok((self.value_shape()?, self.word("a name")?))
    }

    /// `params := "(" (value ","?)* ")"`
    pub fn params(&mut self) -> Parsed<Vec<Shape>> {
        let mut params = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            params.push(self.value_shape()?);
            self.eat(",");
        }
        Ok(params)
    }

    /// `result := ("->" value)?`
    pub fn result(&mut self) -> Parsed<Option<Shape>> {
        self.eat("->").then(|| self.value_shape()).transpose()
    }
}
