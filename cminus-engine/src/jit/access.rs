//! Compiles loads, stores and their checks.

use super::context::{self, Reason};
use super::function::Body;
use super::module::MEMORY;
use super::reaches::{Doubts, Reach};
use super::types;
use crate::fault::{Guard, NOWHERE};
use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Inst, Named, Object, Step, Via};
use cminus_runtime::Var;
use cminus_runtime::memory;
use cminus_runtime::memory::address::{WINDOW_BITS, of_global};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::mem::offset_of;

/// How many passed checks are kept in mind.
const REMEMBERED: usize = 16;

/// That `index + bias` is below `count`, as unsigned words.
#[derive(Clone, Copy)]
pub struct Limit {
    pub index: Operand,
    bias: i64,
    count: u32,
}

/// What was read of an entry of the table. A length that no access needs is left out.
#[derive(Clone, Copy)]
pub struct Found {
    start: Value,
    bytes: Value,
    /// How many bytes may be read, and how many written.
    lengths: [Option<Value>; 2],
}

/// Where an access is in the host, unless one of the flags is set.
struct Place {
    base: Value,
    offset: i32,
    failures: [Option<Value>; 2],
}

impl Body<'_, '_> {
    /// The base and offset of a global that is no array.
    pub fn global(&mut self, var: Var) -> (Value, i32) {
        (self.globals(), self.source.global(var).offset as i32)
    }

    fn globals(&mut self) -> Value {
        // It never changes, so Cranelift may keep it or load it again.
        let flags = MEMORY.with_readonly().with_can_move();
        self.builder.ins().load(I64, flags, self.context, context::GLOBALS)
    }

    pub fn access(&mut self, inst: &Inst, access: Access) -> Option<Value> {
        let (address, offset) = self.checked(inst, access);
        let (scalar, ty) = (access.scalar, types::of(access.scalar.on_stack()));
        if let Some(value) = inst.stored() {
            let value = self.get(value, ty);
            match scalar.size() {
                1 => self.builder.ins().istore8(MEMORY, value, address, offset),
                2 => self.builder.ins().istore16(MEMORY, value, address, offset),
                _ => self.builder.ins().store(MEMORY, value, address, offset),
            };
            return None;
        }
        let ins = self.builder.ins();
        Some(match (scalar.size(), scalar.is_signed()) {
            (1, true) => ins.sload8(I32, MEMORY, address, offset),
            (1, false) => ins.uload8(I32, MEMORY, address, offset),
            (2, true) => ins.sload16(I32, MEMORY, address, offset),
            (2, false) => ins.uload16(I32, MEMORY, address, offset),
            _ => ins.load(ty, MEMORY, address, offset),
        })
    }

    /// A base and an offset, at which the access is inside its object.
    fn checked(&mut self, inst: &Inst, access: Access) -> (Value, i32) {
        let index = if access.is_indexed() { inst.args[1] } else { Const(0) };
        let is_in_frame =
            inst.local().is_some_and(|id| self.function.locals[id.index()].is_in_frame);
        // Only a far index can lead to another object, which the driver then finds.
        let goes_on = !access.step.is_near && !is_in_frame;
        let place = match Named::of(inst, self.function, self.source) {
            Some(named) => self.in_named(named, inst, access, index, goes_on),
            None => self.in_found(inst, access, index),
        };
        if place.failures.iter().all(Option::is_none) {
            return (place.base, place.offset);
        }
        let address = goes_on.then(|| self.plus(place.base, place.offset.into()));
        let next = self.rarely(place.failures.into_iter().flatten());
        let pointer = self.report_pointer(inst);
        if access.is_indexed() {
            self.hand_over(&[index]);
        }
        if let Some(target) = inst.copy_target() {
            let target = self.get(target, I64);
            self.store(context::exchange(2), target);
        }
        let reason = Reason::Access {
            access,
            guard: Guard::new(inst, access, self.function),
            pointer,
            has_target: inst.copy_target().is_some(),
            goes_on,
        };
        let Some(address) = address else {
            self.trap(reason, next);
            return (place.base, place.offset);
        };
        self.suspend(reason);
        let located = self.load(context::exchange(0));
        let join = self.builder.create_block();
        let joined = self.builder.append_block_param(join, I64);
        self.builder.ins().jump(join, &[located.into()]);
        self.go_on(next);
        self.builder.ins().jump(join, &[address.into()]);
        self.go_on(join);
        (joined, 0)
    }

