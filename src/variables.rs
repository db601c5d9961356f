//! A machine's global variables, by name.

use crate::values::{Number, is_twin, read_all, speller, write_all};
use crate::{Console, Error, Machine};
use alloc::{format, string::ToString, vec::Vec};
use cminus_runtime::{Element, Home, Scalar, Shape, Var};

/// A global, found and checked.
struct Found<'m> {
    bytes: &'m mut [u8],
    scalar: Scalar,
    /// Otherwise it is a number, which takes a whole word.
    is_array: bool,
}

impl<C: Console> Machine<'_, C> {
    /// The value of a global number.
    pub fn get<T: Number>(&mut self, name: &str) -> Result<T, Error> {
        let Found { bytes, scalar, .. } = self.find::<T>(name, None, false)?;
        Ok(T::from_word(scalar.read(bytes)))
    }

    /// Sets a global number. An `extern` one must be set before anything runs.
    pub fn set<T: Number>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let Found { bytes, scalar, is_array } = self.find::<T>(name, None, true)?;
        let stored = if is_array { scalar } else { Scalar::U64 };
        stored.write(bytes, scalar.extend(value.to_word()));
        Ok(())
    }

    /// The elements of a global array, one row after another.
    pub fn get_array<T: Number>(&mut self, name: &str) -> Result<Vec<T>, Error> {
        Ok(read_all(self.find::<T>(name, Some(0), false)?.bytes).collect())
    }

    /// Sets the first elements of a global array.
    pub fn set_array<T: Number>(&mut self, name: &str, values: &[T]) -> Result<(), Error> {
        write_all(self.find::<T>(name, Some(values.len()), true)?.bytes, values);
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
        let variable = &program.code().variables[index];
        let shape = variable.shape;
        let scalar = match (shape, wanted) {
            // A number whose address is taken is an array of one.
            (Shape::Scalar(scalar) | Shape::Array(Element::Scalar(scalar), 1), None) => {
                Some(scalar)
            }
            (Shape::Array(Element::Scalar(scalar), len), Some(wanted)) => {
                (wanted <= len as usize).then_some(scalar)
            }
            _ => None,
        };
        let breaks_const = sets && variable.home == Home::Constant;
        let suits =
            |&scalar: &Scalar| is_twin(scalar, T::SCALAR, wanted.is_some()) && !breaks_const;
        let Some(scalar) = scalar.filter(suits) else {
            let qualifier = if breaks_const { "const " } else { "" };
            let declared = format!("{qualifier}{}", speller(program.code(), name)(shape));
            let given = wanted.map_or(T::SCALAR.to_string(), |len| format!("{}[{len}]", T::SCALAR));
            return Err(Error::Mismatch { name: name.into(), declared, given });
        };
        let start = program.global(Var(index as u32)).offset as usize;
        if sets {
            self.instance.uninitialised.retain(|waiting| waiting != name);
        } else if self.instance.uninitialised.iter().any(|waiting| waiting == name) {
            return Err(Error::Uninitialised(name.into()));
        }
        if let Some(unset) = self.instance.unset.get_mut(index).filter(|_| sets) {
            *unset = false;
        }
        let bytes = &mut self.instance.memory()?.globals_mut()[start..][..shape.size() as usize];
        Ok(Found { bytes, scalar, is_array: matches!(shape, Shape::Array(..)) })
    }
}
