//! Tells the three forms apart, by their first tokens.

use crate::fragment::visible;
use cminus_compiler::{Form, Options};
use proc_macro::{Delimiter, Span, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token, Visibility};

/// What stands before the C--, which is Rust.
pub enum Header {
    Program,
    Closure(Option<Token![move]>),
    Module(ModuleHeader),
}

/// `#[attribute] pub mod name`
pub struct ModuleHeader {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub keyword: Token![mod],
    pub name: Ident,
}

impl Parse for ModuleHeader {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            keyword: input.parse()?,
            name: input.parse()?,
        })
    }
}

impl Header {
    pub fn form(&self) -> Form {
        match self {
            Self::Program => Form::Program,
            Self::Closure(_) => Form::Closure,
            Self::Module(_) => Form::Module,
        }
    }
}

pub struct Invocation {
    pub header: Header,
    pub options: Options,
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

/// How many of the first tokens are attributes.
fn after_attributes(tokens: &[TokenTree]) -> usize {
    let is_attribute =
        |pair: &&[TokenTree]| is(pair.first(), "#") && matches!(pair, [_, TokenTree::Group(_)]);
    2 * tokens.chunks(2).take_while(is_attribute).count()
}

pub fn classify(tokens: Vec<TokenTree>) -> Result<Invocation, Mistake> {
    let mut tokens = visible(tokens);
    if is(tokens.first(), "<") && is(tokens.last(), ">") {
        tokens.pop();
        tokens.remove(0);
    }
    let form = match tokens.get(after_attributes(&tokens)..).unwrap_or_default() {
        [first, ..] if is(Some(first), "pub") || is(Some(first), "mod") => Form::Module,
        [first, ..] if is(Some(first), "|") || is(Some(first), "move") => Form::Closure,
        _ => Form::Program,
    };
    let options = crate::options::take(&mut tokens, form)?;
    let first = after_attributes(&tokens);
    if form != Form::Module {
        let is_move = is(tokens.first(), "move") && is(tokens.get(1), "|");
        let body = tokens.split_off(usize::from(is_move));
        let header = match is(body.get(first), "|") {
            true => Header::Closure(syn::parse(tokens.into_iter().collect()).unwrap_or_default()),
            false => Header::Program,
        };
        return Ok(Invocation { header, options, body, written: None });
    }
    let start = tokens[first].span();
    match (tokens.pop(), syn::parse(tokens.into_iter().collect())) {
        (Some(TokenTree::Group(braces)), Ok(header)) if braces.delimiter() == Delimiter::Brace => {
            let body = braces.stream().into_iter().collect();
            Ok(Invocation {
                header: Header::Module(header),
                options,
                body,
                written: Some(braces.span()),
            })
        }
        _ => Err(Mistake::new(start, "expected one `mod name { … }`, with C-- between the braces")),
    }
}
