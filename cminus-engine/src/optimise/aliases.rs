//! Says whether a store may change what another access touches, for [`values`](super::values).

use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Function, Inst, Kind, Named, Object, Via};
use cminus_runtime::Verified;

pub struct Aliases<'a> {
    source: &'a Verified,
    /// For each local, whether anything reads its address.
    has_address: Vec<bool>,
}

/// What an access starts from.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Object(Object),
    Pointer(Operand),
}

struct Place {
    base: Base,
    start: i64,
    access: Access,
    index: Operand,
}

impl<'a> Aliases<'a> {
    pub fn of(function: &Function, source: &'a Verified) -> Self {
        Self { source, has_address: function.locals_with_addresses() }
    }

    pub fn may_overlap(&self, earlier: &Inst, store: &Inst) -> bool {
        if let (Kind::Read(a) | Kind::Write(a), Kind::Write(b)) = (earlier.kind, store.kind) {
            return a == b;
        }
        // No pointer reaches any other global than an array.
        let Some((a, b)) = self.place(earlier).zip(self.place(store)) else { return false };
        let is_hidden =
            |base| matches!(base, Base::Object(Object::Local(id)) if !self.has_address[id.index()]);
        match (a.base, b.base) {
            _ if a.base == b.base => a.may_meet(&b),
            _ if is_hidden(a.base) || is_hidden(b.base) => false,
            (Base::Object(_), Base::Object(_)) => !a.access.step.is_near || !b.access.step.is_near,
            _ => true,
        }
    }

    fn place(&self, inst: &Inst) -> Option<Place> {
        let access = inst.access()?;
        let (base, start) = match (access.via, inst.args[0]) {
            (Via::Local(id), Const(start)) => {
                (Base::Object(Object::Local(id)), access.address(start, 0) as i64)
            }
            (_, Const(pointer))
                if let Some(named) = Named::global(access.address(pointer, 0), self.source) =>
            {
                (Base::Object(named.object), named.start)
            }
            (_, pointer) => (Base::Pointer(pointer), access.offset.into()),
        };
        Some(Place { base, start, access, index: inst.args[1] })
    }
}

impl Place {
    /// Both have one base.
    fn may_meet(&self, other: &Self) -> bool {
        let [own_size, other_size] =
            [self, other].map(|place| i64::from(place.access.scalar.size()));
        let [own_stride, other_stride] =
            [self, other].map(|place| i64::from(place.access.step.stride));
        let gap = other.start.wrapping_sub(self.start);
        if own_stride == other_stride && self.index == other.index {
            return -other_size < gap && gap < own_size;
        }
        // Different members stay apart, whichever elements they are of.
        let period = own_stride.max(other_stride).max(1);
        let gap = gap.rem_euclid(period);
        own_stride.min(other_stride) % period != 0 || gap < own_size || period - gap < other_size
    }
}
