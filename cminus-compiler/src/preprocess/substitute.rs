//! Fills in the parameters of a macro's body, and carries out `#`, `##` and `__VA_OPT__`.

use super::expand::{Context, spell};
use super::{Macro, Preprocessor};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token, lex};

/// One use of a macro.
pub struct Use<'a> {
    pub definition: &'a Macro,
    pub arguments: Vec<Argument>,
    /// Whether the use has nothing for `...`, not even an empty argument.
    pub omits_rest: bool,
    /// The span of every token that comes from the body.
    pub span: Span,
    /// How many arguments of other macros it lies within.
    pub depth: u32,
}

#[derive(Default)]
pub struct Argument {
    pub written: Vec<Token>,
    /// With its own macros expanded, once that is needed.
    expanded: Option<Vec<Token>>,
}

/// Stands for an empty argument or expansion, which can still be pasted and have a space before it.
pub fn placemarker(span: Span) -> Token {
    Token::new(Kind::End, "", span)
}

/// Removes the placemarkers, and tells whether the space of one is left over at the end.
pub fn remove_placemarkers(tokens: &mut Vec<Token>) -> bool {
    let mut has_space = false;
    tokens.retain_mut(|token| {
        token.after_space |= has_space;
        has_space = token.kind == Kind::End && token.after_space;
        token.kind != Kind::End
    });
    has_space
}

impl Preprocessor<'_> {
    /// What `body` stands for, with placemarkers.
    pub(super) fn substitute(
        &mut self,
        mut body: &[Token],
        usage: &mut Use,
    ) -> Outcome<Vec<Token>> {
        self.spend(1, usage.span)?;
        let mut output = Vec::<Token>::new();
        let mut after_paste = false;
        while let Some(first) = body.first() {
            let mut piece = self.piece(&mut body, after_paste, usage)?;
            self.spend(piece.iter().map(|token| 1 + token.text.len() / 16).sum(), usage.span)?;
            if piece.is_empty() {
                piece.push(placemarker(usage.span));
            }
            let is_rest = usage.definition.variadic
                && usage.definition.param(first) == Some(usage.arguments.len() - 1);
            match output.last_mut().filter(|_| after_paste) {
                // gcc's `, ## __VA_ARGS__` pastes nothing, and may drop the comma.
                Some(comma) if comma.is(",") && is_rest => _ = output.pop_if(|_| usage.omits_rest),
                Some(last) => *last = self.paste(last, piece.remove(0), usage.span)?,
                None => piece[0].after_space |= first.after_space,
            }
            output.extend(piece);
            after_paste = false;
            while let [paste, rest @ ..] = body
                && paste.is("##")
            {
                (body, after_paste) = (rest, true);
            }
        }
        Ok(output)
    }

    /// Takes one operand of `##` from the start of `body`, and gives what it stands for.
    fn piece(
        &mut self,
        body: &mut &[Token],
        after_paste: bool,
        usage: &mut Use,
    ) -> Outcome<Vec<Token>> {
        let Some(first) = body.split_off_first() else { return Ok(Vec::new()) };
        let definition = usage.definition;
        if first.is("#") && definition.params.is_some() {
            let mut operand = self.piece(body, true, usage)?;
            remove_placemarkers(&mut operand);
            return Ok(vec![self.stringise(&operand, usage.span)?]);
        }
        if first.is("__VA_OPT__")
            && definition.variadic
            && let Some(optional) = optional_part(body)
        {
            *body = &body[optional.len() + 2..];
            let rest = self.expanded_argument(usage.arguments.len() - 1, usage)?;
            let has_rest = rest.iter().any(|token| token.kind != Kind::End);
            return self.substitute(if has_rest { optional } else { &[] }, usage).map(unspaced);
        }
        match definition.param(first) {
            None => Ok(vec![Token { span: usage.span, ..first.clone() }]),
            Some(index) if after_paste || body.first().is_some_and(|next| next.is("##")) => {
                let written = usage.arguments[index].written.clone();
                Ok(if after_paste { written } else { unspaced(written) })
            }
            Some(index) => self.expanded_argument(index, usage).map(<[Token]>::to_vec),
        }
    }

    fn expanded_argument<'u>(&mut self, index: usize, usage: &'u mut Use) -> Outcome<&'u [Token]> {
        let argument = &mut usage.arguments[index];
        let expanded = match argument.expanded.take() {
            Some(expanded) => expanded,
            None => {
                self.expand(unspaced(argument.written.clone()), Context::Argument(usage.depth + 1))?
            }
        };
        Ok(argument.expanded.insert(expanded))
    }

    fn stringise(&mut self, tokens: &[Token], span: Span) -> Outcome<Token> {
        let escape = |token: &Token| match token.kind {
            Kind::Str | Kind::Char => Token { text: escaped(&token.text).into(), ..token.clone() },
            _ => token.clone(),
        };
        let text = format!("\"{}\"", spell(&Vec::from_iter(tokens.iter().map(escape))));
        one_token(&text, span).filter(|token| token.kind == Kind::Str).ok_or_else(|| {
            self.report.error(span, format!("`#` makes `{text}`, which is not a string"))
        })
    }

    fn paste(&mut self, left: &Token, right: Token, span: Span) -> Outcome<Token> {
        let pasted = match (left.kind, right.kind) {
            (_, Kind::End) => left.clone(),
            (Kind::End, _) => right,
            _ => {
                let text = format!("{}{}", left.spelling(), right.spelling());
                one_token(&text, span).ok_or_else(|| {
                    self.report.error(span, format!("`##` makes `{text}`, which is not one token"))
                })?
            }
        };
        Ok(Token { after_space: left.after_space, ..pasted })
    }
}

/// `tokens` without the space before the first.
pub fn unspaced(mut tokens: Vec<Token>) -> Vec<Token> {
    if let Some(first) = tokens.first_mut() {
        first.after_space = false;
    }
    tokens
}

fn one_token(text: &str, span: Span) -> Option<Token> {
    let token = lex(text, 0).next().filter(|token| token.span.end as usize == text.len())?;
    Some(Token { span, starts_line: false, ..token })
}

/// What is between the parentheses that `tokens` start with, unless that holds a `__VA_OPT__`.
pub fn optional_part(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().take_while(|token| !token.is("__VA_OPT__")).position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    });
    tokens.get(1..close?)
}

/// `text` as it is written inside a string literal.
pub fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
