//! Literals and named constants, with a liking for the values at the edges of a type.

use super::Generator;
use super::expressions::Expr;
use super::types::Scalar::{self, *};

const LIMITS: [(&str, Scalar); 12] = [
    ("true", Bool),
    ("false", Bool),
    ("SCHAR_MIN", Int),
    ("SHRT_MAX", Int),
    ("INT_MIN", Int),
    ("INT_MAX", Int),
    ("UINT_MAX", UInt),
    ("LONG_MIN", Long),
    ("INT64_MAX", Long),
    ("UINT64_C(1)", ULong),
    ("LLONG_MIN", LongLong),
    ("ULLONG_MAX", ULongLong),
];

const CHARACTERS: [&str; 8] = ["a", "Z", "0", r"\n", r"\0", r"\\", r"\xff", r"\200"];

const EDGE_FLOATS: [&str; 14] = [
    "0.0",
    "1.",
    ".5",
    "0.1",
    "2.5",
    "1e10",
    "1e-7",
    "3e38",
    "1e-40",
    "0x1.8p3",
    "0x1p31",
    "0x1p63",
    "16777217.0",
    "999999.25",
];

const STRINGS: [&str; 7] = [
    r#""""#,
    r#""a""#,
    r#""abc""#,
    r#""abd""#,
    r#""tab\there""#,
    r#""50% \"off\"""#,
    r#""\x41\102" "C joined""#,
];

/// The length of the program's table of strings, `WORDS`.
const WORD_COUNT: usize = 3;

impl Generator {
    /// Defines an enumeration, a constant macro and a table of strings.
    pub fn define_constants(&mut self) {
        // With a negative member, the enumeration is compatible with `int` in every compiler.
        let (low, high) = (self.random.within(1..=9), self.random.below(300));
        self.line(format!(
            "enum Level {{ LOW = -{low}, ABOVE_LOW, HIGH = {high}, HIGHER = HIGH * 2 + LOW }};"
        ));
        let members = ["LOW", "ABOVE_LOW", "HIGH", "HIGHER"];
        self.constants = members.map(|name| Expr::new(Int, name)).into();

        let value = self.integer_literal();
        self.line(format!("#define SETTING {value}"));
        self.constants.push(Expr::new(value.ty, "SETTING"));

        let words = [(); WORD_COUNT].map(|()| self.random.pick(&STRINGS));
        self.line(format!("const char *const WORDS[] = {{{}}};", words.join(", ")));
    }

    /// A constant expression that converts safely to `ty`.
    pub fn constant_for(&mut self, ty: Scalar) -> Expr {
        if ty.is_float() && self.random.percent(80) {
            return self.float_literal();
        }
        match self.random.below(12) {
            0 => self.random.pick(&self.constants),
            1 => {
                let (name, ty) = self.random.pick(&LIMITS);
                Expr::new(ty, name)
            }
            2 => Expr::new(Int, format!("'{}'", self.random.pick(&CHARACTERS))),
            _ => self.integer_literal(),
        }
    }

    /// Never 0 or -1.
    pub fn constant_divisor(&mut self) -> Expr {
        let magnitude = self.magnitude().max(1);
        let literal = self.spell_integer(magnitude);
        if magnitude > 1 && self.random.percent(25) { literal.negated() } else { literal }
    }

    /// A pointer to a string of printable ASCII that is shorter than 16 bytes.
    pub fn string(&mut self) -> String {
        match self.random.below(4) {
            0 | 1 => self.random.pick(&STRINGS).to_owned(),
            2 => format!("WORDS[{}]", self.index(WORD_COUNT, 1)),
            _ => {
                let (first, second) = (self.random.pick(&STRINGS), self.random.pick(&STRINGS));
                format!("({} ? {first} : {second})", self.condition(1))
            }
        }
    }

    fn integer_literal(&mut self) -> Expr {
        let magnitude = self.magnitude();
        let literal = self.spell_integer(magnitude);
        if self.random.percent(20) { literal.negated() } else { literal }
    }

    fn magnitude(&mut self) -> u64 {
        let near_power_of_two =
            |exponent: usize, offset: usize| ((1_u128 << exponent) + offset as u128 - 1) as u64;
        match self.random.below(10) {
            0..=3 => self.random.bits() % 13,
            4 | 5 => self.random.bits() % 1000,
            6 => near_power_of_two(self.random.below(40), self.random.below(3)),
            7 => {
                let width = self.random.pick(&[7, 8, 15, 16, 31, 32, 63, 64]);
                near_power_of_two(width, self.random.below(3))
            }
            8 => self.random.bits() >> 33,
            _ => self.random.bits() >> self.random.below(64),
        }
    }

    /// Picks a radix and a suffix, and finds the type that C gives to the result.
    fn spell_integer(&mut self, value: u64) -> Expr {
        let (suffix, least_type) = self.random.weighted(&[
            (24, ("", Int)),
            (3, ("u", UInt)),
            (2, ("L", Long)),
            (1, ("ul", ULong)),
            (1, ("ll", LongLong)),
            (1, ("ULL", ULongLong)),
        ]);
        let decimal = value <= Long.greatest() && self.random.percent(70);
        let digits = match self.random.below(6) {
            _ if decimal => value.to_string(),
            0 => format!("0{value:o}"),
            1 if value < 256 => format!("{value:#b}"),
            _ => format!("{value:#x}"),
        };
        let may_be_unsigned = least_type.is_unsigned() || !decimal;
        let ty = Scalar::ALL
            .into_iter()
            .filter(|&ty| ty >= least_type && ty.is_unsigned() >= least_type.is_unsigned())
            .find(|ty| value <= ty.greatest() && (may_be_unsigned || !ty.is_unsigned()))
            .expect("every value fits in a 64-bit type");
        Expr::new(ty, digits + suffix)
    }

    fn float_literal(&mut self) -> Expr {
        let digits = if self.random.percent(35) {
            self.random.pick(&EDGE_FLOATS).to_owned()
        } else {
            format!("{}.{}", self.random.below(120), self.random.below(1000))
        };
        let (suffix, ty) = self.random.pick(&[("f", Float), ("", Double)]);
        let literal = Expr::new(ty, digits + suffix);
        if self.random.percent(30) { literal.negated() } else { literal }
    }
}
