//! The root of the crate that runs the cases in WebAssembly, for run.js.

mod cases;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn output(text: *const u8, length: usize);
    safe fn error(text: *const u8, length: usize);
}

#[unsafe(no_mangle)]
extern "C" fn run() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        error(message.as_ptr(), message.len());
    }));
    let report = cases::report();
    output(report.as_ptr(), report.len());
}
