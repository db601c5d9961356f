//! A machine's global variables, by name.

use crate::arguments::Sealed;
use crate::declarations::global_type;
use crate::item::{self, Item, Value};
use crate::signature::{Given, is_same_element};
use crate::text::Text;
use crate::{Console, Error, Imports, Machine, Output, TrapKind};
use alloc::{ffi::CString, format, string::String, string::ToString, vec::Vec};
use cminus_native::plain::overwrite;
use cminus_runtime::memory::address::{self, BLOCK_ALIGNMENT};
use cminus_runtime::{Element, Home, Memory, Scalar, Shape, Var};
use core::{ffi::CStr, ops::Range};

/// A global that was found by its name.
pub struct Global {
    index: usize,
    shape: Shape,
    /// Its place among the bytes of the globals.
    bytes: Range<usize>,
    is_constant: bool,
}

impl Global {
    /// Its type, if it is one number or pointer. One whose address is taken is an array of one.
    fn scalar(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Array(Element::Scalar(scalar), 1) => Some(scalar),
            Shape::Array(..) => None,
            shape => Some(shape.scalar()),
        }
    }

    /// Whether a `given` is the number or the pointer in it.
    fn holds_word(&self, given: Given) -> bool {
        match (self.shape, given) {
            (_, Given::Value(Element::Struct(_))) => false,
            // The shape of such an array does not say what the pointer points to.
            (
                Shape::Array(Element::Scalar(Scalar::Pointer), 1),
                Given::Address(_) | Given::TEXT,
            ) => true,
            (Shape::Array(..), _) => {
                self.scalar().is_some_and(|one| given.suits(Shape::Scalar(one)))
            }
            (shape, _) => given.suits(shape),
        }
    }

    /// Whether a `given` is all its bytes: a struct, or the characters of a string.
    fn holds_bytes(&self, given: Given) -> bool {
        match (self.shape, given) {
            (Shape::Array(declared, 1), Given::Value(element @ Element::Struct(_))) => {
                declared == element
            }
            (_, Given::Reference(element, _)) => self.is_array_of(element),
            _ => false,
        }
    }

    fn is_array_of(&self, given: Element) -> bool {
        matches!(self.shape, Shape::Array(declared, _) if is_same_element(declared, given))
    }

    fn store_word(&self, word: u64, memory: &mut Memory) {
        let bytes = &mut memory.globals_mut()[self.bytes.clone()];
        let size = bytes.len();
        bytes.copy_from_slice(&word.to_le_bytes()[..size]);
    }
}

/// What a global can be set to: a [`Value`], or a `&str`, `&String`, `&CStr` or `&CString`.
pub trait Setting: Sealed<Global> {
    #[doc(hidden)]
    fn suits(&self, global: &Global) -> bool;
    #[doc(hidden)]
    fn spelled(&self) -> String;
    #[doc(hidden)]
    fn store(&self, global: &Global, memory: &mut Memory) -> Result<(), TrapKind>;
}

impl<T: Value> Sealed<Global> for T {}

impl<T: Value> Setting for T {
    fn suits(&self, global: &Global) -> bool {
        global.holds_word(T::ALONE) || global.holds_bytes(T::ALONE)
    }

    fn spelled(&self) -> String {
        T::ALONE.to_string()
    }

    fn store(&self, global: &Global, memory: &mut Memory) -> Result<(), TrapKind> {
        match item::word_of(*self) {
            Some(word) => global.store_word(word, memory),
            None => overwrite(&mut memory.globals_mut()[global.bytes.clone()], self),
        }
        Ok(())
    }
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Sealed<Global> for &$text {}

        impl Setting for &$text {
            fn suits(&self, global: &Global) -> bool {
                let fits = Text::bytes(*self).len() < global.bytes.len();
                global.holds_word(Given::TEXT) || global.holds_bytes(Given::TEXT) && fits
            }

            fn spelled(&self) -> String {
                format!("char[{}]", Text::bytes(*self).len() + 1)
            }

            fn store(&self, global: &Global, memory: &mut Memory) -> Result<(), TrapKind> {
                store_text(Text::bytes(*self), global, memory)
            }
        }
    )*};
}

texts!(str, String, CStr, CString);

fn store_text(text: &[u8], global: &Global, memory: &mut Memory) -> Result<(), TrapKind> {
    if global.holds_bytes(Given::TEXT) {
        let (start, rest) = memory.globals_mut()[global.bytes.clone()].split_at_mut(text.len());
        start.copy_from_slice(text);
        rest.fill(0);
        return Ok(());
    }
    let block = memory.allocate(text.len() as u64 + 1, BLOCK_ALIGNMENT);
    if block == 0 {
        return Err(TrapKind::OutOfMemory);
    }
    memory.bytes_mut(block, text.len() as u64)?.copy_from_slice(text);
    global.store_word(block, memory);
    Ok(())
}

