//! Pointers to functions. Each is entered among the functions, under the expression that reads it.

use super::Generator;
use super::calls::Function;

impl Generator {
    /// Defines a table of the last two functions, which have one signature, and a way to call it.
    pub fn define_function_table(&mut self) {
        let [.., first, second] = &self.functions[..] else { unreachable!("two were defined") };
        let entries = format!("{}, &{}", first.name, second.name);
        let function = Function { cost: first.cost.max(second.cost), ..first.clone() };
        let [ty, table] = ["F", "calls"].map(|prefix| self.fresh_name(prefix));
        let prototype =
            self.scoped(|g| g.prototype(&Function { name: ty.clone(), ..function.clone() }));
        self.line(format!("typedef {prototype};"));
        let (definition, table) = match self.random.below(3) {
            0 => (format!("{ty} *{table}[] = {{{entries}}};"), table),
            1 => (format!("static {ty} *const {table}[2] = {{{entries}}};"), table),
            _ => (
                format!("struct {{ char tag; {ty} *all[2]; }} {table} = {{1, {{{entries}}}}};"),
                format!("{table}.all"),
            ),
        };
        self.line(definition);
        let name = self.random.pick(&[format!("{table}[1]"), format!("(**{table})")]);
        self.functions.push(Function { name, table: Some(table), ..function });
    }

    /// Calls a function that is chosen when the program runs.
    pub fn chosen_call(&mut self) -> Option<()> {
        let function = self.callable(|function| function.table.is_some())?;
        let table = function.table.as_deref()?;
        let name = if self.random.percent(50) {
            format!("{table}[{}]", self.purely(|g| g.index(2, 2)))
        } else {
            format!("({} ? {table}[0] : {table}[1])", self.purely(|g| g.condition(1)))
        };
        self.call_and_store(&Function { name, ..function });
        Some(())
    }
}
