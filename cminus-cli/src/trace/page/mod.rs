//! A trace as one web page. The run goes in as JSON, which page.js describes and draws.

use super::follow::{Action, follow};
use super::tracer::{Scope, Step, Tracer};
use crate::input::Loaded;
use crate::register::{RegisterCode, Style};
use cminus_listing::Listing;
use cminus_runtime::{Label, Verified};
use serde::Serialize;

#[derive(Serialize)]
struct Run<'a> {
    files: Vec<File<'a>>,
    /// For each Stack instruction, its file and line, unless it is the library's.
    origins: Vec<Option<(usize, u32)>>,
    stack: Vec<Row>,
    scopes: Vec<Scope>,
    steps: Vec<Step>,
    machines: Vec<Machine>,
    /// How many instructions optimised code runs. It keeps to no order, so it has only a total.
    optimised: Option<u64>,
    ending: String,
    finished: bool,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    lines: Vec<&'a str>,
}

/// An instruction, with the heading and labels above it, and the Stack instruction it is for.
#[derive(Serialize)]
struct Row {
    above: Vec<String>,
    text: String,
    at: u32,
}

#[derive(Serialize)]
struct Machine {
    name: &'static str,
    rows: Vec<Row>,
    actions: Vec<Vec<Action>>,
}

pub fn render(tracer: &mut Tracer, Loaded { verified, sources }: &Loaded) -> String {
    let scopes = tracer.scopes.clone();
    let steps = Vec::from_iter(std::iter::from_fn(|| tracer.step()));
    let files = sources.iter().map(|source| {
        let (last, _) = source.place(source.text.trim_end().len() as u32);
        File { name: &source.name, lines: (1..=last).map(|line| source.line(line).1).collect() }
    });
    let origin = |at| {
        let position = verified.code().position(Label(at))?;
        Some((sources.iter().position(|source| source.name == position.file)?, position.line))
    };
    let finished = matches!(tracer.outcome, Some(Ok(_)));
    let optimised = || RegisterCode::new(verified, Style::Register, true);
    let run = Run {
        files: files.collect(),
        origins: (0..verified.code().instrs.len() as u32).map(origin).collect(),
        stack: stack_rows(verified),
        scopes,
        machines: Style::ALL.map(|style| machine(style, &steps, tracer)).into(),
        steps,
        optimised: finished.then(|| optimised().count(&mut tracer.stepper.console.replay()).1),
        ending: tracer.ending(),
        finished,
    };
    // Without a `<`, no text of the user's can end the script element or start a comment in it.
    let json = serde_json::json!(run).to_string().replace('<', "\\u003c");
    include_str!("page.html")
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", concat!(include_str!("state.js"), include_str!("page.js")))
        .replace("/* run */", &json)
}

fn stack_rows(program: &Verified) -> Vec<Row> {
    let (listing, mut rows) = (Listing::new(program), Vec::new());
    for function in program.code().functions.iter() {
        let mut above = vec![match &*function.name {
            "" => ".program".into(),
            name => format!(".func {name}"),
        }];
        for at in function.instrs.clone().filter(|&at| program.depth_before(Label(at)).is_some()) {
            above.extend(listing.label(Label(at)).map(|number| format!("L{number}:")));
            let text = listing.instr(Label(at)).to_string();
            rows.push(Row { above: std::mem::take(&mut above), text, at });
        }
    }
    rows
}

fn machine(style: Style, steps: &[Step], tracer: &Tracer) -> Machine {
    let code = RegisterCode::new(tracer.program, style, false);
    let actions = follow(&code, steps, tracer);
    let rows =
        code.lines.into_iter().map(|it| Row { above: it.above, text: it.text, at: it.origin.0 });
    Machine { name: style.name(), rows: rows.collect(), actions }
}
