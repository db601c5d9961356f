//! How many bytes an instruction takes. One rule, modelled on the JVM's, serves every machine.

use cminus_listing::Pointers;
use cminus_runtime::{Code, Home, Instr, Label, Scalar, Word};

/// What follows an opcode.
#[derive(Clone, Copy)]
pub enum Field {
    /// A slot or a register, by its number in the frame.
    Slot(u32),
    /// An integer in the instruction itself.
    Integer(i64),
    /// A label, or the place in a table of a global, function, signature or floating constant.
    Reference,
}

impl Field {
    pub fn constant(scalar: Scalar, word: u64) -> Self {
        if scalar.is_float() { Self::Reference } else { Self::Integer(word as i64) }
    }

    fn size(self) -> usize {
        match self {
            Self::Slot(..256) | Self::Integer(-0x80..0x80) => 1,
            Self::Slot(..65536) | Self::Integer(-0x8000..0x8000) | Self::Reference => 2,
            Self::Slot(_) | Self::Integer(-0x8000_0000..0x8000_0000) => 4,
            Self::Integer(_) => 8,
        }
    }
}

/// The size of an opcode and its fields.
pub fn size(fields: &[Field]) -> usize {
    match fields {
        // These have opcodes of their own, as `iload_3` and `iconst_5` do.
        [Field::Slot(0..=3) | Field::Integer(-1..=5)] => 1,
        _ => 1 + fields.iter().map(|field| field.size()).sum::<usize>(),
    }
}

/// The size of a Stack instruction.
pub fn stack_size(code: &Code, pointers: &Pointers, at: Label) -> usize {
    let field = match code.instrs[at.index()] {
        Instr::Push(n) => Field::Integer(n.into()),
        Instr::PushLong(n) => Field::Integer(n),
        Instr::PushFloat(x) => Field::constant(Scalar::F32, x.to_word()),
        Instr::PushDouble(x) => Field::constant(Scalar::F64, x.to_word()),
        Instr::Load(var) | Instr::Store(var) | Instr::Clear(var) => {
            match code.variables[var.index()].home {
                Home::Slot(slot) => Field::Slot(slot),
                _ => Field::Reference,
            }
        }
        Instr::Index(stride) => match pointers.count(at, stride) {
            Some(1) => return size(&[]),
            count => Field::Integer(count.unwrap_or(stride).into()),
        },
        Instr::Member(n) | Instr::Bound(n) => Field::Integer(n.into()),
        Instr::Call(_) | Instr::CallImport(_) => Field::Reference,
        Instr::PushFunction(_) | Instr::CallPointer(_) => Field::Reference,
        Instr::Jump(_) | Instr::JumpIf(_) | Instr::JumpUnless(_) => Field::Reference,
        Instr::Switch(table) => {
            let cases = code.tables[table.index()].iter();
            return size(&Vec::from_iter(
                cases.flat_map(|case| [Field::Integer(case.0), Field::Reference]),
            ));
        }
        _ => return size(&[]),
    };
    size(&[field])
}
