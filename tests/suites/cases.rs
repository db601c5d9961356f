//! Finds the cases in the folder that `CMINUS_SUITES` names.
//!
//! A case is `NAME.c`, with its input in `NAME.in`, its output in `NAME.out` and its result modulo
//! 256 in `NAME.exit`. A missing file means empty, or 0.

use std::fs;
use std::path::{Path, PathBuf};

/// Valid for gcc, but refused here.
const REFUSED: [&str; 4] = [
    // It asks for the alignment of a function.
    "gcc/align-3.c",
    // It links only if the optimiser removes a call of a function that nobody defines.
    "gcc/medce-1.c",
    // These have types past the limit of 2 GiB.
    "declarators/big_array.c",
    "sizeof/sizeof_derived_types.c",
];

/// The C files and listings in and below these folders of the suites.
pub fn find(folders: &[&str]) -> Vec<PathBuf> {
    let root =
        std::env::var_os("CMINUS_SUITES").expect("CMINUS_SUITES must name the suites' folder");
    let root = Path::new(&root).canonicalize().unwrap();
    let (mut pending, mut cases): (Vec<_>, Vec<_>) =
        (folders.iter().map(|it| root.join(it)).collect(), vec![]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|kind| kind == "c" || kind == "stack") {
            cases.push(path);
        }
    }
    // `NAME.2.c` is a part of the case `NAME.c`.
    cases.retain(|case| case.with_extension("").extension().is_none());
    cases.retain(|case| !REFUSED.iter().any(|refused| case.ends_with(refused)));
    assert!(!cases.is_empty(), "{folders:?} has no cases");
    cases.sort();
    cases
}

pub fn input(case: &Path) -> Option<PathBuf> {
    Some(case.with_extension("in")).filter(|input| input.exists())
}

/// The output and the result.
pub fn expected(case: &Path) -> (Vec<u8>, i32) {
    let result = fs::read_to_string(case.with_extension("exit"))
        .map_or(0, |text| text.trim().parse().unwrap());
    (fs::read(case.with_extension("out")).unwrap_or_default(), result)
}
