//! Keeps a program within what rustc, and the thread that runs it, have stack for.

use super::Generator;
use crate::limits::{RUST_NESTING, RUST_VARIABLES};
use crate::tree::{FuncId, Stmt, Var};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;

/// The bytes of arrays and structs that one function, or one `State`, may keep on the stack.
pub const INLINE_BYTES: u32 = 16 << 10;
/// About what one node of the tree adds to a frame in a debug build.
const BYTES_PER_NODE: u32 = 32;
/// A chain of calls that may take more stack than this looks at how much is left.
const UNGUARDED_BYTES: u32 = 24 << 10;

impl Generator<'_> {
    /// An error, if so many variables are in scope at once that they would overflow rustc's stack.
    pub(super) fn too_many_variables(&self) -> Option<TokenStream> {
        let excess = match RUST_VARIABLES.checked_sub(self.state().count()) {
            None => self.state().nth(RUST_VARIABLES),
            Some(room) => self
                .program
                .reached()
                .find_map(|id| self.first_excess(&self.program[id].body, room, &mut 0)),
        };
        let message = "this passes the limit of 2,048 variables in scope, for a closure or a \
                       module; use an array, or a `Program`";
        let span = self.target.blame(self.unit, self.program[excess?].span);
        Some(quote_spanned!(span=> ::core::compile_error! { #message }))
    }

    /// The first variable of `list` that there is no `room` for. `lasting` counts those that
    /// outlive their blocks.
    fn first_excess(&self, list: &[Stmt], mut room: usize, lasting: &mut usize) -> Option<Var> {
        list.iter().find_map(|stmt| match stmt {
            Stmt::Declare(var, _) if *lasting >= room => Some(*var),
            Stmt::Declare(var, _) => {
                if self.program[*var].object.is_some() && self.flow.outlives_block(*var) {
                    *lasting += 1;
                } else {
                    room -= 1;
                }
                None
            }
            _ => stmt.bodies().into_iter().find_map(|body| self.first_excess(body, room, lasting)),
        })
    }

    /// An error, if a function's blocks nest too deeply for rustc.
    pub(super) fn too_deep(&self, id: FuncId, deepest: usize) -> Option<TokenStream> {
        (deepest > RUST_NESTING).then(|| {
            let (line, _) = self.unit.place(self.program[id].span);
            let message = format!(
                "as Rust, the function at line {line} nests past the limit of 1,300 blocks; \
                 split it, or use a `Program`"
            );
            quote!(::core::compile_error!(#message))
        })
    }

    /// Without a heap, refuses objects that together cannot fit on the stack.
    pub(super) fn budget(
        &self,
        vars: impl Iterator<Item = Var>,
        owner: &str,
    ) -> Option<TokenStream> {
        let on_stack = vars.filter(|&var| !self.flow.has_entry(var));
        let bytes: u64 = on_stack.map(|var| u64::from(self.program.size(var))).sum();
        (bytes > 0 && !self.target.has_std()).then(|| {
            let message = format!(
                "the variables of {owner} need {bytes} bytes of stack; without `std`, \
                 they must fit in CMINUS_STACK_BUDGET"
            );
            quote!(
                const _: () = assert!(#bytes <= STACK_BUDGET as u64, #message);
            )
        })
    }

    /// The functions that head no cycle, and yet must look at the stack when they begin.
    pub(super) fn find_guarded(&self) -> BTreeSet<FuncId> {
        let mut guarded = BTreeSet::new();
        // What a call may take before the next look.
        let mut bytes = vec![0; self.program.functions.len()];
        for id in self.program.reached() {
            let objects = self.usage.objects[id.index()].iter().map(|&var| self.program.size(var));
            let mut own = objects.fold(0, u32::saturating_add).min(INLINE_BYTES);
            Stmt::each_expr(&self.program[id].body, &mut |_| {
                own = own.saturating_add(BYTES_PER_NODE)
            });
            let below = self.program.callees[id.index()].iter().map(|callee| bytes[callee.index()]);
            let all = own.saturating_add(below.max().unwrap_or(0));
            let is_guarded = all > UNGUARDED_BYTES && !self.program.is_head(id);
            guarded.extend(is_guarded.then_some(id));
            bytes[id.index()] = if is_guarded || self.program.is_head(id) { own } else { all };
        }
        guarded
    }
}
