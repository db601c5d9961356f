//! Old-style definitions: `int f(a, b) int a, b; { … }`.

use super::Parser;
use crate::ast::{Layer, Param, Params};
use crate::diagnostic::Outcome;
use std::rc::Rc;

impl Parser<'_> {
    /// Whether the `(` just taken begins the names of an old-style definition.
    pub(super) fn at_old_style_names(&self) -> bool {
        (self.ahead(1).is(",") || self.ahead(1).is(")"))
            && self.old_style_body(self.at - 1).is_some()
    }

    /// `old-style := name ("," name)* ")" (specifiers declarator ("," declarator)* ";")*`
    pub(super) fn old_style_params(&mut self) -> Outcome<Layer> {
        let mut names = vec![self.name()?];
        while self.eat(",") {
            names.push(self.name()?);
        }
        self.expect(")")?;
        let mut declared = Vec::new();
        while !self.is("{") {
            let specifiers = Rc::new(self.specifiers()?);
            loop {
                declared.push(Param {
                    specifiers: specifiers.clone(),
                    declarator: self.named_declarator()?,
                });
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        let mut list = Vec::new();
        for name in names {
            let is_it = |param: &Param| {
                param.declarator.name.as_ref().is_some_and(|own| own.text == name.text)
            };
            let Some(place) = declared.iter().position(is_it) else {
                let message = format!(
                    "`{0}` needs a type: C-- has no implicit `int`, so write `int {0}`",
                    name.text
                );
                return Err(self.error(name.span, message));
            };
            list.push(declared.swap_remove(place));
        }
        match declared.first() {
            Some(stray) => {
                Err(self
                    .error(stray.declarator.span, "this is not one of the function's parameters"))
            }
            None => {
                Ok(Layer::Function(Params { list, dots: None, is_open: false, is_old_style: true }))
            }
        }
    }
}
