//! Divides a function into the lines of its listing.

use super::frame::Frame;
use super::spell::Speller;
use super::{Line, RegisterCode, Style};
use crate::encoding;
use cminus_engine::ir::{Block, Function, Inst, Kind};
use cminus_runtime::Label;
use std::ops::Range;

impl RegisterCode<'_> {
    /// Adds the lines of `function`, whose registers have their homes but are not yet in them.
    pub(super) fn print(&mut self, function: &Function, frame: &Frame, style: Style) {
        let (code, id, labels) = (self.source.code(), frame.typing.id, labels(function));
        let (tables, definition) = (&self.program.tables, &code.functions[id.index()]);
        let speller = |origin| Speller {
            frame,
            style,
            tables,
            locals: &function.locals,
            origin,
            fields: Vec::new(),
        };

        let entry = &function.blocks[0].insts;
        let params = entry.iter().take_while(|inst| matches!(inst.kind, Kind::Param(_)));
        let params = params.filter_map(|it| speller(Label(0)).assigned(std::slice::from_ref(it)));
        let params = Vec::from_iter(params);
        let names = Vec::from_iter(params.iter().map(|param| &*param.name)).join(", ");
        let mut above = vec![match &*definition.name {
            "" => format!(".program  ; registers {}", frame.homes.slots),
            name => format!(".func {name}({names})  ; registers {}", frame.homes.slots),
        }];
        self.params.push(params);

        for (index, block) in function.blocks.iter().enumerate() {
            above.extend(labels[index].map(|label| format!("L{label}:")));
            let targets = Vec::from_iter(jumps(block, index).iter().filter_map(|&to| labels[to]));
            for insts in groups(&block.insts) {
                let inst = &block.insts[insts.end - 1];
                if is_idle(inst, frame, &targets) {
                    continue;
                }
                // Where the library was inlined, the call has the position.
                let trail = Vec::from_iter(self.program.sites.trail(inst.site));
                let origin =
                    *trail.iter().find(|&&at| code.position(at).is_some()).unwrap_or(&trail[0]);
                let mut speller = speller(origin);
                self.lines.push(Line {
                    above: std::mem::take(&mut above),
                    text: speller.line(&block.insts[insts.start..], &targets),
                    bytes: encoding::size(&speller.fields),
                    origin,
                    assigns: insts
                        .clone()
                        .filter_map(|at| speller.assigned(&block.insts[at..]))
                        .collect(),
                    function: id,
                    block: index,
                    insts,
                });
            }
        }
    }
}

/// The blocks that the last instruction of `block`, which is at `place`, has to name.
fn jumps(block: &Block, place: usize) -> &[usize] {
    match block.exit().kind {
        Kind::Jump if block.targets[0] == place + 1 => &[],
        Kind::Branch(_) => &block.targets[..1],
        _ => &block.targets,
    }
}

/// For each block that a jump names, the number of its label.
fn labels(function: &Function) -> Vec<Option<usize>> {
    let mut is_named = vec![false; function.blocks.len()];
    for (place, block) in function.blocks.iter().enumerate() {
        jumps(block, place).iter().for_each(|&to| is_named[to] = true);
    }
    let mut numbers = 1..;
    is_named.into_iter().map(|is_named| is_named.then(|| numbers.next())?).collect()
}

/// Each instruction alone, but a call together with its arguments.
fn groups(insts: &[Inst]) -> impl Iterator<Item = Range<usize>> {
    let groups = insts.chunk_by(|inst, _| inst.kind == Kind::Pass);
    groups.scan(0, |end, group| {
        *end += group.len();
        Some(*end - group.len()..*end)
    })
}

/// Whether a machine would have no instruction for `inst`.
fn is_idle(inst: &Inst, frame: &Frame, targets: &[usize]) -> bool {
    let home = |reg| frame.homes.of(reg);
    match inst.kind {
        Kind::Param(_) => true,
        Kind::Jump => targets.is_empty(),
        Kind::Move => inst.dst.map(home) == inst.args[0].reg().map(home),
        _ => false,
    }
}
