//! A module's `State`: the variables that change, and its memory, host and fuel if it has them.

use super::Generator;
use super::field::Field;
use super::limits::INLINE_BYTES;
use super::syntax::ident;
use crate::tree::Var;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// Something that a `State` lends to each call.
pub(super) struct Lent {
    pub name: Ident,
    ty: TokenStream,
}

/// A field that is no variable.
struct Extra {
    declaration: TokenStream,
    value: TokenStream,
}

impl Generator<'_> {
    /// The parameters of the closure that `__lend` takes, before the run.
    pub(super) fn lent_by_state(&self) -> Vec<Lent> {
        let has_heap = self.flow.has_heap;
        let all = [
            (true, "g", quote!(&mut __c::Globals<'_, 'r>)),
            (self.has_host(), "__imports", quote!(&mut dyn Host)),
            (has_heap, "lender", quote!(Lender<'e, 'r>)),
            (has_heap, "heap", quote!(&mut Heap<'r>)),
        ];
        let wanted = all.into_iter().filter(|(is_wanted, ..)| *is_wanted);
        wanted.map(|(_, name, ty)| Lent { name: ident(name), ty }).collect()
    }

    fn extras(&self) -> Vec<Extra> {
        let counts_calls = self.program.roots.iter().any(|&id| self.counts_calls(id));
        let has_constants = !self.flow.has_heap && !self.entries.is_empty();
        let host = quote!(#[doc = "What the imports are called on."] pub host: H);
        let objects = quote!(__objects: __c::Memory::new(__c::TABLE, __c::MEMORY));
        let all = [
            (self.has_host(), host, quote!(host)),
            (self.flow.has_heap, quote!(#[doc(hidden)] __objects: __c::Memory), objects),
            (has_constants, quote!(__constants: Constants), quote!(__constants: *__c::TABLE)),
            (self.prices.is_some(), quote!(__fuel: Fuel), quote!(__fuel: Fuel::default())),
            (counts_calls, quote!(__calls: u32), quote!(__calls: 0)),
        ];
        let wanted = all.into_iter().filter(|(is_wanted, ..)| *is_wanted);
        wanted.map(|(_, declaration, value)| Extra { declaration, value }).collect()
    }

    /// Nothing, if the module has nothing that changes, and no table for a `Ptr` to be read in.
    pub(super) fn state_struct(&self, methods: &TokenStream) -> Option<TokenStream> {
        let vars = Vec::from_iter(self.state().filter(|&var| !self.flow.has_entry(var)));
        if vars.is_empty() && !self.has_methods_for_all() && self.entries.is_empty() {
            return None;
        }
        let mut room = INLINE_BYTES;
        let fields = Vec::from_iter(vars.iter().map(|&var| self.field(var, &mut room)));
        let mut declarations = TokenStream::new();
        let mut values = TokenStream::new();
        for (var, Field { ty, value, companion, companion_value, .. }) in vars.iter().zip(&fields) {
            let (variable, name) = (&self.program[*var], &self.fields[var]);
            let doc = self.doc([variable.span], &format!("The C variable `{}`.", variable.name));
            let head = if variable.is_private { quote!(#[doc(hidden)]) } else { quote!(#doc pub) };
            declarations.extend(quote!(#head #name: #ty, #companion));
            values.extend(quote!(#name: #value, #companion_value));
        }
        for Extra { declaration, value } in self.extras() {
            declarations.extend(quote!(#declaration,));
            values.extend(quote!(#value,));
        }
        let fills = fields.iter().map(|field| &field.fill);
        let lend = (!methods.is_empty()).then(|| self.lend_method(&vars, &fields));
        let (fuel, traits) = (self.fuel_methods(), self.state_traits(&vars));
        let budget = self.budget(self.state(), "`State`");
        let (generics, bounded, host) = match self.has_host() {
            true => (quote!(<H>), quote!(<H: Host>), quote!(host: H)),
            false => Default::default(),
        };
        Some(quote! {
            #[doc = "All that the C changes. The functions that need it are its methods."]
            #[derive(Clone)]
            pub struct State #generics { #declarations }

            #traits

            impl #bounded State #generics {
                #[doc = "The variables, with their first values."]
                pub fn new(#host) -> Self {
                    #budget
                    let mut state = Self { #values };
                    #(#fills)*
                    state
                }
                #fuel #lend #methods
            }
        })
    }

    /// The method that every call from Rust goes through.
    fn lend_method(&self, vars: &[Var], fields: &[Field]) -> TokenStream {
        let each = |part: fn(&Field) -> &TokenStream| Vec::from_iter(fields.iter().map(part));
        let (before, lent) = (each(|field| &field.before), each(|field| &field.lent));
        let (after, last) = (each(|field| &field.after), each(|field| &field.last));
        let names = vars.iter().map(|var| &self.globals[var]);
        let listed = self.state().filter_map(|var| self.listed_field(var));
        let (args, types): (Vec<_>, Vec<_>) =
            self.lent_by_state().into_iter().map(|lent| (lent.name, lent.ty)).unzip();
        let (scope, heap) = match self.flow.has_heap {
            true => (quote!(self.__objects.scope), quote!(lender, heap,)),
            false => (quote!(Run::scope), quote!()),
        };
        let imports = self.has_host().then(|| quote!(let __imports = &mut self.host;));
        let (lend_fuel, take_fuel) = match self.prices {
            Some(_) => (quote!(self.__fuel.lend(run);), quote!(self.__fuel.take_back(run);)),
            None => Default::default(),
        };
        quote! {
            #[doc(hidden)]
            #[inline]
            fn __lend<'e, T>(
                &mut self,
                call: impl for<'r> FnOnce(#(#types,)* &mut Run<'r>) -> Step<T>,
            ) -> Result<T, Trap> {
                #scope(__c::FILES, |#heap run| {
                    #(#before)* #imports #lend_fuel
                    let g = &mut __c::Globals { __life: [], #(#names: #lent,)* #(#listed,)* };
                    let outcome = call(#(#args,)* run);
                    #(#after)* #(#last)* #take_fuel
                    outcome
                })
            }
        }
    }

    fn fuel_methods(&self) -> Option<TokenStream> {
        self.prices.as_ref().map(|_| {
            quote! {
                #[doc = "Limits all later calls together to about so many operations."]
                pub fn set_fuel(&mut self, fuel: u64) { self.__fuel.set(fuel) }
                #[doc = "The fuel that is left. There is no limit before `set_fuel`."]
                pub fn fuel(&self) -> Option<u64> { self.__fuel.left() }
            }
        })
    }

    /// `Default`, `Debug`, `PartialEq` and `Owner`, where each makes sense.
    fn state_traits(&self, vars: &[Var]) -> TokenStream {
        let generics = self.has_host().then(|| quote!(<H>));
        let mut traits = match self.has_host() {
            true => quote! {
                impl<H: Host + Default> Default for State<H> {
                    fn default() -> Self { Self::new(H::default()) }
                }
            },
            false => quote!(impl Default for State { fn default() -> Self { Self::new() } }),
        };

        let public = vars.iter().filter(|&&var| !self.program[var].is_private);
        let public = Vec::from_iter(public.map(|var| &self.fields[var]));
        let labels = public.iter().map(|name| name.to_string().replace("r#", ""));
        let is_whole = public.len() == vars.len() && !self.has_methods_for_all();
        let finish = if is_whole { quote!(finish) } else { quote!(finish_non_exhaustive) };
        traits.extend(quote! {
            impl #generics ::core::fmt::Debug for State #generics {
                fn fmt(&self, __out: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {
                    let mut __out = __out.debug_struct("State");
                    #(__out.field(#labels, &self.#public);)*
                    __out.#finish()
                }
            }
        });

        if !self.has_methods_for_all() {
            let names = vars.iter().map(|var| &self.fields[var]);
            traits.extend(quote! {
                impl PartialEq for State {
                    fn eq(&self, __other: &Self) -> bool {
                        ![#(self.#names == __other.#names),*].contains(&false)
                    }
                }
            });
        }
        let (space, space_mut) = match self.flow.has_heap {
            true => (quote!(self.__objects.space()), quote!(self.__objects.space_mut())),
            false if self.entries.is_empty() => return traits,
            false => (quote!(__c::TABLE), quote!(&mut self.__constants)),
        };
        traits.extend(quote! {
            impl #generics Owner for State #generics {
                #[inline]
                fn space(&self) -> &dyn Space { #space }
                #[inline]
                fn space_mut(&mut self) -> &mut dyn Space { #space_mut }
            }
        });
        traits
    }
}
