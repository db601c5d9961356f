//! The code of an expression. Effects and long chains are laid out as statements, so that nothing
//! nests deeply.

use super::flow::Spelling;
use super::function::Body;
use super::syntax::ident;
use crate::check::TEMPORARY;
use crate::tree::Expr;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

/// Deeper expressions are cut into several `let`s, to spare rustc's stack.
const MAX_DEPTH: u32 = 24;

/// Each `let` opens a scope of debug information, and thousands overflow LLVM's stack. So an
/// expression with more nodes than this declares all its temporaries at once.
const MAX_NODES: usize = 512;

/// Statements to run, and then an expression to evaluate.
pub(super) struct Code {
    pub before: Vec<TokenStream>,
    pub value: TokenStream,
    pub spelling: Spelling,
    /// It needs parentheses to be an operand.
    pub is_compound: bool,
    /// It has the same value whenever it is evaluated.
    pub is_stable: bool,
    /// How many operators deep it is.
    pub depth: u32,
}

impl From<TokenStream> for Code {
    fn from(value: TokenStream) -> Self {
        let spelling = Spelling::Thin;
        Self { before: Vec::new(), value, spelling, is_compound: false, is_stable: false, depth: 0 }
    }
}

impl Code {
    pub fn compound(value: TokenStream) -> Self {
        Self { is_compound: true, ..value.into() }
    }

    pub fn stable(value: TokenStream) -> Self {
        Self { is_stable: true, ..value.into() }
    }

    pub fn spelt(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// The statements and then the value, for the inside of a block.
    pub fn whole(self) -> TokenStream {
        if self.before.is_empty() {
            self.value
        } else {
            self.before.into_iter().chain([self.value]).collect()
        }
    }

    /// The same, as one expression.
    pub fn sealed(self) -> Self {
        if self.before.is_empty() {
            return self;
        }
        let spelling = self.spelling;
        let whole = self.whole();
        Self::compound(quote!({ #whole })).spelt(spelling)
    }

    pub fn after(mut self, mut before: Vec<TokenStream>) -> Self {
        before.append(&mut self.before);
        Self { before, ..self }
    }

    pub fn operand(&self) -> TokenStream {
        let value = &self.value;
        if self.is_compound { quote!((#value)) } else { value.clone() }
    }

    /// The code that calls `method` on this.
    pub fn then(self, method: TokenStream) -> Self {
        let operand = self.operand();
        Self { value: quote!(#operand.#method), is_compound: false, depth: self.depth + 1, ..self }
    }

    pub fn cast(self, from: &str, to: &str) -> Self {
        if from == to {
            return self;
        }
        let (operand, to) = (self.operand(), ident(to));
        Self { value: quote!(#operand as #to), is_compound: true, ..self }
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.value.to_tokens(tokens);
    }
}

/// The temporaries of the expression in hand.
#[derive(Default)]
pub(super) struct Temporaries {
    names: Vec<Ident>,
    are_declared_together: bool,
}

impl Body<'_> {
    /// The code that `make` gives for `expr`, which is a statement's own, and whether it declares
    /// anything.
    pub fn outermost(&mut self, expr: &Expr, make: impl FnOnce(&mut Self) -> Code) -> (Code, bool) {
        let mut nodes = 0;
        expr.each(&mut |_| nodes += 1);
        self.temporaries.are_declared_together = nodes > MAX_NODES;
        let code = self.with_twins(expr, make);
        let Temporaries { names, are_declared_together } = std::mem::take(&mut self.temporaries);
        let declaration =
            (are_declared_together && !names.is_empty()).then(|| quote!(let (#(mut #names,)*);));
        (code.after(Vec::from_iter(declaration)), !names.is_empty())
    }

    /// The statement that gives a new temporary its value.
    pub fn bind(&mut self, name: &Ident, is_assigned: bool, value: TokenStream) -> TokenStream {
        self.temporaries.names.push(name.clone());
        match (self.temporaries.are_declared_together, is_assigned) {
            (true, _) => quote!(#name = #value;),
            (false, true) => quote!(let mut #name = #value;),
            (false, false) => quote!(let #name = #value;),
        }
    }

    /// Evaluates `code` among its statements, so that others can follow them.
    pub fn spill(&mut self, mut code: Code) -> Code {
        if code.is_stable {
            return code;
        }
        let name = ident(&self.names.claim(TEMPORARY));
        code.before.push(self.bind(&name, false, code.value));
        Code {
            before: code.before,
            spelling: code.spelling,
            ..Code::stable(name.into_token_stream())
        }
    }

    /// Builds code from operands that run in order. At least the first `spilled` get names.
    pub fn join(
        &mut self,
        codes: Vec<Code>,
        spilled: usize,
        build: impl FnOnce(&mut Self, Vec<Code>) -> Code,
    ) -> Code {
        let spilled =
            codes.iter().rposition(|code| !code.before.is_empty()).unwrap_or(0).max(spilled);
        let mut before = Vec::new();
        let mut operands = Vec::new();
        for (index, code) in codes.into_iter().enumerate() {
            let mut code = if index < spilled { self.spill(code) } else { code }.after(before);
            before = std::mem::take(&mut code.before);
            operands.push(code);
        }
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let code = Code { depth, ..build(self, operands) }.after(before);
        if depth > MAX_DEPTH { self.spill(code) } else { code }
    }

    /// As [`Self::join`], for operands that `build` gets in these spellings. `has_effect` says
    /// whether any may have one.
    pub fn join_spelt(
        &mut self,
        operands: Vec<(Code, Spelling)>,
        has_effect: bool,
        build: impl FnOnce(&mut Self, Vec<Code>) -> Code,
    ) -> Code {
        // A pointer is looked up only after all that may free its block.
        let waits = self.frees
            && has_effect
            && operands.iter().any(|(code, wanted)| {
                code.spelling == Spelling::Thin && *wanted == Spelling::Resolved
            });
        let (codes, spellings): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let spilled = if waits { codes.len() } else { 0 };
        self.join(codes, spilled, |body, codes| {
            let codes =
                codes.into_iter().zip(spellings).map(|(code, wanted)| body.respell(code, wanted));
            let codes = codes.collect();
            build(body, codes)
        })
    }

    /// Builds code from these operands, in these spellings.
    pub fn combine<'e>(
        &mut self,
        operands: impl IntoIterator<Item = (&'e Expr, Spelling)>,
        build: impl FnOnce(&mut Self, Vec<Code>) -> Code,
    ) -> Code {
        let mut has_effect = false;
        let mut codes = Vec::new();
        for (operand, wanted) in operands {
            has_effect |= operand.has_effect;
            codes.push((self.leaning(operand, wanted), wanted));
        }
        self.join_spelt(codes, has_effect, build)
    }

    pub fn respell(&self, code: Code, wanted: Spelling) -> Code {
        if code.spelling == wanted {
            return code;
        }
        let code = match (wanted, self.generator.table_name(&TokenStream::new())) {
            (Spelling::Thin, _) => code.then(quote!(address())),
            (_, Some(table)) => Code { is_stable: false, ..code.then(quote!(find(#table))) },
            (_, None) => Code { value: quote!(Pointer::wild(#code)), is_compound: false, ..code },
        };
        code.spelt(wanted)
    }
}
