//! Calls: to other functions, to Rust, and to the primitives.

use super::code::Code;
use super::flow::Spelling::{self, Resolved, Thin};
use super::fuel::{self, Bulk};
use super::function::Body;
use super::syntax::{self, ident, plain};
use super::types::Scope;
use crate::tree::{Access, Callee, Expr, FuncId, ImportId, Linkage, Passing, Type};
use cminus_runtime::Primitive;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Body<'_> {
    pub fn call(&mut self, callee: Callee, args: &[Expr], call: &Expr) -> Code {
        let at = self.generator.at(call.span);
        match callee {
            Callee::Function(id) => {
                let code = self.call_function(id, args, at);
                let is_thin = self.frees
                    && !self.lookups.is_quiet
                    && code.spelling == Resolved
                    && self.generator.flow.may_be_found(call);
                if is_thin { self.respell(code, Thin) } else { code }
            }
            Callee::Import(id) => self.call_import(id, args, &at),
            Callee::Primitive(primitive) => self.primitive(primitive, args, &at),
            Callee::Pointer if self.program.calls_back(call) => self.call_back(args, call.ty, &at),
            Callee::Pointer => {
                let (pointer, count) =
                    (self.number(&args[0]), plain(self.program.taken.len() as u32));
                let spelling = self.generator.flow.result(self.id);
                let ty = super::types::value_type(call.ty, spelling, quote!('_));
                Code::from(quote!(check::bad_call::<#ty>(#pointer, #count, #at)?)).spelt(spelling)
            }
        }
    }

    /// Output is shown before Rust runs, in case that prints too.
    fn flush(&self, at: &TokenStream) -> Vec<TokenStream> {
        let has_console = self.generator.usage.all.console;
        Vec::from_iter(has_console.then(|| quote!(console::flush(Ok(()), host.console, #at)?;)))
    }

    /// The end of a dispatcher, whose arguments are its own parameters.
    fn call_back(&mut self, args: &[Expr], result: Type, at: &TokenStream) -> Code {
        let address = self.number(&args[0]);
        let args = Vec::from_iter(args[1..].iter().map(|arg| match arg.ty {
            Type::POINTER => self.spelt(arg, Resolved).value,
            _ => {
                let number = self.number(arg);
                quote!(Pointer::wild(Word::to_word(#number)))
            }
        }));
        let (dispatcher, functions) = (plain(self.id.0), plain(self.program.taken.len() as u32));
        let heap = if self.generator.flow.has_heap { quote!(Some(&*heap)) } else { quote!(None) };
        let word = quote! {
            host.__callbacks.call(#address, #dispatcher, #functions, &[#(#args),*], #heap, #at)?
        };
        let ty = ident(syntax::value(result.scalar()));
        let call = if result == Type::Void { word } else { quote!(#ty::from_word(#word)) };
        Code::from(call).after(self.flush(at))
    }

    fn call_function(&mut self, id: FuncId, args: &[Expr], at: TokenStream) -> Code {
        let (generator, program) = (self.generator, self.program);
        let (name, is_deeper) = match id == self.id {
            true => (self.recursion.name, self.recursion.is_deeper),
            false => (&generator.functions[id.index()], !program.is_dispatcher(self.id)),
        };
        let depth = match program.cycles[id.index()] == program.cycles[self.id.index()] {
            true if is_deeper => quote!(depth + 1),
            true => quote!(depth),
            false => quote!(0),
        };
        let run = if program[id].linkage == Linkage::Library { at } else { quote!(run) };
        let context = generator.context(id, depth, run);
        self.combine(self.arguments(id, args), |_, args| {
            Code::from(quote!(#name(#(#args,)* #(#context),*)?)).spelt(generator.flow.result(id))
        })
    }

    pub fn arguments<'e>(&self, id: FuncId, args: &'e [Expr]) -> Vec<(&'e Expr, Spelling)> {
        let spelling = |&param| self.generator.flow.argument(param, self.generator.frees(id));
        args.iter().zip(self.program[id].params.iter().map(spelling)).collect()
    }

    /// Goes back to the top with new parameters. That counts as a call, so it has an end.
    pub fn tail_call(&mut self, call: &Expr, args: &[Expr]) -> TokenStream {
        // The parameters change, and their twins do not.
        self.lookups.twins.clear();
        let params = self.program[self.id].params.clone();
        let spellings = params.iter().map(|&param| self.read(param).spelling).collect::<Vec<_>>();
        let (assignment, _) = self.outermost(call, |body| {
            body.combine(args.iter().zip(spellings), |body, args| {
                let params = params.iter().map(|param| &body.locals[param]);
                quote!((#(#params,)*) = (#(#args,)*)).into()
            })
        });
        let (assignment, at) = (assignment.sealed(), self.generator.at(call.span));
        quote!(#assignment; depth = #at.descend(depth)?; continue 'again;)
    }

    fn call_import(&mut self, id: ImportId, args: &[Expr], at: &TokenStream) -> Code {
        let generator = self.generator;
        let signature = &generator.unit[id].signature;
        let hidden = args.len() - signature.params.len();
        let spelling = |passing: &Passing| match passing {
            Passing::Pointer(..) | Passing::Struct(_) => Resolved,
            _ => Thin,
        };
        let spellings =
            std::iter::repeat_n(Resolved, hidden).chain(signature.params.iter().map(spelling));
        let codes =
            args.iter().zip(spellings).map(|(arg, wanted)| self.leaning(arg, wanted)).collect();
        self.join(codes, args.len(), |body, mut codes| {
            let mut before = body.flush(at);
            let mut lent = Vec::new();
            let mut loans = Vec::new();
            let mut values = Vec::new();
            for (code, passing) in codes.drain(hidden..).zip(&signature.params) {
                let code = body.respell(code, spelling(passing));
                let value = match passing {
                    Passing::Scalar(_) | Passing::Address(_) | Passing::Callback(_) => {
                        generator.outgoing(passing.scalar(), code.value, at)
                    }
                    Passing::Struct(_) => code.then(quote!(load(#at)?)).value,
                    Passing::Pointer(row, access) => {
                        let loan = format_ident!("__loan{}", loans.len());
                        let ty = generator.item(row, &Scope::inner());
                        let room = generator.room_for_items(row.item);
                        let (access, view) = match access {
                            Access::Const => (quote!(Const), quote!(shared)),
                            Access::Mut => (quote!(Mut), quote!(unique)),
                        };
                        lent.push(quote!((#code, Access::#access)));
                        values.push(quote!(#loan.view::<#ty, #room>()?.#view()));
                        loans.push(loan);
                        continue;
                    }
                };
                // The loans borrow the run, so what needs it goes first.
                let value = body.spill(value.into());
                before.extend(value.before);
                values.push(value.value);
            }
            let name = &generator.imports[id.index()];
            let import = &generator.unit[id];
            let callee = if generator.is_closure() {
                quote!((host.#name))
            } else if generator.has_host() {
                values.insert(0, quote!(host.__imports));
                let method = generator.host_method(import);
                quote!(super::__api::Host::#method)
            } else {
                quote!(__Imports::#name)
            };
            let call = match loans.len() {
                _ if import.has_caller => {
                    values.insert(generator.has_host().into(), quote!(__caller));
                    quote!(#at.visit(Some(&*heap), |__caller| #callee(#(#values),*))?)
                }
                0 => quote!(check::import(#callee(#(#values),*), #at)?),
                _ => quote!(#at.lend([#(#lent),*], |[#(#loans),*]| Some(#callee(#(#values),*)))?),
            };
            let call = match (codes.pop(), &signature.result) {
                (Some(result), _) => {
                    body.respell(result, Resolved).then(quote!(store(#call, #at)?)).value.into()
                }
                (None, Some(result)) => super::boundary::incoming(result.scalar(), call.into()),
                _ => call.into(),
            };
            Code::after(call, before)
        })
    }

    fn primitive(&mut self, primitive: Primitive, args: &[Expr], at: &TokenStream) -> Code {
        use Primitive::*;
        let is_accessed =
            |arg: &Expr| arg.ty == Type::POINTER && !matches!(primitive, Reallocate | Free);
        let operands = args.iter().map(|arg| (arg, if is_accessed(arg) { Resolved } else { Thin }));
        let name = ident(if primitive == Move { "copy" } else { primitive.name() });
        let has_fuel = self.generator.prices.is_some();
        self.combine(operands, |_, mut args| {
            if has_fuel && let Some(Bulk { argument, weight }) = fuel::bulk(primitive) {
                let (size, weight) = (&args[argument], plain(weight));
                args[argument] = quote!(Run::charge(#size, #weight, run)).into();
            }
            let paid = |block| match has_fuel {
                true => quote!(Run::charge_block(#block, heap, #at)?),
                false => block,
            };
            let stop = |kind| quote!(check::stop(TrapKind::#kind, #at)?);
            Code::from(match primitive {
                PrintI | PrintB | PutInt | PutChar | Print | Send | Receive => {
                    quote!(console::#name(#(#args,)* host.console, #at)?)
                }
                GetChar | PeekChar | PeekAhead => quote!(console::#name(#(#args,)* host.console)),
                Exit => stop(quote!(Exit(#(#args)*))),
                Fail => stop(quote!(AssertionFailed)),
                NoNumber => stop(quote!(NoNumber)),
                NoArgument => stop(quote!(NoArgument)),
                NoJump => stop(quote!(NoJump)),
                Fma => quote!(math::fma(#(#args),*)),
                IsLive => quote!(Pointer::is_live(#(#args)*)),
                Mark => quote!(heap.mark()),
                Release => quote!(Heap::release(#(#args,)* heap)),
                Alloca => quote!(Heap::alloca(#(#args,)* heap, #at)?),
                Abort => stop(quote!(Aborted)),
                Allocate => paid(quote!(Heap::allocate(#(#args,)* heap))),
                Reallocate => paid(quote!(Heap::reallocate(#(#args,)* heap, #at)?)),
                Free => quote!(Heap::free(#(#args,)* heap, #at)?),
                Span if has_fuel => quote!(Run::charge(Pointer::span(#(#args,)* #at)?, 1, run)),
                Move | Fill | Compare | Span | Format | Parse => {
                    let (pointer, others) = (args[0].operand(), &args[1..]);
                    quote!(#pointer.#name(#(#others,)* #at)?)
                }
            })
        })
    }
}
