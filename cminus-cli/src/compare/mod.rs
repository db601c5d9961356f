//! `cminus compare`.

mod table;

use crate::engine::Engine;
use crate::execution::{Outcome, Recording, Stepper};
use crate::input::{Loaded, Text};
use crate::register::{RegisterCode, Style};
use crate::{Failure, args, encoding};
use clap::ValueEnum;
use cminus::Buffer;
use cminus_listing::Listing;
use cminus_runtime::{FuncId, Label, Verified};
use serde::Serialize;

#[derive(Serialize)]
struct Comparison {
    result: i32,
    machines: Vec<Measures>,
    engines: Vec<Timing>,
}

#[derive(Serialize)]
struct Measures {
    machine: &'static str,
    instructions: usize,
    bytes: usize,
    executed: u64,
    /// The most that any function needs. Only the Stack machine has an operand stack.
    stack: Option<u32>,
    slots: u32,
}

#[derive(Serialize)]
struct Timing {
    engine: String,
    seconds: f64,
}

/// The run on the Stack machine, which every other must repeat.
struct Reference<'a> {
    loaded: &'a Loaded,
    console: Recording,
    result: i32,
    executed: u64,
}

pub fn compare(args: &args::Compare) -> Result<String, Failure> {
    let text = args.input.read()?;
    let loaded = text.load()?;
    let reference = Reference::run(&loaded).map_err(|it| loaded.stopped(&it))?;

    let mut machines = vec![stack_measures(&loaded.verified, reference.executed)];
    for style in Style::ALL {
        machines.push(reference.measure(style.name(), style, false)?);
    }
    machines.push(reference.measure("optimised", Style::Register, true)?);

    let is_timed = |engine: &&Engine| match args.engines[..] {
        [] => **engine != Engine::Tree || !text.is_listing,
        _ => args.engines.contains(engine),
    };
    let engines = Engine::value_variants().iter().filter(is_timed);
    let engines = engines.map(|&engine| reference.time(engine, &text)).collect::<Result<_, _>>()?;

    let comparison = Comparison { result: reference.result, machines, engines };
    Ok(match args.json {
        true => serde_json::to_string_pretty(&comparison).map_err(std::io::Error::from)? + "\n",
        false => comparison.to_string(),
    })
}

fn stack_measures(program: &Verified, executed: u64) -> Measures {
    let code = program.code();
    let listing = Listing::new(program);
    let all = (0..code.instrs.len() as u32).map(Label);
    let reached = all.filter(|&at| program.depth_before(at).is_some());
    let frames = (0..code.functions.len() as u32).map(|id| program.frame(FuncId(id)));
    Measures {
        machine: "stack",
        instructions: reached.clone().count(),
        bytes: reached.map(|at| encoding::stack_size(code, listing.pointers(), at)).sum(),
        executed,
        stack: frames.clone().map(|frame| frame.stack).max(),
        slots: frames.map(|frame| frame.slots).max().unwrap_or(0),
    }
}

impl<'a> Reference<'a> {
    fn run(loaded: &'a Loaded) -> Result<Self, cminus::Error> {
        let mut stepper = Stepper::new(&loaded.verified)?;
        let mut executed = u64::from(stepper.next_instruction().is_some());
        loop {
            match stepper.step().transpose()? {
                Some(result) => {
                    return Ok(Self { loaded, console: stepper.console, result, executed });
                }
                None => executed += 1,
            }
        }
    }

    fn measure(
        &self,
        name: &'static str,
        style: Style,
        optimise: bool,
    ) -> Result<Measures, Failure> {
        let code = RegisterCode::new(&self.loaded.verified, style, optimise);
        let mut console = self.console.replay();
        let (outcome, executed) = code.count(&mut console);
        self.confirm(name, outcome, &console)?;
        Ok(Measures {
            machine: name,
            instructions: code.lines.len(),
            bytes: code.lines.iter().map(|line| line.bytes).sum(),
            executed,
            stack: None,
            slots: code.slots,
        })
    }

    fn time(&self, engine: Engine, text: &Text) -> Result<Timing, Failure> {
        let name =
            engine.to_possible_value().map(|it| it.get_name().to_string()).unwrap_or_default();
        let mut console = self.console.replay();
        let ended = engine.run(text, &mut console, None)?;
        self.confirm(&name, ended.outcome, &console)?;
        Ok(Timing { engine: name, seconds: ended.time.as_secs_f64() })
    }

    /// No figure is given for a run that went wrong.
    fn confirm(&self, name: &str, outcome: Outcome, console: &Buffer) -> Result<(), Failure> {
        let result = outcome.map_err(|error| self.loaded.stopped(&error))?;
        if result != self.result || console.output() != self.console.output.output() {
            let fault =
                format!("`{name}` disagrees with the Stack machine, which is a bug in cminus");
            return Err(Failure::Other(fault));
        }
        Ok(())
    }
}
