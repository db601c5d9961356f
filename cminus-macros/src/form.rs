//! Tells the three forms apart, by their first tokens.

use crate::fragment::visible;
use cminus_compiler::Form;
use proc_macro::{Delimiter, Span, TokenTree};

pub struct Invocation {
    pub form: Form,
    /// `pub mod name` with its attributes, or a closure's `move`.
    pub header: Vec<TokenTree>,
    /// The C--.
    pub body: Vec<TokenTree>,
    /// The braces of a module, whose source text holds its comments.
    pub written: Option<Span>,
}

/// What is wrong with the input, before it is C--.
pub struct Mistake {
    pub span: Span,
    pub message: String,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

pub fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

pub fn classify(tokens: Vec<TokenTree>) -> Result<Invocation, Mistake> {
    let mut tokens = visible(tokens);
    if is(tokens.first(), "<") && is(tokens.last(), ">") {
        tokens.pop();
        tokens.remove(0);
    }
    let is_attribute =
        |pair: &&[TokenTree]| is(pair.first(), "#") && matches!(pair, [_, TokenTree::Group(_)]);
    let first = 2 * tokens.chunks(2).take_while(is_attribute).count();
    if !is(tokens.get(first), "pub") && !is(tokens.get(first), "mod") {
        let is_move = is(tokens.first(), "move") && is(tokens.get(1), "|");
        let body = tokens.split_off(usize::from(is_move));
        let form = if is(body.get(first), "|") { Form::Closure } else { Form::Program };
        return Ok(Invocation { form, header: tokens, body, written: None });
    }
    match &tokens[first..] {
        [.., keyword, TokenTree::Ident(_), TokenTree::Group(braces)]
            if is(Some(keyword), "mod") && braces.delimiter() == Delimiter::Brace =>
        {
            let (body, written) = (braces.stream().into_iter().collect(), Some(braces.span()));
            tokens.pop();
            Ok(Invocation { form: Form::Module, header: tokens, body, written })
        }
        _ => Err(Mistake::new(
            tokens[first].span(),
            "expected one `mod name { … }`, with C-- between the braces",
        )),
    }
}
