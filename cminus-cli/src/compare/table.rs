//! A comparison as two tables.

use super::{Comparison, Measures, Timing};
use clap::builder::styling::Style;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

const HEADING: Style = Style::new().bold();

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let on_stack = self.machines[0].executed;
        let machine = |it: &Measures| {
            let share = (100 * it.executed + on_stack / 2).checked_div(on_stack);
            [
                it.machine.into(),
                grouped(it.instructions as u64),
                grouped(it.bytes as u64),
                grouped(it.executed),
                share.map_or("-".into(), |share| format!("{share}%")),
                it.stack.map_or("-".into(), |depth| depth.to_string()),
                it.slots.to_string(),
            ]
        };
        let headings =
            ["machine", "instructions", "bytes", "executed", "of stack", "depth", "slots"];
        table(f, headings, self.machines.iter().map(machine).collect())?;
        writeln!(f)?;
        let engine = |it: &Timing| {
            [it.engine.clone(), format!("{:.1?}", Duration::from_secs_f64(it.seconds))]
        };
        table(f, ["engine", "time"], self.engines.iter().map(engine).collect())
    }
}

/// The first column is aligned to the left, and the rest to the right.
fn table<const N: usize>(
    f: &mut Formatter,
    headings: [&str; N],
    rows: Vec<[String; N]>,
) -> fmt::Result {
    let rows = [vec![headings.map(String::from)], rows].concat();
    let widths: [_; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for (index, row) in rows.iter().enumerate() {
        let style = if index == 0 { HEADING } else { Style::new() };
        write!(f, "{style}{:<1$}", row[0], widths[0])?;
        row.iter()
            .zip(widths)
            .skip(1)
            .try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
        writeln!(f, "{style:#}")?;
    }
    Ok(())
}

/// `1,234,567`
fn grouped(n: u64) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", grouped(n / 1000), n % 1000) }
}
