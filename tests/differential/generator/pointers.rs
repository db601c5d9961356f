//! Addresses, and the statements that move pointers.
//!
//! A pointer is only ever aimed at variables older than itself, so it cannot dangle.

use super::Generator;
use super::effects::MEMORY;
use super::expressions::Expr;
use super::operators::COMPARISONS;
use super::places::{Kind, Place, Variable};
use super::types::{Scalar, Type};

/// What a pointer promises: `length` elements, starting at the one that it points to.
#[derive(Clone)]
pub struct Span {
    pub element: Type,
    pub length: usize,
    pub is_const: bool,
}

impl Span {
    pub fn variable(&self, name: &str, kind: Kind) -> Variable {
        Variable::new(name, self.element.clone().array(self.length), kind).const_if(self.is_const)
    }

    pub fn qualifier(&self) -> &'static str {
        if self.is_const { "const " } else { "" }
    }

    fn of(pointer: &Variable) -> Self {
        let Type::Array(element, length) = &pointer.ty else {
            unreachable!("a pointer has the type of the array ahead of it")
        };
        Self { element: Type::clone(element), length: *length, is_const: pointer.is_const }
    }

    fn fits_at(&self, variable: &Variable, place: &Place) -> bool {
        variable.is_in_memory()
            && (self.is_const || !variable.is_const)
            && place.ty == self.element
            && place.array_length().unwrap_or(1) >= self.length
    }
}

