//! Replaces macros with their bodies.

use super::query::Query;
use super::substitute::{Argument, Use, placemarker, remove_placemarkers};
use super::{Macro, Preprocessor};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use crate::{Span, limits};
use std::rc::Rc;

/// Tokens still to be read, last first.
struct Input {
    tokens: Vec<Token>,
    /// The macros being expanded, each with the number of tokens that follow its expansion.
    busy: Vec<(Rc<Macro>, usize)>,
}

impl Input {
    fn next(&mut self) -> Option<Token> {
        while let Some((done, _)) = self.busy.pop_if(|busy| busy.1 >= self.tokens.len()) {
            done.busy.set(false);
        }
        self.tokens.pop()
    }
}

/// Where tokens stand, which decides the operators that act in them.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// The program's text, where `_Pragma` acts.
    Text,
    /// The line of an `#if`, where `defined` acts.
    Condition,
    Directive,
    /// Within this many arguments of macros.
    Argument(u32),
}

impl Context {
    fn depth(self) -> u32 {
        if let Self::Argument(depth) = self { depth } else { 0 }
    }
}

impl Preprocessor<'_> {
    /// Expands every macro in `tokens`.
    pub(super) fn expand(
        &mut self,
        mut tokens: Vec<Token>,
        context: Context,
    ) -> Outcome<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        tokens.reverse();
        let mut input = Input { tokens, busy: Vec::new() };
        while let Some(mut token) = input.next() {
            let Some(definition) = self.expandable(&mut token) else {
                output.extend(self.operator(token, &mut input, context)?);
                continue;
            };
            let mut usage = Use {
                definition: &definition,
                arguments: Vec::new(),
                omits_rest: false,
                span: token.span,
                depth: context.depth(),
            };
            let end = match definition.params {
                None => token.span,
                Some(_) if input.tokens.last().is_some_and(|open| open.is("(")) => {
                    self.arguments(&mut usage, &mut input)?
                }
                Some(_) => {
                    output.push(token);
                    continue;
                }
            };
            if token.span.macro_len == 0 {
                let macro_len = token.span.end - token.span.start;
                usage.span = Span { macro_len, ..token.span.to(end) };
            }
            self.check_depth(context, usage.span)?;
            let mut body = self.substitute(&definition.body, &mut usage)?;
            let mut leaves_space = token.after_space;
            if let Some(first) = body.first_mut() {
                first.after_space |= token.after_space;
                leaves_space = remove_placemarkers(&mut body);
            }
            match input.tokens.last_mut() {
                Some(next) => next.after_space |= leaves_space,
                None if leaves_space && context.depth() > 0 => {
                    body.push(Token { after_space: true, ..placemarker(usage.span) });
                }
                None => {}
            }
            definition.busy.set(true);
            input.busy.push((definition, input.tokens.len()));
            input.tokens.extend(body.into_iter().rev());
        }
        Ok(output)
    }

    /// The macro that `token` names, unless that is being expanded.
    fn expandable(&self, token: &mut Token) -> Option<Rc<Macro>> {
        let is_name = token.kind == Kind::Word && !token.painted;
        let definition = is_name.then(|| self.macros.get(&token.text))??;
        token.painted = definition.busy.get();
        (!token.painted).then(|| definition.clone())
    }

    fn check_depth(&mut self, context: Context, span: Span) -> Outcome {
        if context.depth() > limits::NESTING {
            return Err(self.report.error(span, "macros nest past the limit of 400 levels"));
        }
        Ok(())
    }

    /// What a token that is no macro stands for: itself, unless it is built in.
    fn operator(
        &mut self,
        token: Token,
        input: &mut Input,
        context: Context,
    ) -> Outcome<Option<Token>> {
        let inner = Context::Argument(context.depth() + 1);
        Ok(Some(match &*token.text {
            "_Pragma" if context == Context::Text => {
                let operand = self.operand(&token, input)?;
                let mut operand = self.expand(operand, inner)?;
                remove_placemarkers(&mut operand);
                return self.pragma_operator(token.span, &operand).map(|()| None);
            }
            "defined" if context == Context::Condition => {
                let operand = match input.tokens.last() {
                    Some(open) if open.is("(") => self.operand(&token, input)?,
                    _ => Vec::from_iter(input.next()),
                };
                let [Token { kind: Kind::Word, text, .. }] = &operand[..] else {
                    return Err(self.malformed(token.span, &operand, "`defined` takes a name"));
                };
                Token::truth(self.is_defined(text), token.span)
            }
            name if let Some(query) = Query::named(name) => {
                self.check_depth(context, token.span)?;
                let operand = self.operand(&token, input)?;
                Token {
                    after_space: token.after_space,
                    ..self.answer(query, &token, operand, inner)?
                }
            }
            _ => Token { pack: self.pack, ..self.located(token) },
        }))
    }

    /// Reads what is between the parentheses after `operator`.
    fn operand(&mut self, operator: &Token, input: &mut Input) -> Outcome<Vec<Token>> {
        let (mut operand, mut depth) = (Vec::new(), 0);
        if input.next().is_some_and(|open| open.is("(")) {
            while let Some(mut token) = input.next() {
                self.spend(1, operator.span)?;
                self.expandable(&mut token);
                depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                if depth < 0 {
                    return Ok(operand);
                }
                operand.push(token);
            }
        }
        Err(self.report.error(operator.span, format!("expected `{}(…)`", operator.text)))
    }

    /// Reads `(arguments)` into `usage`, and gives the span of the `)`.
    fn arguments(&mut self, usage: &mut Use, input: &mut Input) -> Outcome<Span> {
        let Use { definition, span: name, .. } = *usage;
        let wanted = definition.params.as_ref().map_or(0, |params| params.len());
        let text = &definition.name.text;
        let args = &mut usage.arguments;
        let mut depth = 0;
        args.push(Argument::default());
        input.next();
        let close = loop {
            let Some(mut token) = input.next() else {
                let message =
                    format!("the arguments of the macro `{text}` need a `)`, before any directive");
                return Err(self.report.error(name, message));
            };
            self.spend(1, name)?;
            self.expandable(&mut token);
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            let count = args.len();
            match &*token.text {
                ")" if depth < 0 => break token.span,
                "," if depth == 0 && !(definition.variadic && count == wanted) => {
                    args.push(Argument::default())
                }
                _ => args[count - 1].written.push(token),
            }
        };
        if wanted <= 1 && args.len() == 1 && args[0].written.is_empty() {
            args.resize_with(usize::from(wanted == 1 && !definition.variadic), Argument::default);
        }
        usage.omits_rest = definition.variadic && args.len() + 1 == wanted;
        args.extend(usage.omits_rest.then(Argument::default));
        if args.len() != wanted {
            let message =
                format!("the macro `{text}` takes {wanted} argument(s), not {}", args.len());
            return Err(self.report.error(name.to(close), message));
        }
        Ok(close)
    }
}

/// The text of `tokens`, with one space wherever they had any.
pub fn spell(tokens: &[Token]) -> String {
    let pieces = tokens
        .iter()
        .flat_map(|token| [if token.after_space { " " } else { "" }, token.spelling()]);
    pieces.skip(1).collect()
}
