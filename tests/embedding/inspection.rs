//! Looking into a `Machine`: its declarations, its `Debug`, and its snapshots.

use crate::ENGINES;
use cminus::{Declaration, Engine, Error, Machine, Program, Ptr, TrapKind, cminus};

fn spelled(declarations: Vec<Declaration>) -> Vec<String> {
    declarations.into_iter().map(|one| format!("{}: {}", one.name, one.c_type)).collect()
}

#[test]
fn the_programs_own_names_are_listed_with_their_types() {
    static DECLARED: Program = cminus! {
        struct point { int x, y; } origin, *chosen;
        unsigned short grid[2][3]; const double weights[2] = {1, 2}; extern size_t limit;
        struct point ask(const char *prompt);
        struct point nearest(struct point to, const struct point *all, size_t count) {
            return chosen ? *chosen : ask("?");
        }
        void show(int *numbers, double rows[][4]) {
            static int calls;
            printf("%f %d", weights[limit], calls++);
        }
        printi(1);
    };
    let machine = Machine::new(&DECLARED);
    assert_eq!(
        spelled(machine.functions()),
        [
            "nearest: struct point (struct point, const struct point*, size_t)",
            "show: void (int*, double (*)[4])"
        ]
    );
    assert_eq!(spelled(machine.imports()), ["ask: struct point (const char*)"]);
    assert_eq!(
        spelled(machine.globals()),
        [
            "origin: struct point",
            "chosen: struct point*",
            "grid: unsigned short[2][3]",
            "weights: const double[2]",
            "limit: size_t"
        ]
    );
}

#[test]
fn a_listing_is_listed_in_its_own_terms() {
    let program = cminus::compile("unsigned n[2]; long get(short i) { return n[i]; }").unwrap();
    let machine = Machine::new(&program.to_string().parse().unwrap());
    assert_eq!(spelled(machine.functions()), ["get: long (short)"]);
    assert_eq!(spelled(machine.globals()), ["n: uint[2]"]);
}

static COUNTER: Program = cminus! {
    extern int step;
    int calls, *total;
    int *add(void) {
        if (!total) total = calloc(1, sizeof *total);
        calls++;
        *total += step;
        return total;
    }
    int at(const int *place) { return *place; }
    void drop(void) { free(total); }
    void spin(void) { for (;;) calls++; }
};

#[test]
fn debug_shows_the_engine_the_fuel_and_a_paused_call() {
    let mut machine = Machine::new(&COUNTER).with_engine(Engine::Stack).with_fuel(50);
    assert_eq!(
        format!("{machine:?}"),
        "Machine { engine: Stack, fuel: Some(50), paused_in: None, .. }"
    );
    machine.set("step", 1).unwrap();
    machine.call::<()>("spin", ()).unwrap_err();
    assert_eq!(
        format!("{machine:?}"),
        "Machine { engine: Stack, fuel: Some(0), paused_in: Some(\"spin\"), .. }"
    );
}

#[test]
fn a_snapshot_brings_back_globals_and_heap_on_any_engine() {
    for engine in ENGINES {
        let mut machine = Machine::new(&COUNTER).with_engine(engine);
        let fresh = machine.snapshot().unwrap();
        machine.set("step", 5).unwrap();
        let total: Ptr<i32> = machine.call("add", ()).unwrap();
        let snapshot = machine.snapshot().unwrap();
        machine.call::<Ptr<i32>>("add", ()).unwrap();
        machine.call::<()>("drop", ()).unwrap();
        let stale = machine.call::<i32>("at", (total,)).unwrap_err();
        assert_eq!(stale.trap().unwrap().kind(), TrapKind::Freed);

        let others = ENGINES.map(|engine| Machine::new(&COUNTER).with_engine(engine));
        for mut machine in others.into_iter().chain([machine]) {
            machine.restore(&snapshot).unwrap();
            assert_eq!(machine.call("add", ()), Ok(total));
            assert_eq!((machine.call("at", (total,)), machine.get("calls")), (Ok(10), Ok(2)));
            machine.restore(&fresh).unwrap();
            assert_eq!(machine.prepare(), Err(Error::MissingImport("step".into())));
        }
    }
}

#[test]
fn a_snapshot_is_for_the_same_code_however_it_was_loaded() {
    let compile = |source| Machine::new(&cminus::compile(source).unwrap());
    let mut first = compile("int n; int get(void) { return n; }");
    first.set("n", 7).unwrap();
    let snapshot = std::thread::spawn(move || first.snapshot()).join().unwrap().unwrap();
    let mut twin = compile("int n; int get(void) { return n; }");
    assert_eq!((twin.restore(&snapshot), twin.call("get", ())), (Ok(()), Ok(7)));
    let mut other = compile("int n; int get(void) { return -n; }");
    assert_eq!((other.restore(&snapshot), other.get("n")), (Err(Error::OtherProgram), Ok(0)));
}

#[test]
fn a_paused_machine_gives_no_snapshot_but_takes_one() {
    for engine in ENGINES {
        let mut machine = Machine::new(&COUNTER).with_engine(engine).with_fuel(100);
        machine.set("step", 1).unwrap();
        let snapshot = machine.snapshot().unwrap();
        machine.call::<()>("spin", ()).unwrap_err();
        assert_eq!(machine.snapshot().unwrap_err(), Error::Paused);
        machine.restore(&snapshot).unwrap();
        assert_eq!((machine.resume(), machine.get("calls")), (Err(Error::NotPaused), Ok(0)));

        machine.set_fuel(100);
        machine.call::<()>("spin", ()).unwrap_err();
        machine.abandon();
        assert!(machine.snapshot().is_ok() && machine.get::<i32>("calls").unwrap() > 0);
        assert_eq!(machine.resume(), Err(Error::NotPaused));
    }
}
