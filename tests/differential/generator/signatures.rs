//! The parameters and results of functions.

use super::Generator;
use super::calls::{Convention, Function, Passed};
use super::places::{Kind, Variable};
use super::types::{Scalar, Type};

impl Generator {
    pub fn any_signature(&mut self, convention: Convention, most_parameters: usize) -> Function {
        let mut parameters = Vec::new();
        for _ in 0..self.random.within(0..=most_parameters) {
            parameters.push(match parameters.last() {
                // Two pointers of one type are likely to alias.
                Some(Passed::Pointer(span)) if self.random.percent(50) => {
                    Passed::Pointer(span.clone())
                }
                _ if self.random.percent(30) => Passed::Pointer(self.any_span()),
                _ => Passed::Value(self.any_value_type()),
            });
        }
        let result = match self.random.below(8) {
            0 => None,
            1 if convention == Convention::Plain => {
                let pointers = parameters.iter().filter(|p| matches!(p, Passed::Pointer(_)));
                let like_a_parameter = self.random.pick_any(pointers).cloned();
                like_a_parameter.or_else(|| Some(Passed::Pointer(self.any_span())))
            }
            2 => Some(Passed::Value(self.random.pick(&self.structs))),
            _ => Some(Passed::Value(Type::Scalar(self.any_scalar()))),
        };
        // Only a scalar result can carry the hash out without the global `checksum`.
        let returns_scalar = matches!(result, Some(Passed::Value(Type::Scalar(_))));
        Function {
            name: self.fresh_name("f"),
            parameters,
            result,
            convention,
            is_pure: returns_scalar && self.random.percent(55),
            cost: 0,
            table: None,
        }
    }

    /// The head of a definition or prototype. This declares the parameters.
    pub fn header(&mut self, function: &Function) -> String {
        let storage = match function.convention {
            // A prototype and its definition have to agree.
            Convention::Recursive { .. } => "",
            _ => self.random.pick(&["", "static ", "static inline "]),
        };
        format!("{storage}{}", self.prototype(function))
    }

    /// The same, without a storage class.
    pub fn prototype(&mut self, function: &Function) -> String {
        let mut parameters = Vec::new();
        if let Convention::Recursive { max_depth } = function.convention {
            let (ty, limit) = (Type::Scalar(Scalar::Int), max_depth + 1);
            self.declare(Variable::new("depth", ty, Kind::Counter { limit }));
            parameters.push("int depth, uint64_t hash".to_owned());
        }
        for parameter in &function.parameters {
            parameters.push(self.declare_parameter(parameter, function));
        }
        if parameters.is_empty() {
            parameters.push("void".to_owned());
        }
        let declarator = format!("{}({})", function.name, parameters.join(", "));
        match &function.result {
            None => format!("void {declarator}"),
            Some(Passed::Value(ty)) => self.typed_name(ty, &declarator),
            Some(Passed::Pointer(span)) => self.typed_pointer(span, &declarator),
        }
    }

    fn declare_parameter(&mut self, parameter: &Passed, function: &Function) -> String {
        let name = self.fresh_name("a");
        match parameter {
            Passed::Value(ty) => {
                // A returned pointer must not lead to a parameter.
                let kind = match function.result {
                    Some(Passed::Pointer(_)) => Kind::Private,
                    _ => self.local_kind(),
                };
                self.declare(Variable::new(&name, ty.clone(), kind));
                self.typed_name(ty, &name)
            }
            Passed::Pointer(span) => {
                self.declare(span.variable(&name, Kind::Pointer));
                if span.length > 1 && self.random.percent(50) {
                    let array = self.typed_name(&span.element, &format!("{name}[]"));
                    format!("{}{array}", span.qualifier())
                } else {
                    self.typed_pointer(span, &name)
                }
            }
        }
    }
}
