//! A trace as text: one line for each step.

use super::tracer::{Step, Tracer};
use clap::builder::styling::{AnsiColor, Style};
use cminus_listing::Listing;
use cminus_runtime::Label;
use std::io::{self, Write};

const HEADING: Style = Style::new().bold();
const QUIET: Style = Style::new().dimmed();
const CHANGED: Style = AnsiColor::Red.on_default().bold();
const OUTPUT: Style = AnsiColor::Green.on_default();

/// The widths of two columns. What is wider pushes the rest of its line along.
const INSTRUCTION: usize = 18;
const STACK: usize = 22;

pub fn write(tracer: &mut Tracer, out: &mut impl Write) -> io::Result<()> {
    let (listing, code) = (Listing::new(tracer.program), tracer.program.code());
    let headings = format!("{:INSTRUCTION$} {:STACK$} variables", "instruction", "stack");
    writeln!(out, "{HEADING} step  line  {headings}{HEADING:#}")?;
    for number in 1_usize.. {
        let Some(step) = tracer.step() else { break };
        let line = code.position(Label(step.at)).map_or("lib".into(), |it| it.line.to_string());
        let instr = listing.instr(Label(step.at)).to_string();
        let state = format!("{} {}", stack(&step), variables(&step, tracer));
        let text = format!("{QUIET}{number:>5} {line:>5}{QUIET:#}  {instr:INSTRUCTION$} {state}");
        writeln!(out, "{}", text.trim_end())?;
        if !step.output.is_empty() {
            writeln!(out, "{:13}{OUTPUT}prints {:?}{OUTPUT:#}", "", step.output)?;
        }
    }
    writeln!(out, "{}", tracer.ending())
}

/// A change has a star as well as a colour, so that it shows in a pipe.
fn marked(text: String, is_changed: bool) -> String {
    if is_changed { format!("{CHANGED}{text}*{CHANGED:#}") } else { text }
}

fn stack(step: &Step) -> String {
    let values = step.stack.iter().zip(1..);
    let values =
        values.map(|(it, depth)| marked(it.clone(), step.pushed && depth == step.stack.len()));
    let width = step.stack.join(" ").chars().count() + usize::from(step.pushed);
    Vec::from_iter(values).join(" ") + &" ".repeat(STACK.saturating_sub(width))
}

/// The globals, the variables of the innermost call, and any other that has just changed.
fn variables(step: &Step, tracer: &Tracer) -> String {
    let innermost = tracer.scopes.len() - 1;
    let cells =
        |scope: usize| (0..tracer.scopes[scope].cells.len()).map(move |place| (scope, place));
    let changed = Vec::from_iter(step.changes.iter().map(|&(scope, place, _)| (scope, place)));
    let others = changed.iter().copied().filter(|it| it.0 != 0 && it.0 != innermost);
    let shown = cells(0).chain(others).chain(cells(innermost)).map(|(scope, place)| {
        let (owner, cell) = (&tracer.scopes[scope], &tracer.scopes[scope].cells[place]);
        let is_near = scope == 0 || scope == innermost;
        let prefix = if is_near { String::new() } else { format!("{}:", owner.name) };
        marked(format!("{prefix}{}={}", cell.name, cell.value), changed.contains(&(scope, place)))
    });
    Vec::from_iter(shown).join(" ")
}
