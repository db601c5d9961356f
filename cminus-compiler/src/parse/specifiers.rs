//! The words at the start of a declaration.

use super::{Parser, keywords};
use crate::ast::{Base, Enum, Specifiers, Storage, StructBody};
use crate::diagnostic::{Outcome, Reported};
use crate::lex::{Kind, Token};
use crate::library;
use cminus_runtime::Scalar;

impl Parser<'_> {
    pub(super) fn starts_type(&self, token: &Token) -> bool {
        token.kind == Kind::Word && (keywords::is_specifier(&token.text) || self.is_typedef(token))
    }

    pub(super) fn starts_declaration(&self) -> bool {
        self.starts_type(self.peek()) && !self.ahead(1).is(":")
    }

    /// `specifiers := (storage | qualifier | type-word | struct | enum | typeof | typedef-name)+`
    pub(super) fn specifiers(&mut self) -> Outcome<Specifiers> {
        let (start, first) = (self.span(), self.at);
        let (mut storage, mut is_const, mut base, mut words) = (None, false, None, Vec::new());
        loop {
            self.attributes()?;
            let (token, has_type) = (self.peek().clone(), base.is_some() || !words.is_empty());
            let class = match &*token.text {
                "typedef" => Some(Storage::Typedef),
                "static" => Some(Storage::Static),
                "extern" => Some(Storage::Extern),
                _ => None,
            };
            match &*token.text {
                _ if class.is_some() && storage.is_some() => {
                    let message = "only one of `static`, `extern` and `typedef` may be given";
                    return Err(self.error(token.span, message));
                }
                _ if class.is_some() => storage = class,
                "const" | "constexpr" => is_const = true,
                word if keywords::is_ignored(word) => {}
                "bool" if has_type => break,
                word if keywords::is_arithmetic(word) && base.is_none() => {
                    words.push(token.text.clone())
                }
                _ if has_type || !self.starts_type(&token) => break,
                _ => {
                    base = Some(self.nested(Self::derived_base)?);
                    continue;
                }
            }
            self.bump();
        }
        let span = self.since(start);
        let base = match base {
            Some(base) => base,
            None if words.is_empty() => return Err(self.missing_type(first)),
            None => {
                let words: Vec<&str> = words.iter().map(|word| &**word).collect();
                arithmetic(words).map_err(|message| self.error(span, message))?
            }
        };
        Ok(Specifiers { storage, is_const, base, span })
    }

    fn missing_type(&mut self, first: usize) -> Reported {
        if self.tokens[first].is("auto") {
            return self.error(self.tokens[first].span, "C-- does not infer types; write the type");
        }
        if !self.at_name() {
            return self.expected("a type");
        }
        let (name, next) = (&self.peek().text, self.ahead(1));
        if next.kind == Kind::Word || next.is("*") {
            return self.unknown_type("");
        }
        // A prototype need not name its parameters, but a closure must.
        let in_list = first > 0 && matches!(&*self.tokens[first - 1].text, "(" | ",");
        if in_list && self.scopes.len() > 1 {
            return self.unknown_type("; if it is a parameter's name, put a type before it");
        }
        self.error(self.span(), format!("`{name}` needs a type before it, such as `int`"))
    }

    /// Whether `token` is a name that nothing has declared.
    pub(super) fn is_unknown(&self, token: &Token) -> bool {
        let name = &token.text;
        token.kind == Kind::Word
            && !keywords::is_keyword(name)
            && !self.is_declared(name)
            && !self.unparsed.contains(name)
            && library::typedef(name).is_none()
    }

    /// Reports that the next name is no type, with `advice` if there is nothing better to say.
    pub(super) fn unknown_type(&mut self, advice: &str) -> Reported {
        let Token { text: name, span, .. } = self.peek().clone();
        let typedefs = self.scopes.iter().flatten().filter(|it| *it.1).map(|it| &**it.0);
        let builtin =
            ["int", "bool", "void", "char", "long", "float", "double", "unsigned", "const"];
        let known = builtin.into_iter().chain(super::STATEMENT_KEYWORDS).chain(typedefs);
        let mut hint = self.report.suggestion(&name, known);
        if hint.is_empty() {
            hint = advice.into();
            self.assume_type(&name);
        }
        let unknown = || format!("`{name}` is not a type{hint}");
        self.error(span, library::refusal(&name).unwrap_or_else(unknown))
    }

    fn derived_base(&mut self) -> Outcome<Base> {
        if self.eat("struct") {
            self.struct_base()
        } else if self.eat("enum") {
            self.enum_base()
        } else if self.eat("typeof") || self.eat("__typeof__") {
            Ok(Base::TypeOf(Box::new(self.subject()?)))
        } else {
            self.name().map(Base::Named)
        }
    }

    /// `struct := "struct" name? ("{" (specifiers declarator ("," declarator)* ";")* "}")?`
    fn struct_base(&mut self) -> Outcome<Base> {
        self.attributes()?;
        let tag = (!self.is("{")).then(|| self.name()).transpose()?;
        if !self.eat("{") {
            return Ok(Base::Struct(tag, None));
        }
        let mut members = Vec::new();
        while !self.is("}") {
            let (specifiers, mut declarators) = (self.specifiers()?, Vec::new());
            if self.is(";") {
                let message = "C-- has no anonymous members; give this one a name";
                return Err(self.error(specifiers.span, message));
            }
            while declarators.is_empty() || self.eat(",") {
                if !self.is(":") {
                    declarators.push(self.named_declarator()?);
                }
                if self.is(":") {
                    let message =
                        "C-- has no bit-fields; use a whole integer, with shifts and masks";
                    return Err(self.error(self.span().to(self.ahead(1).span), message));
                }
            }
            self.semicolon()?;
            members.push((specifiers, declarators));
        }
        // As in gcc, what is in force at the closing brace holds for every member.
        let pack = self.bump().pack;
        Ok(Base::Struct(tag, Some(StructBody { members, pack })))
    }

    /// `enum := "enum" name? (":" specifiers)? ("{" (name ("=" conditional)? ","?)* "}")?`
    fn enum_base(&mut self) -> Outcome<Base> {
        self.attributes()?;
        let tag = (!self.is("{") && !self.is(":")).then(|| self.name()).transpose()?;
        let underlying = self.eat(":").then(|| self.specifiers()).transpose()?;
        let mut constants = self.eat("{").then(Vec::new);
        while let Some(constants) = &mut constants
            && (constants.is_empty() || !self.eat("}"))
        {
            let name = self.name()?;
            self.declare(&name, false);
            constants.push((name, self.eat("=").then(|| self.conditional()).transpose()?));
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        Ok(Base::Enum(Box::new(Enum { tag, underlying, constants })))
    }

    /// Skips `[[…]]` and `__attribute__((…))`, unless they would change what the program does.
    pub(super) fn attributes(&mut self) -> Outcome {
        while self.eat("__attribute__") || self.is("[") && self.ahead(1).is("[") {
            let mut depth = 0;
            loop {
                let token = self.bump().clone();
                match token.text.trim_matches('_') {
                    "(" | "[" => depth += 1,
                    ")" | "]" => depth -= 1,
                    word @ ("packed" | "mode" | "vector_size" | "cleanup" | "constructor") => {
                        let message =
                            format!("C-- has no attribute `{word}`; write what it does in plain C");
                        return Err(self.error(token.span, message));
                    }
                    _ => {}
                }
                if depth <= 0 || self.at_end() {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// The type that words such as `long unsigned int` make, in any order.
fn arithmetic(mut words: Vec<&str>) -> Result<Base, String> {
    let written = words.join(" ");
    let mut take =
        |word| words.iter().position(|&it| it == word).map(|at| words.remove(at)).is_some();
    let unsigned = take("unsigned");
    let signed = !unsigned && take("signed");
    let int = take("int");
    let (integer, plain) = (|s, u| if unsigned { u } else { s }, !unsigned && !signed && !int);
    words.sort_unstable();
    Ok(Base::Scalar(match words[..] {
        [] => integer(Scalar::I32, Scalar::U32),
        ["short"] => integer(Scalar::I16, Scalar::U16),
        ["long"] | ["long", "long"] => integer(Scalar::I64, Scalar::U64),
        ["char"] if plain => Scalar::Char,
        ["char"] if !int => integer(Scalar::I8, Scalar::U8),
        ["bool" | "_Bool"] if plain => Scalar::Bool,
        ["float"] if plain => Scalar::F32,
        ["double"] if plain => Scalar::F64,
        ["void"] if plain => return Ok(Base::Void),
        ["double", "long"] if plain => return Err("C-- has no `long double`; use `double`".into()),
        _ => return Err(format!("`{written}` is not a type")),
    }))
}