impl Generator {
    /// A span that some variable in scope can supply.
    pub fn span_where(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Span> {
        let place = self.place(|variable, place| {
            variable.is_in_memory() && !variable.is_const && suits(place)
        })?;
        let longest = place.array_length().unwrap_or(1);
        let lengths = [self.random.within(1..=longest), longest.div_ceil(2), longest];
        Some(Span { element: place.ty, length: self.random.pick(&lengths), is_const: false })
    }

    pub fn any_span(&mut self) -> Span {
        let span = self.span_where(|_| true).expect("there is always a global");
        let is_const = self.random.percent(20);
        Span { is_const, ..span }
    }

    pub fn typed_pointer(&mut self, span: &Span, name: &str) -> String {
        let declarator = span.element.pointer_declarator(name);
        format!("{}{} {declarator}", span.qualifier(), self.specifier(&span.element))
    }

    /// A pointer into one of the `oldest` variables.
    pub fn address_among(&mut self, oldest: usize, span: &Span) -> Option<String> {
        let pointer = self.plain_address(oldest, span, 1)?;
        Some(if self.random.percent(12) { self.round_trip(span, &pointer) } else { pointer })
    }

    /// An address that may initialise a global, as long as no pointer is in scope.
    pub fn constant_address(&mut self, span: &Span) -> String {
        self.plain_address(self.scope.len(), span, 0).expect("the span's own variable fits it")
    }

    fn plain_address(&mut self, oldest: usize, span: &Span, depth: usize) -> Option<String> {
        let place = self.place_among(oldest, |variable, place| span.fits_at(variable, place))?;
        let Some(length) = place.array_length() else {
            return Some(format!("&{}", self.lvalue(&place, depth)));
        };
        let array = self.enclosing_array(&place, depth);
        if length == span.length {
            return Some(array);
        }
        let start = self.index(length - span.length + 1, depth);
        Some(self.random.pick(&[format!("&{array}[{start}]"), format!("({array} + {start})")]))
    }

    /// `span` must have come from a variable that is still in scope.
    pub fn address(&mut self, span: &Span) -> String {
        self.address_among(self.scope.len(), span).expect("the span's own variable fits it")
    }

    pub fn declare_pointer(&mut self) {
        let (span, name) = (self.any_span(), self.fresh_name("p"));
        let mut target = self.address(&span);
        if !span.is_const && self.random.percent(35) {
            target = format!("{} ? {target} : {}", self.condition(1), self.address(&span));
        }
        let pointer = self.typed_pointer(&span, &name);
        self.line(format!("{pointer} = {target};"));
        self.declare(span.variable(&name, Kind::Pointer));
    }

    pub fn aim_pointer(&mut self) -> Option<()> {
        let pointers = self.scope.iter().enumerate().filter(|(_, v)| v.kind == Kind::Pointer);
        let (position, pointer) = self.random.pick_any(pointers)?;
        let (name, span) = (pointer.name.clone(), Span::of(pointer));
        let target = self.address_among(position, &span)?;
        self.line(format!("{name} = {target};"));
        Some(())
    }

    /// Compares two pointers, or subtracts two that point into one array.
    pub fn pointer_relation(&mut self, depth: usize) -> Option<Expr> {
        if self.random.percent(40) {
            let span = self.span_where(|_| true)?;
            let (left, right) = (self.address(&span), self.address(&span));
            let op = self.random.pick(&["==", "!="]);
            return Some(Expr::new(Scalar::Int, format!("({left} {op} {right})")));
        }
        let element = self.place(|v, place| v.is_in_memory() && place.array_length().is_some())?;
        let array = self.purely(|g| g.enclosing_array(&element, 0));
        let ends = element.array_length()? + 1;
        let (left, right) = (self.index(ends, depth), self.index(ends, depth));
        let (op, ty) = if self.random.percent(50) {
            ("-", Scalar::Long)
        } else {
            (self.random.pick(&COMPARISONS), Scalar::Int)
        };
        Some(Expr::new(ty, format!("(({array} + {left}) {op} ({array} + {right}))")))
    }

    /// A loop that moves a pointer over an array, up or down.
    pub fn walk(&mut self) -> Option<()> {
        let span = self.span_where(|place| place.array_length() > Some(1))?;
        let trips = self.affordable_trips(span.length);
        let (start, cursor) = (self.fresh_name("start"), self.fresh_name("p"));
        let first = format!("{} = {}", self.typed_pointer(&span, &start), self.address(&span));
        let second = span.element.pointer_declarator(&cursor);
        let end = format!("{start} + {trips}");
        if self.random.percent(70) {
            let test = format!("{cursor} {} {end}", self.random.pick(&["<", "!="]));
            self.open(format!("for ({first}, {second} = {start}; {test}; {cursor}++)"));
            self.line(format!("MIX({cursor} - {start});"));
        } else {
            self.open(format!("for ({first}, {second} = {end}; {cursor} > {start};)"));
            self.line(format!("MIX({start} - --{cursor});"));
        }
        let length = span.length - trips + 1;
        let cursor = Span { length, ..span }.variable(&cursor, Kind::Cursor);
        self.loop_body(trips, cursor, Self::block);
        self.close();
        Some(())
    }

    /// Reads and writes through a pointer in the expression that moves it.
    pub fn step_through(&mut self) -> Option<()> {
        self.effects.may_write(MEMORY).then_some(())?;
        let span =
            self.span_where(|place| place.array_length().and(place.ty.scalar()).is_some())?;
        let ty = span.element.scalar()?;
        let pointer = format!("{} = {}", self.typed_pointer(&span, "p"), self.address(&span));
        self.sequence_point();
        let value = self.purely(|g| g.expr_for(ty, 1));
        let last = span.length - 1;
        let (steps, result) = self.random.pick(&[
            (format!("*p++ = {value}"), "p[-1]"),
            (format!("p += {last}; (*p++)++; p[-1] = {value}"), "*--p"),
            (format!("p += {last} + 1; --*--p; p -= {last}"), "*p++"),
        ]);
        self.line(format!("{{ {pointer}; {steps}; {} }}", Expr::new(ty, result).mixed()));
        Some(())
    }

    /// A block that only runs if a pointer is not null.
    pub fn null_test(&mut self) -> Option<()> {
        let (span, name) = (self.span_where(|_| true)?, self.fresh_name("p"));
        let pointer = self.typed_pointer(&span, &name);
        let (test, target) = (self.condition(1), self.address(&span));
        self.line(format!("{{ {pointer} = {test} ? {target} : NULL;"));
        let suffix = self.random.pick(&["", " != NULL", " != 0"]);
        self.open(format!("if ({name}{suffix})"));
        self.scoped(|g| {
            g.declare(span.variable(&name, Kind::Pointer));
            g.block();
        });
        self.close_with(" }");
        Some(())
    }
}
