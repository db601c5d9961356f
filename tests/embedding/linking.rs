//! Programs of several files, and the other options of `#[c(…)]`.

use cminus::{Compiler, Error, Machine, Program, cminus};

cminus! {
    #[c(files("linked/*.c"), include("linked"), define(STEP = 1 + 1))]
    mod counter { #include "linked/counter.h" }
}

#[test]
fn each_file_has_a_scope_of_its_own() {
    let mut state = counter::State::new();
    assert_eq!((state.count_up(), state.count_down(), state.count_up()), (Ok(2), Ok(98), Ok(4)));
}

#[test]
fn closures_and_programs_take_files_too() {
    let closure = cminus!(#[c(files("linked/up.c"), include("linked"), define(STEP))] || -> int {
        int count_up(void);
        return count_up() + count_up();
    });
    static PROGRAM: Program = cminus! {
        #[c(files("linked/down.c"), include("linked"), define(STEP = 7))]
        int count_down(void);
        return count_down();
    };
    assert_eq!((closure(), PROGRAM.run()), (Ok(3), Ok(93)));
}

fn with_files() -> Compiler {
    let compiler = Compiler::new().with_includes("tests/embedding").with_include_path("linked");
    compiler.with_file("linked/*.c").with_define("STEP=5")
}

#[test]
fn a_compiler_takes_the_same_options() {
    let program = with_files().compile("#include <counter.h>\nreturn count_up() + count_down();");
    assert_eq!(program.unwrap().run(), Ok(100));
}

#[test]
fn files_that_disagree_are_refused_with_both_places() {
    for source in ["long count_up(int); return count_up(1);", "int count_up(void) { return 0; }"] {
        let message = with_files().compile(source).unwrap_err().to_string();
        assert!(message.contains("<source>:1") && message.contains("linked/"), "{message}");
    }
}

#[test]
fn a_compiler_without_a_folder_reads_no_further_file() {
    let error = Compiler::new().with_file("Cargo.toml").compile("return 0;").unwrap_err();
    assert!(error.to_string().contains("may not read files"), "{error}");
}

#[test]
fn export_picks_the_functions_of_a_module() {
    cminus! {
        #[c(export(hidden))]
        mod picked {
            static int hidden(void) { return 4; }
            int needs_state(void) { static int calls; return ++calls; }
        }
    }
    assert_eq!(picked::hidden(), Ok(4));
}

#[test]
fn an_import_with_a_name_of_the_library_is_used_or_refused() {
    static IMPORTS: Program = cminus! { #[c(import(rand))] int rand(void); return rand(); };
    static CALLS_THE_LIBRARY: Program = cminus! { int rand(void); return rand(); };
    let run = |program| Machine::new(program).with_import("rand", || 4).run();
    assert_eq!(run(&IMPORTS), Ok(4));
    assert_eq!(run(&CALLS_THE_LIBRARY), Err(Error::UnusedImport("rand".into())));
}

#[test]
fn a_module_shows_only_the_structs_and_variables_that_its_interface_needs() {
    use cminus_compiler::{Files, Form, Input, Options, Source, rust};
    let source = Source::new("a.c", "#include \"linked/shapes/shapes.h\"");
    let input = Input { source, form: Form::Module, files: Files::Any("tests/embedding".into()) };
    let options = Options { files: vec!["linked/shapes/shapes.c".into()], ..Options::default() };
    let name = quote::format_ident!("shapes");
    let expand = |unit: &_| rust::module(unit, &name, &rust::Target::standalone()).inside;
    let text = cminus_compiler::compile_with(input, &options, expand).result.unwrap().to_string();
    let exported = text.split("pub use self :: __types :: ").skip(1);
    let exported = Vec::from_iter(exported.filter_map(|rest| rest.split(' ').next()));
    assert_eq!(exported, ["corner", "shape"]);
    let state = text.split("pub struct State").nth(1).unwrap().split('}').next().unwrap();
    assert!(state.contains("pub made") && !state.contains("pub last"), "{state}");
}

#[test]
fn the_structs_of_the_interface_stand_for_those_of_the_other_files() {
    cminus! {
        #[c(files("linked/shapes/shapes.c"))]
        mod shapes { #include "linked/shapes/shapes.h" }
    }
    let mut c = shapes::State::new();
    let shape: shapes::shape = c.square(3).unwrap();
    assert_eq!((shape.far, c.made), (shapes::corner { x: 3, y: 3 }, 1));
    assert_eq!(c.last_corner(), Ok(Some(&[shape.far][..])));
}
