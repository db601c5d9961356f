//! Builds programs as closures and as modules, in one crate that prints how each ends.

use crate::batch::{Batch, WITHOUT_ENGINES};
use std::path::PathBuf;

const MAIN: &str = r#"
use cminus::cminus;

#[allow(unused_macros)]
macro_rules! run_module {
    ($module:ident) => {{
        let mut state = $module::State::new();
        println!("{}", ending(state.main()));
        println!("{}", ending(state.stored()));
    }};
}

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    run(arguments[1].parse().unwrap(), &arguments[2]);
}
"#;

pub fn build(files: &[PathBuf], back_ends: &[&str]) -> Batch {
    let mut items = String::new();
    let mut arms = String::new();
    for (index, file) in files.iter().enumerate() {
        for &back_end in back_ends {
            let name = format!("{back_end}{index}");
            let source = format!("{{ #include {file:?} }}");
            let body = if back_end == "closure" {
                format!("println!(\"{{}}\", ending((cminus! {{ || {source} }})()))")
            } else {
                let options = if back_end == "fuelled" { "#[c(fuel)]" } else { "" };
                items += &format!("cminus! {{ {options} mod {name} {source} }}\n");
                format!("run_module!({name})")
            };
            items += &format!("fn {name}() {{ {body} }}\n");
            arms += &format!("({index}, {back_end:?}) => {name}(),\n");
        }
    }
    let main = format!(
        "{MAIN}{}{items}
        fn run(index: usize, back_end: &str) {{
            match (index, back_end) {{ {arms} _ => unreachable!() }}
        }}",
        include_str!("ending.rs"),
    );
    Batch::compile("planted", &main, WITHOUT_ENGINES, 0)
}
