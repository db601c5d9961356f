//! `Ptr`'s methods on a `Machine`, idle and paused.

use crate::ENGINES;
use cminus::{Error, Machine, Program, Ptr, TrapKind, cminus};

static BLOCKS: Program = cminus! {
    int *kept;
    void keep(int *numbers) { kept = numbers; }
    int bump(int index) { return ++kept[index]; }
    long sum(const int *numbers, int times) {
        long sum = 0;
        for (int i = 0; i < times; i++) sum += numbers[i & 1];
        return sum + (kept ? *kept : 0);
    }
    char *greet(const char *name) {
        char *text = malloc(20);
        sprintf(text, "hi, %s", name);
        return text;
    }
    void drop(void *block) { free(block); }
};

fn machines() -> [Machine<'static>; 3] {
    ENGINES.map(|engine| Machine::new(&BLOCKS).with_engine(engine))
}

fn kind(outcome: Result<i32, Error>) -> TrapKind {
    outcome.unwrap_err().trap().unwrap().kind()
}

#[test]
fn rust_and_c_share_the_heap() {
    for mut machine in machines() {
        let numbers = Ptr::alloc_slice(&mut machine, &[1, 2]).unwrap();
        numbers.add(1).write(&mut machine, 20).unwrap();
        machine.call::<()>("keep", (numbers,)).unwrap();
        assert_eq!(machine.call("bump", (1,)), Ok(21));
        assert_eq!(numbers.slice(&machine, 2), Ok(&[1, 21][..]));
        assert!(numbers.slice(&machine, 3).is_err());
        machine.call::<()>("drop", (numbers.cast::<u8>(),)).unwrap();
        assert_eq!(numbers.read(&machine).unwrap_err().kind(), TrapKind::Freed);

        let text: Ptr<u8> = machine.call("greet", ("Ada",)).unwrap();
        assert_eq!(text.c_str(&machine), Ok(c"hi, Ada"));
        text.free(&mut machine).unwrap();
        assert_eq!(text.free(&mut machine).unwrap_err().kind(), TrapKind::DoubleFree);
    }
}

#[test]
fn the_limit_on_memory_holds_before_the_first_call() {
    let refused = |limit| {
        let mut machine = Machine::new(&BLOCKS).with_max_memory(limit);
        Ptr::alloc(&mut machine, [0_u8; 2000]).err().map(|trap| trap.kind())
    };
    let no_room = Some(TrapKind::OutOfMemory);
    assert_eq!([0, 1500, 5000].map(refused), [no_room, no_room, None]);
}

#[test]
fn a_loan_lasts_for_several_calls() {
    for mut machine in machines() {
        let mut numbers = [1, 2];
        Ptr::lend(&mut machine, &mut numbers, |machine, lent| {
            machine.call::<()>("keep", (lent,)).unwrap();
            assert_eq!((machine.call("bump", (1,)), machine.call("bump", (1,))), (Ok(3), Ok(4)));
        });
        assert_eq!((numbers, kind(machine.call("bump", (0,)))), ([1, 4], TrapKind::NoLongerLent));
        let written = Ptr::lend(&mut machine, &numbers, |machine, lent| {
            machine.call::<()>("keep", (lent,)).and_then(|()| machine.call("bump", (0,)))
        });
        assert_eq!(kind(written), TrapKind::ReadOnly);
    }
}

#[test]
fn under_a_paused_call_blocks_begin_but_do_not_end() {
    for machine in machines() {
        let mut machine = machine.with_fuel(100);
        let numbers = Ptr::alloc(&mut machine, [3; 1000]).unwrap().cast::<i32>();
        assert!(machine.call::<i64>("sum", (numbers, 10_000)).unwrap_err().is_out_of_fuel());
        assert_eq!(numbers.free(&mut machine).unwrap_err().kind(), TrapKind::InUse);
        // So many blocks move the table, and the last has an entry that the old one lacked.
        let blocks = Vec::from_iter((0..=5000).map(|n| Ptr::alloc(&mut machine, n).unwrap()));
        machine.set("kept", blocks[5000]).unwrap();
        machine.add_fuel(1_000_000);
        assert_eq!(machine.resume_call((numbers, 10_000)), Ok(35_000_i64));
        assert_eq!(numbers.free(&mut machine), Ok(()));
    }
}

#[test]
fn a_call_does_not_outlast_its_loan() {
    for machine in machines() {
        let mut machine = machine.with_fuel(100);
        let lent = Ptr::lend(&mut machine, &[3; 1000], |machine, lent| {
            assert!(machine.call::<i64>("sum", (lent, 10_000)).unwrap_err().is_out_of_fuel());
            machine.add_fuel(1_000_000);
            assert_eq!(machine.resume_call((lent, 10_000)), Ok(30_000_i64));
            machine.set_fuel(100);
            assert!(machine.call::<i64>("sum", (lent, 10_000)).unwrap_err().is_out_of_fuel());
            lent
        });
        machine.add_fuel(1_000_000);
        assert_eq!(machine.resume_call::<i64>((lent, 10_000)), Err(Error::NotPaused));
        assert_eq!(lent.read(&machine).unwrap_err().kind(), TrapKind::NoLongerLent);
    }
}
