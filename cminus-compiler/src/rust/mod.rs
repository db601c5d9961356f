//! From the typed tree to the tokens of safe Rust. It keeps the source's names and loops.
//!
//! `program` rids the tree of what Rust lacks, `flow` decides how each pointer is spelt, and the
//! rest writes code in the terms of the crate `cminus-native`.

mod access;
mod boundary;
mod call;
mod closure;
mod code;
mod data;
mod expr;
mod field;
mod flow;
mod fuel;
mod function;
mod goto;
mod graph;
mod imports;
mod inlining;
mod limits;
mod lookups;
mod module;
mod needs;
mod origins;
mod program;
mod record;
mod recursion;
mod result;
mod sites;
mod state;
mod stmt;
mod strides;
mod structs;
pub(crate) mod syntax;
mod types;

use crate::names::Names;
use crate::tree::{FuncId, Home, Unit, Value, Var};
use crate::{Span, check};
use flow::Flow;
use fuel::Prices;
use needs::{Context, Usage};
use proc_macro2::{Ident, TokenStream};
use program::Program;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use structs::{Structs, struct_in, structs_of};
use syntax::{KEYWORDS, ident, identifier, plain};

pub use closure::closure;
pub use module::{Module, module};

/// What cminus was built with, in the crate that the code lands in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Features {
    /// Neither of the others.
    Core,
    /// A heap.
    Alloc,
    /// Standard input and output too.
    Std,
}

/// Where the code lands.
pub struct Target<'a> {
    /// What it may use.
    pub features: Features,
    /// The path of the support module.
    pub runtime: TokenStream,
    /// The span of the user's token at an offset in the first source.
    pub span_at: &'a dyn Fn(u32) -> proc_macro2::Span,
}

impl Target<'_> {
    /// A file of its own, in a crate that depends on `cminus` as it comes.
    pub fn standalone() -> Self {
        let runtime = quote!(::cminus::__runtime);
        Self { features: Features::Std, runtime, span_at: &|_| proc_macro2::Span::call_site() }
    }

    fn has_std(&self) -> bool {
        self.features == Features::Std
    }

    /// The span for generated code whose errors belong to `span`. It sees no user's locals.
    pub(crate) fn blame(&self, unit: &Unit, span: Span) -> proc_macro2::Span {
        proc_macro2::Span::call_site().located_at((self.span_at)(span.root(&unit.sources).start))
    }

    /// What `name`, declared at `span`, stands for in the user's own scope.
    pub(crate) fn users(&self, unit: &Unit, name: &str, span: Span) -> Ident {
        syntax::ident_at(&syntax::users(name), (self.span_at)(span.root(&unit.sources).start))
    }
}

fn lints() -> TokenStream {
    quote! {
        #![allow(
            unused, unreachable_code, unreachable_pub, nonstandard_style,
            missing_copy_implementations, missing_debug_implementations, unused_comparisons,
            invalid_nan_comparisons, clippy::all, clippy::pedantic
        )]
    }
}

/// The values that generated code names. Spans cannot keep the program's own apart from these,
/// since items have no hygiene, and since `cminus emit` prints the code.
const VALUES: &str = "run at place g host heap lender depth frame outcome state call drop Ok Err \
    Some None Stop Absent Bytes Callbacks Constants FILES MEMORY TABLE STACK_BUDGET self Self super \
    crate _";
const TYPES: &str =
    "bool i8 u8 i16 u16 i32 u32 i64 u64 u128 usize f32 f64 str State self Self super crate _";

/// What all the functions of one program share.
struct Generator<'a> {
    unit: &'a Unit,
    program: &'a Program<'a>,
    target: &'a Target<'a>,
    usage: Usage,
    flow: Flow<'a>,
    contexts: Vec<Context>,
    guarded: BTreeSet<FuncId>,
    inlined: BTreeSet<FuncId>,
    /// The number of each global that has an entry.
    entries: BTreeMap<Var, u32>,
    /// None, unless it counts fuel.
    prices: Option<Prices<'a>>,
    structs: Structs,
    /// The Rust name of each global, function and import.
    globals: BTreeMap<Var, Ident>,
    /// What a `State` calls each global, which need not avoid the names of generated code.
    fields: BTreeMap<Var, Ident>,
    functions: Vec<Ident>,
    imports: Vec<Ident>,
    values: Names<'static>,
    types: Names<'static>,
}

