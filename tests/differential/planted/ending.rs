// How a run ended, as text that can pass from one process to another.

/// The result, or the trap's kind, line and column.
pub fn ending(result: Result<i32, cminus::Trap>) -> String {
    match result {
        Ok(result) => format!("result {result}"),
        Err(trap) => {
            let position = trap.position();
            format!("trap {:?} at {}:{}", trap.kind(), position.line, position.column)
        }
    }
}
