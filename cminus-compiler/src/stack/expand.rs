//! Stack code as a Rust expression, which can initialise a `static` and reads like the listing.

use crate::names::Names;
use crate::rust::syntax::{
    KEYWORDS, boundary, byte_string, identifier, in_users_scope, list, literal, memory,
};
use crate::tree::{Unit, Variable};
use cminus_runtime::{Code, Home, Instr, Op, Primitive, Scalar, Shape, Var, Word};
use std::fmt::Write;

/// The other values that the expansion has in scope.
const RESERVED: &str = "Push PushLong PushFloat PushDouble PushNull Load Store Clear Dup Pop Op \
    Index Get Put Member Narrow Bytes Same Distance Jump JumpIf JumpUnless Switch Call CallImport \
    Return Primitive Var Label FuncId ImportId TableId Borrowed Some None Ok Err Slot Global \
    Extern INSTRS VARIABLES FUNCTIONS IMPORTS TABLES MARKS FILES COMPUTED code";

/// The expression, with the markers that [`crate::rust`] describes.
pub fn expand(unit: &Unit) -> String {
    let (mut code, globals) = super::program(unit);
    let mut data = Vec::from_iter(code.data.iter().map(|data| {
        format!("__cminus::data({}, {}, {})", data.var.0, data.offset, byte_string(&data.bytes))
    }));
    // An `extern const` is part of the program: the Rust constant of that name.
    for (&global, var) in globals.iter().zip(0..) {
        let (variable, home) = (&unit[global], &mut code.variables.to_mut()[var].home);
        if *home == Home::Extern && variable.read_only {
            *home = Home::Global;
            let bytes = |user: &str| {
                format!("__cminus::data({var}, 0, &const {{ {} }})", bytes_of(variable, user))
            };
            data.push(in_users_scope(unit, &variable.name, variable.span, bytes));
        }
    }
    format!(
        "{{ mod __cminus {{ {} }} const __CMINUS_DATA: &[__cminus::Data] = &[{}]; \
         __cminus::program(__cminus::code(__CMINUS_DATA)) }}",
        tables(&code),
        data.join(", "),
    )
}

/// A constant expression for the bytes of `variable`, whose value is the Rust constant `user`.
fn bytes_of(variable: &Variable, user: &str) -> String {
    let scalar = variable.ty.scalar();
    let (ty, len, values) = match variable.object.as_ref().filter(|it| !it.dims.is_empty()) {
        Some(layout) => {
            let flat = ".as_flattened()".repeat(layout.dims.len() - 1);
            (memory(scalar), layout.len(), format!("{user}.as_slice(){flat}"))
        }
        None => (boundary(scalar), 1, format!("&[{user}]")),
    };
    let bits = if scalar.is_float() { "to_bits" } else { "" };
    format!("__cminus::le_bytes!([{ty}; {len}], {}, {values}, {bits})", scalar.size())
}

fn tables(code: &Code) -> String {
    let primitives = Primitive::ALL.iter().map(|it| format!(" {it:?}"));
    let operators: String = Op::ALL.iter().map(|it| format!(" {it:?}")).chain(primitives).collect();
    let mut names =
        Names::avoiding(&format!("{RESERVED} {KEYWORDS} data program member {operators}"));
    let mut out =
        String::from("#![allow(non_upper_case_globals, dead_code)] pub use __runtime::stack::*;");
    let mut constant = |name: &str, ty: &str, index: usize| {
        let name = names.claim(&identifier(if name.is_empty() { "statements" } else { name }));
        _ = write!(out, "const {name}: {ty} = {ty}({index});");
        name
    };
    let vars: Vec<_> =
        code.variables.iter().zip(0..).map(|(it, i)| constant(&it.name, "Var", i)).collect();
    let functions: Vec<_> =
        code.functions.iter().zip(0..).map(|(it, i)| constant(&it.name, "FuncId", i)).collect();

    let var = |name: &str, var: Var| format!("{name}({})", vars[var.index()]);
    let instrs = list(code.instrs.iter(), |&instr| match instr {
        Instr::PushFloat(x) => format!("PushFloat({})", literal(Scalar::F32, x.to_word())),
        Instr::PushDouble(x) => format!("PushDouble({})", literal(Scalar::F64, x.to_word())),
        Instr::Load(it) => var("Load", it),
        Instr::Store(it) => var("Store", it),
        Instr::Clear(it) => var("Clear", it),
        Instr::Get(scalar) => format!("Get(Scalar::{scalar:?})"),
        Instr::Put(scalar) => format!("Put(Scalar::{scalar:?})"),
        Instr::Call(id) => format!("Call({})", functions[id.index()]),
        Instr::Op(op) => format!("{op:?}"),
        Instr::Primitive(primitive) => format!("{primitive:?}"),
        _ => format!("{instr:?}"),
    });
    let result =
        |result: Option<Shape>| result.map_or("None".into(), |it| format!("Some({})", shape(it)));
    let variables = list(code.variables.iter(), |it| {
        format!(
            "Variable {{ name: Borrowed({:?}), shape: {}, home: {:?} }}",
            it.name,
            shape(it.shape),
            it.home
        )
    });
    let functions = list(code.functions.iter(), |it| {
        let head = format!(
            "name: Borrowed({:?}), params: {}, result: {}",
            it.name,
            it.params,
            result(it.result)
        );
        format!("Function {{ {head}, variables: {:?}, instrs: {:?} }}", it.variables, it.instrs)
    });
    let imports = list(code.imports.iter(), |it| {
        let (params, result) = (list(it.params.iter(), |&it| shape(it)), result(it.result));
        format!(
            "Import {{ name: Borrowed({:?}), params: Borrowed(&[{params}]), result: {result} }}",
            it.name
        )
    });
    let cases = list(code.tables.iter(), |cases| format!("Borrowed(&{cases:?})"));
    let files = list(code.files.iter(), |file| format!("Borrowed({file:?})"));
    let computed = list(code.computed.iter(), |name| format!("Borrowed({name:?})"));
    _ = write!(
        out,
        "const INSTRS: &[Instr] = &[{instrs}];
         const VARIABLES: &[Variable] = &[{variables}];
         const FUNCTIONS: &[Function] = &[{functions}];
         const IMPORTS: &[Import] = &[{imports}];
         const TABLES: &[Cow<[Case]>] = &[{cases}];
         const MARKS: &[Mark] = &{marks:?};
         const FILES: &[Name] = &[{files}];
         const COMPUTED: &[Name] = &[{computed}];
         pub const fn code(__data: &'static [Data]) -> Code {{
             Code {{
                 instrs: Borrowed(INSTRS), variables: Borrowed(VARIABLES),
                 functions: Borrowed(FUNCTIONS), imports: Borrowed(IMPORTS),
                 tables: Borrowed(TABLES), data: Borrowed(__data),
                 marks: Borrowed(MARKS), files: Borrowed(FILES), computed: Borrowed(COMPUTED),
             }}
         }}",
        marks = code.marks,
    );
    out
}

fn shape(shape: Shape) -> String {
    let element = |element| match element {
        cminus_runtime::Element::Scalar(scalar) => format!("Element::Scalar(Scalar::{scalar:?})"),
        _ => format!("Element::{element:?}"),
    };
    match shape {
        Shape::Scalar(scalar) => format!("Shape::Scalar(Scalar::{scalar:?})"),
        Shape::Pointer(to, access) => {
            format!("Shape::Pointer({}, Access::{access:?})", element(to))
        }
        Shape::Array(of, len) => format!("Shape::Array({}, {len})", element(of)),
    }
}
