//! The instructions of the first release, in which a pointer on the stack had a type and bounds.
//!
//! Each becomes instructions of today. What it said of the pointer's elements is kept, since a
//! later `index` counts in those.

use super::Reader;
use super::line::{Line, Parsed};
use cminus_runtime::{Instr, Label};

impl Reader<'_> {
    /// Reads and adds such an instruction, and tells whether `mnemonic` was one.
    /// If it `only_follows`, control can come to it from the instruction before and no other.
    pub(super) fn migrate(
        &mut self,
        mnemonic: &str,
        line: &mut Line,
        only_follows: bool,
    ) -> Parsed<bool> {
        match mnemonic {
            // `null SIZE`
            "null" => self.add_pointer(&[Instr::PushLong(0)], line.count()?),
            // `member SIZE[LENGTH] at OFFSET of SIZE`
            "member" if line.rest.to_ascii_lowercase().contains("at") => {
                let start = *line;
                let size = line.count()?;
                let length = line.bracketed()?.unwrap_or(1);
                let offset = line.expect("at").and_then(|()| line.count())?;
                let whole = line.expect("of").and_then(|()| line.count())?;
                if u64::from(offset) + u64::from(size) * u64::from(length) > whole.into() {
                    return Err(start.error("`member` must lie inside its struct"));
                }
                self.add_pointer(&[Instr::Member(offset)], size);
            }
            // `bytes SIZE`: the same address.
            "bytes" => {
                let is_loaded =
                    only_follows && matches!(self.code.instrs.last(), Some(Instr::Load(_)));
                line.count()?;
                self.add_pointer(if is_loaded { &[] } else { &[Instr::Member(0)] }, 1);
            }
            // `p n → p`, or null if `n` is 0. Only whole objects have bounds now.
            "narrow" => {
                self.add_pointer(&[Instr::Push(0), Instr::Ne, Instr::I2L, Instr::LTimes], 1)
            }
            "same" => self.add(Instr::LEq),
            // `p q → (p - q) / size`
            "distance" => {
                self.counting.push(self.next_label());
                [Instr::LSub, Instr::PushLong(1), Instr::LDiv]
                    .into_iter()
                    .for_each(|instr| self.add(instr));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds instructions that leave a pointer to elements of `size` bytes.
    fn add_pointer(&mut self, instrs: &[Instr], size: u32) {
        instrs.iter().for_each(|&instr| self.add(instr));
        self.elements.insert(Label(self.next_label().0 - 1), size);
    }
}
