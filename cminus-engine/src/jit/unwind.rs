//! Describes generated frames to Windows, which walks the stack for any exception and takes a
//! function that it does not know for one with no frame. Other systems stop at such a function.

use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_codegen::{CodegenResult, CompiledCode};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;

pub fn is_needed(isa: &dyn TargetIsa) -> bool {
    isa.default_call_conv() == CallConv::WindowsFastcall
}

/// A function whose bytes go on with a description of its frame.
pub struct Described {
    pub id: FuncId,
    /// Where the code ends and the description starts.
    pub code_size: usize,
}

/// Adds the description of its frame to the `bytes` of `code`, if the system needs one. Windows
/// reaches both by 32-bit offsets from one address, so they stay together.
pub fn describe(
    id: FuncId,
    code: &CompiledCode,
    isa: &dyn TargetIsa,
    bytes: &mut Vec<u8>,
) -> CodegenResult<Option<Described>> {
    if !is_needed(isa) {
        return Ok(None);
    }
    let Some(UnwindInfo::WindowsX64(info)) = code.create_unwind_info(isa)? else { return Ok(None) };
    let code_size = bytes.len().next_multiple_of(4);
    bytes.resize(code_size + info.emit_size(), 0);
    info.emit(&mut bytes[code_size..]);
    Ok(Some(Described { id, code_size }))
}

/// Windows's `RUNTIME_FUNCTION`: offsets from the table's base.
#[repr(C)]
pub struct Row {
    start: u32,
    end: u32,
    description: u32,
}

#[cfg_attr(not(windows), allow(dead_code))]
pub struct Table {
    pub base: usize,
    /// In the order of their addresses.
    pub rows: Vec<Row>,
}

impl Table {
    /// `None` if the functions lie too far apart.
    pub fn new(module: &JITModule, functions: &[Described]) -> Option<Self> {
        let address = |function: &Described| module.get_finalized_function(function.id).addr();
        let base = functions.iter().map(address).min().unwrap_or(0);
        let row = |function: &Described| {
            let start = address(function) - base;
            let end = u32::try_from(start + function.code_size).ok()?;
            Some(Row { start: start as u32, end, description: end })
        };
        let mut rows: Vec<Row> = functions.iter().map(row).collect::<Option<_>>()?;
        rows.sort_unstable_by_key(|row| row.start);
        Some(Self { base, rows })
    }
}
