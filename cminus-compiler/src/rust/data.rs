//! Structs, constants, and the homes of variables.

use super::Generator;
use super::needs::is_state;
use super::syntax::{self, KEYWORDS, byte_string, identifier, list, literal, typed_literal};
use crate::names::Names;
use crate::tree::{Home, Image, Item, Layout, Scalar, StructId, Var};
use std::fmt::Write;

/// The bytes of arrays and structs that one function, or one `State`, may keep on the stack.
pub const INLINE_BYTES: u32 = 16 << 10;

impl Generator<'_> {
    pub(super) fn field_names(&self, id: StructId) -> Vec<String> {
        let mut names = Names::avoiding(KEYWORDS);
        self.unit[id].fields.iter().map(|field| names.claim(&identifier(&field.name))).collect()
    }

    /// The constant that leads from a pointer to a struct to one of its fields.
    pub(super) fn projection(&self, id: StructId, field: usize) -> String {
        format!(
            "{}_{field}",
            identifier(&self.unit[id].fields[field].name).trim_start_matches("r#")
        )
    }

    pub(super) fn struct_items(&self) -> String {
        let mut out = String::new();
        for (definition, id) in self.unit.structs.iter().zip((0..).map(StructId)) {
            let name = &self.structs[id.0 as usize];
            let doc = self.doc(definition.span, &format!("The C-- struct `{name}`."));
            _ = write!(out, "c_struct! {{ {doc} {name}: {} {{", definition.size);
            for ((field, name), index) in
                definition.fields.iter().zip(self.field_names(id)).zip(0..)
            {
                let (projection, ty) = (self.projection(id, index), self.nested(&field.layout));
                _ = write!(
                    out,
                    "#[doc = \"`{name}`\"] {name} {projection}: {ty} = {},",
                    field.offset
                );
            }
            out += "} }";
        }
        out
    }

    /// The comment above `span`, or else `fallback`.
    pub(super) fn doc(&self, span: crate::Span, fallback: &str) -> String {
        let source = self.unit.sources.get(span.file as usize).filter(|_| !self.is_closure());
        let lines = source.map(|it| it.comment_above(self.unit.place(span).0)).unwrap_or_default();
        syntax::doc(&if lines.iter().all(String::is_empty) { vec![fallback.into()] } else { lines })
    }

    /// The globals that change.
    pub(super) fn state(&self) -> impl Iterator<Item = Var> {
        self.usage.globals.iter().copied().filter(|&var| is_state(self.unit, &self.unit[var]))
    }

    pub(super) fn externs(&self) -> impl Iterator<Item = Var> {
        self.usage.globals.iter().copied().filter(|&var| self.unit[var].home == Home::Extern)
    }

    /// The globals that never change.
    pub(super) fn constants(&self) -> String {
        let mut out = String::new();
        for &var in &self.usage.globals {
            let (variable, name) = (&self.unit[var], &self.globals[var.index()]);
            if variable.home == Home::Extern || is_state(self.unit, variable) {
                continue;
            }
            let ty = self.type_of(variable.ty, false, "'static, ");
            let value = match &variable.object {
                None => literal(variable.ty.scalar(), variable.image.read(0, variable.ty.scalar())),
                Some(layout) => {
                    let flat = Layout { item: layout.item, dims: vec![layout.len()] };
                    let (ty, value) = (
                        self.nested(&flat),
                        self.constant(&variable.image, 0, flat.item, &flat.dims),
                    );
                    format!("{{ static DATA: {ty} = {value}; ConstPtr::to_const(&DATA) }}")
                }
            };
            _ = write!(out, "const {name}: {ty} = {value};");
        }
        out
    }

    /// The part of `image` at `offset`, as a constant expression.
    fn constant(&self, image: &Image, offset: u32, item: Item, dims: &[u32]) -> String {
        let size = self.unit.size_of(&Layout { item, dims: dims.into() });
        let extent = image.extent(offset..offset + size);
        match (item, dims) {
            (Item::Scalar(scalar), []) => {
                typed_literal(scalar, image.read(offset, scalar), syntax::memory(scalar))
            }
            _ if extent == 0 => "Plain::ZERO".into(),
            (Item::Struct(id), []) => {
                let fields =
                    list(self.unit[id].fields.iter().zip(self.field_names(id)), |(field, name)| {
                        let Layout { item, dims } = &field.layout;
                        format!(
                            "{name}: {}",
                            self.constant(image, offset + field.offset, *item, dims)
                        )
                    });
                format!("{} {{ {fields} }}", self.item(item))
            }
            (_, [len, inner @ ..]) => {
                let count = extent.div_ceil(size / len);
                let elements = self.elements(image, offset, count, item, inner);
                if count == *len { format!("*{elements}") } else { format!("padded({elements})") }
            }
        }
    }

    /// A reference to `count` elements of `image`.
    fn elements(&self, image: &Image, offset: u32, count: u32, item: Item, dims: &[u32]) -> String {
        let size = self.unit.size_of(&Layout { item, dims: dims.into() });
        let offsets = (0..count).map(|index| offset + index * size);
        if dims.is_empty() && self.item(item) == "u8" {
            return byte_string(&Vec::from_iter(
                offsets.map(|at| image.read(at, Scalar::U8) as u8),
            ));
        }
        format!("&[{}]", list(offsets, |at| self.constant(image, at, item, dims)))
    }

    /// The statements that give the zeroed object `var`, which is in `cell`, its first value.
    pub(super) fn fill(&self, var: Var, cell: &str) -> String {
        let variable = &self.unit[var];
        let (item, mut out) = (variable.ty.item(), String::new());
        let (size, mut done) = (self.unit.element(item).size(), 0);
        for (start, bytes) in variable.image.runs() {
            let (first, end) =
                ((start / size).max(done), (start + bytes.len() as u32).div_ceil(size));
            if first < end {
                let elements = self.elements(&variable.image, first * size, end - first, item, &[]);
                _ = write!(out, "Ptr::to({cell}).init({first}, const {{ {elements} }});");
            }
            done = end;
        }
        out
    }

    /// The statement that makes `name` a `&Cell` of a zeroed object, on the stack if `room` allows.
    pub(super) fn storage(&self, name: &str, var: Var, layout: &Layout, room: &mut u32) -> String {
        let (ty, size) = (self.nested(layout), self.unit.size_of(layout));
        if self.target.has_std && size > *room {
            let at = self.at(self.unit[var].span);
            return format!("let mut {name} = {at}.heap::<{ty}>()?; let {name} = {name}.cell();");
        }
        *room = room.saturating_sub(size);
        format!("let {name} = &Cell::new(<{ty}>::ZERO);")
    }

    /// Without a heap, refuses objects that together cannot fit on the stack.
    pub(super) fn budget(&self, vars: impl Iterator<Item = Var>, owner: &str) -> String {
        let sizes =
            vars.filter_map(|var| self.unit[var].object.as_ref()).map(|it| self.unit.size_of(it));
        match sizes.map(u64::from).sum() {
            bytes @ 1_u64.. if !self.target.has_std => {
                let message = format!(
                    "the variables of {owner} need {bytes} bytes of stack; without `std`, \
                     they must fit in CMINUS_STACK_BUDGET"
                );
                format!("const _: () = assert!({bytes} <= STACK_BUDGET, {message:?});")
            }
            _ => String::new(),
        }
    }

    /// The globals that change. Nothing can alias the numbers, and behind `&mut` LLVM knows that.
    pub(super) fn globals_struct(&self) -> String {
        let fields = list(self.state(), |var| {
            let (variable, name) = (&self.unit[var], &self.globals[var.index()]);
            match &variable.object {
                Some(layout) => format!("pub {name}: &'g Cell<{}>", self.nested(layout)),
                None => format!("pub {name}: {}", syntax::value(variable.ty.scalar())),
            }
        });
        if fields.is_empty() {
            fields
        } else {
            format!("pub struct Globals<'g> {{ pub _life: &'g (), {fields} }}")
        }
    }

    /// The console, and for a closure, what it captured.
    pub(super) fn host_struct(&self) -> String {
        let console =
            self.usage.all.console.then(|| "pub console: &'h mut dyn Console".to_string());
        let captured = if self.is_closure() { self.captures("'h ") } else { Vec::new() };
        let fields = list(
            console
                .into_iter()
                .chain(captured.into_iter().map(|(name, ty)| format!("pub {name}: {ty}"))),
            |it| it,
        );
        if fields.is_empty() {
            fields
        } else {
            format!("pub struct Host<'h> {{ pub _life: &'h (), {fields} }}")
        }
    }
}
