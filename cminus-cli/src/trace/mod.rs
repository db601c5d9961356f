//! `cminus trace`.

mod follow;
mod page;
mod text;
mod tracer;
mod values;

use crate::{Failure, args};
use cminus_compiler::Source;
use cminus_runtime::{Instr, Verified};
use same_file::Handle;
use std::io::Write;
use std::path::Path;
use tracer::Tracer;

pub fn trace(args: &args::Trace) -> Result<(), Failure> {
    let loaded = args.input.read()?.load()?;
    if let Some(page) = &args.html {
        refuse_to_overwrite(page, &loaded.sources)?;
    }
    let stopped = |error| loaded.stopped(&error);
    let padded = padded(&loaded.verified);
    let mut tracer = Tracer::new(&loaded.verified, padded.as_ref(), args.steps).map_err(stopped)?;
    match &args.html {
        None => text::write(&mut tracer, &mut anstream::stdout().lock())?,
        Some(file) => std::fs::write(file, page::render(&mut tracer, &loaded))
            .map_err(|error| Failure::Other(format!("cannot write {}: {error}", file.display())))?,
    }
    if args.html.is_some() && tracer.outcome.is_none() {
        writeln!(anstream::stderr(), "note: {}", tracer.ending())?;
    }
    tracer.outcome.transpose().map(drop).map_err(stopped)
}

/// Files are compared by identity, since a link or another spelling may lead to the same one.
fn refuse_to_overwrite(page: &Path, sources: &[Source]) -> Result<(), Failure> {
    // To open a pipe may block, and writing to one loses nothing.
    let identity = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = identity(page) else { return Ok(()) };
    let mut paths = sources.iter().filter_map(|source| source.path.as_deref());
    let input = match paths.find(|path| identity(path).is_some_and(|source| source == target)) {
        Some(path) => format!("the source file {}", path.display()),
        None if Handle::stdin().is_ok_and(|stdin| stdin == target) => "the program's input".into(),
        None => return Ok(()),
    };
    Err(Failure::Other(format!("`--html` would overwrite {input}; give the page another name")))
}

/// The program with an instruction after its last, if it can run off its end. Stopping there shows
/// what a listing leaves on the stack, which is gone once the run is over.
fn padded(program: &Verified) -> Option<Verified> {
    let mut code = program.code().clone();
    code.functions.to_mut().last_mut().filter(|it| it.name.is_empty())?.instrs.end += 1;
    code.instrs.to_mut().push(Instr::Push(0));
    Verified::new(code).ok()
}
