//! Compiles the beginning and the end of locals.

use super::context::{self, Reason};
use super::driver::{self, call_out};
use super::function::Body;
use super::module::{MEMORY, call_rust};
use super::server::{Begin, End};
use crate::ir::LocalId;
use crate::ir::Operand::Const;
use cminus_runtime::BYTES_PER_FUEL;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};
use cranelift_module::Module;

/// Up to so many bytes are cleared by stores.
const MAX_STORED: u32 = 256;

/// A local that has begun.
#[derive(Clone, Copy)]
pub struct Begun {
    bytes: Bytes,
    /// It has none in the frame.
    pub address: Option<Value>,
}

#[derive(Clone, Copy)]
enum Bytes {
    InFrame(StackSlot),
    At(Value),
}

impl Body<'_, '_> {
    pub fn local(&self, id: LocalId) -> Begun {
        self.locals[id.index()].expect("it begins before it is used")
    }

    pub fn local_bytes(&mut self, id: LocalId) -> Value {
        match self.local(id).bytes {
            Bytes::InFrame(slot) => self.builder.ins().stack_addr(I64, slot, 0),
            Bytes::At(bytes) => bytes,
        }
    }

    /// Gives its address.
    pub fn begin(&mut self, id: LocalId) -> Option<Value> {
        let local = self.function.locals[id.index()];
        let size = local.extent.size;
        if local.is_in_frame {
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, size.next_multiple_of(8), 3);
            let bytes = Bytes::InFrame(self.builder.create_sized_stack_slot(slot));
            self.locals[id.index()] = Some(Begun { bytes, address: None });
            self.clear(id);
            return None;
        }
        let args = [size, local.extent.element].map(|number| Const(number.into()));
        let address = Some(self.call_out(call_out::<Begin>, Reason::Lifetime, &args));
        let bytes = Bytes::At(self.load(context::exchange(1)));
        self.locals[id.index()] = Some(Begun { bytes, address });
        address
    }

    pub fn clear(&mut self, id: LocalId) {
        let (local, bytes) = (self.function.locals[id.index()], self.local_bytes(id));
        // In the frame it takes whole words.
        let size = local.extent.size.next_multiple_of(if local.is_in_frame { 8 } else { 1 });
        self.charge(size / BYTES_PER_FUEL as u32);
        if size <= MAX_STORED && size.is_multiple_of(4) {
            let zero = self.get(Const(0), I64);
            for offset in (0..size).step_by(8) {
                match size - offset {
                    4 => self.builder.ins().istore32(MEMORY, zero, bytes, offset as i32),
                    _ => self.builder.ins().store(MEMORY, zero, bytes, offset as i32),
                };
            }
        } else {
            let size = self.get(Const(size.into()), I64);
            call_rust(self.builder, self.module.isa(), driver::clear as *const (), &[bytes, size]);
            self.wait_for_fuel();
        }
    }

    pub fn end(&mut self, id: LocalId) {
        if !self.function.locals[id.index()].is_in_frame {
            self.call_out(call_out::<End>, Reason::Lifetime, &[]);
        }
    }
}
