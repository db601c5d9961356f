//! Loads, stores and pointer arithmetic.

use super::{Guarded, Lowering};
use crate::fault::Guard;
use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Inst, Kind, Named, Object, Via};
use crate::threaded::key::{self, A, B, Form, Key, M, Mode};
use cminus_runtime::{Op, Scalar, Var};

/// Where a load or a store is, in the fields of its [`Form`].
enum Place {
    Fixed {
        base: u32,
        offset: u32,
    },
    Element {
        view: u32,
        index: Operand,
    },
    Member {
        view: u32,
        index: Operand,
        stride: u32,
        offset: i32,
    },
    /// Without an operand, the pointer has just been made, and only the accumulator has it.
    Pointer {
        pointer: Option<Operand>,
        offset: i32,
    },
}

impl Lowering<'_> {
    /// `Read` or `Write`. Each such global is a whole word.
    pub(super) fn global(&mut self, inst: &Inst, var: Var) {
        let is_double = self.source.code().globals()[var.index()].shape.scalar() == Scalar::F64;
        let place =
            Place::Fixed { base: self.slots.globals(), offset: self.source.global(var).offset };
        self.transfer(
            if is_double { Scalar::F64 } else { Scalar::I64 },
            place,
            inst.args.first().copied(),
            inst,
        );
    }

    pub(super) fn access(&mut self, inst: &Inst, access: Access) {
        let place = self.locate(inst, access);
        let target = inst.copy_target().map(|target| self.slot(target));
        self.guards.push(Guarded { guard: Guard::new(inst, access, self.function), target });
        // A store needs no more than the size, so it shares its handlers.
        let scalar = match access.held_as() {
            Scalar::I8 if inst.is_store() => Scalar::U8,
            Scalar::I16 if inst.is_store() => Scalar::U16,
            scalar => scalar,
        };
        self.transfer(scalar, place, inst.stored(), inst);
    }

    fn locate(&mut self, inst: &Inst, access: Access) -> Place {
        let (pointer, stride) = (inst.args[0], access.step.stride);
        let index = if access.is_indexed() { inst.args[1] } else { Const(0) };
        let (view, offset) = match (Named::of(inst, self.function, self.source), access.via) {
            (Some(named), _) => match (named.object, named.fixed_place(inst)) {
                (Object::Global(var), Some(place)) => {
                    let offset = self.source.global(var).offset + place;
                    return Place::Fixed { base: self.slots.globals(), offset };
                }
                (Object::Local(id), Some(offset)) => {
                    return Place::Fixed { base: self.slots.local(id, self.function), offset };
                }
                _ => self.slots.named(named, self.function, self.source),
            },
            (None, Via::Found(entry)) => (self.slots.found(entry), access.offset.into()),
            _ if !access.is_indexed() => {
                return Place::Pointer { pointer: Some(pointer), offset: access.offset };
            }
            _ => {
                self.index(
                    &Inst { dst: None, ..inst.with(Kind::Index(access.step), &[pointer, index]) },
                    stride,
                );
                self.out.ops.last_mut().expect("it has just been emitted").is_temporary = true;
                return Place::Pointer { pointer: None, offset: access.offset };
            }
        };
        if stride == access.scalar.size() && offset == 0 {
            return Place::Element { view, index };
        }
        // One that is this far out traps either way.
        Place::Member {
            view,
            index,
            stride,
            offset: offset.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
        }
    }

    fn transfer(&mut self, scalar: Scalar, place: Place, value: Option<Operand>, inst: &Inst) {
        let (form, first): (Form, Mode) = match place {
            Place::Fixed { .. } => (key::FIXED, M),
            Place::Element { index, .. } => (key::ELEMENT, self.mode(index, Scalar::I64)),
            Place::Member { index, .. } => (key::MEMBER, self.mode(index, Scalar::I64)),
            Place::Pointer { pointer, .. } => {
                (key::POINTER, pointer.map_or(A, |pointer| self.mode(pointer, Scalar::I64)))
            }
        };
        let needs_acc = matches!(place, Place::Pointer { pointer: None, .. });
        let mode = if !needs_acc && value.is_some_and(|value| self.mode(value, scalar) == A) {
            B
        } else {
            first
        };
        self.emit(
            if value.is_some() {
                Key::Store(scalar, form, mode)
            } else {
                Key::Load(scalar, form, mode)
            },
            &[],
        );
        match place {
            Place::Fixed { base, offset } => self.out.fields.extend([base, offset]),
            Place::Element { view, index } => {
                self.out.fields.push(view);
                self.operand(index, mode == A);
            }
            Place::Member { view, index, stride, offset } => {
                self.out.fields.push(view);
                self.operand(index, mode == A);
                self.out.fields.extend([stride, offset as u32]);
            }
            Place::Pointer { pointer, offset } => {
                if let Some(pointer) = pointer {
                    self.operand(pointer, mode == A);
                }
                self.out.fields.push(offset as u32);
            }
        }
        match value {
            None => self.give(inst.dst, scalar),
            Some(value) => self.operand(value, mode == B),
        }
    }

    pub(super) fn index(&mut self, inst: &Inst, stride: u32) {
        if stride == 1 {
            return self.operator(Op::LAdd, inst);
        }
        let mode = match [inst.args[0], inst.args[1]].map(|arg| self.mode(arg, Scalar::I64)) {
            [_, A] => B,
            [mode, _] => mode,
        };
        self.emit_with(Key::Index(mode), &inst.args, mode);
        self.out.fields.push(stride);
        self.give(inst.dst, Scalar::I64);
    }
}
