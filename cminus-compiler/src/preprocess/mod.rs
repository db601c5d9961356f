//! The preprocessor. It reads a file, and hands each directive to the module for it.

mod arithmetic;
mod condition;
mod define;
mod expand;
mod files;
mod include;
mod line;
mod pragma;
mod query;
mod substitute;

use crate::diagnostic::{Outcome, Report, Reported};
use crate::lex::{Kind, Token, lex};
use crate::{Files, Options, Source, Span, library, limits};
use define::Macro;
use expand::Context;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

/// Every method that fails has met something that leaves the rest of the program meaningless.
pub struct Preprocessor<'a> {
    sources: &'a mut Vec<Source>,
    pub report: &'a mut Report,
    allowed: &'a Files,
    options: &'a Options,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    /// What `push_macro` saved for each name: its definition, or that it had none.
    pushed_macros: HashMap<Rc<str>, Vec<Option<Rc<Macro>>>>,
    pack: Option<u8>,
    pushed_packs: Vec<pragma::PushedPack>,
    /// The files that were read, by their canonical paths.
    files: HashMap<PathBuf, u32>,
    /// The same for the supplied headers, by their names.
    supplied: HashMap<&'a str, u32>,
    once: HashSet<u32>,
    headers: HashSet<String>,
    include_depth: usize,
    numbering: line::Numbering,
    tokens_left: usize,
    output: Vec<Token>,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// Whether the current branch is compiled, and whether no later one can be.
    active: bool,
    settled: bool,
    after_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        sources: &'a mut Vec<Source>,
        allowed: &'a Files,
        options: &'a Options,
        report: &'a mut Report,
    ) -> Self {
        let first = sources.first().filter(|source| source.inline.is_none());
        let path = first.and_then(|source| source.path.as_ref()?.canonicalize().ok());
        Self {
            options,
            sources,
            report,
            allowed,
            macros: HashMap::new(),
            pushed_macros: HashMap::new(),
            pack: None,
            pushed_packs: Vec::new(),
            files: HashMap::from_iter(path.map(|path| (path, 0))),
            supplied: HashMap::new(),
            once: HashSet::new(),
            headers: HashSet::new(),
            include_depth: 0,
            numbering: line::Numbering::default(),
            tokens_left: limits::TOKENS,
            output: Vec::new(),
        }
    }

    /// The tokens of a source, with all that it includes. It sees no macro of an earlier one.
    pub fn run(&mut self, file: u32) -> Outcome<Vec<Token>> {
        self.macros.clear();
        self.pushed_macros.clear();
        self.pushed_packs.clear();
        self.once.clear();
        self.headers.clear();
        self.output.clear();
        (self.pack, self.include_depth) = (None, 0);
        self.process_text(include_str!("predefined.h"))?;
        self.process_text(library::BUILTINS)?;
        for definition in &self.options.defines {
            let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
            let line: Vec<_> = lex(&format!("{name} {body}"), Span::LIBRARY).collect();
            line.first().and_then(|name| self.macros.remove(&name.text));
            self.define(Span::default(), &line)?;
        }
        self.include_preludes()?;
        self.file(file)?;
        Ok(std::mem::take(&mut self.output))
    }

    /// The tokens of one of the library's files.
    pub fn library_file(text: &str, report: &mut Report) -> Outcome<Vec<Token>> {
        let (mut sources, options) = (Vec::new(), Options::default());
        let mut preprocessor = Preprocessor::new(&mut sources, &Files::None, &options, report);
        preprocessor.process_text(text).map(|()| preprocessor.output)
    }

    fn process_text(&mut self, library_text: &str) -> Outcome {
        self.process(lex(library_text, Span::LIBRARY).collect())
    }

    /// The library's headers that the last source included.
    pub fn headers(&self) -> HashSet<String> {
        self.headers.clone()
    }

    /// The program's own macros that have no parameters, each with what it expands to.
    pub fn definitions(&mut self) -> Vec<(Token, Vec<Token>)> {
        let own = self.macros.values().filter(|it| it.name.span.file != Span::LIBRARY);
        let mut names: Vec<_> =
            own.filter(|it| it.params.is_none()).map(|it| it.name.clone()).collect();
        names.sort_by_key(|name| (name.span.file, name.span.start));
        // A macro that the program never uses cannot be a mistake in it.
        let report = std::mem::take(self.report);
        self.process_text(include_str!("narrow.h")).ok();
        let expand =
            |name: Token| Some((name.clone(), self.expand(vec![name], Context::Directive).ok()?));
        let definitions = names.into_iter().filter_map(expand).collect();
        *self.report = report;
        definitions
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Outcome {
        let left = self.tokens_left.checked_sub(tokens);
        self.tokens_left = left.unwrap_or(0);
        let message = "the program grows past the limit of 20,000,000 tokens";
        left.map(drop).ok_or_else(|| self.report.error(span, message))
    }

    fn file(&mut self, file: u32) -> Outcome {
        let text = &self.sources[file as usize].text;
        let tokens: Vec<_> = lex(text, file).take(self.tokens_left + 1).collect();
        let end = tokens.last().map_or(Span::default(), |last| last.span);
        self.spend(tokens.len().max(text.len() / 16), end)?;
        // UTF-16 without a byte order mark has a NUL in every character, and makes no sense at all.
        if let Some(nul) = tokens.iter().find(|token| token.is("\0")) {
            return Err(self.report.error(nul.span, nul.complaint()));
        }
        let outer = std::mem::take(&mut self.numbering);
        self.process(tokens)?;
        self.numbering = outer;
        Ok(())
    }

    fn process(&mut self, tokens: Vec<Token>) -> Outcome {
        let (mut tokens, mut open) = (tokens.into_iter().peekable(), Vec::<Conditional>::new());
        let is_directive = |token: &Token| token.starts_line && token.is("#");
        while tokens.peek().is_some() {
            // The text between two directives. A macro's arguments may span its lines.
            let text =
                std::iter::from_fn(|| tokens.next_if(|token| !is_directive(token))).collect();
            if open.last().is_none_or(|innermost| innermost.active) {
                let expanded = self.expand(text, Context::Text)?;
                self.output.extend(expanded);
            }
            if let Some(hash) = tokens.next() {
                let line = std::iter::from_fn(|| tokens.next_if(|token| !token.starts_line));
                self.directive(hash.span, &line.collect::<Vec<_>>(), &mut open)?;
            }
        }
        open.pop().map_or(Ok(()), |last| Err(self.report.error(last.span, "this has no `#endif`")))
    }

    fn directive(&mut self, hash: Span, line: &[Token], open: &mut Vec<Conditional>) -> Outcome {
        let [name, rest @ ..] = line else { return Ok(()) };
        let (span, active) = (hash.to(name.span), open.last().is_none_or(|last| last.active));
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = active && self.condition(&name.text, span, rest)?;
                let settled = holds || !active;
                open.push(Conditional { span, active: holds, settled, after_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                let Some(last) = open.last_mut().filter(|last| !last.after_else) else {
                    return Err(self.report.error(span, format!("`#{}` has no `#if`", name.text)));
                };
                last.after_else = name.is("else");
                last.active = !last.settled
                    && (last.after_else || self.condition(&name.text[2..], span, rest)?);
                last.settled |= last.active;
            }
            "endif" if open.pop().is_some() => {}
            "endif" => _ = self.report.error(span, "`#endif` has no `#if`"),
            _ if !active => {}
            "define" => self.define(span, rest)?,
            "undef" => {
                let name = self.macro_name(span, rest)?;
                self.macros.remove(&name.text);
            }
            "include" => self.include(span, rest)?,
            "error" => _ = self.report.error(span, format!("#error {}", expand::spell(rest))),
            "pragma" => self.pragma(span, rest)?,
            "line" => self.line(span, rest)?,
            _ if name.kind == Kind::Number => self.line(span, line)?,
            "warning" | "ident" => {}
            "embed" => _ = self.report.error(span, "C-- has no `#embed`; pass the bytes from Rust"),
            other => _ = self.report.error(span, format!("`#{other}` is not a directive")),
        }
        Ok(())
    }

    fn macro_name<'t>(&mut self, directive: Span, line: &'t [Token]) -> Outcome<&'t Token> {
        let name = line.first().filter(|name| name.kind == Kind::Word);
        name.ok_or_else(|| {
            self.malformed(directive, line, "expected the name of a macro after this")
        })
    }

    /// Reports `message`, unless a stray character on the `line` is the cause.
    fn malformed(&mut self, span: Span, line: &[Token], message: &str) -> Reported {
        match line.iter().find(|token| token.kind == Kind::Stray) {
            Some(stray) => self.report.error(stray.span, stray.complaint()),
            None => self.report.error(span, message),
        }
    }
}
