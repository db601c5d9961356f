//! Loops, each of which counts up or down to a small bound.

use super::Generator;
use super::places::{Kind, Variable};
use super::types::{Scalar, Type};

/// How often one statement may run in a call of its function.
const MAX_REPEATS: usize = 150;

pub fn counter(name: &str, ty: Scalar, limit: usize) -> Variable {
    Variable::new(name, Type::Scalar(ty), Kind::Counter { limit })
}

impl Generator {
    pub fn affordable_trips(&self, wanted: usize) -> usize {
        wanted.min(MAX_REPEATS / self.frame.repeats)
    }

    pub fn any_trips(&mut self) -> usize {
        let wanted = self.random.pick(&[1, 2, 3, 3, 4, 4, 5, 8, 17]);
        self.affordable_trips(wanted)
    }

    /// Declares an `int` at the top of the function, and sets it to zero here.
    pub fn start_counter(&mut self) -> String {
        let name = self.fresh_name("n");
        self.source.append_to_line(self.frame.first_line, &format!(" int {name};"));
        self.line(format!("{name} = 0;"));
        name
    }

    /// Generates code that runs up to `trips` times, with `variable` in scope.
    pub fn repeated(&mut self, trips: usize, variable: Variable, body: impl FnOnce(&mut Self)) {
        let outer_repeats = self.frame.repeats;
        self.frame.repeats *= trips;
        self.scoped(|g| {
            g.declare(variable);
            body(g);
        });
        self.frame.repeats = outer_repeats;
    }

    pub fn loop_body(&mut self, trips: usize, variable: Variable, body: impl FnOnce(&mut Self)) {
        self.with_exits(&["break", "continue"], |g| g.repeated(trips, variable, body));
    }

    pub fn for_loop(&mut self) -> Option<()> {
        let (trips, i) = (self.any_trips(), self.fresh_name("i"));
        let ty = match self.any_scalar() {
            ty if ty.is_plain_integer() && self.random.percent(40) => ty,
            _ => Scalar::Int,
        };
        let bound = self.loop_bound(trips);
        let clauses = match self.random.below(8) {
            0 => format!("{i} = {bound}; {i}-- > 0;"),
            1 if !ty.is_unsigned() => format!("{i} = {}; {i} >= 0; --{i}", trips - 1),
            2 => format!("{i} = 0; {i} < {bound}; {i} += 2"),
            3 => format!("{i} = {bound}; {i} <= {}; {i}++", trips - 1),
            4 => {
                let step = self.increment(0).map_or(String::new(), |step| format!(", {step}"));
                format!("{i} = 0; {i} != {trips}; {i}++{step}")
            }
            _ => format!("{i} = 0; {i} < {bound}; {i}++"),
        };
        self.open(format!("for ({} {clauses})", ty.name()));
        self.loop_body(trips, counter(&i, ty, trips), Self::block);
        self.close();
        Some(())
    }

    /// The counter moves before or in the test, so that `continue` cannot skip it.
    pub fn while_loop(&mut self) -> Option<()> {
        let (trips, n) = (self.any_trips(), self.start_counter());
        let variable = counter(&n, Scalar::Int, trips);
        let bound = self.loop_bound(trips);
        let test = match self.random.below(3) {
            0 => format!("++{n} < {bound} && {}", self.condition(1)),
            _ => format!("++{n} < {bound}"),
        };
        let mut trailer = String::new();
        match self.random.below(5) {
            0 | 1 => self.open(format!("while ({test})")),
            2 => {
                let header = self.random.pick(&["for (;;)", "while (true)"]);
                self.open(header);
                self.line(format!("if (!({test})) break;"));
            }
            _ => {
                self.open("do");
                trailer = format!(" while ({test});");
            }
        }
        self.loop_body(trips, variable, Self::block);
        self.close_with(&trailer);
        Some(())
    }

    /// A loop with an invariant division, which is never reached if it would trap.
    pub fn loop_around_trap(&mut self) -> Option<()> {
        let (dividend, divisor) = self.purely(|g| (g.integer(0), g.integer(0)));
        let quotient = format!("MIX({dividend} / d + i);");
        let looped = self.random.pick(&[
            format!("for (int i = 0; i < d; i++) {quotient}"),
            format!("for (int i = 0; i < 3; i++) if (d > 0) {quotient}"),
            format!("for (int i = 0; i < 3; i++) {{ MIX(i); if (d <= 0) break; {quotient} }}"),
        ]);
        self.line(format!("{{ int d = {divisor} % 3; {looped} }}"));
        Some(())
    }

    /// A value in `0..=trips`, which may change while the loop runs.
    fn loop_bound(&mut self, trips: usize) -> String {
        if self.random.percent(50) {
            return trips.to_string();
        }
        let outer_repeats = self.frame.repeats;
        self.frame.repeats *= trips;
        let bound = self.index(trips + 1, 2);
        self.frame.repeats = outer_repeats;
        bound
    }
}