    /// Hands the access's pointer to the driver, or gives it if it is a constant.
    fn report_pointer(&mut self, inst: &Inst) -> Option<u64> {
        let pointer = match (inst.args[0], inst.local().map(|id| self.local(id).address)) {
            (Const(pointer), None) => return Some(pointer),
            (Const(start), Some(None)) => return Some(NOWHERE.wrapping_add(start)),
            (Const(start), Some(Some(address))) => self.plus(address, start as i64),
            (pointer, _) => self.get(pointer, I64),
        };
        self.store(context::exchange(1), pointer);
        None
    }

    fn in_named(
        &mut self,
        named: Named,
        inst: &Inst,
        access: Access,
        index: Operand,
        goes_on: bool,
    ) -> Place {
        let (base, offset) = match named.object {
            Object::Global(var) => self.global(var),
            Object::Local(id) => (self.local_bytes(id), 0),
        };
        let span = named.span(access, inst.is_store());
        let limit = Limit { index, bias: span.bias, count: span.count };
        let (element, failure) = self.test(limit);
        if !goes_on {
            self.remember(limit);
        }
        let distance = self.times(element, access.step.stride.max(1));
        let base = self.builder.ins().iadd(base, distance);
        Place {
            base,
            offset: offset.wrapping_add_unsigned(span.first),
            failures: [failure, None],
        }
    }

