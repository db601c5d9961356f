//! Calls, to functions and to services.

use super::{Key, Lowering};
use crate::ir::{Inst, Kind, LocalId, Operand::Const, Outside};
use crate::threaded::cpu::{Service, serve};
use crate::threaded::key::{FIXED, M, MANY};
use crate::threaded::services::{self, Begin, Clear, End, Import, ReadAndPeek};
use cminus_runtime::Scalar;

/// Up to so many bytes in the frame are cleared by stores.
const MAX_STORED: u32 = 24;

impl Lowering<'_> {
    pub(super) fn call(&mut self, inst: &Inst, passes: &[Inst]) {
        let depth = self.program.sites.depth(inst.site);
        match inst.kind {
            Kind::Call(id) => {
                self.start_afresh();
                self.emit(Key::Call { args: passes.len().min(MANY) }, &[id.0, depth]);
            }
            Kind::CallPointer(signature) => {
                self.start_afresh();
                self.emit_with(Key::CallPointer, &inst.args, M);
                self.out.fields.extend([self.source.signature_type(signature), depth]);
            }
            Kind::Outside(Outside::Import(import)) => self.service(serve::<Import>, &[import.0]),
            Kind::Outside(Outside::Primitive(primitive)) => {
                self.service(services::for_primitive(primitive), &[primitive as u32]);
            }
            Kind::Outside(Outside::ReadAndPeek) => self.service(serve::<ReadAndPeek>, &[]),
            kind => unreachable!("{kind:?} is no call"),
        }
        self.out.fields.push(passes.len() as u32);
        for pass in passes {
            self.operand(pass.args[0], false);
        }
        self.come_back(inst);
    }

    pub(super) fn lifetime(&mut self, inst: &Inst, id: LocalId) {
        let (local, view) = (self.function.locals[id.index()], self.slots.local(id, self.function));
        let size = local.extent.size;
        match (inst.kind, local.is_in_frame) {
            (Kind::End(_), true) => return,
            (_, true) if size <= MAX_STORED => {
                let zero = self.slots.of(Const(0));
                // It takes whole words of the frame.
                for offset in (0..size).step_by(8) {
                    self.emit(Key::Store(Scalar::I64, FIXED, M), &[view, offset, zero]);
                }
                return;
            }
            (Kind::End(_), false) => self.service(serve::<End>, &[]),
            (Kind::Begin(_), false) => {
                self.service(serve::<Begin>, &[view, size, local.extent.element])
            }
            _ => self.service(serve::<Clear>, &[view, size]),
        }
        self.come_back(inst);
    }

    fn service(&mut self, service: Service, fields: &[u32]) {
        self.start_afresh();
        self.emit(Key::Outside, &[]);
        self.wide((service as *const ()).expose_provenance() as u64);
        self.out.fields.extend(fields);
    }

    /// The fuel may run out during a call, so the next operation is a place to resume at.
    fn come_back(&mut self, inst: &Inst) {
        self.start_afresh();
        self.give(inst.dst, Scalar::I64);
    }
}
