//! The work that compiled code leaves to ordinary Rust.

use crate::ir::{Outside, object_of};
use cminus_runtime::{TrapKind, Value, World};

impl Outside {
    /// Does it, and gives the word of its result. Memory may have moved afterwards.
    #[inline]
    pub(crate) fn run(self, args: &[Value], world: &mut World) -> Result<u64, TrapKind> {
        match self {
            Self::Import(import) => return world.host.call(import, args, world.memory),
            Self::Primitive(primitive) => return primitive.run(args, world),
            Self::Narrow => return args[0].narrow(args[1].word as u32).map(object_of),
            Self::Allocate(size, len) => {
                let base = world.memory.allocate(u64::from(size) * u64::from(len))?;
                return Ok(object_of(Value::pointer(base, len)));
            }
            Self::Clear(size) => {
                world.clear(args[0].base, u64::from(size) * u64::from(args[0].len))
            }
            Self::Release => world.memory.top = args[0].base.max(world.memory.floor),
        }
        Ok(0)
    }
}
