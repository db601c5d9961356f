//! Calls of the functions and macros defined so far.

use super::Generator;
use super::effects::MEMORY;
use super::expressions::Expr;
use super::operators::{convertible, may_overflow};
use super::places::{Kind, Variable};
use super::pointers::Span;
use super::types::Type;

/// What passes into or out of a function.
#[derive(Clone)]
pub enum Passed {
    Value(Type),
    Pointer(Span),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    Plain,
    /// It may evaluate an argument any number of times.
    Macro,
    /// It takes `int depth, uint64_t hash` before its other parameters.
    Recursive {
        max_depth: usize,
    },
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Passed>,
    pub result: Option<Passed>,
    pub convention: Convention,
    /// A pure function may read all of `MEMORY`. Any other may write it too.
    pub is_pure: bool,
    /// About how many statements one call runs, at most.
    pub cost: usize,
    /// The array of two pointers that it is one of.
    pub table: Option<String>,
}

impl Generator {
    /// A call, and if need be the way from its result to a scalar.
    pub fn call_expression(&mut self, depth: usize) -> Option<Expr> {
        let function = self.callable(|function| function.result.is_some())?;
        let mut text = self.call(&function, depth)?;
        let mut ty = match function.result? {
            Passed::Value(ty) => ty,
            Passed::Pointer(span) => span.element.array(span.length),
        };
        loop {
            (text, ty) = match ty {
                Type::Scalar(scalar) => return Some(Expr::new(scalar, text)),
                Type::Array(element, length) => {
                    (format!("{text}[{}]", self.random.below(length)), Type::clone(&element))
                }
                Type::Struct(shape) => {
                    let member = self.random.below(shape.members.len());
                    (format!("{text}.m{member}"), shape.members[member].clone())
                }
            };
        }
    }

    /// A value that can be assigned to the scalar or struct type `ty`.
    pub fn value_of(&mut self, ty: &Type, depth: usize) -> Option<String> {
        if let Some(scalar) = ty.scalar() {
            return Some(self.expr_for(scalar, depth).to_string());
        }
        let returns_it = |f: &Function| matches!(&f.result, Some(Passed::Value(t)) if t == ty);
        match self.callable(returns_it) {
            Some(function) if depth > 0 && self.random.percent(50) => {
                self.call(&function, depth - 1)
            }
            _ if depth > 0 && self.random.percent(20) => {
                let test = self.condition(1);
                Some(format!("({test} ? {} : {})", self.value_of(ty, 0)?, self.value_of(ty, 0)?))
            }
            _ => {
                let place = self.readable_place(|candidate| candidate == ty)?;
                Some(self.lvalue(&place, depth))
            }
        }
    }

    pub fn call_statement(&mut self) -> Option<()> {
        let function = self.callable(|_| true)?;
        self.call_and_store(&function);
        Some(())
    }

    pub fn call_and_store(&mut self, function: &Function) {
        let call = self.whole_call(function, None);
        match &function.result {
            Some(Passed::Value(ty)) => self.store_result(&call, ty),
            _ => self.line(format!("{call};")),
        }
    }

    /// Calls `function`, and keeps any result in a new variable.
    pub fn declare_result(&mut self, function: &Function, depth: Option<&str>) {
        let (call, name) = (self.whole_call(function, depth), self.fresh_name("r"));
        let (head, variable) = match &function.result {
            None => return self.line(format!("{call};")),
            Some(Passed::Value(ty)) => {
                (self.typed_name(ty, &name), Variable::new(&name, ty.clone(), Kind::Private))
            }
            Some(Passed::Pointer(span)) => {
                (self.typed_pointer(span, &name), span.variable(&name, Kind::Pointer))
            }
        };
        self.line(format!("{head} = {call};"));
        self.declare(variable);
    }

    /// A call that begins a full expression, and so cannot be ruled out.
    /// A recursive call passes its own `depth`.
    pub fn whole_call(&mut self, function: &Function, depth: Option<&str>) -> String {
        self.spend(function.cost);
        let arguments = self.purely(|g| g.arguments(function, depth, 1));
        let arguments = arguments.expect("nothing was written, so all is readable");
        format!("{}({arguments})", function.name)
    }

    /// Stores to a place that the call itself may change. C defines this, as long as the call
    /// cannot change which place it is.
    fn store_result(&mut self, call: &str, ty: &Type) {
        self.sequence_point();
        let suits = |other: &Type| other == ty || ty.scalar().and(other.scalar()).is_some();
        let Some(place) = self.writable_place(suits) else {
            return self.line(format!("(void){call};"));
        };
        self.effects.writes = MEMORY;
        let target = self.purely(|g| g.lvalue(&place, 1));
        match (ty.scalar(), place.ty.scalar()) {
            (Some(from), Some(to)) if may_overflow(from, to) => {
                self.line(format!("{target} = {};", convertible(Expr::new(from, call), to)));
            }
            (Some(_), Some(_)) => {
                let op = self.random.pick(&["=", "+=", "-=", "*="]);
                self.line(format!("{target} {op} {call};"));
            }
            _ => self.line(format!("{target} = {call};")),
        }
    }

    pub fn callable(&mut self, suits: impl Fn(&Function) -> bool) -> Option<Function> {
        let (effects, frame) = (self.effects, &self.frame);
        let candidates = self.functions.iter().filter(|function| {
            let is_allowed =
                if function.is_pure { effects.may_read(MEMORY) } else { effects.may_write(MEMORY) };
            is_allowed && frame.can_afford(function.cost) && suits(function)
        });
        self.random.pick_any(candidates).cloned()
    }

    /// The body runs after the arguments, so it is free to interfere with them.
    fn call(&mut self, function: &Function, depth: usize) -> Option<String> {
        self.spend(function.cost);
        let arguments = match function.convention {
            Convention::Macro => self.purely(|g| g.arguments(function, None, 0)),
            _ => self.arguments(function, None, depth.min(1)),
        }?;
        self.effects.reads |= MEMORY;
        if !function.is_pure {
            self.effects.writes |= MEMORY;
        }
        Some(format!("{}({arguments})", function.name))
    }

    fn arguments(
        &mut self,
        function: &Function,
        own_depth: Option<&str>,
        depth: usize,
    ) -> Option<String> {
        let mut arguments = Vec::new();
        if let Convention::Recursive { max_depth } = function.convention {
            arguments.push(match own_depth {
                Some(own_depth) => format!("{own_depth}, hash"),
                None if self.random.percent(50) => format!("{max_depth}, 1"),
                None => format!("{}, 2", self.index(max_depth + 1, depth)),
            });
        }
        for parameter in &function.parameters {
            arguments.push(match parameter {
                Passed::Value(ty) => self.value_of(ty, depth)?,
                Passed::Pointer(span) => self.address(span),
            });
        }
        Some(arguments.join(", "))
    }
}