/// A module of several files exports only the structs that its interface needs.
fn choose_structs(program: &Program, usage: &Usage, flow: &Flow, types: &mut Names) -> Structs {
    let unit = program.unit;
    let functions = program.roots.iter().map(|&id| &program[id].signature);
    let imports = usage.imports.iter().map(|&id| &unit[id].signature);
    let mut public = Vec::from_iter(functions.chain(imports).flat_map(structs_of));
    public.extend(unit.constants.iter().filter_map(|constant| match &constant.value {
        Value::Address(pointee, _) => struct_in(pointee.as_ref()?),
        _ => None,
    }));
    if unit.closure.is_none() && unit.options.files.is_empty() {
        public.extend(Structs::all_own(unit));
    }
    let mut private = Vec::new();
    for &var in &usage.globals {
        let variable = &program[var];
        let held = variable.object.as_ref().or(variable.pointee.as_deref()).and_then(struct_in);
        let is_field = usage.is_state(flow, var) && !flow.has_entry(var) && !variable.is_private;
        match unit.closure {
            _ if variable.home == Home::Extern => public.extend(held),
            None if is_field => public.extend(held),
            None if !flow.has_heap => private.extend(held),
            _ => {}
        }
    }
    Structs::new(unit, public, private, types)
}

impl<'a> Generator<'a> {
    fn new(program: &'a Program<'a>, target: &'a Target<'a>) -> Self {
        let unit = program.unit;
        let usage = Usage::of(program);
        let flow = Flow::of(program, &usage);
        let mut types = Names::avoiding(TYPES);
        if unit.options.has_host {
            types.claim("Host");
        }
        let structs = choose_structs(program, &usage, &flow, &mut types);

        let mut values = Names::avoiding(VALUES);
        let mut claim = |name: &str| match name {
            "" => ident(&values.claim("statements")),
            check::LITERAL => ident(&values.claim("TEXT")),
            _ => ident(&values.claim(&identifier(name))),
        };
        let mut in_order = Vec::from_iter(usage.globals.iter().copied());
        in_order.sort_by_key(|&var| !unit[var].is_top_level);
        let mut field_names = Names::avoiding(KEYWORDS);
        if unit.options.has_host {
            field_names.claim("host");
        }
        let mut changing =
            Vec::from_iter(in_order.iter().filter(|&&var| usage.is_state(&flow, var)));
        changing.sort_by_key(|&&var| unit[var].is_private);
        let field = |&var: &Var| (var, ident(&field_names.claim(&identifier(&unit[var].name))));
        let fields = changing.into_iter().map(field).collect();
        let globals = in_order.into_iter().map(|var| (var, claim(&unit[var].name))).collect();
        let functions = program.functions.iter().map(|function| claim(&function.name)).collect();
        let imports = unit.imports.iter().map(|import| claim(&import.name)).collect();

        let entries = flow.objects_with_entries().filter(|&var| program[var].home == Home::Global);
        let mut generator = Self {
            contexts: Context::of_all(program, &usage, &flow),
            entries: entries.zip(0..).collect(),
            guarded: BTreeSet::new(),
            prices: unit.options.has_fuel.then(|| Prices::of(program)),
            inlined: inlining::always_inlined(program),
            unit,
            program,
            target,
            usage,
            flow,
            structs,
            globals,
            fields,
            functions,
            imports,
            values,
            types,
        };
        generator.guarded = generator.find_guarded();
        generator
    }

    fn is_closure(&self) -> bool {
        self.unit.closure.is_some()
    }

    fn has_host(&self) -> bool {
        self.unit.options.has_host
    }

