//! The choice of engine.

use crate::program::Loaded;
use crate::{Error, Position, Trap};
use alloc::vec::Vec;
#[cfg(feature = "jit")]
use cminus_engine::{Compiled, Jit};
#[cfg(feature = "engine")]
use cminus_engine::{Supply, Threaded, Vm};
use cminus_runtime::{Call, FuncId, Interpreter, Label, Memory, TrapKind, World};
#[cfg(feature = "engine")]
use std::sync::{Arc, OnceLock};

/// What runs a [`Machine`](crate::Machine)'s program. All give the same results and traps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The plain interpreter of Stack code. It is small, slow, and needs no `std`.
    #[cfg_attr(not(feature = "engine"), default)]
    Stack,
    /// The threaded VM, on optimised register code.
    #[cfg(feature = "engine")]
    #[default]
    Register,
    /// Machine code, which Cranelift makes from the same register code. On a target that has no
    /// JIT, such as Windows on ARM, this is the VM.
    #[cfg(feature = "jit")]
    Jit,
}

/// A program as each engine wants it, made when that engine is first used.
#[derive(Default)]
pub(crate) struct Translations {
    #[cfg(feature = "engine")]
    threaded: OnceLock<Arc<Threaded>>,
    #[cfg(feature = "jit")]
    compiled: OnceLock<Result<Arc<Compiled>, Error>>,
}

/// The calls in progress on one engine.
pub(crate) enum Runner {
    Stack(Interpreter),
    #[cfg(feature = "engine")]
    Register(Vm),
    #[cfg(feature = "jit")]
    Jit(Jit),
}

impl Runner {
    #[cfg_attr(not(feature = "engine"), expect(unused_variables))]
    pub fn new(engine: Engine, program: &Loaded, memory: &mut Memory) -> Result<Self, Error> {
        Ok(match engine {
            Engine::Stack => Self::Stack(Interpreter::default()),
            #[cfg(feature = "engine")]
            Engine::Register => {
                let translate = || Threaded::new(Supply::on_demand(program.verified.clone()));
                let code = program.translations.threaded.get_or_init(|| translate().into());
                Self::Register(Vm::new(code.clone(), memory))
            }
            #[cfg(feature = "jit")]
            Engine::Jit if !Compiled::IS_AVAILABLE => Self::new(Engine::Register, program, memory)?,
            #[cfg(feature = "jit")]
            Engine::Jit => {
                let compile = || {
                    let compiled = Compiled::new(Supply::on_demand(program.verified.clone()));
                    compiled.map(Arc::new).map_err(Error::Unsupported)
                };
                let code = program.translations.compiled.get_or_init(compile).clone()?;
                Self::Jit(Jit::new(code, memory))
            }
        })
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out.
    ///
    /// # Safety
    ///
    /// The memory is as `cminus_engine` demands.
    #[inline]
    #[expect(unsafe_code, reason = "the fast engines remember where objects are")]
    pub unsafe fn run(
        &mut self,
        program: &Loaded,
        call: Option<(FuncId, &[u64])>,
        world: &mut World,
    ) -> Result<u64, TrapKind> {
        match self {
            Self::Stack(interpreter) => {
                call.map_or(Ok(()), |(id, args)| {
                    interpreter.start(&program.verified, id, args, world)
                })?;
                interpreter.run(&program.verified, world)
            }
            #[cfg(feature = "engine")]
            // SAFETY: the caller promises the same.
            Self::Register(vm) => unsafe { vm.run(call, world) },
            #[cfg(feature = "jit")]
            // SAFETY: as above.
            Self::Jit(jit) => unsafe { jit.run(call, world) },
        }
    }

    pub fn backtrace(&self, program: &Loaded) -> Vec<Call> {
        let code = program.verified.code();
        match self {
            Self::Stack(interpreter) => code.backtrace(interpreter.trail()),
            #[cfg(feature = "engine")]
            Self::Register(vm) => code.backtrace(vm.trail()),
            #[cfg(feature = "jit")]
            Self::Jit(jit) => code.backtrace(jit.trail()),
        }
    }
}

impl Loaded {
    /// A trap that Rust meets in what a function has left for it.
    #[cold]
    pub(crate) fn after_call(&self, id: FuncId, kind: TrapKind) -> Error {
        let code = self.verified.code();
        match code.position(Label(code.functions[id.index()].instrs.start)) {
            Some(position) => Trap::new(kind, position, None).into(),
            None => self.before_start(kind),
        }
    }

    /// A trap that comes from no code, as before any has run.
    pub(crate) fn before_start(&self, kind: TrapKind) -> Error {
        let file = self.verified.code().files.first().cloned().unwrap_or_default();
        Trap::new(kind, Position { file, line: 1, column: 1 }, None).into()
    }
}