    fn in_found(&mut self, inst: &Inst, access: Access, index: Operand) -> Place {
        let (pointer, writes) = (self.get(inst.args[0], I64), inst.is_store());
        let found = match access.via {
            Via::Found(entry) => self.found[&entry],
            _ => self.find(inst.args[0], [!writes, writes]),
        };
        let mut distance = self.builder.ins().isub(pointer, found.start);
        let mut overflows = None;
        if access.is_indexed() {
            let count = self.get(index, I64);
            let product = self.times(count, access.step.stride);
            distance = self.builder.ins().iadd(distance, product);
            if !access.step.is_near && access.step.stride > 1 {
                let narrow = self.convert(count, I32);
                let narrow = self.convert(narrow, I64);
                overflows = Some(self.builder.ins().icmp(IntCC::NotEqual, narrow, count));
            }
        }
        let length = found.lengths[usize::from(writes)].expect("it was read for this access");
        let (offset, size) = (i64::from(access.offset), i64::from(access.scalar.size()));
        let doubts = match (access.via, inst.args[0]) {
            (Via::Found(entry), Operand::Reg(pointer)) if access.step == Step::NONE => {
                self.reaches.pass(Reach { entry, pointer, bytes: offset..offset + size, writes })
            }
            _ => Doubts::BOTH,
        };
        let test = match (doubts.start, doubts.end && size > 1) {
            // One test costs Cranelift less time than two, and it shares or hoists the limit.
            (true, true) => {
                let rest = self.get(Const(size as u64 - 1), I64);
                let enough = self.builder.ins().umax(length, rest);
                Some((offset, self.builder.ins().isub(enough, rest)))
            }
            (true, false) => Some((offset, length)),
            (false, _) => doubts.end.then_some((offset + size - 1, length)),
        };
        let is_outside = test.map(|(byte, limit)| {
            let place = self.plus(distance, byte);
            self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, place, limit)
        });
        let base = self.builder.ins().iadd(found.bytes, distance);
        Place { base, offset: access.offset, failures: [is_outside, overflows] }
    }

    /// Reads the entry of `pointer`, with the lengths to read and to write if they are `wanted`.
    pub fn find(&mut self, pointer: Operand, wanted: [bool; 2]) -> Found {
        if let Const(address) = pointer
            && let Some(Named { object: Object::Global(var), extent, .. }) =
                Named::global(address, self.source)
        {
            let (globals, offset) = self.global(var);
            let lengths = [extent.size, if extent.is_writable { extent.size } else { 0 }];
            return Found {
                start: self.get(Const(of_global(var.0)), I64),
                bytes: self.plus(globals, offset.into()),
                lengths: lengths.map(|length| Some(self.get(Const(length.into()), I64))),
            };
        }
        let pointer = self.get(pointer, I64);
        const { assert!(size_of::<memory::Entry>().is_power_of_two()) };
        let shift = self.get(Const((WINDOW_BITS - size_of::<memory::Entry>().ilog2()).into()), I64);
        let (window, mask) = (self.builder.ins().ushr(pointer, shift), self.load(context::MASK));
        let (offset, entries) =
            (self.builder.ins().band(window, mask), self.load(context::ENTRIES));
        let entry = self.builder.ins().iadd(entries, offset);
        let [start, bytes] = [offset_of!(memory::Entry, start), offset_of!(memory::Entry, bytes)]
            .map(|field| self.builder.ins().load(I64, MEMORY, entry, field as i32));
        let fields = [offset_of!(memory::Entry, readable), offset_of!(memory::Entry, writable)];
        let lengths = [0, 1].map(|which| {
            wanted[which].then(|| self.builder.ins().uload32(MEMORY, entry, fields[which] as i32))
        });
        Found { start, bytes, lengths }
    }

    pub fn bound(&mut self, index: Operand, length: u32) {
        let limit = Limit { index, bias: 0, count: length };
        if let (_, Some(is_outside)) = self.test(limit) {
            self.trap_if(is_outside, Reason::OutOfBounds(length), &[index]);
            self.remember(limit);
        }
    }

    /// Gives `index + bias`, and the flag for its being too high unless it is known not to be.
    fn test(&mut self, limit: Limit) -> (Value, Option<Value>) {
        // No object is so long that a negative int, taken as unsigned, is inside it.
        let element = if limit.bias == 0 && self.integer_type(&[limit.index]) == I32 {
            let narrow = self.get(limit.index, I32);
            self.builder.ins().uextend(I64, narrow)
        } else {
            let index = self.get(limit.index, I64);
            self.plus(index, limit.bias)
        };
        let implies = |passed: &Limit| {
            (passed.index, passed.bias) == (limit.index, limit.bias) && passed.count <= limit.count
        };
        let is_inside = match limit.index {
            Const(index) => index.wrapping_add_signed(limit.bias) < limit.count.into(),
            Operand::Reg(_) => self.passed.iter().any(implies),
        };
        let count = self.get(Const(limit.count.into()), I64);
        (
            element,
            (!is_inside).then(|| {
                self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, element, count)
            }),
        )
    }

    fn remember(&mut self, limit: Limit) {
        self.passed.drain(..self.passed.len().saturating_sub(REMEMBERED));
        self.passed.push(limit);
    }

    pub fn index(&mut self, args: &[Operand], step: Step) -> Value {
        let [pointer, index, stride] =
            [args[0], args[1], Const(step.stride.into())].map(|arg| self.get(arg, I64));
        let distance = match step.is_near || step.stride == 1 {
            true => self.builder.ins().imul(index, stride),
            false => self.scale(index, stride),
        };
        self.builder.ins().iadd(pointer, distance)
    }

    fn times(&mut self, word: Value, constant: u32) -> Value {
        let constant = self.builder.ins().iconst(I64, i64::from(constant));
        self.builder.ins().imul(word, constant)
    }
}
