//! A whole program for the Stack machine: its instructions, and the tables they refer to.

use crate::memory::address;
use crate::{Call, FuncId, Instr, Label, Name, Position, Scalar, Shape, Var};
use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;

/// Stack code, not yet verified. Every table can be part of the binary.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// The instructions of all functions, one function after another.
    pub instrs: Cow<'static, [Instr]>,
    /// The globals, then the variables of each function in turn.
    pub variables: Cow<'static, [Variable]>,
    /// The functions. A program's own statements are one with an empty name.
    pub functions: Cow<'static, [Function]>,
    /// The functions that Rust supplies.
    pub imports: Cow<'static, [Import]>,
    /// The cases of each `switch`, in rising order.
    pub tables: Cow<'static, [Cow<'static, [Case]>]>,
    /// What globals hold at the start, where that is not zero.
    pub data: Cow<'static, [Data]>,
    /// The globals that functions use, and that get their first values from the statements.
    pub computed: Cow<'static, [Name]>,
    /// The addresses among those first values.
    pub links: Cow<'static, [Link]>,
    /// What each call through a pointer expects of its function.
    pub signatures: Cow<'static, [Signature]>,
    /// For Rust: the prototype of each function, if the program defines it. A listing has none of
    /// this table or the next two.
    pub prototypes: Cow<'static, [Option<Prototype>]>,
    /// The prototype of each import.
    pub import_prototypes: Cow<'static, [Prototype]>,
    /// The type of each global as C spells it, if the program declares it outside any function.
    pub global_types: Cow<'static, [Option<Name>]>,
    /// Where the instructions came from, in their order.
    pub marks: Cow<'static, [Mark]>,
    /// The files that the marks name.
    pub files: Cow<'static, [Name]>,
}

/// A variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its name, which no other variable in its scope has.
    pub name: Name,
    /// Its type.
    pub shape: Shape,
    /// Where it lives.
    pub home: Home,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In memory, for as long as the machine.
    Global,
    /// The same, and Rust gives it its first value.
    Extern,
    /// As a global, but a write to it traps.
    Constant,
    /// In this slot of its function's frame. Variables of one type may share a slot.
    /// An array's slot points to its memory.
    Slot(u32),
}

/// A function.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its name.
    pub name: Name,
    /// How many of its variables are parameters. They come first, in the first slots.
    pub params: u32,
    /// What it returns.
    pub result: Option<Shape>,
    /// Its part of [`Code::variables`].
    pub variables: Range<u32>,
    /// Its part of [`Code::instrs`].
    pub instrs: Range<u32>,
}

/// A function that Rust supplies.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Its name.
    pub name: Name,
    /// The types of its parameters.
    pub params: Cow<'static, [Shape]>,
    /// What it returns.
    pub result: Option<Shape>,
}

/// What C says of a function's type, beyond its shapes.
#[derive(Clone, Debug, PartialEq)]
pub struct Prototype {
    /// The type, as C spells it.
    pub text: Name,
    /// It returns a struct, through a pointer that comes before its parameters.
    pub returns_struct: bool,
    /// Which of its parameters are structs, each passed as a pointer to a copy, in rising order.
    pub struct_params: Cow<'static, [u32]>,
}

/// A value of a `switch`, and where it leads.
pub type Case = (i64, Label);

/// Part of a global's first value.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    /// The global.
    pub var: Var,
    /// Where the part starts in it, in bytes.
    pub offset: u32,
    /// The part, little-endian.
    pub bytes: Cow<'static, [u8]>,
}

/// An address that is part of a global's first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The global.
    pub var: Var,
    /// Where the address starts in it, in bytes.
    pub offset: u32,
    /// What it is the address of.
    pub target: Target,
    /// How many bytes past the start of that it points.
    pub addend: i64,
}

/// What has an address before the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// A global array.
    Global(Var),
    /// A function.
    Function(FuncId),
}

impl Target {
    /// Its address.
    pub const fn address(self) -> u64 {
        match self {
            Self::Global(var) => address::of_global(var.0),
            Self::Function(id) => address::of_function(id.0),
        }
    }
}

/// The types of a function, as far as a call through a pointer must match them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    /// Its parameters.
    pub params: Cow<'static, [Scalar]>,
    /// What it returns.
    pub result: Option<Scalar>,
}

impl Signature {
    /// The signature with these types, which equals another if the two match.
    pub fn new(params: impl IntoIterator<Item = Scalar>, result: Option<Scalar>) -> Self {
        let params = params.into_iter().map(Scalar::canonical).collect();
        Self { params, result: result.map(Scalar::canonical) }
    }
}

/// `[instruction, file, line, column]`, which holds until the next mark. The library has line 0.
pub type Mark = [u32; 4];

const MAX_BACKTRACE: usize = 100;

impl Code {
    /// The function that runs as the program: its statements, or else its `main`.
    pub fn entry(&self) -> Option<FuncId> {
        self.function_named("").or_else(|| self.function_named("main"))
    }

    /// Finds a function.
    pub fn function_named(&self, name: &str) -> Option<FuncId> {
        self.functions.iter().position(|function| function.name == name).map(|i| FuncId(i as u32))
    }

    /// The function that an instruction belongs to.
    pub fn function_at(&self, at: Label) -> FuncId {
        FuncId(self.functions.partition_point(|function| function.instrs.end <= at.0) as u32)
    }

    /// The global variables. Their places here are their [`Var`]s.
    pub fn globals(&self) -> &[Variable] {
        let end = self.functions.first().map(|function| function.variables.start as usize);
        &self.variables[..end.unwrap_or(self.variables.len())]
    }

    /// The variables of `function`, its parameters first.
    pub fn locals(&self, function: &Function) -> &[Variable] {
        &self.variables[function.variables.start as usize..function.variables.end as usize]
    }

    /// The parameters of `function`.
    pub fn params(&self, function: &Function) -> &[Variable] {
        &self.locals(function)[..function.params as usize]
    }

    /// The labels that `instr` may jump to.
    pub fn targets(&self, mut instr: Instr) -> impl Iterator<Item = Label> {
        let cases = match instr {
            Instr::Switch(table) => self.tables.get(table.index()).map_or(&[][..], |cases| cases),
            _ => &[],
        };
        instr.target_mut().copied().into_iter().chain(cases.iter().map(|case| case.1))
    }

    /// Where an instruction came from; `None` in the library.
    pub fn position(&self, at: Label) -> Option<Position> {
        let after = self.marks.partition_point(|mark| mark[0] <= at.0);
        let &[_, file, line, column] = self.marks[..after].last()?;
        let file = self.files.get(file as usize).filter(|_| line > 0)?.clone();
        Some(Position { file, line, column })
    }

    /// Names the instructions in progress, innermost first, and leaves out the library's.
    pub fn backtrace(&self, trail: impl Iterator<Item = Label>) -> Vec<Call> {
        let call = |at| {
            let function = self.functions.get(self.function_at(at).index())?.name.clone();
            Some(Call { function, position: self.position(at)? })
        };
        trail.filter_map(call).take(MAX_BACKTRACE).collect()
    }
}
