//! The micro-operations that work with pointers. Their fields are listed as in
//! [`compute`](super::compute).

use super::cpu::{self, Cpu, Flow, Handler, Micro};
use super::key::{self, A, B, Form, Key, Mode, has};
use super::slots::{ADDRESS, BYTES, READABLE, WRITABLE};
use cminus_runtime::memory::address::indexed;
use cminus_runtime::{Scalar::U64, Word};
use std::hint::cold_path;
use std::marker::PhantomData;

/// Reads the fields that [`Form`] describes, and gives where the bytes are in the host.
///
/// There is no closure here: one that was not inlined would keep a handler from ending in a jump.
#[inline(always)]
fn reach<T>(cpu: &mut Cpu, form: Form, mode: Mode, writes: bool) -> Result<u64, Handler> {
    let (start, size) = (cpu.here(), size_of::<T>() as u64);
    let found = match form {
        key::FIXED => return Ok(cpu.operand() + u64::from(cpu.field())),
        key::POINTER => {
            let address = cpu.integer(mode).wrapping_add(cpu.signed_field());
            cpu.look_up(address, size, writes)
        }
        _ => in_view(cpu, form, mode, size, writes),
    };
    match found {
        Ok(bytes) => Ok(bytes),
        Err(address) => {
            cold_path();
            cpu.acc = address;
            cpu.trap(start, cpu::fault)
        }
    }
}

/// The same for a view. The error is the address.
#[inline(always)]
fn in_view(cpu: &mut Cpu, form: Form, mode: Mode, size: u64, writes: bool) -> Result<u64, u64> {
    let (view, index) = (cpu.field() as usize, cpu.integer(mode));
    let length = cpu.word(view + if writes { WRITABLE } else { READABLE } as usize);
    let mut fields = *cpu;
    if form == key::MEMBER {
        // As unsigned, a negative offset is beyond any length. Nothing here can overflow.
        let (stride, offset) = (u64::from(cpu.field()), u64::from(cpu.field()));
        if index <= u32::MAX.into() {
            let distance = index * stride + offset;
            if distance + size <= length {
                return Ok(cpu.word(view + BYTES as usize) + distance);
            }
            cold_path();
        }
    } else if index < length / size {
        return Ok(cpu.word(view + BYTES as usize) + index * size);
    }
    // With a negative part it may yet be in the view, or before it; or it is in another object.
    cold_path();
    cpu.spill();
    let (stride, offset) = if form == key::MEMBER {
        (fields.field(), fields.signed_field())
    } else {
        (size as u32, 0)
    };
    let distance = indexed(offset, index as i64, stride);
    let found = if form == key::MEMBER && distance < length && distance + size <= length {
        Ok(cpu.word(view + BYTES as usize) + distance)
    } else {
        cpu.look_up(cpu.word(view + ADDRESS as usize).wrapping_add(distance), size, writes)
    };
    cpu.unspill();
    found
}

/// `place → d`. The accumulator may have the index or the pointer.
pub struct Load<T, const FORM: Form, const MODE: Mode>(PhantomData<T>);

impl<T: Word, const FORM: Form, const MODE: Mode> Micro for Load<T, FORM, MODE> {
    const CODE: u64 = Key::Load(T::SCALAR, FORM, MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let bytes = reach::<T>(cpu, FORM, MODE, false)?;
        cpu.give(cpu.read::<T>(bytes).to_word(), T::SCALAR, MODE)
    }
}

/// `place value`. The accumulator may have the index or the pointer, or as `B`, the value.
pub struct Store<T, const FORM: Form, const MODE: Mode>(PhantomData<T>);

impl<T: Word, const FORM: Form, const MODE: Mode> Micro for Store<T, FORM, MODE> {
    const CODE: u64 = Key::Store(T::SCALAR, FORM, MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let bytes = reach::<T>(cpu, FORM, MODE, true)?;
        let word = cpu.value(has(MODE, B), T::SCALAR);
        cpu.write(bytes, T::from_word(word));
        Ok(())
    }
}

/// `pointer index stride → d`
pub struct Index<const MODE: Mode>;

impl<const MODE: Mode> Micro for Index<MODE> {
    const CODE: u64 = Key::Index(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (pointer, index) = (cpu.value(has(MODE, A), U64), cpu.value(has(MODE, B), U64) as i64);
        let stride = cpu.field();
        let Some(distance) = index.checked_mul(stride.into()) else {
            cold_path();
            return cpu.give(indexed(pointer, index, stride), U64, MODE);
        };
        cpu.give(pointer.wrapping_add_signed(distance), U64, MODE)
    }
}

/// `length index`
pub struct Bound<const MODE: Mode>;

impl<const MODE: Mode> Micro for Bound<MODE> {
    const CODE: u64 = Key::Bound(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (start, length, index) = (cpu.here(), cpu.field(), cpu.integer(MODE));
        if index >= length.into() {
            cold_path();
            cpu.acc = index;
            return cpu.trap(start, cpu::out_of_bounds);
        }
        Ok(())
    }
}

/// `pointer view`: makes a view of what lies from the pointer on.
pub struct Find;

impl Micro for Find {
    const CODE: u64 = Key::Find.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (pointer, view) = (cpu.operand(), cpu.field());
        let entry = *cpu.entry(pointer);
        let distance = pointer.wrapping_sub(entry.start);
        cpu.set(view + BYTES, (entry.bytes.expose_provenance() as u64).wrapping_add(distance));
        cpu.set(view + READABLE, u64::from(entry.readable).saturating_sub(distance));
        cpu.set(view + WRITABLE, u64::from(entry.writable).saturating_sub(distance));
        cpu.set(view + ADDRESS, pointer);
        Ok(())
    }
}
