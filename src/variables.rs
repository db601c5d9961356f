//! A machine's global variables, by name.

use crate::values::{Number, is_twin};
use crate::{Console, Error, Machine};
use alloc::{format, string::ToString, vec::Vec};
use cminus_runtime::{Element, Scalar, Shape, Var};

/// A global, found and checked.
struct Found<'m> {
    /// Its memory, from its start.
    bytes: &'m mut [u8],
    scalar: Scalar,
    /// The length of an array, or `None` for a number, which is a whole word.
    len: Option<usize>,
}

impl<C: Console> Machine<'_, C> {
    /// The value of a global number.
    pub fn get<T: Number>(&mut self, name: &str) -> Result<T, Error> {
        let Found { bytes, scalar, .. } = self.find::<T>(name, None, false)?;
        Ok(T::from_word(scalar.read(bytes)))
    }

    /// Sets a global number. An `extern` one must be set before anything runs.
    pub fn set<T: Number>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let Found { bytes, scalar, len } = self.find::<T>(name, None, true)?;
        len.map_or(Scalar::U64, |_| scalar).write(bytes, scalar.extend(value.to_word()));
        Ok(())
    }

    /// The elements of a global array, one row after another.
    pub fn get_array<T: Number>(&mut self, name: &str) -> Result<Vec<T>, Error> {
        let Found { bytes, scalar, len } = self.find::<T>(name, Some(0), false)?;
        let elements = bytes.chunks_exact(T::SIZE).take(len.unwrap_or(0));
        Ok(elements.map(|bytes| T::from_word(scalar.read(bytes))).collect())
    }

    /// Sets the first elements of a global array.
    pub fn set_array<T: Number>(&mut self, name: &str, values: &[T]) -> Result<(), Error> {
        let Found { bytes, scalar, .. } = self.find::<T>(name, Some(values.len()), true)?;
        bytes
            .chunks_exact_mut(T::SIZE)
            .zip(values)
            .for_each(|(bytes, it)| scalar.write(bytes, it.to_word()));
        Ok(())
    }

    /// Finds a number, or an array with at least `wanted` elements.
    fn find<T: Number>(
        &mut self,
        name: &str,
        wanted: Option<usize>,
        sets: bool,
    ) -> Result<Found<'_>, Error> {
        let program = &self.instance.program()?.verified;
        let index = program.code().globals().iter().position(|global| global.name == name);
        let index = index.ok_or_else(|| Error::NotFound(name.into()))?;
        let (shape, address) =
            (program.code().variables[index].shape, program.address(Var(index as u32)));
        // A number whose address is taken is an array of one.
        let found = match (shape, wanted) {
            (Shape::Scalar(scalar), None) => Some((scalar, None)),
            (Shape::Array(Element::Scalar(scalar), 1), None) => Some((scalar, Some(1))),
            (Shape::Array(Element::Scalar(scalar), len), Some(wanted))
                if wanted <= len as usize =>
            {
                Some((scalar, Some(len as usize)))
            }
            _ => None,
        };
        let Some((scalar, len)) =
            found.filter(|found| is_twin(found.0, T::SCALAR, wanted.is_some()))
        else {
            let given = wanted.map_or(T::SCALAR.to_string(), |len| format!("{}[{len}]", T::SCALAR));
            return Err(Error::Mismatch { name: name.into(), declared: shape.to_string(), given });
        };
        if sets {
            self.instance.uninitialised.retain(|waiting| waiting != name);
        } else if self.instance.uninitialised.iter().any(|waiting| waiting == name) {
            return Err(Error::Uninitialised(name.into()));
        }
        if let Some(unset) = self.instance.unset.get_mut(index).filter(|_| sets) {
            *unset = false;
        }
        Ok(Found {
            bytes: &mut self.instance.memory()?.bytes_mut()[address as usize..],
            scalar,
            len,
        })
    }
}
