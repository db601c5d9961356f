//! Replaces macros with their bodies.

use super::{Macro, Preprocessor};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token, lex};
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
    Directive,
    /// Within this many arguments of macros.
    Argument(u32),
}

/// One use of a macro.
struct Use<'a> {
    definition: &'a Macro,
    args: Vec<Vec<Token>>,
    /// Each argument with its own macros expanded, once that is needed.
    expanded: Vec<Option<Vec<Token>>>,
    /// The span of every token that comes from the body.
    span: Span,
    depth: u32,
}

impl Preprocessor<'_> {
    /// Expands every macro in `tokens`.
    pub(super) fn expand(
        &mut self,
        mut tokens: Vec<Token>,
        context: Context,
    ) -> Outcome<Vec<Token>> {
        let depth = if let Context::Argument(depth) = context { depth } else { 0 };
        let mut output = Vec::with_capacity(tokens.len());
        tokens.reverse();
        let mut input = Input { tokens, busy: Vec::new() };
        while let Some(mut token) = input.next() {
            let Some(definition) = self.expandable(&mut token) else {
                if context == Context::Text && token.is("_Pragma") {
                    let operand = self.operand(&token, &mut input)?;
                    let operand = self.expand(operand, Context::Directive)?;
                    self.pragma_operator(token.span, &operand)?;
                } else {
                    output.push(Token { pack: self.pack, ..self.located(token) });
                }
                continue;
            };
            let (args, end) = match definition.params {
                None => (Vec::new(), token.span),
                Some(_) if input.tokens.last().is_some_and(|open| open.is("(")) => {
                    self.arguments(&definition, token.span, &mut input)?
                }
                Some(_) => {
                    output.push(token);
                    continue;
                }
            };
            let span = match token.span.macro_len {
                0 => Span { macro_len: token.span.end - token.span.start, ..token.span.to(end) },
                _ => token.span,
            };
            if depth > limits::NESTING {
                return Err(self.report.error(span, "macros nest past the limit of 400 levels"));
            }
            let expanded = vec![None; args.len()];
            let mut usage = Use { definition: &definition, args, expanded, span, depth };
            let mut body = self.substitute(&definition.body, &mut usage)?;
            if let Some(first) = body.first_mut() {
                first.after_space = token.after_space;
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

    /// Replaces `__FILE__` and `__LINE__`.
    fn located(&self, token: Token) -> Token {
        let source = || self.sources.get(token.span.file as usize);
        let (kind, text) = match (&*token.text, source()) {
            ("__LINE__", Some(source)) => {
                (Kind::Number, source.place(token.span.start).0.to_string())
            }
            ("__FILE__", Some(source)) => (Kind::Str, quote(&source.name)),
            _ => return token,
        };
        Token { kind, text: text.into(), ..token }
    }

    /// Reads what is between the parentheses after `operator`.
    fn operand(&mut self, operator: &Token, input: &mut Input) -> Outcome<Vec<Token>> {
        let (mut operand, mut depth) = (Vec::new(), 0);
        if input.next().is_some_and(|open| open.is("(")) {
            while let Some(mut token) = input.next() {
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

    /// Reads `(arguments)`, and gives them with the span of the `)`.
    fn arguments(
        &mut self,
        definition: &Macro,
        name: Span,
        input: &mut Input,
    ) -> Outcome<(Vec<Vec<Token>>, Span)> {
        let (wanted, text) =
            (definition.params.as_ref().map_or(0, |params| params.len()), &definition.name.text);
        let (mut args, mut depth) = (vec![Vec::new()], 0);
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
                "," if depth == 0 && !(definition.variadic && count == wanted) => args.push(vec![]),
                _ => args[count - 1].push(token),
            }
        };
        let is_empty = wanted == 0 && args.len() == 1 && args[0].is_empty();
        if is_empty || definition.variadic && args.len() + 1 == wanted {
            args.resize(wanted, Vec::new());
        }
        if args.len() != wanted {
            let message =
                format!("the macro `{text}` takes {wanted} argument(s), not {}", args.len());
            return Err(self.report.error(name.to(close), message));
        }
        Ok((args, close))
    }

    /// Fills in the parameters of `body`, and carries out `#` and `##`.
    fn substitute(&mut self, mut body: &[Token], usage: &mut Use) -> Outcome<Vec<Token>> {
        self.spend(1, usage.span)?;
        let mut output = Vec::<Token>::new();
        // How many tokens the left operand of a `##` has.
        let mut left = None;
        while let Some(first) = body.first() {
            let (mut piece, rest) = self.piece(body, left.is_some(), usage)?;
            self.spend(piece.iter().map(|token| 1 + token.text.len() / 16).sum(), usage.span)?;
            let len = piece.len() + left.unwrap_or(0);
            let is_rest = usage.definition.variadic
                && usage.definition.param(first) == Some(usage.args.len() - 1);
            match (output.last_mut().filter(|_| left > Some(0)), piece.first_mut()) {
                // gcc's `, ## __VA_ARGS__` drops the comma if there are no arguments.
                (Some(comma), next) if comma.is(",") && is_rest => {
                    _ = output.pop_if(|_| next.is_none())
                }
                (Some(last), Some(_)) => *last = self.paste(last, &piece.remove(0), usage.span)?,
                (None, Some(start)) => start.after_space = first.after_space,
                (_, None) => {}
            }
            output.extend(piece);
            left = rest.first().is_some_and(|next| next.is("##")).then_some(len);
            body = &rest[usize::from(left.is_some())..];
        }
        Ok(output)
    }

    /// What the start of `body` stands for, and the rest of `body`.
    fn piece<'t>(
        &mut self,
        body: &'t [Token],
        after_paste: bool,
        usage: &mut Use,
    ) -> Outcome<(Vec<Token>, &'t [Token])> {
        let (first, rest, definition) = (&body[0], &body[1..], usage.definition);
        if first.is("#")
            && let Some(index) = rest.first().and_then(|next| definition.param(next))
        {
            let string = Token::new(Kind::Str, &quote(&spell(&usage.args[index])), usage.span);
            return Ok((vec![string], &rest[1..]));
        }
        if first.is("__VA_OPT__")
            && definition.variadic
            && let Some(close) = closing(rest)
        {
            let has_rest = usage.args.last().is_some_and(|rest| !rest.is_empty());
            let optional = if has_rest { &rest[1..close] } else { &[] };
            return Ok((self.substitute(optional, usage)?, &rest[close + 1..]));
        }
        let Some(index) = definition.param(first) else {
            return Ok((vec![Token { span: usage.span, ..first.clone() }], rest));
        };
        if after_paste || rest.first().is_some_and(|next| next.is("##")) {
            return Ok((usage.args[index].clone(), rest));
        }
        if usage.expanded[index].is_none() {
            usage.expanded[index] =
                Some(self.expand(usage.args[index].clone(), Context::Argument(usage.depth + 1))?);
        }
        Ok((usage.expanded[index].clone().unwrap_or_default(), rest))
    }

    fn paste(&mut self, left: &Token, right: &Token, span: Span) -> Outcome<Token> {
        let text = format!("{}{}", left.text, right.text);
        match lex(&text, 0).next().filter(|token| token.span.end as usize == text.len()) {
            Some(token) => Ok(Token { span, after_space: left.after_space, ..token }),
            None => {
                Err(self.report.error(span, format!("`##` makes `{text}`, which is not one token")))
            }
        }
    }
}

/// Where the `(` at the start of `tokens` is closed, if no `__VA_OPT__` comes before that.
fn closing(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().take_while(|token| !token.is("__VA_OPT__")).position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    });
    close.filter(|&close| close > 0)
}

/// The text of `tokens`, with one space wherever they had any.
pub fn spell(tokens: &[Token]) -> String {
    let pieces =
        tokens.iter().flat_map(|token| [if token.after_space { " " } else { "" }, &token.text]);
    pieces.skip(1).collect()
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
