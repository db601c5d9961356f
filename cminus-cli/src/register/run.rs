//! Runs register code on the engine's VM: as it is, counted, or watched.
//!
//! A probe is a call to an import that the program does not have, which the host here answers.

use super::{Line, Register, RegisterCode};
use crate::execution::{self, Observer, Outcome};
use cminus_engine::ir::{Inst, Kind, Operand, Outside, Program};
use cminus_engine::{Supply, Threaded, Vm};
use cminus_runtime::{Console, FuncId, ImportId, MAX_DEPTH, Primitive, TrapKind, World};
use std::collections::HashMap;
use std::ops::ControlFlow;

/// What a watcher sees.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// A call has begun.
    Enter,
    /// The line with this number is about to run.
    Line(usize),
    /// That line ends its call.
    Leave,
    /// A register has a new value.
    Assign(&'a Register),
}

/// For a function, a block and a place in it: the arguments of each probe that goes there.
type Probes = HashMap<(FuncId, usize, usize), Vec<Vec<Operand>>>;

impl RegisterCode<'_> {
    pub fn run(&self, console: &mut dyn Console, fuel: Option<u64>) -> Outcome {
        self.execute(&Probes::new(), console, fuel, |_| Ok(()))
    }

    /// Runs it, and gives the number of lines that ran.
    pub fn count(&self, console: &mut dyn Console) -> (Outcome, u64) {
        // One probe serves for lines that run together, unless one of them may end the program.
        let run_together = |a: &Line, b: &Line| {
            let may_exit = |inst: &Inst| {
                matches!(
                    inst.kind,
                    Kind::Call(_)
                        | Kind::CallPointer(_)
                        | Kind::Outside(Outside::Primitive(Primitive::Exit))
                )
            };
            (a.function, a.block) == (b.function, b.block) && !self.insts(a).iter().any(may_exit)
        };
        let probes = self.lines.chunk_by(run_together).map(|lines| {
            let place = (lines[0].function, lines[0].block, lines[0].insts.start);
            (place, vec![vec![Operand::Const(lines.len() as u64)]])
        });
        let mut count = 0;
        let outcome = self.execute(&probes.collect(), console, None, |args| {
            count += args[0];
            Ok(())
        });
        (outcome, count)
    }

    /// Runs it until it ends or `watcher` has seen enough. An assignment comes with its word.
    pub fn watch(
        &self,
        console: &mut dyn Console,
        mut watcher: impl FnMut(Event, u64) -> ControlFlow<()>,
    ) {
        let (mut probes, mut events) = (Probes::new(), Vec::new());
        let mut probe = |place, event| {
            let word =
                if let Event::Assign(it) = event { it.reg.into() } else { Operand::Const(0) };
            probes.entry(place).or_default().push(vec![Operand::Const(events.len() as u64), word]);
            events.push(event);
        };
        for (params, id) in self.params.iter().zip((0..).map(FuncId)) {
            probe((id, 0, params.len()), Event::Enter);
            params.iter().for_each(|param| probe((id, 0, params.len()), Event::Assign(param)));
        }
        for (number, line) in self.lines.iter().enumerate() {
            let [before, after] =
                [line.insts.start, line.insts.end].map(|at| (line.function, line.block, at));
            probe(before, Event::Line(number));
            if self.insts(line)[0].kind == Kind::Return {
                probe(before, Event::Leave);
            }
            line.assigns.iter().for_each(|register| probe(after, Event::Assign(register)));
        }
        _ = self.execute(&probes, console, None, |args| {
            let verdict = watcher(events[args[0] as usize], args[1]);
            verdict.continue_value().ok_or(TrapKind::ImportFailed)
        });
    }

    fn insts(&self, line: &Line) -> &[Inst] {
        &self.program.functions[line.function.index()].blocks[line.block].insts[line.insts.clone()]
    }

    fn execute(
        &self,
        probes: &Probes,
        console: &mut dyn Console,
        fuel: Option<u64>,
        probe: impl FnMut(&[u64]) -> Result<(), TrapKind>,
    ) -> Outcome {
        let code = self.source.code();
        let (entry, trap) = (execution::entry(code)?, |kind| execution::trap(code, kind, []));
        let threaded = Threaded::new(Supply::given(self.probed(probes), self.source));
        let memory = &mut self.source.load().map_err(trap)?;
        let mut vm = Vm::new(threaded.into(), memory);
        let (host, fuel) = (&mut Observer { console, probe }, execution::signed_fuel(fuel));
        let world = &mut World { memory, host, fuel, max_depth: MAX_DEPTH };
        #[expect(unsafe_code, reason = "a `Machine` cannot run register code with probes")]
        // SAFETY: the memory is the VM's own, and an `Observer` leaves it alone.
        let end = unsafe { vm.run(Some((entry, &[])), world) };
        let flushed = console.flush().map_err(|error| trap(error.into()));
        execution::outcome(code, end, vm.trail()).and_then(|result| flushed.map(|()| result))
    }

    fn probed(&self, probes: &Probes) -> Program {
        let mut program = self.program.clone();
        let call =
            Kind::Outside(Outside::Import(ImportId(self.source.code().imports.len() as u32)));
        for (function, id) in program.functions.iter_mut().zip((0..).map(FuncId)) {
            for (index, block) in function.blocks.iter_mut().enumerate() {
                for (at, inst) in std::mem::take(&mut block.insts).into_iter().enumerate() {
                    for args in probes.get(&(id, index, at)).into_iter().flatten() {
                        let pass = |&arg| Inst::new(Kind::Pass, None, &[arg], inst.site);
                        block.insts.extend(args.iter().map(pass));
                        block.insts.push(Inst::new(call, None, &[], inst.site));
                    }
                    block.insts.push(inst);
                }
            }
        }
        program
    }
}
