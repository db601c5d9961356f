//! One function: its signature, and what comes before its statements.

use super::code::{Code, Temporaries};
use super::expr::constant;
use super::flow::Spelling;
use super::limits::INLINE_BYTES;
use super::lookups::Lookups;
use super::needs::global_in;
use super::origins::Origin;
use super::program::Program;
use super::sites::Sites;
use super::stmt::PARSED_LEVELS;
use super::syntax::{ident, identifier, plain};
use super::types::value_type;
use super::{Generator, recursion};
use crate::names::Names;
use crate::tree::{FuncId, Label, Linkage, Stmt, Type, Var};
use cminus_runtime::Op;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Writes the body of one function.
pub(super) struct Body<'a> {
    pub generator: &'a Generator<'a>,
    pub program: &'a Program<'a>,
    pub id: FuncId,
    /// It may free a block, so it keeps no pointer that it found in the table.
    pub frees: bool,
    pub recursion: Recursion<'a>,
    pub names: Names<'a>,
    pub locals: HashMap<Var, Ident>,
    pub temporaries: Temporaries,
    /// The objects of inner blocks that were made at the start.
    pub hoisted: HashSet<Var>,
    pub sites: Sites,
    pub lookups: Lookups,
    /// In a function that may free: the pointers that it needs resolved somewhere, the variables
    /// that are in scope, and the thin temporaries that are resolved since nothing frees meanwhile.
    pub accessed: BTreeSet<Var>,
    pub declared: HashSet<Var>,
    pub looked_up: BTreeSet<Var>,
    /// The labels that something jumps to.
    pub labels: HashSet<Label>,
    /// The tokens of the operators' rows.
    pub rows: HashMap<Op, Vec<TokenTree>>,
    /// How many blocks are open, and the most that have been.
    pub level: usize,
    pub deepest: usize,
    /// The bytes of stack that are left for its objects.
    room: u32,
    /// It has locals with entries.
    has_frame: bool,
}

/// A call from a function to itself.
#[derive(Clone, Copy)]
pub(super) struct Recursion<'a> {
    pub name: &'a Ident,
    /// It counts as one more call in progress.
    pub is_deeper: bool,
    /// A tail call goes back to the top instead.
    pub loops: bool,
}

impl Generator<'_> {
    /// The function, and any copies of it. Each calls the next, and the last calls the first.
    pub(super) fn function(&self, id: FuncId) -> TokenStream {
        let name = &self.functions[id.index()];
        let plan = match self.usage.objects[id.index()].is_empty() {
            true => recursion::plan(self.program, id),
            false => recursion::Plan::default(),
        };
        let mut names = Names::inside(&self.values);
        let count = 1 + plan.copies + usize::from(plan.base_cases.is_some());
        let copies = (1..count).map(|_| ident(&names.claim(&format!("{name}_inlined{}", id.0))));
        let all = Vec::from_iter([name.clone()].into_iter().chain(copies));
        let copy = |(index, name): (usize, &Ident)| {
            let base_cases = plan.base_cases.as_ref().filter(|_| index > plan.copies);
            let looping = plan.looping.as_ref().filter(|_| base_cases.is_none());
            let recursion = Recursion {
                name: &all[(index + 1) % count],
                is_deeper: base_cases.is_none(),
                loops: looping.is_some(),
            };
            let stmts = base_cases.or(looping).unwrap_or(&self.program[id].body);
            Body::new(self, id, recursion, &names).function(name, stmts)
        };
        all.iter().enumerate().map(copy).collect()
    }
}

impl<'a> Body<'a> {
    fn new(
        generator: &'a Generator<'a>,
        id: FuncId,
        recursion: Recursion<'a>,
        names: &'a Names<'a>,
    ) -> Self {
        let program = generator.program;
        let mut labels = HashSet::new();
        Stmt::each(&program[id].body, &mut |stmt| {
            if let Stmt::Break(label, _) | Stmt::Continue(label, _) = stmt {
                labels.insert(*label);
            }
        });
        Self {
            generator,
            program,
            id,
            frees: generator.frees(id),
            recursion,
            names: Names::inside(names),
            locals: HashMap::new(),
            temporaries: Temporaries::default(),
            hoisted: HashSet::new(),
            sites: Sites::default(),
            lookups: Lookups::default(),
            accessed: BTreeSet::new(),
            declared: HashSet::new(),
            looked_up: BTreeSet::new(),
            labels,
            rows: HashMap::new(),
            level: 0,
            deepest: 0,
            room: if program.is_recursive(id) { INLINE_BYTES / 16 } else { INLINE_BYTES },
            has_frame: generator.usage.objects[id.index()]
                .iter()
                .any(|&var| generator.flow.has_entry(var)),
        }
    }

