//! The variables in scope, and the lvalues that lead into them.

use super::Generator;
use super::effects::{MEMORY, Regions, memory_region, private_region};
use super::expressions::Expr;
use super::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A local whose address is never taken.
    Private,
    /// A global, a `static`, or a local whose address may be taken.
    Addressable,
    /// Its type is that of the array that always lies ahead of it.
    Pointer,
    /// A pointer that only its loop may move, or nothing.
    Cursor,
    /// An integer in `0..limit` that only its loop may change.
    Counter { limit: usize },
    /// No variable, but an expression without side effects that can be used like one.
    Expression { reads: Regions },
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub kind: Kind,
    /// For a pointer, this describes what it points to.
    pub is_const: bool,
    places: Vec<Place>,
}

impl Variable {
    pub fn new(name: &str, ty: Type, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            kind,
            is_const: matches!(kind, Kind::Counter { .. } | Kind::Expression { .. }),
            places: Vec::new(),
        }
    }

    pub fn const_if(self, is_const: bool) -> Self {
        Self { is_const, ..self }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer | Kind::Cursor)
    }

    pub fn is_in_memory(&self) -> bool {
        self.is_pointer() || self.kind == Kind::Addressable
    }
}

#[derive(Clone, Copy)]
pub enum Step {
    Index { length: usize },
    Member(usize),
}

/// A variable or a part of one, with its subscripts yet to be chosen.
#[derive(Clone)]
pub struct Place {
    /// The position of the variable in the scope.
    root: usize,
    steps: Vec<Step>,
    pub ty: Type,
    pub regions: Regions,
}

impl Place {
    /// The length of the array of which this is an element.
    pub fn array_length(&self) -> Option<usize> {
        match self.steps.last()? {
            Step::Index { length } => Some(*length),
            Step::Member(_) => None,
        }
    }

    /// Adds this place and all those within it to `places`.
    fn collect(self, places: &mut Vec<Self>) {
        places.push(self.clone());
        let mut descend = |step, ty: &Type| {
            let steps = [&self.steps[..], &[step]].concat();
            let ty = ty.clone();
            Self { steps, ty, ..self }.collect(places);
        };
        match &self.ty {
            Type::Scalar(_) => {}
            Type::Array(element, length) => descend(Step::Index { length: *length }, element),
            Type::Struct(shape) => {
                for (index, member) in shape.members.iter().enumerate() {
                    descend(Step::Member(index), member);
                }
            }
        }
    }
}

impl Generator {
    pub fn declare(&mut self, mut variable: Variable) {
        let root = self.scope.len();
        let regions = match variable.kind {
            Kind::Private | Kind::Counter { .. } => private_region(root),
            Kind::Addressable => memory_region(root),
            Kind::Pointer | Kind::Cursor => MEMORY,
            Kind::Expression { reads } => reads,
        };
        let (steps, ty) = (Vec::new(), variable.ty.clone());
        let whole = Place { root, steps, ty, regions };
        whole.collect(&mut variable.places);
        if variable.is_pointer() {
            // The array ahead of a pointer has no name, though its elements do.
            variable.places.remove(0);
        }
        self.scope.push(variable);
    }

    /// Forgets afterwards whatever `generate` declares.
    pub fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let code = generate(self);
        self.scope.truncate(outer);
        code
    }

    /// A place in one of the `oldest` variables. Newer ones, the locals, are the likelier.
    pub fn place_among(
        &mut self,
        oldest: usize,
        suits: impl Fn(&Variable, &Place) -> bool,
    ) -> Option<Place> {
        let candidates: Vec<&Variable> = self.scope[..oldest]
            .iter()
            .filter(|variable| variable.places.iter().any(|place| suits(variable, place)))
            .collect();
        let first = self.random.pick_any(0..candidates.len())?;
        let variable = candidates[first.max(self.random.below(candidates.len()))];
        let places = variable.places.iter().filter(|place| suits(variable, place));
        self.random.pick_any(places).cloned()
    }

    pub fn place(&mut self, suits: impl Fn(&Variable, &Place) -> bool) -> Option<Place> {
        self.place_among(self.scope.len(), suits)
    }

    /// Also records the read.
    pub fn readable_place(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Place> {
        let effects = self.effects;
        let place = self.place(|_, place| effects.may_read(place.regions) && suits(&place.ty))?;
        self.effects.reads |= place.regions;
        Some(place)
    }

    pub fn writable_place(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Place> {
        let effects = self.effects;
        self.place(|variable, place| {
            !variable.is_const && effects.may_write(place.regions) && suits(&place.ty)
        })
    }

    pub fn lvalue(&mut self, place: &Place, depth: usize) -> String {
        self.follow(place.root, &place.steps, depth)
    }

    /// The array or pointer of which `element` is an element.
    pub fn enclosing_array(&mut self, element: &Place, depth: usize) -> String {
        self.follow(element.root, &element.steps[..element.steps.len() - 1], depth)
    }

    fn follow(&mut self, root: usize, mut steps: &[Step], depth: usize) -> String {
        let mut text = self.scope[root].name.clone();
        loop {
            (text, steps) = match steps {
                [] => return text,
                [Step::Member(member), rest @ ..] => (format!("{text}.m{member}"), rest),
                [Step::Index { length: 1 }, Step::Member(member), rest @ ..] => {
                    (format!("{text}->m{member}"), rest)
                }
                [Step::Index { length: 1 }, rest @ ..] => (format!("(*{text})"), rest),
                [Step::Index { length }, rest @ ..] => {
                    let index = self.index(*length, depth);
                    if self.random.percent(10) {
                        (format!("(*({text} + {index}))"), rest)
                    } else {
                        (format!("{text}[{index}]"), rest)
                    }
                }
            };
        }
    }

    /// An integer in `0..length`.
    pub fn index(&mut self, length: usize, depth: usize) -> String {
        let counters = self.scope.iter().filter_map(|variable| match variable.kind {
            Kind::Counter { limit } => Some((variable.name.clone(), limit)),
            _ => None,
        });
        match self.random.pick_any(counters) {
            Some((counter, limit)) if self.random.percent(75) => match self.random.below(4) {
                _ if limit > length => format!("{counter} % {length}"),
                0 => format!("({} - {counter})", length - 1),
                1 => format!("({counter} + {})", self.random.within(0..=length - limit)),
                _ => counter,
            },
            _ if depth == 0 || self.random.percent(40) => self.random.below(length).to_string(),
            _ if length.is_power_of_two() => {
                format!("({} & {})", self.integer(depth - 1), length - 1)
            }
            _ => format!("(unsigned){} % {length}", self.integer(depth - 1)),
        }
    }

    /// An element that may be out of bounds if it is read above its test.
    pub fn tested_element(&mut self, depth: usize) -> Option<Expr> {
        let effects = self.effects;
        let element = self.place(|_, place| {
            let is_scalar_element = place.array_length().and(place.ty.scalar()).is_some();
            is_scalar_element && effects.may_read(place.regions)
        })?;
        self.effects.reads |= element.regions;
        let index = format!("{} % 12", self.purely(|g| g.integer(0)));
        let (array, length) = (self.enclosing_array(&element, depth), element.array_length()?);
        Some(Expr::new(
            element.ty.scalar()?.promoted(),
            format!("({index} >= 0 && {index} < {length} ? {array}[{index}] : 9)"),
        ))
    }
}
