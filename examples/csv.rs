//! A C library in two files, with a handle and a callback.

use cminus::{Trap, TrapKind, cminus};

cminus! {
    #[c(files("c/csv/*.c"))]
    mod csv { #include "c/csv/csv.h" }
}

fn main() -> Result<(), Trap> {
    let mut fields = Vec::new();
    let mut keep = |row, column, text: &str| fields.push(format!("{row}.{column} {text}"));

    let mut c = csv::State::new();
    let reader = c.csv_open(b',' as i8)?;
    for piece in ["name,motto\r\nAda,\"one, \"", "\"two\"\"\""] {
        assert_eq!(c.csv_feed(reader, piece, piece.len(), &mut keep)?, 0);
    }
    assert_eq!(c.csv_close(reader, &mut keep)?, 0);

    // In C this would be a use after free.
    let trap = c.csv_feed(reader, "x", 1, &mut keep).unwrap_err();
    assert_eq!(trap.kind(), TrapKind::Freed);
    assert_eq!(fields, ["0.0 name", "0.1 motto", "1.0 Ada", "1.1 one, \"two\""]);
    println!("{}\n{trap}", fields.join("\n"));
    Ok(())
}