    fn function(mut self, name: &Ident, stmts: &[Stmt]) -> TokenStream {
        let (generator, id) = (self.generator, self.id);
        let is_original = *name == generator.functions[id.index()];
        let signature = self.signature();
        if self.has_frame {
            self.sites = Sites::of(generator, id, stmts);
        }
        if self.frees {
            self.accessed = self.accessed_in(stmts);
        }
        let is_library = self.program[id].linkage == Linkage::Library;
        let mut body =
            TokenStream::from_iter(is_library.then(|| quote!(let At { run, place } = at;)));
        body.extend(self.guard(name).filter(|_| is_original));
        body.extend([self.prologue()]);
        let price = generator.prices.as_ref().and_then(|prices| prices.entry(id));
        let mut statements =
            TokenStream::from_iter(price.map(|price| generator.burn(price, self.program[id].span)));
        statements.extend([self.stmts(stmts)]);
        if !matches!(stmts.last(), Some(Stmt::Return(..))) {
            statements.extend([self.result(None)]);
        }
        body.extend([if self.recursion.loops {
            quote!('again: loop { return { #statements }; })
        } else {
            statements
        }]);

        let body = generator.too_deep(id, self.deepest).unwrap_or(body);
        let deeper = (self.deepest >= PARSED_LEVELS).then(|| {
            quote!(
                macro_rules! deeper { ($($token:tt)*) => { { $($token)* } } }
            )
        });
        let budget = generator
            .budget(generator.usage.objects[id.index()].iter().copied(), &format!("`{name}`"));
        let inline = match is_original && !generator.inlined.contains(&id) {
            true => quote!(#[inline]),
            false => quote!(#[cfg_attr(not(debug_assertions), inline(always))]),
        };
        quote!(#deeper #inline pub fn #name #signature { #budget #body })
    }

    /// All that follows the function's name. A resolved result has the lifetime `'a`.
    fn signature(&mut self) -> TokenStream {
        let (generator, id) = (self.generator, self.id);
        let (function, flow) = (&self.program[id], &generator.flow);
        let life = |is_borrowed: bool| if is_borrowed { quote!('a) } else { quote!('_) };
        let mut params = Vec::new();
        for &var in &function.params {
            let ty = value_type(
                self.program[var].ty,
                flow.argument(var, self.frees),
                life(flow.is_returned(id, var)),
            );
            let name = self.declare(var);
            let is_assigned = self.program[var].ty != Type::POINTER && self.may_change(var);
            let mutability = is_assigned.then(|| quote!(mut));
            params.push(quote!(#mutability #name: #ty));
        }
        let context = generator.contexts[id.index()];
        let is_resolved = flow.result(id) == Spelling::Resolved;
        let (generics, g, h) = match is_resolved {
            true => (quote!(<'a, 'g: 'a, 'h: 'a, 'r>), quote!('g), quote!('h)),
            false => (quote!(<'r>), quote!('_), quote!('_)),
        };
        let heap =
            if self.frees { quote!(mut) } else { life(flow.result_borrows(id, Origin::Table)) };
        let mutability = self.recursion.loops.then(|| quote!(mut));
        params.extend(self.program.is_recursive(id).then(|| quote!(#mutability depth: u32)));
        params.extend(context.state.then(|| quote!(g: &mut Globals<#g, 'r>)));
        params.extend(context.host.then(|| quote!(host: &mut Host<#h, 'r>)));
        params.extend(context.heap.then(|| quote!(heap: &#heap Heap<'r>)));
        params.push(match function.linkage {
            Linkage::Library => quote!(at: At<'_, 'r>),
            _ => quote!(run: &mut Run<'r>),
        });
        let result = value_type(function.result, flow.result(id), quote!('a));
        quote!(#generics(#(#params),*) -> Step<#result>)
    }

    pub fn may_change(&self, param: Var) -> bool {
        self.recursion.loops || self.generator.usage.assigned.contains(&param)
    }

    /// Starts the call again on another stack, if this one may run out.
    fn guard(&self, name: &Ident) -> Option<TokenStream> {
        let function = &self.program[self.id];
        if !self.program.is_head(self.id) && !self.generator.guarded.contains(&self.id) {
            return None;
        }
        let (test, depth) = match self.program.is_recursive(self.id) {
            true => (quote!(run.is_deep(depth)), quote!(depth)),
            false => (quote!(run.is_low()), quote!(0)),
        };
        let at = self.generator.at(function.span);
        let run = if function.linkage == Linkage::Library { at.clone() } else { quote!(run) };
        let args = function.params.iter().map(|var| self.locals[var].to_token_stream());
        let args = args.chain(self.generator.context(self.id, depth.clone(), run));
        Some(quote!(if #test { return #at.deeper(#depth, move |run| #name(#(#args),*)); }))
    }

    fn prologue(&mut self) -> TokenStream {
        let (generator, program) = (self.generator, self.program);
        let function = &program[self.id];
        let mut tokens = TokenStream::new();
        let mut globals = BTreeSet::new();
        Stmt::each_expr(&function.body, &mut |expr| globals.extend(global_in(program, expr)));
        globals.retain(|&var| {
            program[var].object.is_some() && generator.usage.is_state(&generator.flow, var)
        });
        for var in globals {
            let (name, address, element) =
                (&generator.globals[&var], generator.address(var), generator.element(var));
            let restriction = program[var].read_only.then(|| quote!(.read_only()));
            tokens.extend(quote!(let #name = g.#name.pointer(#address, #element) #restriction;));
        }
        // A fresh binding may have a shorter lifetime, and so point to a local.
        for &var in function.params.iter().filter(|&&var| program[var].ty == Type::POINTER) {
            let name = &self.locals[&var];
            let arrival = Code::from(quote!(#name)).spelt(generator.flow.argument(var, self.frees));
            let spelling = generator.flow.local(var, self.frees);
            if self.may_change(var) || arrival.spelling != spelling {
                let value = self.respell(arrival, spelling);
                tokens.extend(quote!(let mut #name = #value;));
            }
        }
        tokens.extend(self.has_frame.then(|| quote!(let frame = heap.frame();)));
        tokens.extend([self.kept_addresses()]);
        for inner in function.body.iter().flat_map(Stmt::bodies) {
            Stmt::each(inner, &mut |stmt| match *stmt {
                Stmt::Declare(var, _)
                    if program[var].object.is_some()
                        && generator.flow.outlives_block(var)
                        && !self.sites.has(var) =>
                {
                    tokens.extend([self.object(var)]);
                    self.hoisted.insert(var);
                }
                _ => {}
            });
        }
        tokens
    }

    /// What the function returns: this value, or else zero.
    pub fn result(&self, value: Option<TokenStream>) -> TokenStream {
        let spelling = self.generator.flow.result(self.id);
        let value =
            value.unwrap_or_else(|| constant(self.program[self.id].result, 0, spelling).value);
        if self.has_frame { quote!(Ok(frame.leave(#value, heap))) } else { quote!(Ok(#value)) }
    }

    /// Gives a local its name.
    pub fn declare(&mut self, var: Var) -> Ident {
        let name = ident(&self.names.claim(&identifier(&self.program[var].name)));
        self.locals.insert(var, name.clone());
        self.declared.insert(var);
        name
    }

    /// Declares a local array or struct.
    pub fn object(&mut self, var: Var) -> TokenStream {
        let generator = self.generator;
        let name = self.declare(var);
        let (number, size, element) =
            (plain(var.0), plain(self.program.size(var)), generator.element(var));
        if generator.flow.has_entry(var) {
            let at = generator.at(self.program[self.id].span);
            return quote!(let #name = heap.local(#size, #element, #at)?;);
        }
        let address = match self.program.is_recursive(self.id) {
            true => quote!(storage::nested(#number, depth, #size)),
            false => generator.address(var),
        };
        let (storage, bytes) =
            generator.storage(&name, var, self.program[self.id].span, &mut self.room);
        quote!(#storage let #name = Pointer::to(#bytes, #address, #element);)
    }
}
