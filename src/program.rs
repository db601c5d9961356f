//! Stack code, as users hold it.

use crate::engine::Translations;
use crate::{Error, Instr, ListingError};
use alloc::{string::ToString, sync::Arc, vec::Vec};
use cminus_listing::Listing;
use cminus_runtime::{Code, FuncId, Home, Verified};
use core::sync::atomic::Ordering;
use core::{fmt, str::FromStr};

/// A program for the Stack machine: from the macro, from `compile`, or parsed from a listing.
///
/// It displays as its listing. It is verified when it is first needed, and each function is
/// translated when it is first called. Every [`Machine`](crate::Machine) on every thread shares that work.
///
/// ```
/// let program: cminus::Program = "push 6\npush 7\ntimes\nreturn".parse()?;
/// assert_eq!(program.run(), Ok(42));
/// # Ok::<(), cminus::ListingError>(())
/// ```
#[derive(Clone)]
pub struct Program {
    code: Code,
    #[cfg(feature = "std")]
    loaded: std::sync::OnceLock<Result<Arc<Loaded>, Error>>,
}

/// Tells a loaded program from every other, even one whose address it has since been given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity(u64);

impl Identity {
    fn fresh() -> Self {
        core::cfg_select! {
            target_has_atomic = "64" => {
                static NEXT: core::sync::atomic::AtomicU64 = core::sync::atomic::AtomicU64::new(0);
                Self(NEXT.fetch_add(1, Ordering::Relaxed))
            }
            _ => {
                static NEXT: core::sync::atomic::AtomicU32 = core::sync::atomic::AtomicU32::new(0);
                Self(NEXT.fetch_add(1, Ordering::Relaxed).into())
            }
        }
    }
}

/// What all the machines of one program share.
pub(crate) struct Loaded {
    pub identity: Identity,
    pub verified: Arc<Verified>,
    #[cfg_attr(not(feature = "engine"), expect(dead_code))]
    pub translations: Translations,
    /// The functions, in the order of their names.
    by_name: Vec<FuncId>,
    /// It has an import or an `extern` variable.
    pub needs_rust: bool,
}

impl Loaded {
    fn new(verified: Verified) -> Arc<Self> {
        let code = verified.code();
        let mut by_name: Vec<_> = (0..code.functions.len() as u32).map(FuncId).collect();
        by_name.sort_unstable_by_key(|id| &code.functions[id.index()].name);
        let needs_rust = !code.imports.is_empty()
            || code.globals().iter().any(|global| global.home == Home::Extern);
        Arc::new(Self {
            identity: Identity::fresh(),
            verified: verified.into(),
            translations: Translations::default(),
            by_name,
            needs_rust,
        })
    }

    pub fn function(&self, name: &str) -> Option<FuncId> {
        let name_of = |id: &FuncId| &*self.verified.code().functions[id.index()].name;
        self.by_name.binary_search_by_key(&name, name_of).ok().map(|at| self.by_name[at])
    }
}

impl Program {
    #[doc(hidden)]
    pub const fn new(code: Code) -> Self {
        Self {
            code,
            #[cfg(feature = "std")]
            loaded: std::sync::OnceLock::new(),
        }
    }

    /// Runs it on standard input and output, with no limit on fuel, and gives its result.
    #[cfg(feature = "std")]
    pub fn run(&self) -> Result<i32, Error> {
        crate::Machine::new(self).run()
    }

    /// Its instructions.
    pub fn code(&self) -> &[Instr] {
        &self.code.instrs
    }

    /// Reads a listing, as `str::parse` does. Its traps will name `file`.
    pub fn from_listing(text: &str, file: &str) -> Result<Self, ListingError> {
        let verified = cminus_listing::parse(text, file)?;
        let program = Self::new(verified.code().clone());
        #[cfg(feature = "std")]
        program.loaded.get_or_init(|| Ok(Loaded::new(verified)));
        Ok(program)
    }

    pub(crate) fn load(&self) -> Result<Arc<Loaded>, Error> {
        let load = || match Verified::new(self.code.clone()) {
            Ok(verified) => Ok(Loaded::new(verified)),
            Err(error) => Err(Error::Unsupported(error.to_string())),
        };
        core::cfg_select! {
            feature = "std" => { self.loaded.get_or_init(load).clone() }
            _ => { load() }
        }
    }
}

impl FromStr for Program {
    type Err = ListingError;

    fn from_str(text: &str) -> Result<Self, ListingError> {
        Self::from_listing(text, "<listing>")
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.load() {
            Ok(loaded) => Listing::new(&loaded.verified).fmt(f),
            Err(error) => writeln!(f, "; {error}"),
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Program").field("code", &self.code()).finish_non_exhaustive()
    }
}
