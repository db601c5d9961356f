//! Pointers that lie in memory, that are cast, and that go through integers; and unions.
//!
//! Each is declared under the expression that reads it, and is then a pointer like any other.

use super::Generator;
use super::places::Kind;
use super::pointers::Span;
use super::types::{Scalar, Type};

/// The declaration of something that holds pointers, and the expressions that read them.
struct Holder {
    declaration: String,
    pointers: Vec<String>,
}

impl Generator {
    /// These never move, so no call can change what an operand beside it points to.
    pub fn define_global_pointers(&mut self) {
        let mut pointers = Vec::new();
        for _ in 0..self.random.below(3) {
            let span = self.any_span();
            let targets = [(); 2].map(|()| self.constant_address(&span));
            let holder = self.holder(&span, targets);
            let storage = self.random.pick(&["", "static "]);
            self.line(format!("{storage}{}", holder.declaration));
            pointers.extend(holder.pointers.iter().map(|name| span.variable(name, Kind::Cursor)));
        }
        // Until now, no address could be had through one of them, which would be no constant.
        pointers.into_iter().for_each(|pointer| self.declare(pointer));
    }

    pub fn declare_stored_pointers(&mut self) {
        let span = self.any_span();
        let targets = [(); 2].map(|()| self.purely(|g| g.address(&span)));
        let holder = self.holder(&span, targets);
        self.line(holder.declaration);
        for name in holder.pointers {
            self.declare(span.variable(&name, Kind::Pointer));
        }
    }

    fn holder(&mut self, span: &Span, [first, second]: [String; 2]) -> Holder {
        let name = self.fresh_name("k");
        let (declaration, pointers) = match self.random.below(5) {
            0 => {
                let array = self.typed_pointer(span, &format!("{name}[2]"));
                let pointers = vec![format!("{name}[0]"), format!("{name}[1]")];
                (format!("{array} = {{{first}, {second}}};"), pointers)
            }
            1 => {
                let [one, two] = ["one", "two[1]"].map(|member| self.typed_pointer(span, member));
                let shape = format!("struct {{ char tag; {one}; short gap; {two}; }}");
                let pointers = vec![format!("{name}.one"), format!("{name}.two[0]")];
                (format!("{shape} {name} = {{1, {first}, 2, {{{second}}}}};"), pointers)
            }
            2 => {
                let cell = self.typed_pointer(span, &format!("{name}_cell"));
                let outer = span.element.pointer_declarator(&format!("*{name}"));
                (format!("{cell} = {first}, {outer} = &{name}_cell;"), vec![format!("(*{name})")])
            }
            3 => {
                let member = self.typed_pointer(span, "at");
                let shape = format!("struct {name} {{ struct {name} *self; {member}; }}");
                (
                    format!("{shape} {name} = {{&{name}, {first}}};"),
                    vec![format!("{name}.self->at")],
                )
            }
            _ => {
                let member = self.typed_pointer(span, "at");
                let shape = format!("union {{ const void *any; {member}; }}");
                (format!("{shape} {name} = {{{first}}};"), vec![format!("{name}.at")])
            }
        };
        Holder { declaration, pointers }
    }

    /// The same pointer, after it has been something else.
    pub fn round_trip(&mut self, span: &Span, pointer: &str) -> String {
        let key = self.random.bits();
        let other = match self.random.below(6) {
            0 => format!("(void *){pointer}"),
            1 => format!("(uintptr_t){pointer}"),
            2 => format!("((uintptr_t){pointer} + {key}u - {key}u)"),
            3 => format!("unmask((uintptr_t){pointer} ^ {key}u, {key}u)"),
            4 => format!("by_bytes({pointer})"),
            _ => format!("((char *){pointer} + 1 - 1)"),
        };
        format!("(({}){other})", self.typed_pointer(span, ""))
    }

    /// A pointer that reads an array of integers as one of narrower integers.
    pub fn declare_view(&mut self) -> Option<()> {
        let span = self.span_where(|place| place.ty.is_plain_integer())?;
        let bits = span.element.scalar()?.bits();
        let narrower =
            Scalar::ALL.into_iter().filter(|ty| ty.is_plain_integer() && ty.bits() <= bits);
        let narrower = self.random.pick_any(narrower)?;
        let length = span.length * bits / narrower.bits();
        let view = Span { element: Type::Scalar(narrower), length, is_const: false };
        let name = self.fresh_name("p");
        let (pointer, cast) = (self.typed_pointer(&view, &name), self.typed_pointer(&view, ""));
        let target = self.address(&span);
        self.line(format!("{pointer} = ({cast}){target};"));
        self.declare(view.variable(&name, Kind::Cursor));
        Some(())
    }

    /// A union of arrays of integers, each of which is all of it.
    pub fn declare_union(&mut self) {
        let name = self.fresh_name("u");
        let bits = self.random.pick(&[64, 128]);
        let members =
            Vec::from_iter((0..self.random.within(2..=3)).map(|_| self.any_plain_integer()));
        let mut body = String::new();
        for (index, ty) in members.iter().enumerate() {
            body += &format!("{} m{index}[{}]; ", ty.name(), bits / ty.bits());
        }
        let value = self.expr_for(members[0], 1);
        self.line(format!("union {{ {body}}} {name} = {{{{{value}}}}};"));
        for (index, ty) in members.into_iter().enumerate() {
            let span =
                Span { element: Type::Scalar(ty), length: bits / ty.bits(), is_const: false };
            self.declare(span.variable(&format!("{name}.m{index}"), Kind::Cursor));
        }
    }

    pub fn any_plain_integer(&mut self) -> Scalar {
        let integers = Scalar::ALL.into_iter().filter(|ty| ty.is_plain_integer());
        self.random.pick_any(integers).expect("there are some")
    }
}
