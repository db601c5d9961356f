//! Blocks, and the statements that neither loop nor jump.

use super::Generator;
use super::observation::observer;
use super::places::Kind;
use super::types::Type;

/// A kind of statement, which writes nothing and gives `None` where it is ruled out.
type Form = fn(&mut Generator) -> Option<()>;

const ONE_LINE_FORMS: [(usize, Form); 16] = [
    (30, Generator::assignment_statement),
    (3, Generator::increment_statement),
    (10, Generator::observed_expression),
    (9, Generator::conditional_assignment),
    (5, Generator::struct_copy),
    (9, Generator::call_statement),
    (7, Generator::chosen_call),
    (14, Generator::container_statement),
    (8, Generator::aim_pointer),
    (3, Generator::step_through),
    (14, Generator::conditional_exit),
    (3, Generator::early_return),
    (6, Generator::memory_statement),
    (2, Generator::string_statement),
    (4, Generator::print_statement),
    (2, Generator::loop_around_trap),
];

const COMPOUND_FORMS: [(usize, Form); 10] = [
    (9, Generator::if_statement),
    (12, Generator::for_loop),
    (6, Generator::while_loop),
    (5, Generator::walk),
    (7, Generator::heap_block),
    (1, Generator::null_test),
    (4, Generator::switch),
    (2, Generator::goto_forwards),
    (2, Generator::goto_backwards),
    (3, Generator::goto_inwards),
];

const MAX_NESTING: usize = 4;

impl Generator {
    /// Declarations and statements, until the function has used up its lines.
    pub fn items(&mut self) {
        self.item();
        while self.has_room() {
            self.item();
        }
    }

    /// The contents of a pair of braces.
    pub fn block(&mut self) {
        self.scoped(|g| {
            let first = g.scope.len();
            if g.has_room() && g.random.percent(35) {
                g.declare_local();
            }
            g.statements();
            g.observe_locals(first);
        });
    }

    /// These declare nothing, so a jump may pass over them.
    pub fn statements(&mut self) {
        self.statement();
        while self.has_room() && self.random.percent(55) {
            self.statement();
        }
    }

    pub fn statement(&mut self) {
        self.spend(1);
        let may_nest = self.has_room() && self.source.nesting <= MAX_NESTING;
        loop {
            let form = if may_nest && self.random.percent(33) {
                self.random.weighted(&COMPOUND_FORMS)
            } else {
                self.random.weighted(&ONE_LINE_FORMS)
            };
            if form(self).is_some() {
                return;
            }
            self.sequence_point();
        }
    }

    pub fn has_room(&self) -> bool {
        self.source.line_count() < self.frame.last_line
    }

    fn item(&mut self) {
        if self.random.percent(25) {
            self.declare_local();
        } else {
            self.statement();
        }
    }

    fn assignment_statement(&mut self) -> Option<()> {
        let depth = self.random.within(1..=3);
        let assignment = self.assignment(depth)?;
        self.line(format!("{assignment};"));
        Some(())
    }

    fn increment_statement(&mut self) -> Option<()> {
        let increment = self.increment(1)?;
        self.line(format!("{increment};"));
        Some(())
    }

    fn observed_expression(&mut self) -> Option<()> {
        let value = self.expr(3);
        self.line(value.mixed());
        Some(())
    }

    /// An `if` that an optimiser may turn into a selection.
    fn conditional_assignment(&mut self) -> Option<()> {
        let place = if self.random.percent(70) {
            self.place(|v, _| v.kind == Kind::Private && !v.is_const && v.ty.scalar().is_some())
        } else {
            self.writable_place(|ty| ty.scalar().is_some())
        }?;
        let (ty, target) = (place.ty.scalar()?, self.lvalue(&place, 0));
        let (test, yes, no) =
            self.purely(|g| (g.condition(1), g.expr_for(ty, 1), g.expr_for(ty, 0)));
        let statement = match self.random.below(4) {
            0 => format!("if ({test}) {target} = {yes}; else {target} = {no};"),
            1 => format!("if ({no} > {target}) {target} = {no};"),
            _ => format!("if ({test}) {target} = {yes};"),
        };
        self.line(statement);
        Some(())
    }

    fn struct_copy(&mut self) -> Option<()> {
        let place = self.writable_place(|ty| matches!(ty, Type::Struct(_)))?;
        let (target, value) =
            self.storing(place.regions, |g| (g.lvalue(&place, 1), g.value_of(&place.ty, 1)));
        let copy = format!("{target} = {}", value?);
        if self.random.percent(25) {
            self.line(observer(&copy, &place.ty));
        } else {
            self.line(copy + ";");
        }
        Some(())
    }

    fn if_statement(&mut self) -> Option<()> {
        let test = self.condition(2);
        self.open(format!("if ({test})"));
        self.block();
        if self.random.percent(50) {
            self.open_else();
            self.block();
        }
        self.close();
        Some(())
    }
}
