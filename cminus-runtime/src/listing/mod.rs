//! Stack code as text, in both directions.

mod line;
mod names;
mod parse;
mod print;

pub use parse::{ListingError, parse};
pub use print::Listing;

use crate::Instr;

impl Instr {
    /// Its name in a listing.
    pub fn mnemonic(self) -> &'static str {
        match self {
            Self::Push(_) => "push",
            Self::PushLong(_) => "lpush",
            Self::PushFloat(_) => "fpush",
            Self::PushDouble(_) => "dpush",
            Self::PushNull(_) => "null",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Clear(_) => "clear",
            Self::Dup => "dup",
            Self::Pop => "pop",
            Self::Op(op) => op.name(),
            Self::Index(_) => "index",
            Self::Get(_) => "get",
            Self::Put(_) => "put",
            Self::Member(_) => "member",
            Self::Narrow => "narrow",
            Self::Bytes(_) => "bytes",
            Self::Same => "same",
            Self::Distance => "distance",
            Self::Jump(_) => "jump",
            Self::JumpIf(_) => "jumpif",
            Self::JumpUnless(_) => "jumpunless",
            Self::Switch(_) => "switch",
            Self::Call(_) | Self::CallImport(_) => "call",
            Self::Return => "return",
            Self::Primitive(primitive) => primitive.name(),
        }
    }
}
