//! Runs a counted loop in batches: each instruction for hundreds of turns, before the next one.
//!
//! ```text
//! for (i = 0; i < n; i++)         x[..] = a[i..]
//!     sum += a[i] * b[i];    →    y[..] = b[i..]
//!                                 z[..] = x[..] * y[..];  sum += z[..]
//! ```
//!
//! Each step is then a tight native loop, an index costs nothing per turn, and bounds are checked
//! once. Branches become selects.
//!
//! A batch changes nothing until it has computed everything. It is cut short, or dropped, where a
//! turn would trap or would read what an earlier turn stores. The loop's ordinary code follows, and
//! runs whatever is left, which is always the last turn at least. So traps, pauses and the values
//! after the loop are its business alone.

mod access;
mod lanes;
mod line;
mod plan;
mod run;
mod turn;
mod vectors;

pub use plan::plan;
pub use run::Columns;

use crate::ir::Element;
use cminus_runtime::Op;

/// The most turns in one batch.
const WIDTH: usize = 256;

/// A loop that can run in batches.
pub struct Batch {
    /// Each reads only those before it.
    steps: Vec<Step>,
    stores: Vec<(Place, Id)>,
    carried: Vec<Carried>,
    /// The fuel for one turn.
    cost: u32,
}

/// A step, and so its column: the word that it gives in each turn.
type Id = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Const(u64),
    /// A slot or a global that the loop leaves alone.
    Slot(u32),
    /// A slot as each turn starts.
    Running(Carried),
    Op(Op, Id, Id),
    Select(Id, Id, Id),
    /// With the number of stores that come before it in a turn.
    Load(Place, usize),
    /// An object and an index.
    Check(Id, Id),
    /// The loop goes on while this comparison of a counter and its limit holds.
    While(Op, Id, Id),
}

/// A slot that one turn hands to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Carried {
    slot: u32,
    /// Each turn applies this to the slot and the change. Without one, the change replaces it.
    op: Option<Op>,
    change: Id,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    element: Element,
    object: Id,
    index: Id,
}

impl Step {
    fn inputs(&mut self) -> impl Iterator<Item = &mut Id> {
        let inputs = match self {
            Self::Const(_) | Self::Slot(_) => [None, None, None],
            Self::Running(Carried { change: a, .. }) => [Some(a), None, None],
            Self::Op(_, a, b)
            | Self::Load(Place { object: a, index: b, .. }, _)
            | Self::Check(a, b)
            | Self::While(_, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        inputs.into_iter().flatten()
    }
}