    /// Whether a module's `State` holds more than variables, and so has every function as a method.
    fn has_methods_for_all(&self) -> bool {
        self.flow.has_heap || self.has_host() || self.prices.is_some()
    }

    /// Whether a module's function can only be a method.
    fn needs_state(&self, id: FuncId) -> bool {
        let Context { state, host, heap } = self.contexts[id.index()];
        state || heap || host && self.has_host() || self.prices.is_some()
    }

    /// The statement that pays for the code at `span`.
    fn burn(&self, price: u64, span: Span) -> TokenStream {
        let (at, price) = (self.at(span), plain(price.min(u32::MAX.into())));
        quote!(#at.burn(#price)?;)
    }

    fn frees(&self, id: FuncId) -> bool {
        self.usage.needs[id.index()].frees
    }

    /// All that closures and modules both have: constants, and functions that call one another.
    fn shared_items(&self) -> TokenStream {
        let files = self.unit.sources.iter().map(|source| &source.name);
        let mut items = quote!(pub const FILES: &[&str] = &[#(#files),*];);
        items.extend([self.constants(), self.table(), self.globals_struct(), self.host_struct()]);
        items.extend(
            BTreeSet::from_iter(self.program.reached()).into_iter().map(|id| self.function(id)),
        );
        items
    }

    /// What keeps the program from being Rust in this crate, as a compile error.
    fn refusal(&self, has_console: bool) -> Option<TokenStream> {
        let streams = self.program.roots.iter().any(|id| self.usage.needs[id.index()].streams);
        let message = if streams && !has_console && !self.target.has_std() {
            "this C-- reads or prints, and without `std` only a closure with a `console` \
             parameter can"
        } else if self.flow.has_heap
            && self.target.features == Features::Core
            && self.unit.options.memory.is_none()
        {
            "this C-- allocates, or stores pointers to variables, so it needs a heap: start it \
             with `#[c(memory = 4096)]`, for so many bytes, or turn on the feature `alloc` of cminus"
        } else {
            return self.too_many_variables();
        };
        Some(quote!(::core::compile_error! { #message }))
    }

    /// The macro does not know whether `libm` is on, so rustc looks.
    fn math_check(&self) -> Option<TokenStream> {
        let message = "math.h needs the feature `std` or `libm` of cminus";
        self.usage.all.math.then(|| {
            quote!(
                const _: () = assert!(math::AVAILABLE, #message);
            )
        })
    }

    /// The position of `span`, as a value that can trap.
    fn at(&self, span: Span) -> TokenStream {
        let (line, column) = self.unit.place(span);
        let (file, line, column) = (plain(span.file), plain(line), plain(column));
        match span.file {
            Span::LIBRARY => quote!(run.at_caller(place)),
            0 => quote!(run.at(#line, #column)),
            _ => quote!(run.at_in(#file, #line, #column)),
        }
    }

    /// Where to say that there was no room for a global. The library's are made outside any call.
    fn span_of_global(&self, var: Var) -> Span {
        Some(self.program[var].span).filter(|span| span.file != Span::LIBRARY).unwrap_or_default()
    }

    /// The arguments that follow a function's own. They come last, so that those can borrow them.
    fn context(&self, id: FuncId, depth: TokenStream, run: TokenStream) -> Vec<TokenStream> {
        let Context { state, host, heap } = self.contexts[id.index()];
        let depth = self.program.is_recursive(id).then_some(depth);
        let wanted = [
            depth,
            state.then(|| quote!(g)),
            host.then(|| quote!(host)),
            heap.then(|| quote!(heap)),
        ];
        wanted.into_iter().flatten().chain([run]).collect()
    }

    /// What a thin pointer is looked up in, if anything has an entry. `path` leads to `TABLE`.
    fn table_name(&self, path: &TokenStream) -> Option<TokenStream> {
        match self.flow.has_heap {
            true => Some(quote!(heap)),
            false => (!self.entries.is_empty()).then(|| quote!(#path TABLE)),
        }
    }
}