impl<C: Console, I: Imports> Machine<'_, C, I> {
    /// The value of a global number, pointer or struct; or the string in a `char` array, or that
    /// a `char *` points to.
    pub fn get<T: Output>(&self, name: &str) -> Result<T, Error> {
        let (global, memory) = (self.readable(name)?, self.instance.memory()?);
        let word = match (T::GIVEN, global.scalar()) {
            (Some(given), Some(scalar)) if global.holds_word(given) => {
                scalar.read(&memory.globals()[global.bytes])
            }
            (Some(given), _) if global.holds_bytes(given) => {
                address::of_global(global.index as u32)
            }
            (given, _) => {
                return Err(
                    self.mismatch(&global, given.map_or("void".into(), |given| given.to_string()))
                );
            }
        };
        let program = self.instance.program()?;
        T::take(word, memory).map_err(|kind| program.before_start(kind))
    }

    /// Sets a global number, pointer or struct. An `extern` one must be set before anything runs.
    ///
    /// A string is copied into a `char` array, where it must fit with its final zero. For a
    /// `char *` it is copied to a new block of the heap, which is the program's to free.
    pub fn set<T: Setting>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let global = self.global(name)?;
        if global.is_constant || !value.suits(&global) {
            return Err(self.mismatch(&global, value.spelled()));
        }
        if let Err(kind) = value.store(&global, self.instance.memory_mut()?) {
            return Err(self.instance.program()?.before_start(kind));
        }
        self.note_set(name, &global);
        Ok(())
    }

    /// The elements of a global array, one row after another.
    pub fn get_array<T: Item>(&self, name: &str) -> Result<Vec<T>, Error> {
        let global = self.readable(name)?;
        if !global.is_array_of(T::ELEMENT) || !global.bytes.len().is_multiple_of(T::SIZE) {
            return Err(self.mismatch(&global, format!("{}[]", Given::Value(T::ELEMENT))));
        }
        let (program, memory) = (self.instance.program()?, self.instance.memory()?);
        item::read_vec(&memory.globals()[global.bytes]).map_err(|kind| program.before_start(kind))
    }

    /// Sets the first elements of a global array.
    pub fn set_array<T: Item>(&mut self, name: &str, values: &[T]) -> Result<(), Error> {
        let global = self.global(name)?;
        let fits = values.len().saturating_mul(T::SIZE) <= global.bytes.len();
        if global.is_constant || !global.is_array_of(T::ELEMENT) || !fits {
            let given = format!("{}[{}]", Given::Value(T::ELEMENT), T::flat(values).len());
            return Err(self.mismatch(&global, given));
        }
        let bytes = &mut self.instance.memory_mut()?.globals_mut()[global.bytes.clone()];
        let places = bytes.chunks_exact_mut(T::SIZE.max(1));
        places.zip(values).for_each(|(place, value)| overwrite(place, value));
        self.note_set(name, &global);
        Ok(())
    }

    fn global(&self, name: &str) -> Result<Global, Error> {
        let program = &self.instance.program()?.verified;
        let index = program.code().globals().iter().position(|global| global.name == name);
        let index = index.ok_or_else(|| Error::NotFound(name.into()))?;
        let variable = &program.code().variables[index];
        let start = program.global(Var(index as u32)).offset as usize;
        Ok(Global {
            index,
            shape: variable.shape,
            bytes: start..start + variable.shape.size() as usize,
            is_constant: variable.home == Home::Constant,
        })
    }

    fn readable(&self, name: &str) -> Result<Global, Error> {
        match self.instance.uninitialised.iter().any(|waiting| waiting == name) {
            true => Err(Error::Uninitialised(name.into())),
            false => self.global(name),
        }
    }

    fn note_set(&mut self, name: &str, global: &Global) {
        self.instance.uninitialised.retain(|waiting| waiting != name);
        if let Some(unset) = self.instance.unset.get_mut(global.index) {
            *unset = false;
        }
    }

    fn mismatch(&self, global: &Global, given: String) -> Error {
        self.instance.program().map_or_else(core::convert::identity, |program| {
            let code = program.verified.code();
            let name = code.variables[global.index].name.to_string();
            Error::Mismatch { name, declared: global_type(code, global.index), given }
        })
    }
}
