//! Makes the output depend on what a program computes, by mixing values into the local `hash`.

use super::Generator;
use super::expressions::Expr;
use super::places::Kind;
use super::types::{Struct, Type};

impl Expr {
    /// The statement that mixes this value into the hash.
    pub fn mixed(&self) -> String {
        if self.ty.is_float() { format!("MIX(bits_of({self}));") } else { format!("MIX({self});") }
    }
}

/// The statement that mixes each scalar of `object` into the hash, and none of its padding.
pub fn observer(object: &str, ty: &Type) -> String {
    match ty {
        Type::Scalar(scalar) => Expr::new(*scalar, object).mixed(),
        Type::Struct(shape) => format!("hash = mix_{}(hash, {object});", shape.name),
        Type::Array(element, length) => {
            let i = ["i", "j", "k", "l", "m"][object.matches('[').count()];
            let body = observer(&format!("{object}[{i}]"), element);
            format!("for (int {i} = 0; {i} < {length}; {i}++) {body}")
        }
    }
}

impl Generator {
    pub fn define_struct_observer(&mut self, shape: &Struct) {
        let name = &shape.name;
        let members = shape.members.iter().enumerate();
        let body: Vec<_> = members.map(|(i, ty)| observer(&format!("s.m{i}"), ty)).collect();
        self.line(format!(
            "uint64_t mix_{name}(uint64_t hash, {name} s) {{ {} return hash; }}",
            body.join(" ")
        ));
    }

    /// Observes the variables of the scope from `first` on, each with the given chance.
    pub fn observe_from(&mut self, first: usize, percent: usize) {
        let statements: Vec<String> = self.scope[first..]
            .iter()
            .filter(|variable| !matches!(variable.kind, Kind::Expression { .. }))
            .filter(|_| self.random.percent(percent))
            .map(|variable| observer(&variable.name, &variable.ty))
            .collect();
        for row in statements.chunks(6) {
            self.line(row.join(" "));
        }
    }

    /// Observes the locals from `first` on, but for a few, so that some code is dead.
    pub fn observe_locals(&mut self, first: usize) {
        self.observe_from(first, 92);
    }
}
