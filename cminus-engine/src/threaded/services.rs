//! What the handlers leave to ordinary Rust. Each lists its fields, and gives a word or a trap.

use super::cpu::{Cpu, Service, serve};
use super::slots::{ADDRESS, BYTES};
use crate::ir::Outside;
use crate::outside;
use cminus_runtime::{ImportId, Primitive, TrapKind, World};

pub trait Work {
    fn run(cpu: &mut Cpu, world: &mut World, args: &mut Vec<u64>) -> Result<u64, TrapKind>;
}

/// `number count`, and that many arguments.
pub struct Import;

impl Work for Import {
    fn run(cpu: &mut Cpu, world: &mut World, args: &mut Vec<u64>) -> Result<u64, TrapKind> {
        let (import, count) = (ImportId(cpu.field()), cpu.field());
        args.clear();
        args.extend((0..count).map(|_| cpu.operand()));
        Outside::Import(import).run(args, world)
    }
}

/// The same for a primitive. One whose number is part of the type is compiled on its own.
struct Primitives<const NUMBER: usize>;

const ANY: usize = usize::MAX;

impl<const NUMBER: usize> Work for Primitives<NUMBER> {
    #[inline(always)]
    fn run(cpu: &mut Cpu, world: &mut World, _: &mut Vec<u64>) -> Result<u64, TrapKind> {
        let (number, _) = (cpu.field() as usize, cpu.field());
        let primitive = Primitive::ALL[if NUMBER == ANY { number } else { NUMBER }];
        let mut args = [0; outside::MAX_PRIMITIVE_PARAMS];
        args[..primitive.params().len()].fill_with(|| cpu.operand());
        Outside::Primitive(primitive).run(&args, world)
    }
}

pub fn for_primitive(primitive: Primitive) -> Service {
    use Primitive::{Allocate, Compare, Fill, Free, GetChar, Move, PeekChar, PutChar};
    match primitive {
        Allocate => serve::<Primitives<{ Allocate as usize }>>,
        Free => serve::<Primitives<{ Free as usize }>>,
        Move => serve::<Primitives<{ Move as usize }>>,
        Fill => serve::<Primitives<{ Fill as usize }>>,
        Compare => serve::<Primitives<{ Compare as usize }>>,
        GetChar => serve::<Primitives<{ GetChar as usize }>>,
        PeekChar => serve::<Primitives<{ PeekChar as usize }>>,
        PutChar => serve::<Primitives<{ PutChar as usize }>>,
        _ => serve::<Primitives<ANY>>,
    }
}

/// `count`, which is 0.
pub struct ReadAndPeek;

impl Work for ReadAndPeek {
    #[inline(always)]
    fn run(cpu: &mut Cpu, world: &mut World, _: &mut Vec<u64>) -> Result<u64, TrapKind> {
        cpu.skip(1);
        Outside::ReadAndPeek.run(&[], world)
    }
}

/// `view size element`: makes a local that has an entry.
pub struct Begin;

impl Work for Begin {
    #[inline(always)]
    fn run(cpu: &mut Cpu, world: &mut World, _: &mut Vec<u64>) -> Result<u64, TrapKind> {
        let view = cpu.field();
        let local = outside::begin_local(cpu.field(), cpu.field(), world)?;
        cpu.set(view + BYTES, local.bytes.expose_provenance() as u64);
        cpu.set(view + ADDRESS, local.address);
        Ok(local.address)
    }
}

/// Ends the latest of those.
pub struct End;

impl Work for End {
    #[inline(always)]
    fn run(_: &mut Cpu, world: &mut World, _: &mut Vec<u64>) -> Result<u64, TrapKind> {
        outside::end_local(world);
        Ok(0)
    }
}

/// `view size`: sets a local to zeros.
pub struct Clear;

impl Work for Clear {
    #[inline(always)]
    fn run(cpu: &mut Cpu, world: &mut World, _: &mut Vec<u64>) -> Result<u64, TrapKind> {
        let (bytes, size) = (cpu.operand(), cpu.field());
        cpu.clear(bytes, size);
        world.charge(size.into());
        Ok(0)
    }
}
