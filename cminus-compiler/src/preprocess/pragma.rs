//! `#pragma` and `_Pragma`. Each is carried out, known to be a hint, or refused.

use super::{Macro, Preprocessor, expand};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token, lex};
use crate::{Span, literal};
use std::rc::Rc;

/// The first words of the pragmas that cannot change a result.
const HINTS: &[&[&str]] = &[
    &["GCC", "dependency"],
    &["GCC", "diagnostic"],
    &["GCC", "ivdep"],
    &["GCC", "novector"],
    &["GCC", "optimize"],
    &["GCC", "poison"],
    &["GCC", "pop_options"],
    &["GCC", "push_options"],
    &["GCC", "reset_options"],
    &["GCC", "system_header"],
    &["GCC", "target"],
    &["GCC", "unroll"],
    &["GCC", "visibility"],
    &["GCC", "warning"],
    &["STDC", "CX_LIMITED_RANGE"],
    &["STDC", "FENV_ACCESS"],
    &["STDC", "FP_CONTRACT"],
    &["clang", "diagnostic"],
    &["clang", "loop"],
    &["clang", "system_header"],
    &["comment"],
    &["endregion"],
    &["intrinsic"],
    &["ivdep"],
    &["mark"],
    &["message"],
    &["nounroll"],
    // OpenMP is made to be ignored by a compiler that does not define `_OPENMP`.
    &["omp"],
    &["region"],
    &["unroll"],
    &["warning"],
];

/// What `#pragma pack(push)` saved.
pub struct PushedPack {
    label: Option<Rc<str>>,
    pack: Option<u8>,
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, directive: Span, line: &[Token]) -> Outcome {
        let span = line.last().map_or(directive, |last| directive.to(last.span));
        let words: Vec<&str> = line.iter().map(|token| &*token.text).collect();
        match words[..] {
            [] => {}
            ["once"] => _ = self.once.insert(span.file),
            ["pack", "(", ref arguments @ .., ")"] => {
                self.pack(arguments).map_err(|message| self.report.error(span, message))?;
            }
            ["push_macro", "(", name, ")"] if let Some(name) = unquoted(name) => {
                let definition = self.macros.get(name).cloned();
                self.pushed_macros.entry(name.into()).or_default().push(definition);
            }
            ["pop_macro", "(", name, ")"] if let Some(name) = unquoted(name) => {
                if let Some(definition) = self.pushed_macros.get_mut(name).and_then(Vec::pop) {
                    self.restore(name, definition);
                }
            }
            ["pack", ..] => return Err(self.malformed(span, line, PACK_FORMS)),
            [action @ ("push_macro" | "pop_macro"), ..] => {
                return Err(self.malformed(span, line, &format!("expected `{action}(\"NAME\")`")));
            }
            ["GCC", "error", ..] => _ = self.report.error(span, expand::spell(&line[1..])),
            _ if HINTS.iter().any(|hint| words.starts_with(hint)) => {}
            _ => {
                let message = format!(
                    "C-- has no `#pragma {}`; remove it if the program does not depend on it",
                    expand::spell(line)
                );
                self.report.error(span, message);
            }
        }
        Ok(())
    }

    /// `_Pragma(operand)`, where the operand's macros have been expanded.
    pub(super) fn pragma_operator(&mut self, span: Span, operand: &[Token]) -> Outcome {
        let [Token { kind: Kind::Str, text, .. }] = operand else {
            return Err(self.malformed(span, operand, "`_Pragma` takes one string"));
        };
        let text = destringised(text);
        let line: Vec<_> = lex(&text, span.file).map(|token| Token { span, ..token }).collect();
        self.pragma(span, &line)
    }

    fn restore(&mut self, name: &str, definition: Option<Rc<Macro>>) {
        match definition {
            Some(definition) => self.macros.insert(name.into(), definition),
            None => self.macros.remove(name),
        };
    }

    /// `pack := size? | "push" ("," label)? ("," size)? | "pop" ("," label)?`
    fn pack(&mut self, arguments: &[&str]) -> Result<(), String> {
        let is_action = |word: &str| matches!(word, "push" | "pop");
        let is_macro = |word: &str| !is_action(word) && self.macros.contains_key(word);
        if let Some(name) = arguments.iter().find(|word| is_macro(word)) {
            return Err(format!(
                "compilers disagree on whether `#pragma pack` expands `{name}`; write its value"
            ));
        }
        let is_label = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match *arguments {
            [] => self.pack = None,
            ["push"] => self.push_pack(None, self.pack),
            ["push", ",", label] if is_label(label) => self.push_pack(Some(label), self.pack),
            ["push", ",", size] => self.push_pack(None, pack_size(size)?),
            ["push", ",", label, ",", size] if is_label(label) => {
                self.push_pack(Some(label), pack_size(size)?);
            }
            ["pop"] => self.pop_pack(None)?,
            ["pop", ",", label] if is_label(label) => self.pop_pack(Some(label))?,
            [size] => self.pack = pack_size(size)?,
            _ => return Err(PACK_FORMS.into()),
        }
        Ok(())
    }

    fn push_pack(&mut self, label: Option<&str>, next: Option<u8>) {
        self.pushed_packs.push(PushedPack { label: label.map(Into::into), pack: self.pack });
        self.pack = next;
    }

    fn pop_pack(&mut self, label: Option<&str>) -> Result<(), String> {
        let is_meant = |pushed: &PushedPack| label.is_none() || pushed.label.as_deref() == label;
        let index = self.pushed_packs.iter().rposition(is_meant);
        let index = index.ok_or("this `pop` has no matching `#pragma pack(push)`")?;
        self.pack = self.pushed_packs[index].pack;
        self.pushed_packs.truncate(index);
        Ok(())
    }
}

const PACK_FORMS: &str =
    "expected `pack(n)`, `pack()`, `pack(push)`, `pack(push, n)` or `pack(pop)`";

fn pack_size(text: &str) -> Result<Option<u8>, String> {
    match literal::number(text) {
        Ok((ty, 0)) if !ty.is_float() => Ok(None),
        Ok((ty, size @ (1 | 2 | 4 | 8 | 16))) if !ty.is_float() => Ok(Some(size as u8)),
        _ => Err(format!("`#pragma pack` takes 1, 2, 4, 8 or 16, not `{text}`")),
    }
}

fn unquoted(string: &str) -> Option<&str> {
    string.strip_prefix('"')?.strip_suffix('"')
}

/// The text inside a string literal, with only `\"` and `\\` undone.
fn destringised(string: &str) -> String {
    let inside = unquoted(string.trim_start_matches(|c| c != '"')).unwrap_or_default();
    let pieces: Vec<_> = inside.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
    pieces.join("\\")
}
