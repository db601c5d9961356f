//! Enums.

use super::scope::Symbol;
use super::types::Kind;
use super::{Checker, Ty};
use crate::Span;
use crate::ast::Enum;
use crate::diagnostic::Outcome;
use crate::tree::Scalar;

impl Checker<'_> {
    pub(super) fn enum_type(&mut self, definition: &Enum, span: Span) -> Outcome<Ty> {
        let underlying = definition.underlying.as_ref().map(|it| self.base(it)).transpose()?;
        let Some(constants) = &definition.constants else {
            let known = definition.tag.as_ref().and_then(|tag| self.find_tag(tag)).or(underlying);
            let known = known.filter(|ty| ty.scalar().is_some());
            if known.is_none()
                && definition.tag.as_ref().is_some_and(|it| self.excused.contains(&it.text))
            {
                return Err(self.report.earlier());
            }
            // gcc lets one be named before it is defined.
            let is_struct = definition.tag.as_ref().is_some_and(|tag| self.find_tag(tag).is_some());
            return known
                .or((!is_struct).then(|| Kind::Enum.into()))
                .ok_or_else(|| self.error(span, "this tag is not an enum's"));
        };
        let fixed = underlying.as_ref().and_then(Ty::scalar).filter(|scalar| !scalar.is_float());
        let (mut values, mut next) = (Vec::new(), Ok(0));
        for (name, value) in constants {
            let value = value.as_ref().map_or(next, |value| self.integer_constant(value));
            next = value.map(|value| value + 1);
            let symbol = value.map_or(Symbol::Faulty, |value| {
                let ty = fixed.unwrap_or_else(|| narrowest(value, value));
                values.push((name, value));
                Symbol::Constant(ty, ty.extend(value as u64))
            });
            self.bind_name(name, symbol, false).ok();
        }

        let (low, high) =
            values.iter().fold((0, 0), |(low, high), it| (it.1.min(low), it.1.max(high)));
        let stored = fixed.unwrap_or_else(|| narrowest(low, high));
        for (name, value) in values {
            // Unless all fit in an `int`, they all have the enum's type.
            if let Some(binding) = self.innermost().names.get_mut(&name.text) {
                binding.symbol = Symbol::Constant(stored, stored.extend(value as u64));
            }
        }
        let computes_unsigned = fixed.is_none() && stored == Scalar::I32 && low == 0;
        let small = [Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16].into_iter();
        let holds = |scalar: &Scalar| {
            [low, high].iter().all(|&end| i128::from(scalar.extend(end as u64) as i64) == end)
        };
        let ty: Ty = match small.filter(|_| definition.is_packed).find(holds) {
            Some(packed) => packed.into(),
            None if computes_unsigned => Kind::Enum.into(),
            None => stored.into(),
        };
        if let Some(tag) = &definition.tag
            && self.innermost().tags.insert(tag.text.clone(), ty.clone()).is_some()
        {
            return Err(self.error(tag.span, format!("the tag `{}` is already defined", tag.text)));
        }
        Ok(ty)
    }
}

/// The type that gcc gives constants from `low` to `high`.
fn narrowest(low: i128, high: i128) -> Scalar {
    match (low < 0, u32::try_from(high).is_ok()) {
        _ if i32::try_from(low).is_ok() && i32::try_from(high).is_ok() => Scalar::I32,
        (true, _) => Scalar::I64,
        (false, true) => Scalar::U32,
        (false, false) => Scalar::U64,
    }
}
