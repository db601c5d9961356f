//! Declarations, declarators and initialisers.

use super::Parser;
use crate::ast::*;
use crate::diagnostic::Outcome;
use crate::lex::Kind;
use crate::limits;

impl Parser<'_> {
    /// `declaration := specifiers (declarator block | (declarator ("=" initializer)? ","?)* ";")`
    pub(super) fn declaration(&mut self) -> Outcome<StmtKind> {
        let (mut specifiers, mut declared) = (self.specifiers()?, Vec::new());
        if let Base::Struct(definition) = &mut specifiers.base {
            definition.stands_alone = self.is(";");
        }
        let declares_tag = matches!(specifiers.base, Base::Struct(..) | Base::Enum(_));
        let mut more = !(declares_tag && (self.is(";") || self.starts_keyword_type()));
        while more {
            let declarator = self.named_declarator()?;
            if let Some(name) = &declarator.name {
                self.declare(name, specifiers.storage == Some(Storage::Typedef));
            }
            let is_function = matches!(declarator.layers.first(), Some(Layer::Function(..)));
            if is_function && declared.is_empty() && self.is("{") {
                return self.function(specifiers, declarator);
            }
            declared.push((declarator, self.eat("=").then(|| self.initializer()).transpose()?));
            more = self.eat(",");
        }
        self.semicolon()?;
        Ok(StmtKind::Declaration(specifiers, declared))
    }

    fn starts_keyword_type(&self) -> bool {
        self.starts_type(self.peek()) && !self.at_name()
    }

    fn function(
        &mut self,
        specifiers: Specifiers,
        mut declarator: Declarator,
    ) -> Outcome<StmtKind> {
        if let Some((refusal, close)) = self.refusal_in_body() {
            self.at = close;
            let end = self.bump().span;
            return Ok(StmtKind::Function(Box::new(Function {
                specifiers,
                declarator,
                body: Vec::new(),
                end,
                refusal: Some(refusal),
            })));
        }
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        let body = self.scoped(|parser| {
            if let Some(Layer::Function(params)) = declarator.layers.first_mut() {
                params.is_open = false;
                let names = params.list.iter().filter_map(|param| param.declarator.name.as_ref());
                names.for_each(|name| parser.declare(name, false));
            }
            parser.block()
        });
        self.is_in_function = was_in_function;
        let body = body?;
        let end = self.tokens[self.at - 1].span;
        Ok(StmtKind::Function(Box::new(Function {
            specifiers,
            declarator,
            body,
            end,
            refusal: None,
        })))
    }

    /// The first thing that C-- does not have in the body that starts here, and where that ends.
    fn refusal_in_body(&self) -> Option<((crate::Span, &'static str), usize)> {
        let (mut depth, mut refusal) = (0, None);
        for (pair, at) in self.tokens[self.at..].windows(2).zip(self.at..) {
            depth += i32::from(pair[0].is("{")) - i32::from(pair[0].is("}"));
            if depth == 0 {
                return Some((refusal?, at));
            }
            if refusal.is_none() && pair[0].kind == Kind::Word {
                refusal = super::keywords::refused_construct(&pair[0].text, &pair[1].text)
                    .map(|why| (pair[0].span, why));
            }
        }
        None
    }

    pub(super) fn named_declarator(&mut self) -> Outcome<Declarator> {
        self.declarator(true)
    }

    /// `declarator := ("*" qualifier*)* (name | "(" declarator ")")? ("[" expr? "]" | params)*`
    fn declarator(&mut self, needs_name: bool) -> Outcome<Declarator> {
        let (start, mut pointers) = (self.span(), Vec::new());
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        while self.eat("*") {
            pointers.push(Layer::Pointer(self.qualifiers(&mut attributes)?));
        }
        let is_inner = needs_name
            || self.ahead(1).is("__attribute__")
            || !(self.starts_type(self.ahead(1))
                || self.ahead(1).is(")")
                || self.ahead(1).is("..."));
        let (name, mut layers) = if self.is("(") && is_inner {
            self.bump();
            let inner = self.nested(|parser| parser.declarator(needs_name))?;
            self.expect(")")?;
            attributes.alignments.extend(inner.attributes.alignments);
            attributes.is_packed |= inner.attributes.is_packed;
            (inner.name, inner.layers)
        } else {
            ((needs_name || self.at_name()).then(|| self.name()).transpose()?, Vec::new())
        };
        loop {
            self.attributes(&mut attributes)?;
            if self.eat("[") {
                self.eat("static");
                self.qualifiers(&mut attributes)?;
                self.eat("static");
                if self.is_in_params && self.ahead(1).is("]") {
                    self.eat("*");
                }
                let len = (!self.is("]")).then(|| self.nested(Self::assignment)).transpose()?;
                layers.push(Layer::Array(len));
                self.expect("]")?;
            } else if self.eat("(") {
                let was_in_params = std::mem::replace(&mut self.is_in_params, true);
                let params = self.nested(|parser| parser.scoped(Self::params));
                self.is_in_params = was_in_params;
                layers.push(params?);
            } else {
                break;
            }
        }
        layers.extend(pointers.into_iter().rev());
        Ok(Declarator { name, layers, attributes, span: self.since(start) })
    }

    /// `qualifiers := ("const" | "volatile" | "restrict" | attributes)*`
    fn qualifiers(&mut self, attributes: &mut Attributes) -> Outcome<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            match &*self.peek().text {
                "const" => qualifiers.is_const = true,
                "volatile" => qualifiers.is_volatile = true,
                "restrict" => {}
                _ => return Ok(qualifiers),
            }
            self.bump();
        }
    }

    /// `params := "(" ("void" | param ("," param)* ("," "...")?)? ")"`
    fn params(&mut self) -> Outcome<Layer> {
        let (mut params, mut dots) = (Vec::new(), None);
        let is_open = self.is(")");
        if self.ahead(1).is(")") {
            self.eat("void");
        }
        if self.at_old_style_names() {
            return self.old_style_params();
        }
        while dots.is_none() && if params.is_empty() { !self.is(")") } else { self.eat(",") } {
            if params.len() == limits::PARAMS {
                return Err(self.error(self.span(), "this passes the limit of 4,096 parameters"));
            } else if self.is("...") {
                dots = Some(self.bump().span);
            } else {
                params.push(self.param()?);
            }
        }
        self.expect(")")?;
        Ok(Layer::Function(Params { list: params, dots, is_open, is_old_style: false }))
    }

    /// `param := specifiers declarator`
    pub(super) fn param(&mut self) -> Outcome<Param> {
        let specifiers = self.specifiers()?;
        if specifiers.storage.is_some() {
            self.error(specifiers.span, "`static`, `extern` and `typedef` are not allowed here");
        }
        Ok(Param { specifiers: specifiers.into(), declarator: self.declarator(false)? })
    }

    /// `type := specifiers declarator`, with no name.
    pub(super) fn type_name(&mut self) -> Outcome<TypeName> {
        let ty = self.param()?;
        match &ty.declarator.name {
            Some(name) => {
                Err(self.error(name.span, format!("expected `)`, found `{}`", name.text)))
            }
            None => Ok(ty),
        }
    }

    /// `initializer := assignment | "{" ((designator+ "=")? initializer ","?)* "}"`
    pub(super) fn initializer(&mut self) -> Outcome<Initializer> {
        let (start, mut entries) = (self.span(), Vec::new());
        if !self.eat("{") {
            return self.assignment().map(Initializer::Expr);
        }
        while !self.eat("}") {
            entries.push((self.designators()?, self.nested(Self::initializer)?));
            if !self.is("}") && !self.eat(",") {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(Initializer::List(entries, self.since(start)))
    }

    /// `designator := "[" conditional "]" | "." name`
    fn designators(&mut self) -> Outcome<Vec<Designator>> {
        let mut designators = Vec::new();
        // gcc's older spelling of `.name =`.
        if self.at_name() && self.ahead(1).is(":") {
            designators.push(Designator::Field(self.name()?));
            return self.expect(":").map(|()| designators);
        }
        while self.peek().kind == Kind::Punct {
            if self.eat("[") {
                designators.push(Designator::Index(self.nested(Self::range)?));
                self.expect("]")?;
            } else if self.eat(".") {
                designators.push(Designator::Field(self.name()?));
            } else {
                break;
            }
        }
        if !designators.is_empty() {
            self.expect("=")?;
        }
        Ok(designators)
    }

    /// `range := conditional ("..." conditional)?`
    pub(super) fn range(&mut self) -> Outcome<Range> {
        let first = self.conditional()?;
        Ok(Range { first, last: self.eat("...").then(|| self.conditional()).transpose()? })
    }
}
