//! The words at the start of a declaration.

use super::{Parser, keywords};
use crate::ast::{Attributes, Base, Declarator, Enum, Member, Qualifiers, Specifiers};
use crate::ast::{Storage, Struct, StructBody};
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
        let mut storage = None;
        let mut is_inline = false;
        let mut qualifiers = Qualifiers::NONE;
        let mut attributes = Attributes::default();
        let mut base = None;
        let mut words = Vec::new();
        loop {
            self.attributes(&mut attributes)?;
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
                "const" | "constexpr" => qualifiers.is_const = true,
                "volatile" => qualifiers.is_volatile = true,
                word if keywords::is_ignored(word) => is_inline |= word == "inline",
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
        Ok(Specifiers { storage, is_inline, qualifiers, base, attributes, span })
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
            && !library::is_type(name)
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
        if self.is("struct") || self.is("union") {
            self.struct_base()
        } else if self.eat("enum") {
            self.enum_base()
        } else if self.eat("typeof") {
            Ok(Base::TypeOf(Box::new(self.subject()?)))
        } else {
            self.name().map(Base::Named)
        }
    }

    /// `struct := ("struct" | "union") name? ("{" (specifiers members ";")* "}")?`
    fn struct_base(&mut self) -> Outcome<Base> {
        let is_union = self.bump().is("union");
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = (!self.is("{")).then(|| self.name()).transpose()?;
        let body = self.eat("{").then(|| self.struct_body(attributes)).transpose()?;
        Ok(Base::Struct(Box::new(Struct { is_union, tag, body, stands_alone: false })))
    }

    fn struct_body(&mut self, mut attributes: Attributes) -> Outcome<StructBody> {
        let mut members = Vec::new();
        let mut assertions = Vec::new();
        while !self.is("}") {
            if self.is("static_assert") {
                assertions.push(self.item()?);
            } else if !self.eat(";") {
                let specifiers = self.specifiers()?;
                if specifiers.storage.is_some() {
                    self.error(
                        specifiers.span,
                        "a member cannot be `static`, `extern` or `typedef`",
                    );
                }
                let declared = self.members(&specifiers)?;
                self.semicolon()?;
                members.push((specifiers, declared));
            }
        }
        // As in gcc, what is in force at the closing brace holds for every member.
        let pack = self.bump().pack;
        self.attributes(&mut attributes)?;
        Ok(StructBody { members, assertions, attributes, pack })
    }

    /// `members := (declarator? (":" conditional)? ","?)*`
    fn members(&mut self, specifiers: &Specifiers) -> Outcome<Vec<Member>> {
        let nameless = |span| Declarator {
            name: None,
            layers: Vec::new(),
            attributes: Attributes::default(),
            span,
        };
        match &specifiers.base {
            Base::Struct(inner) if self.is(";") && inner.tag.is_none() => {
                return Ok(vec![Member { declarator: nameless(specifiers.span), width: None }]);
            }
            Base::Struct(_) | Base::Enum(_) if self.is(";") => return Ok(Vec::new()),
            _ => {}
        }
        let mut members = Vec::new();
        while members.is_empty() || self.eat(",") {
            let mut declarator =
                if self.is(":") { nameless(self.span()) } else { self.named_declarator()? };
            let width = self.eat(":").then(|| self.conditional()).transpose()?;
            self.attributes(&mut declarator.attributes)?;
            members.push(Member { declarator, width });
        }
        Ok(members)
    }

    /// `enum := "enum" name? (":" specifiers)? ("{" (name ("=" conditional)? ","?)* "}")?`
    fn enum_base(&mut self) -> Outcome<Base> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = (!self.is("{") && !self.is(":")).then(|| self.name()).transpose()?;
        // Before anything but a type, the colon is a bit-field's.
        let underlying = (self.starts_type(self.ahead(1)) && self.eat(":"))
            .then(|| self.specifiers())
            .transpose()?;
        let mut constants = self.eat("{").then(Vec::new);
        while let Some(constants) = &mut constants
            && (constants.is_empty() || !self.eat("}"))
        {
            let name = self.name()?;
            self.declare(&name, false);
            self.hints()?;
            constants.push((name, self.eat("=").then(|| self.conditional()).transpose()?));
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        if constants.is_some() {
            self.attributes(&mut attributes)?;
        }
        if !attributes.alignments.is_empty() {
            self.error(self.span(), "C-- cannot align an enum; align the variable or the member");
        }
        Ok(Base::Enum(Box::new(Enum {
            tag,
            is_packed: attributes.is_packed,
            underlying,
            constants,
        })))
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
        ["long"] => integer(Scalar::I64, Scalar::U64),
        ["long", "long"] => return Ok(Base::Longer(integer(Scalar::I64, Scalar::U64))),
        ["char"] if plain => Scalar::Char,
        ["char"] if !int => integer(Scalar::I8, Scalar::U8),
        ["_Bool"] if plain => Scalar::Bool,
        ["float"] if plain => Scalar::F32,
        ["double"] if plain => Scalar::F64,
        ["void"] if plain => return Ok(Base::Void),
        ["double", "long"] if plain => return Ok(Base::Longer(Scalar::F64)),
        _ => return Err(format!("`{written}` is not a type")),
    }))
}
