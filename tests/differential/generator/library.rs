//! Calls of the C library: `printf`, the `mem` and `str` functions, and exact mathematics.

use super::Generator;
use super::effects::MEMORY;
use super::expressions::Expr;
use super::observation::observer;
use super::types::Scalar::{self, *};
use super::types::Type;

/// Printing counts as this many statements, which keeps the output short.
const PRINT_COST: usize = 60;

impl Generator {
    pub fn library_expression(&mut self, depth: usize) -> Option<Expr> {
        Some(match self.random.below(8) {
            0 => Expr::new(ULong, format!("strlen({})", self.string())),
            1 => Expr::new(Int, format!("sign(strcmp({}, {}))", self.string(), self.string())),
            2 => Expr::new(Char, format!(r#""a\377z\n"[{}]"#, self.index(5, depth))),
            3 => {
                let ty = self.any_type();
                Expr::new(ULong, format!("sizeof({})", self.typed_name(&ty, "").trim_end()))
            }
            4 => self.memory_comparison()?,
            5 => Expr::new(Double, format!("sqrt(fabs((double){}))", self.expr(depth))),
            _ => {
                let function = self.random.pick(&["floor", "ceil", "round", "fabs"]);
                let (suffix, ty) = self.random.pick(&[("f", Float), ("", Double)]);
                Expr::new(ty, format!("{function}{suffix}({})", self.expr(depth).cast(ty)))
            }
        })
    }

    /// Only integers are compared, since they have neither padding nor NaNs.
    fn memory_comparison(&mut self) -> Option<Expr> {
        self.effects.may_read(MEMORY).then_some(())?;
        let span = self.span_where(|place| place.ty.is_plain_integer())?;
        self.effects.reads |= MEMORY;
        let size = span.length * span.element.scalar()?.bits() / 8;
        let (left, right) = (self.address(&span), self.address(&span));
        Some(Expr::new(Int, format!("sign(memcmp({left}, {right}, {size}))")))
    }

    pub fn memory_statement(&mut self) -> Option<()> {
        self.effects.may_write(MEMORY).then_some(())?;
        if self.random.percent(30) {
            return self.reinterpret_bytes();
        }
        let span = self.span_where(|_| true)?;
        let element = self.typed_name(&span.element, "");
        let size = format!("{} * sizeof({})", span.length, element.trim_end());
        let (first, second) = (self.address(&span), self.address(&span));
        let statement = match self.random.below(4) {
            0 if span.element.innermost().is_plain_integer() => {
                format!("memset({first}, {}, {size});", self.integer(1))
            }
            0 => format!("memset({first}, 0, {size});"),
            1 => {
                let ty = span.element.array(span.length);
                let copy = self.typed_name(&ty, "copy");
                format!(
                    "{{ {copy}; memcpy(copy, {first}, sizeof copy); \
                     memcpy({second}, copy, {size}); }}"
                )
            }
            _ => format!("memmove({first}, {second}, {size});"),
        };
        self.line(statement);
        Some(())
    }

    /// Copies integers to a scalar of another type, or bytes of the hash to integers.
    fn reinterpret_bytes(&mut self) -> Option<()> {
        let span = self.span_where(|place| place.ty.is_plain_integer())?;
        let available = span.length * span.element.scalar()?.bits() / 8;
        let address = self.address(&span);
        if self.random.percent(40) {
            let size = self.random.within(1..=available.min(8));
            self.line(format!("{{ uint64_t word = hash; memcpy({address}, &word, {size}); }}"));
        } else {
            let fits = |ty: &Scalar| *ty != Bool && ty.bits() / 8 <= available;
            let ty = self.random.pick_any(Scalar::ALL.into_iter().filter(fits))?;
            let (name, mixed) = (ty.name(), observer("word", &Type::Scalar(ty)));
            self.line(format!("{{ {name} word; memcpy(&word, {address}, sizeof word); {mixed} }}"));
        }
        Some(())
    }

    pub fn string_statement(&mut self) -> Option<()> {
        let string = self.string();
        let statement = self.random.pick(&[
            format!("for (const char *s = {string}; *s; s++) MIX(*s);"),
            format!("{{ const char *s = {string}, *b = strchr(s, 'b'); MIX(b ? b - s : -1); }}"),
            format!("{{ char s[20] = \"ab\"; strcpy(s + 2, {string}); MIX(s[strlen(s) - 1]); }}"),
        ]);
        self.line(statement);
        Some(())
    }

    pub fn print_statement(&mut self) -> Option<()> {
        (!self.frame.is_pure && self.frame.can_afford(PRINT_COST)).then(|| self.print())
    }

    pub fn print(&mut self) {
        self.spend(PRINT_COST);
        let count = self.random.within(2..=4);
        let (formats, values): (Vec<_>, Vec<_>) = (0..count).map(|_| self.conversion()).unzip();
        let function = self.random.pick(&["printf", "printf", "PRINT"]);
        let separator = self.random.pick(&["|", " ", "%%"]);
        let (format, values) = (formats.join(separator), values.join(", "));
        self.line(format!(r#"{function}("[{format}]\n", {values});"#));
    }

    /// A conversion specification and its argument, with only the flags that C defines for it.
    fn conversion(&mut self) -> (String, String) {
        let (flags, length, letters, value) = match self.random.below(10) {
            0 => ("-", "", "c", format!("(int)(' ' + {})", self.index(95, 2))),
            1 => ("-", "", "s", self.string()),
            2..=4 => ("-+ 0#", "", "fegaEG", format!("not_nan({} / 7.0)", self.expr(1))),
            5 => ("-+ 0#", "", "fega", format!("not_nan({})", self.expr(1))),
            _ => {
                let value = self.integer(2);
                let (flags, letters) = match value.ty {
                    ty if ty.is_unsigned() && ty != Bool => ("-0#", "uxXo"),
                    _ => ("-+ 0", "di"),
                };
                (flags, length_modifier(value.ty), letters, value.to_string())
            }
        };
        let letter = char::from(self.random.pick(letters.as_bytes()));
        let mut format = String::from("%");
        let defined_flags = flags.chars().filter(|&flag| (flag, letter) != ('#', 'u'));
        format.extend(defined_flags.filter(|_| self.random.percent(20)));
        if self.random.percent(50) {
            format += &self.random.within(1..=20).to_string();
        }
        if letter != 'c' && self.random.percent(45) {
            format += &format!(".{}", self.random.pick(&[0, 1, 2, 3, 6, 10, 17]));
        }
        (format!("{format}{length}{letter}"), value)
    }
}

fn length_modifier(ty: Scalar) -> &'static str {
    match ty {
        SChar | UChar => "hh",
        Short | UShort => "h",
        Long | ULong => "l",
        LongLong | ULongLong => "ll",
        _ => "",
    }
}
