//! Any text is refused, or is a listing that prints as one that reads back, and runs safely.

#![no_main]

use cminus::{Buffer, Machine, Program};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(program) = text.parse::<Program>() {
        program.to_string().parse::<Program>().expect("a listing reads back");
        // A listing may compute with addresses, so engines need not agree on it.
        let machine = Machine::new(&program).with_console(Buffer::default());
        machine.with_fuel(20_000).with_max_memory(1 << 20).run().ok();
    }
});
