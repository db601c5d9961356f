//! What Rust is told of a type beyond its shape: how C spells it, and which structs are copies.

use crate::tree::{Item, Layout, Passing, Signature, Unit, Variable};
use cminus_runtime::{Access, Name, Prototype};

pub fn prototype(unit: &Unit, signature: &Signature) -> Prototype {
    let spell = |passing: &Passing| match passing {
        Passing::Scalar(_) | Passing::Address(_) | Passing::Callback(_) => {
            passing.scalar().c_name().into()
        }
        Passing::Struct(id) => item(unit, Item::Struct(*id)),
        Passing::Pointer(row, access) => {
            let qualifier = if *access == Access::Const { "const " } else { "" };
            let star = if row.dims.is_empty() { "*" } else { " (*)" };
            format!("{qualifier}{}{star}{}", item(unit, row.item), lengths(row))
        }
    };
    let Signature { params, result, .. } = signature;
    let result_text = result.as_ref().map_or("void".into(), spell);
    let params_text = Vec::from_iter(params.iter().map(spell)).join(", ");
    let is_struct = |passing: &Passing| matches!(passing, Passing::Struct(_));
    let struct_params = params.iter().zip(0..).filter(|(param, _)| is_struct(param));
    Prototype {
        text: format!("{result_text} ({params_text})").into(),
        returns_struct: result.as_ref().is_some_and(is_struct),
        struct_params: struct_params.map(|(_, index)| index).collect(),
    }
}

pub fn global_type(unit: &Unit, global: &Variable) -> Name {
    let plain = || Layout::one(Item::Scalar(global.ty.scalar()));
    let layout = global.object.clone().unwrap_or_else(plain);
    let element = match &global.pointee {
        Some(pointee) => item(unit, pointee.item) + "*",
        None => item(unit, layout.item),
    };
    let qualifier = if global.read_only && global.pointee.is_none() { "const " } else { "" };
    format!("{qualifier}{element}{}", lengths(&layout)).into()
}

fn item(unit: &Unit, item: Item) -> String {
    match item {
        Item::Scalar(scalar) => scalar.c_name().into(),
        Item::Struct(id) => {
            let keyword = if unit[id].is_union { "union" } else { "struct" };
            format!("{keyword} {}", unit[id].names.first().map_or("{…}", |name| name))
        }
    }
}

fn lengths(layout: &Layout) -> String {
    layout.dims.iter().map(|length| format!("[{length}]")).collect()
}
