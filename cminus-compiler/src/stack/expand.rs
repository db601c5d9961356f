//! Stack code as a Rust expression, which can initialise a `static` and reads like the listing.

use crate::names::Names;
use crate::rust::Target;
use crate::rust::syntax::{
    KEYWORDS, boundary, ident, ident_at, identifier, literal, memory, plain,
};
use crate::tree::{self, Unit, Variable};
use cminus_runtime::{Code, Element, Home, Instr, Op, Primitive, Prototype, Scalar, Shape, Word};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::fmt::Debug;

/// The other values that the expansion has in scope, beside the operators and primitives.
const RESERVED: &str = "Push PushLong PushFloat PushDouble PushFunction Load Store Clear Dup Pop \
    Op Index Member Bound Get Put Jump JumpIf JumpUnless Switch Call CallPointer CallImport Return \
    Primitive Var Label FuncId ImportId TableId SignatureId Borrowed Some None Ok Err Slot Global \
    Extern Constant INSTRS VARIABLES FUNCTIONS IMPORTS TABLES LINKS SIGNATURES MARKS FILES \
    COMPUTED PROTOTYPES IMPORT_PROTOTYPES GLOBAL_TYPES code data program";

/// The expression, whose value is a `Program`.
pub fn expand(unit: &Unit, target: &Target) -> TokenStream {
    let (mut code, globals) = super::program(unit);
    let mut data = Vec::from_iter(code.data.iter().map(|data| {
        let (var, offset, bytes) =
            (plain(data.var.0), plain(data.offset), Literal::byte_string(&data.bytes));
        quote!(__cminus::data(#var, #offset, #bytes))
    }));
    // An `extern const` is part of the program: the Rust constant of that name.
    for (&global, number) in globals.iter().zip(0_u32..) {
        let home = &mut code.variables.to_mut()[number as usize].home;
        if *home == Home::Extern && unit[global].read_only {
            *home = if unit[global].object.is_some() { Home::Constant } else { Home::Global };
            data.push(users_constant(unit, &unit[global], number, target));
        }
    }
    let (runtime, tables) = (&target.runtime, Spelling::new(&code).tables());
    quote! {{
        mod __cminus {
            #![allow(non_upper_case_globals, dead_code)]
            pub use #runtime::stack::*;
            #tables
        }
        const __CMINUS_DATA: &[__cminus::Data] = &[#(#data),*];
        __cminus::program(__cminus::code(__CMINUS_DATA))
    }}
}

/// The data of the global with this `number`, whose value is a Rust constant.
fn users_constant(unit: &Unit, variable: &Variable, number: u32, target: &Target) -> TokenStream {
    let span = target.blame(unit, variable.span);
    let user = target.users(unit, &variable.name, variable.span);
    let scalar = match variable.object {
        Some(tree::Layout { item: tree::Item::Scalar(scalar), .. }) => scalar,
        _ => variable.ty.scalar(),
    };
    let (ty, len, values) = match variable.object.as_ref().filter(|layout| !layout.dims.is_empty())
    {
        Some(layout) => {
            let flat = layout.dims[1..].iter().map(|_| quote_spanned!(span=> .as_flattened()));
            (memory(scalar), layout.len(), quote_spanned!(span=> #user.as_slice() #(#flat)*))
        }
        None => (boundary(scalar), 1, quote_spanned!(span=> &[#user])),
    };
    let (number, ty, len, size) =
        (plain(number), ident_at(ty, span), plain(len), plain(scalar.size()));
    let bits = scalar.is_float().then(|| quote!(to_bits));
    let bytes = quote_spanned!(span=> __cminus::le_bytes!([#ty; #len], #size, #values, #bits));
    quote_spanned!(span=> __cminus::data(#number, 0, &const { #bytes }))
}

/// The name of a variant that has no fields.
fn variant(value: impl Debug) -> Ident {
    ident(&format!("{value:?}"))
}

fn scalar(scalar: Scalar) -> TokenStream {
    let name = variant(scalar);
    quote!(Scalar::#name)
}

fn element(element: Element) -> TokenStream {
    match element {
        Element::Scalar(of) => call("Scalar", scalar(of)),
        Element::Struct(size) => call("Struct", plain(size)),
    }
}

fn shape(shape: Shape) -> TokenStream {
    match shape {
        Shape::Scalar(of) => {
            let of = scalar(of);
            quote!(Shape::Scalar(#of))
        }
        Shape::Pointer(to, access) => {
            let (to, access) = (element(to), variant(access));
            quote!(Shape::Pointer(Element::#to, Access::#access))
        }
        Shape::Array(of, len) => {
            let (of, len) = (element(of), plain(len));
            quote!(Shape::Array(Element::#of, #len))
        }
    }
}

fn call(name: &str, argument: impl ToTokens) -> TokenStream {
    let name = ident(name);
    quote!(#name(#argument))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| call("Some", value))
}

fn prototype(Prototype { text, returns_struct, struct_params }: &Prototype) -> TokenStream {
    let struct_params = struct_params.iter().copied().map(plain);
    quote!(Prototype {
        text: Borrowed(#text), returns_struct: #returns_struct,
        struct_params: Borrowed(&[#(#struct_params),*])
    })
}

fn range(range: &std::ops::Range<u32>) -> TokenStream {
    let (start, end) = (plain(range.start), plain(range.end));
    quote!(#start..#end)
}

/// Code, with the names that its variables and functions have as Rust constants.
struct Spelling<'a> {
    code: &'a Code,
    vars: Vec<Ident>,
    functions: Vec<Ident>,
}

impl<'a> Spelling<'a> {
    fn new(code: &'a Code) -> Self {
        let mut names = Names::avoiding(&format!("{RESERVED} {KEYWORDS}"));
        Op::ALL.iter().for_each(|op| _ = names.claim(&format!("{op:?}")));
        Primitive::ALL.iter().for_each(|primitive| _ = names.claim(&format!("{primitive:?}")));
        let mut claim = |name: &str| {
            ident(&names.claim(&identifier(if name.is_empty() { "statements" } else { name })))
        };
        let vars = code.variables.iter().map(|variable| claim(&variable.name)).collect();
        let functions = code.functions.iter().map(|function| claim(&function.name)).collect();
        Self { code, vars, functions }
    }

    fn instr(&self, instr: Instr) -> TokenStream {
        let indexed = |name, index, number: u32| call(name, call(index, plain(number)));
        match instr {
            Instr::Push(n) => call("Push", plain(n)),
            Instr::PushLong(n) => call("PushLong", plain(n)),
            Instr::PushFloat(x) => call("PushFloat", literal(Scalar::F32, x.to_word())),
            Instr::PushDouble(x) => call("PushDouble", literal(Scalar::F64, x.to_word())),
            Instr::PushFunction(id) => call("PushFunction", &self.functions[id.index()]),
            Instr::Load(var) => call("Load", &self.vars[var.index()]),
            Instr::Store(var) => call("Store", &self.vars[var.index()]),
            Instr::Clear(var) => call("Clear", &self.vars[var.index()]),
            Instr::Index(stride) => call("Index", plain(stride)),
            Instr::Member(offset) => call("Member", plain(offset)),
            Instr::Bound(length) => call("Bound", plain(length)),
            Instr::Get(of) => call("Get", scalar(of)),
            Instr::Put(of) => call("Put", scalar(of)),
            Instr::Jump(label) => indexed("Jump", "Label", label.0),
            Instr::JumpIf(label) => indexed("JumpIf", "Label", label.0),
            Instr::JumpUnless(label) => indexed("JumpUnless", "Label", label.0),
            Instr::Switch(table) => indexed("Switch", "TableId", table.0),
            Instr::Call(id) => call("Call", &self.functions[id.index()]),
            Instr::CallPointer(signature) => indexed("CallPointer", "SignatureId", signature.0),
            Instr::CallImport(id) => indexed("CallImport", "ImportId", id.0),
            Instr::Op(op) => variant(op).into_token_stream(),
            Instr::Primitive(primitive) => variant(primitive).into_token_stream(),
            Instr::Dup | Instr::Pop | Instr::Return => variant(instr).into_token_stream(),
        }
    }

    fn tables(&self) -> TokenStream {
        let Self { code, vars, functions: ids } = self;
        let numbers = |names: &[Ident]| (0..names.len() as u32).map(plain);
        let (var_numbers, id_numbers) = (numbers(vars), numbers(ids));
        let instrs = code.instrs.iter().map(|&instr| self.instr(instr));
        let variables = code.variables.iter().map(|variable| {
            let (name, shape) = (&variable.name, shape(variable.shape));
            let home = match variable.home {
                Home::Slot(slot) => call("Slot", plain(slot)),
                home => variant(home).into_token_stream(),
            };
            quote!(Variable { name: Borrowed(#name), shape: #shape, home: #home })
        });
        let functions = code.functions.iter().map(|function| {
            let (name, params) = (&function.name, plain(function.params));
            let result = option(function.result.map(shape));
            let (variables, instrs) = (range(&function.variables), range(&function.instrs));
            quote!(Function {
                name: Borrowed(#name), params: #params, result: #result,
                variables: #variables, instrs: #instrs
            })
        });
        let imports = code.imports.iter().map(|import| {
            let (name, result) = (&import.name, option(import.result.map(shape)));
            let params = import.params.iter().copied().map(shape);
            quote!(Import {
                name: Borrowed(#name), params: Borrowed(&[#(#params),*]), result: #result
            })
        });
        let tables = code.tables.iter().map(|cases| {
            let values = cases.iter().map(|&(value, _)| plain(value));
            let labels = cases.iter().map(|(_, label)| plain(label.0));
            quote!(Borrowed(&[#((#values, Label(#labels))),*]))
        });
        let links = code.links.iter().map(|link| {
            let (var, offset, addend) =
                (&vars[link.var.index()], plain(link.offset), plain(link.addend));
            let target = match link.target {
                tree::Target::Global(var) => call("Global", &vars[var.index()]),
                tree::Target::Function(id) => call("Function", &ids[id.index()]),
            };
            quote!(Link { var: #var, offset: #offset, target: Target::#target, addend: #addend })
        });
        let signatures = code.signatures.iter().map(|signature| {
            let (params, result) = (
                signature.params.iter().copied().map(scalar),
                option(signature.result.map(scalar)),
            );
            quote!(Signature { params: Borrowed(&[#(#params),*]), result: #result })
        });
        let marks = code.marks.iter().map(|mark| {
            let parts = mark.map(plain);
            quote!([#(#parts),*])
        });
        let prototypes = code.prototypes.iter().map(|own| option(own.as_ref().map(prototype)));
        let import_prototypes = code.import_prototypes.iter().map(prototype);
        let global_types = code
            .global_types
            .iter()
            .map(|own| option(own.as_ref().map(|text| call("Borrowed", text))));
        let (files, computed) = (code.files.iter(), code.computed.iter());
        quote! {
            #(const #vars: Var = Var(#var_numbers);)*
            #(const #ids: FuncId = FuncId(#id_numbers);)*
            const INSTRS: &[Instr] = &[#(#instrs),*];
            const VARIABLES: &[Variable] = &[#(#variables),*];
            const FUNCTIONS: &[Function] = &[#(#functions),*];
            const IMPORTS: &[Import] = &[#(#imports),*];
            const TABLES: &[Cow<[Case]>] = &[#(#tables),*];
            const LINKS: &[Link] = &[#(#links),*];
            const SIGNATURES: &[Signature] = &[#(#signatures),*];
            const MARKS: &[Mark] = &[#(#marks),*];
            const FILES: &[Name] = &[#(Borrowed(#files)),*];
            const COMPUTED: &[Name] = &[#(Borrowed(#computed)),*];
            const PROTOTYPES: &[::core::option::Option<Prototype>] = &[#(#prototypes),*];
            const IMPORT_PROTOTYPES: &[Prototype] = &[#(#import_prototypes),*];
            const GLOBAL_TYPES: &[::core::option::Option<Name>] = &[#(#global_types),*];
            pub const fn code(__data: &'static [Data]) -> Code {
                Code {
                    instrs: Borrowed(INSTRS), variables: Borrowed(VARIABLES),
                    functions: Borrowed(FUNCTIONS), imports: Borrowed(IMPORTS),
                    tables: Borrowed(TABLES), data: Borrowed(__data),
                    links: Borrowed(LINKS), signatures: Borrowed(SIGNATURES),
                    marks: Borrowed(MARKS), files: Borrowed(FILES), computed: Borrowed(COMPUTED),
                    prototypes: Borrowed(PROTOTYPES), global_types: Borrowed(GLOBAL_TYPES),
                    import_prototypes: Borrowed(IMPORT_PROTOTYPES),
                }
            }
        }
    }
}
