//! Checks the declarations: variables, functions, imports, data and cases.

use super::FrameSize;
use crate::{Code, Function, Home, MAX_MEMORY, Scalar, Shape, Target, Var};
use alloc::{format, string::String, vec::Vec};

/// Gives the slots and arrays of each function.
pub fn check(code: &Code) -> Result<Vec<FrameSize>, String> {
    check_ranges(code).ok_or("the functions do not divide the code and its variables")?;
    for variable in code.variables.iter() {
        if !fits(variable.shape) {
            return Err(format!("`{}` must take at most 2 GiB", variable.name));
        }
    }
    for global in code.globals() {
        if matches!(global.home, Home::Slot(_)) {
            return Err(format!("`{}` is global, so it can have no slot", global.name));
        }
    }
    for import in code.imports.iter() {
        if !import.params.iter().chain(&import.result).all(|&shape| is_value(shape)) {
            let name = &import.name;
            return Err(format!("`{name}` is an import: it takes and returns values, not arrays"));
        }
    }
    for data in code.data.iter() {
        let end = u64::from(data.offset) + data.bytes.len() as u64;
        if code.globals().get(data.var.index()).is_none_or(|global| end > global.shape.size()) {
            return Err("an initial value does not fit in its global".into());
        }
    }
    for link in code.links.iter() {
        let end = u64::from(link.offset) + 8;
        let has_room =
            code.globals().get(link.var.index()).is_some_and(|global| end <= global.shape.size());
        let has_address = match link.target {
            Target::Global(var) => {
                code.globals().get(var.index()).is_some_and(|global| !is_value(global.shape))
            }
            Target::Function(id) => {
                code.functions.get(id.index()).is_some_and(|function| !function.name.is_empty())
            }
        };
        if !has_room || !has_address {
            return Err(
                "an initial address must fit in its global, and be of an array or a function"
                    .into(),
            );
        }
    }
    if !code.tables.iter().all(|cases| cases.is_sorted_by(|a, b| a.0 < b.0)) {
        return Err("the cases of a `switch` must differ, and rise".into());
    }
    if let Some(entry) = code.entry().map(|entry| &code.functions[entry.index()])
        && (entry.params > 0 || !matches!(entry.result, None | Some(Shape::Scalar(Scalar::I32))))
    {
        return Err("`main` takes no parameters, and returns an int or nothing".into());
    }
    code.functions.iter().map(|function| frame(code, function)).collect()
}

fn check_ranges(code: &Code) -> Option<()> {
    let all = code.variables.len() as u32;
    let (mut instr, mut var) = (0, code.functions.first().map_or(all, |f| f.variables.start));
    for Function { instrs, variables, params, .. } in code.functions.iter() {
        let follows = instrs.start == instr && variables.start == var && instrs.end >= instr;
        (follows && variables.end.checked_sub(var)? >= *params).then_some(())?;
        (instr, var) = (instrs.end, variables.end);
    }
    (instr as usize == code.instrs.len() && var == all).then_some(())
}

fn fits(shape: Shape) -> bool {
    shape.size() <= MAX_MEMORY.into()
}

fn is_value(shape: Shape) -> bool {
    !matches!(shape, Shape::Array(..))
}

fn frame(code: &Code, function: &Function) -> Result<FrameSize, String> {
    if !function.result.is_none_or(is_value) {
        return Err(format!("`{}` must return a number or a pointer", function.name));
    }
    let (mut slots, mut arrays) = (Vec::<Shape>::new(), Vec::new());
    for (var, variable) in function.variables.clone().zip(code.locals(function)) {
        let (name, shape) = (&variable.name, variable.shape);
        let is_param = var - function.variables.start < function.params;
        if is_param && !is_value(shape) {
            return Err(format!("`{name}` is a parameter, so it must be a number or a pointer"));
        }
        let Home::Slot(slot) = variable.home else { return Err(format!("`{name}` has no slot")) };
        let suits = |held: Shape| is_value(held) && held.on_stack() == shape.on_stack();
        match slots.get(slot as usize) {
            None if slot as usize == slots.len() => slots.push(shape),
            Some(&held) if !is_param && is_value(shape) && suits(held) => {}
            _ => return Err(format!("`{name}` can share a slot only with a value of its type")),
        }
        arrays.extend((!is_value(shape)).then_some(Var(var)));
    }
    Ok(FrameSize { stack: 0, slots: slots.len() as u32, arrays })
}
