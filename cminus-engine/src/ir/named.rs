//! Accesses whose object is known before the program runs, so that they need no lookup.

use super::{Access, Function, Inst, LocalId, Operand, Via};
use cminus_runtime::memory::{Extent, address};
use cminus_runtime::{Shape, Var, Verified};

/// An array or a struct that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// A global.
    Global(Var),
    /// A local of the function.
    Local(LocalId),
}

/// The object of an access, and where in it index 0 lies.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// The object.
    pub object: Object,
    /// Its size, and whether it may be written.
    pub extent: Extent,
    /// The bytes from its start, which may lead outside it.
    pub start: i64,
}

/// The indices at which an access lies inside its object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// The access is inside just if `index + bias` is below `count`, as unsigned words.
    pub bias: i64,
    pub count: u32,
    /// The bytes from the object's start to the first of those places.
    #[cfg_attr(not(feature = "jit"), expect(dead_code, reason = "only the JIT reads it"))]
    pub first: u32,
}

impl Named {
    /// The global array that `address` is in or near.
    pub fn global(address: u64, source: &Verified) -> Option<Self> {
        let var = Var(address::entry_of(address).checked_sub(address::FIRST_GLOBAL)?);
        let Shape::Array(..) = source.code().globals().get(var.index())?.shape else { return None };
        let start = i32::try_from(address.wrapping_sub(address::of_global(var.0)) as i64).ok()?;
        let extent = source.global(var).extent;
        Some(Self { object: Object::Global(var), extent, start: start.into() })
    }

    /// The object of a load or a store in `function`, if it is known.
    pub fn of(inst: &Inst, function: &Function, source: &Verified) -> Option<Self> {
        let (access, Operand::Const(pointer)) = (inst.access()?, inst.args[0]) else { return None };
        let address = access.address(pointer, 0);
        match access.via {
            Via::Local(id) => Some(Self {
                object: Object::Local(id),
                extent: function.locals[id.index()].extent,
                start: address as i64,
            }),
            _ => Self::global(address, source),
        }
    }

    pub(crate) fn span(self, access: Access, writes: bool) -> Span {
        let size = if writes && !self.extent.is_writable { 0 } else { self.extent.size };
        // Without an index, only the bias decides.
        let stride = i64::from(access.step.stride.max(1));
        let first = self.start.rem_euclid(stride);
        let room = i64::from(size) - first - i64::from(access.scalar.size());
        let count = if room < 0 { 0 } else { room / stride + 1 };
        Span { bias: self.start.div_euclid(stride), count: count as u32, first: first as u32 }
    }

    /// Where `inst` is in the object, if it has no index and cannot trap.
    pub(crate) fn fixed_place(self, inst: &Inst) -> Option<u32> {
        let access = inst.access().filter(|access| !access.is_indexed())?;
        let span = self.span(access, inst.is_store());
        u32::try_from(span.bias).ok().filter(|&place| place < span.count)
    }
}
