//! Constant expressions, and addresses that are known before the program runs.
//!
//! An expression that uses an address is evaluated twice, with everything in other places. If its
//! value stays, it is a number. If it moves as one object does, it points into that object.

use super::Checker;
use crate::diagnostic::Outcome;
use crate::tree::{Effect, Expr, FuncId, Home, Scalar, State, Target, Unit, Var, evaluate};
use crate::{Span, ast};
use cminus_runtime::TrapKind;
use cminus_runtime::memory::Bounds;
use cminus_runtime::memory::{Attempt, address::WINDOW_BITS};

/// Why an expression has no value at compile time.
pub enum NotConstant {
    Runs(Span),
    Extern(Span),
    Traps(TrapKind, Span),
}

/// A value that is known before the program runs.
pub enum Known {
    Number(u64),
    Address { target: Target, addend: i64 },
}

/// The constants, as all the state there is.
struct Constants<'a> {
    unit: &'a Unit,
    /// All whose addresses have been used.
    placed: Vec<Target>,
    is_second_try: bool,
}

/// Where the target that was used in this order lies. The second try reverses and misaligns them.
fn place(order: usize, is_second_try: bool) -> u64 {
    let order = order as u64 + 1;
    match is_second_try {
        false => order << WINDOW_BITS,
        true => (((1 << 22) - order) << WINDOW_BITS) + (2 * order + 1) * 0x5555_5555 % (1 << 32),
    }
}

impl Constants<'_> {
    fn address(&mut self, target: Target) -> u64 {
        let order = self.placed.iter().position(|&known| known == target).unwrap_or_else(|| {
            self.placed.push(target);
            self.placed.len() - 1
        });
        place(order, self.is_second_try)
    }
}

impl State for Constants<'_> {
    type Stop = NotConstant;

    fn trap(&mut self, kind: TrapKind, span: Span) -> NotConstant {
        NotConstant::Traps(kind, span)
    }

    fn read(&mut self, var: Var, span: Span) -> Result<u64, NotConstant> {
        match (self.unit[var].home, &self.unit[var].object) {
            (Home::Global | Home::Extern, Some(_)) => Ok(self.address(Target::Global(var))),
            (Home::Extern, None) => Err(NotConstant::Extern(span)),
            _ => Err(NotConstant::Runs(span)),
        }
    }

    fn function(&mut self, id: FuncId) -> u64 {
        self.address(Target::Function(id))
    }

    fn load(&mut self, address: u64, scalar: Scalar, span: Span) -> Result<u64, NotConstant> {
        let start = |order| place(order, self.is_second_try);
        let order = (0..self.placed.len()).min_by_key(|&order| start(order).abs_diff(address));
        let Some((start, Target::Global(var))) =
            order.map(|order| (start(order), self.placed[order]))
        else {
            return Err(NotConstant::Runs(span));
        };
        let variable = &self.unit[var];
        let layout = match &variable.object {
            _ if variable.home == Home::Extern => return Err(NotConstant::Extern(span)),
            Some(layout) if variable.read_only => layout,
            _ => return Err(NotConstant::Runs(span)),
        };
        let (offset, size) = (address.wrapping_sub(start), u64::from(scalar.size()));
        let length = self.unit.size_of(layout).into();
        if offset.saturating_add(size) > length {
            let bounds = Bounds { start, length, element: self.unit.element(layout.item).size() };
            let attempt = Attempt { address, size, writes: false, is_bulk: false };
            return Err(NotConstant::Traps(bounds.fault(attempt), span));
        }
        let links = &variable.image.links;
        match links[..links.partition_point(|link| u64::from(link.offset) < offset + size)].last() {
            Some(link) if u64::from(link.offset) == offset && scalar == Scalar::Pointer => {
                Ok(self.address(link.target).wrapping_add_signed(link.addend))
            }
            Some(link) if u64::from(link.offset) + 8 > offset => Err(NotConstant::Runs(span)),
            _ => Ok(variable.image.read(offset as u32, scalar)),
        }
    }

    fn perform(&mut self, _: Effect, expr: &Expr) -> Result<u64, NotConstant> {
        Err(NotConstant::Runs(expr.span))
    }
}

impl Checker<'_> {
    /// The value of `expr`, if it is known before the program runs.
    pub(super) fn known(&self, expr: &Expr) -> Result<Known, NotConstant> {
        let mut constants =
            Constants { unit: &self.unit, placed: Vec::new(), is_second_try: false };
        let first = evaluate(expr, &self.unit, &mut constants)?;
        if constants.placed.is_empty() {
            return Ok(Known::Number(first));
        }
        constants.is_second_try = true;
        let movement = evaluate(expr, &self.unit, &mut constants)?.wrapping_sub(first);
        let follows =
            |&order: &usize| place(order, true).wrapping_sub(place(order, false)) == movement;
        match (0..constants.placed.len()).find(follows) {
            _ if movement == 0 => Ok(Known::Number(first)),
            Some(order) => {
                let addend = first.wrapping_sub(place(order, false)) as i64;
                Ok(Known::Address { target: constants.placed[order], addend })
            }
            None => Err(NotConstant::Runs(expr.span)),
        }
    }

    /// The word of a number, if it is known now.
    pub(super) fn fold(&self, expr: &Expr) -> Result<u64, NotConstant> {
        match self.known(expr)? {
            Known::Number(word) => Ok(word),
            Known::Address { .. } => Err(NotConstant::Runs(expr.span)),
        }
    }

    /// The word of a number that must be known now, with `message` for when it is not.
    pub(super) fn constant(&mut self, expr: &Expr, message: &str) -> Outcome<u64> {
        self.fold(expr).map_err(|reason| match reason {
            NotConstant::Runs(span) => self.error(span, message),
            NotConstant::Extern(span) => {
                self.error(span, "this comes from Rust, too late for a constant; use a `#define`")
            }
            NotConstant::Traps(kind, span) => self.error(span, format!("{kind}, in a constant")),
        })
    }

    pub(super) fn integer_constant(&mut self, expr: &ast::Expr) -> Outcome<i128> {
        let integer = self.value(expr).and_then(|value| self.integer(value))?;
        self.whole_number(&integer, "this must be a constant")
    }

    /// The value of a promoted integer that must be known now.
    pub(super) fn whole_number(&mut self, integer: &Expr, message: &str) -> Outcome<i128> {
        let word = self.constant(integer, message)?;
        Ok(match integer.ty.scalar() {
            Scalar::U32 => (word as u32).into(),
            Scalar::U64 => word.into(),
            _ => (word as i64).into(),
        })
    }
}
