// Runs the module that was built from wasm.rs, and whose path is the argument.
const code = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[2]));
const writerTo = (stream) => (text, length) =>
    stream.write(new Uint8Array(instance.exports.memory.buffer, text >>> 0, length).slice());
const host = { output: writerTo(process.stdout), error: writerTo(process.stderr) };
const instance = new WebAssembly.Instance(code, { host });
instance.exports.run();
