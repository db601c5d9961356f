//! Definitions of macros, helpers, recursive functions and `main`.

use super::Generator;
use super::calls::{Convention, Function, Passed};
use super::effects::MEMORY;
use super::operators::converted;
use super::places::{Kind, Variable};
use super::types::{Scalar, Type};

/// About how many statements a function may run before it stops calling others.
const COST_LIMIT: usize = 4000;

/// The line after which no further function is begun, but for `main`.
const LAST_FUNCTION_LINE: usize = 56;

/// What is known about the function being written.
#[derive(Default)]
pub struct Frame {
    pub is_pure: bool,
    pub result: Option<Passed>,
    pub may_return_early: bool,
    /// How many variables of the scope are globals or parameters.
    pub outer_variables: usize,
    /// The line by which its statements should be winding up.
    pub last_line: usize,
    /// How often the current statement may run in one call from outside.
    pub repeats: usize,
    pub cost: usize,
    /// The jumps that are possible from here, such as `break` and `goto done3`.
    pub exits: Vec<String>,
    /// The line that declares the counters, which is one that no `goto` skips.
    pub first_line: usize,
}

impl Frame {
    pub fn can_afford(&self, cost: usize) -> bool {
        self.cost + cost * self.repeats <= COST_LIMIT
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Recursion {
    Single,
    Double,
    Tail,
}

impl Generator {
    pub fn spend(&mut self, cost: usize) {
        self.frame.cost += cost * self.frame.repeats;
    }

    pub fn define_functions(&mut self) {
        self.define_macro();
        for _ in 0..self.random.within(1..=2) {
            let function = self.any_signature(Convention::Plain, 3);
            self.define_helper(function.clone());
            if self.random.percent(50) {
                let name = self.fresh_name("f");
                self.define_helper(Function { name, ..function });
                self.define_function_table();
            }
        }
        while self.source.line_count() < LAST_FUNCTION_LINE {
            if self.random.percent(35) {
                self.define_recursive();
            } else {
                self.define_plain();
            }
        }
    }

    pub fn define_main(&mut self, seed: u64) {
        self.enter(false, None, 1);
        self.open("int main(void)");
        self.begin_body("uint64_t hash = 0;", 16);
        self.frame.may_return_early = false;
        self.call_operator_table(seed);
        self.declare_scalars();
        self.items();
        for function in self.functions.clone() {
            self.declare_result(&function, None);
        }
        self.print();
        self.line("SHOW(hash, x);");
        self.observe_from(0, 100);
        self.observe_container();
        self.line("SHOW(hash, u); SHOW(checksum, X);");
        self.line("return 0;");
        self.close();
    }

    /// `return`, with whatever makes the caller's results depend on `hash`.
    pub fn return_statement(&mut self) -> String {
        self.sequence_point();
        let ty = match self.frame.result.clone() {
            Some(Passed::Value(Type::Scalar(ty))) if self.frame.is_pure => ty,
            _ => return format!("{{ checksum += hash; {} }}", self.plain_return()),
        };
        match ty {
            Scalar::Bool => format!("return (hash + {}) & 1;", self.integer(2)),
            _ if ty.is_float() => format!("return (int16_t)hash + {};", self.expr(2)),
            _ => format!("return hash + {};", self.integer(2)),
        }
    }

    fn plain_return(&mut self) -> String {
        self.sequence_point();
        let value = match self.frame.result.clone() {
            None => return "return;".to_owned(),
            Some(Passed::Value(Type::Scalar(ty))) => Some(self.expr_for(ty, 2).to_string()),
            Some(Passed::Value(ty)) => self.purely(|g| g.value_of(&ty, 1)),
            Some(Passed::Pointer(span)) => self.address_among(self.frame.outer_variables, &span),
        };
        format!("return {};", value.expect("a global has the result's type"))
    }

    fn define_macro(&mut self) {
        let [a, b, result] = [(); 3].map(|()| self.any_scalar());
        let name = self.fresh_name("MACRO");
        self.enter(true, None, 1);
        let body = self.scoped(|g| {
            for (parameter, ty) in [("a", a), ("b", b)] {
                let (text, reads) = (format!("({})({parameter})", ty.name()), 0);
                g.declare(Variable::new(&text, Type::Scalar(ty), Kind::Expression { reads }));
            }
            converted(g.expr(2), result)
        });
        self.line(format!("#define {name}(a, b) ({body})"));
        let passed = |ty| Passed::Value(Type::Scalar(ty));
        self.functions.push(Function {
            name,
            parameters: vec![passed(a), passed(b)],
            result: Some(passed(result)),
            convention: Convention::Macro,
            is_pure: true,
            cost: 1,
            table: None,
        });
    }

    /// A function of one line, which invites inlining.
    fn define_helper(&mut self, function: Function) {
        self.define(function, 1, |g, header| {
            let mut body = Vec::new();
            if g.random.percent(40) {
                body.push(format!("if ({}) {}", g.condition(1), g.plain_return()));
            }
            for _ in 0..g.random.below(3) {
                g.sequence_point();
                body.extend(g.assignment(1).map(|assignment| format!("{assignment};")));
            }
            body.push(g.plain_return());
            g.line(format!("{header} {{ {} }}", body.join(" ")));
        });
    }

    fn define_plain(&mut self) {
        let most_parameters = self.random.pick(&[3, 4, 10]);
        let function = self.any_signature(Convention::Plain, most_parameters);
        let globals = self.scope.len();
        self.define(function, 1, |g, header| {
            g.open(header);
            let lines = g.random.within(3..=14);
            g.begin_body("uint64_t hash = 0;", lines);
            g.items();
            g.observe_locals(globals);
            let last = g.return_statement();
            g.line(last);
            g.close();
        });
    }

    /// A function that calls itself, or two that call each other.
    fn define_recursive(&mut self) {
        let shape = self.random.pick(&[Recursion::Single, Recursion::Double, Recursion::Tail]);
        let (max_depth, activations) = match shape {
            Recursion::Double => (3, 15),
            Recursion::Single | Recursion::Tail => (7, 8),
        };
        let first = self.any_signature(Convention::Recursive { max_depth }, 4);
        if self.random.percent(70) {
            return self.define_recursion(first.clone(), &first, shape, activations);
        }
        let name = self.fresh_name("f");
        let second = Function { name, ..first.clone() };
        let prototype = self.scoped(|g| g.header(&second));
        self.line(prototype + ";");
        self.define_recursion(first.clone(), &second, shape, activations);
        // Were the second free to call the first at any depth, the two might never end.
        let mut first = self.functions.pop().expect("it was just defined");
        self.define_recursion(second, &first, shape, activations);
        first.cost = self.frame.cost;
        self.functions.push(first);
    }

    fn define_recursion(
        &mut self,
        function: Function,
        callee: &Function,
        shape: Recursion,
        activations: usize,
    ) {
        let globals = self.scope.len();
        let each_step = Function { cost: 0, ..callee.clone() };
        self.define(function, activations, |g, header| {
            g.frame.cost = callee.cost;
            g.open(header);
            let base_case = format!("if (depth <= 0) {}", g.return_statement());
            g.begin_body(&base_case, 4);
            g.declare_scalars();
            g.items();
            if shape == Recursion::Tail {
                g.observe_locals(globals);
                let call = g.whole_call(&each_step, Some("depth - 1"));
                let keyword = if callee.result.is_some() { "return " } else { "" };
                g.line(format!("{keyword}{call};"));
            } else {
                g.declare_result(&each_step, Some("depth - 1"));
                g.statement();
                if shape == Recursion::Double {
                    g.declare_result(&each_step, Some("depth / 2"));
                }
                g.observe_locals(globals);
                let last = g.return_statement();
                g.line(last);
            }
            g.close();
        });
    }

    fn define(&mut self, function: Function, repeats: usize, body: impl FnOnce(&mut Self, String)) {
        self.enter(function.is_pure, function.result.clone(), repeats);
        self.scoped(|g| {
            let header = g.header(&function);
            g.frame.outer_variables = g.scope.len();
            body(g, header);
        });
        let cost = self.frame.cost + repeats;
        self.functions.push(Function { cost, ..function });
    }

    fn enter(&mut self, is_pure: bool, result: Option<Passed>, repeats: usize) {
        self.frame = Frame { is_pure, result, repeats, ..Frame::default() };
        self.effects.frozen = if is_pure { MEMORY } else { 0 };
    }

    fn begin_body(&mut self, first_statement: &str, lines: usize) {
        self.frame.first_line = self.source.line_count();
        self.frame.last_line = self.frame.first_line + lines;
        self.frame.may_return_early = true;
        self.line(first_statement);
    }
}
