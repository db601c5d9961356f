//! Definitions of structs and variables, and their initialisers.

use std::rc::Rc;

use super::Generator;
use super::places::{Kind, Variable};
use super::types::{Scalar, Struct, Type};

/// When an initialiser is evaluated, which decides what it may contain.
#[derive(Clone, Copy, PartialEq)]
enum Time {
    Compile,
    Run,
}

impl Generator {
    pub fn define_structs(&mut self) {
        for _ in 0..self.random.within(1..=2) {
            let name = self.fresh_name("S");
            let mut members = Vec::new();
            let mut body = String::new();
            for index in 0..self.random.within(1..=4) {
                let mut ty = match self.structs.last() {
                    Some(inner) if self.random.percent(30) => inner.clone(),
                    _ => Type::Scalar(self.any_scalar()),
                };
                if self.random.percent(30) {
                    ty = ty.array(self.random.within(1..=4));
                }
                body += &format!("{}; ", self.typed_name(&ty, &format!("m{index}")));
                members.push(ty);
            }
            self.line(format!("typedef struct {name} {{ {body}}} {name};"));
            let shape = Struct { name, members };
            self.define_struct_observer(&shape);
            self.structs.push(Type::Struct(Rc::new(shape)));
        }
    }

    /// Each struct gets a global, so that a value of its type is always at hand.
    pub fn define_globals(&mut self) {
        let mut types = self.structs.clone();
        types.push(self.any_array());
        types.push(Type::Scalar(self.any_scalar()).array(self.random.within(4..=12)));
        for _ in 0..self.random.within(2..=4) {
            types.push(self.any_type());
        }
        let table = self.any_array();
        self.define_variable("static const ", "table", table, Kind::Addressable);
        self.random.shuffle(&mut types);
        for ty in types {
            let storage = self.random.pick(&["", "static "]);
            self.define_variable(storage, "g", ty, Kind::Addressable);
        }
    }

    pub fn declare_local(&mut self) {
        let (ty, kind) = (self.any_type(), self.local_kind());
        let is_private_scalar = kind == Kind::Private && ty.scalar().is_some();
        match self.random.below(27) {
            0..=3 => self.declare_pointer(),
            4 | 5 if !self.frame.is_pure => self.define_variable("static ", "s", ty, kind),
            6 => self.define_variable("const ", "c", ty, kind),
            7 if is_private_scalar => {
                let qualifier = self.random.pick(&["register ", "volatile "]);
                self.define_variable(qualifier, "v", ty, kind);
            }
            8 => {
                let (name, value) = (self.fresh_name("level"), self.random.pick(&["LOW", "HIGH"]));
                self.line(format!("enum Level {name} = {value};"));
                self.declare(Variable::new(&name, Type::Scalar(Scalar::Int), Kind::Private));
            }
            20..=23 => self.declare_stored_pointers(),
            24 => self.declare_view().unwrap_or_else(|| self.declare_union()),
            25 | 26 => self.declare_union(),
            9..=12 => self.declare_scalars(),
            _ => self.define_variable("", "v", ty, kind),
        }
    }

    /// Several scalars in one declaration, to compete for registers.
    pub fn declare_scalars(&mut self) {
        let scalar = self.any_scalar();
        let mut declarators = Vec::new();
        for _ in 0..self.random.within(2..=6) {
            let name = self.fresh_name("v");
            declarators.push(format!("{name} = {}", self.expr_for(scalar, 1)));
            self.sequence_point();
            self.declare(Variable::new(&name, Type::Scalar(scalar), Kind::Private));
        }
        self.line(format!("{} {};", scalar.name(), declarators.join(", ")));
    }

    pub fn local_kind(&mut self) -> Kind {
        if !self.frame.is_pure && self.random.percent(40) {
            Kind::Addressable
        } else {
            Kind::Private
        }
    }

    fn define_variable(&mut self, qualifiers: &str, prefix: &str, ty: Type, kind: Kind) {
        let is_static = self.source.nesting == 0 || qualifiers.contains("static");
        let is_const = qualifiers.contains("const");
        let name = self.fresh_name(prefix);
        let head = format!("{qualifiers}{}", self.typed_name(&ty, &name));
        if is_static && !is_const && self.random.percent(12) {
            self.line(format!("{head};"));
        } else {
            let value = self.initialiser(&ty, if is_static { Time::Compile } else { Time::Run }, 2);
            self.line(format!("{head} = {value};"));
        }
        // Two calls of a function share its statics, as they do the globals.
        let kind = if is_static { Kind::Addressable } else { kind };
        self.declare(Variable::new(&name, ty, kind).const_if(is_const));
    }

    fn initialiser(&mut self, ty: &Type, time: Time, depth: usize) -> String {
        match ty {
            Type::Scalar(scalar) if time == Time::Run => self.expr_for(*scalar, depth).to_string(),
            Type::Scalar(scalar) => self.constant_for(*scalar).to_string(),
            _ if self.random.percent(5) => self.random.pick(&["{0}", "{}"]).to_owned(),
            Type::Array(element, length) => self.array_initialiser(element, *length, time),
            Type::Struct(shape) => {
                let copies = time == Time::Run && self.random.percent(40);
                copies.then(|| self.value_of(ty, 1)).flatten().unwrap_or_else(|| {
                    let members = shape.members.iter().enumerate();
                    self.braces(members.map(|(i, ty)| (format!(".m{i}"), ty)).collect(), time)
                })
            }
        }
    }

    fn array_initialiser(&mut self, element: &Type, length: usize, time: Time) -> String {
        let is_byte = element.is_plain_integer() && element.scalar().map(Scalar::bits) == Some(8);
        match element {
            _ if is_byte && self.random.percent(40) => {
                format!("\"{}\"", &"Sphinx of black quartz"[..self.random.within(0..=length)])
            }
            // The braces around the rows may be left out.
            Type::Array(cell, width) if cell.scalar().is_some() && self.random.percent(25) => {
                let count = self.random.within(1..=length * width);
                let cells: Vec<_> = (0..count).map(|_| self.initialiser(cell, time, 0)).collect();
                format!("{{{}}}", cells.join(", "))
            }
            _ => self.braces((0..length).map(|i| (format!("[{i}]"), element)).collect(), time),
        }
    }

    /// A list that initialises some of `parts`, each of which is a designator and a type.
    fn braces(&mut self, parts: Vec<(String, &Type)>, time: Time) -> String {
        let mut order: Vec<usize> = (0..parts.len()).collect();
        if self.random.percent(25) {
            self.random.shuffle(&mut order);
        }
        // Lists of aggregates are cut short more often, as they grow long.
        if self.random.percent(if parts[0].1.scalar().is_some() { 25 } else { 60 }) {
            order.truncate(self.random.within(1..=parts.len()));
        }
        let mut next = 0;
        let mut items = Vec::new();
        for position in order {
            let (designator, ty) = &parts[position];
            let value = self.initialiser(ty, time, 0);
            if position == next && self.random.percent(90) {
                items.push(value);
            } else {
                items.push(format!("{designator} = {value}"));
            }
            next = position + 1;
        }
        format!("{{{}}}", items.join(", "))
    }
}
