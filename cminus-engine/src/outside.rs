//! The work that compiled code leaves to ordinary Rust.

use crate::ir::Outside;
use cminus_runtime::memory::{Extent, Origin};
use cminus_runtime::{Primitive, TrapKind, World};

/// No primitive takes more.
pub const MAX_PRIMITIVE_PARAMS: usize = {
    let (mut most, mut number) = (0, 0);
    while number < Primitive::ALL.len() {
        let count = Primitive::ALL[number].params().len();
        most = if count > most { count } else { most };
        number += 1;
    }
    most
};

impl Outside {
    /// Does it, and gives the word of its result. The table may have moved afterwards.
    #[inline(always)]
    pub(crate) fn run(self, args: &[u64], world: &mut World) -> Result<u64, TrapKind> {
        match self {
            Self::Import(import) => world.host.call(import, args, world.memory),
            Self::Primitive(primitive) => primitive.run(args, world),
            Self::ReadAndPeek => {
                let console = world.host.console();
                let [read, next] =
                    [console.read(), console.peek()].map(|byte| byte.map_or(u32::MAX, u32::from));
                Ok(u64::from(next) << 32 | u64::from(read))
            }
        }
    }
}

/// A local that has an entry. Its bytes stay allocated until the memory is unwound.
pub struct Begun {
    pub address: u64,
    pub bytes: *mut u8,
}

#[inline(always)]
pub fn begin_local(size: u32, element: u32, world: &mut World) -> Result<Begun, TrapKind> {
    let address = world.memory.push(Origin::Local, Extent { size, element, is_writable: true })?;
    world.charge(size.into());
    Ok(Begun { address, bytes: world.memory.entry(address).bytes })
}

#[inline(always)]
pub fn end_local(world: &mut World) {
    world.memory.release(world.memory.mark().saturating_sub(1));
}
