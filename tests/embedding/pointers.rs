//! `Ptr`, in a module.

use cminus::{Ptr, Trap, TrapKind, cminus};
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

cminus! {
    mod store {
        struct item { const char *name; int count; struct item *next; };
        struct flagged { bool on; int level; };
        struct flags { bool a, b; };
        const char *motto = "keep it";
        static int *kept;

        struct item *make(const char *name, int count) {
            struct item *item = calloc(1, sizeof *item);
            *item = (struct item){strdup(name), count, NULL};
            return item;
        }
        int open(struct item **out) {
            if (out) *out = make("opened", 7);
            return out != NULL;
        }
        int total(const struct item *item) { return item ? item->count + total(item->next) : 0; }
        void release(void *block) { free(block); }
        void keep(int *numbers) { kept = numbers; }
        int bump(int index) { return ++kept[index]; }
        void scribble(void *bytes, size_t size) { memset(bytes, 0xfe, size); }
        long number(const char *text, char **end) { return strtol(text, end, 10); }
        size_t length(const char *text) { return strlen(text); }
        void forget(void) { motto = NULL; }
        int twice(int n) { return 2 * n; }
    }
}

use store::{State, item};

fn kind<T>(outcome: Result<T, Trap>) -> Option<TrapKind> {
    outcome.err().map(|trap| trap.kind())
}

#[test]
fn rust_reads_what_c_made_until_it_is_freed() -> Result<(), Trap> {
    let mut c = State::new();
    assert_eq!(c.motto.c_str(&c)?, c"keep it");
    let made = c.make(c"bolts", 3)?;
    assert_eq!(made.read(&c)?.name.to_str(&c)?, "bolts");
    c.release(made.cast())?;
    let (trap, line) = (made.read(&c).unwrap_err(), line!());
    assert_eq!(trap.kind(), TrapKind::Freed);
    assert_eq!((&*trap.position().file, trap.position().line), (file!(), line));
    assert_eq!(kind(made.free(&mut c)), Some(TrapKind::DoubleFree));
    Ok(())
}

#[test]
fn c_reads_what_rust_made() -> Result<(), Trap> {
    let mut c = State::new();
    let name = Ptr::alloc_str(&mut c, "nuts")?;
    let next = Ptr::alloc(&mut c, item { name, count: 2, next: Ptr::null() })?;
    let first = Ptr::alloc(&mut c, item { count: 40, next, ..Default::default() })?;
    assert_eq!((c.total(first)?, c.length(name)?), (42, 4));
    next.update(&mut c, |item| item.count += 1)?;
    assert_eq!(c.total(first), Ok(43));
    next.free(&mut c)?;
    assert_eq!(kind(c.total(first)), Some(TrapKind::Freed));
    Ok(())
}

#[test]
fn a_slice_is_the_memory_itself_and_ends_with_its_block() -> Result<(), Trap> {
    let mut c = State::new();
    let numbers = Ptr::alloc_slice(&mut c, &[1, 2, 3])?;
    c.keep(numbers)?;
    numbers.slice_mut(&mut c, 3)?[2] = 30;
    assert_eq!(c.bump(2), Ok(31));
    assert_eq!(numbers.add(1).slice(&c, 2)?, [2, 31]);
    assert_eq!(numbers.add(2).offset(-2).read(&c), Ok(1));
    for len in [4, usize::MAX / 4 + 2, usize::MAX] {
        assert!(matches!(kind(numbers.slice(&c, len)), Some(TrapKind::OutsideBlock { .. })));
        assert!(numbers.to_vec(&c, len).is_err() && numbers.add(len).read(&c).is_err());
    }
    let misaligned = numbers.cast::<u8>().add(1).cast::<i32>();
    assert_eq!(kind(misaligned.slice(&c, 1)), Some(TrapKind::NotASlice));
    assert_eq!(misaligned.to_vec(&c, 1)?, [2 << 24]);
    assert!(Ptr::<i64>::null().slice(&c, 0)?.is_empty());
    Ok(())
}

#[test]
fn text_needs_its_zero() -> Result<(), Trap> {
    let mut c = State::new();
    let unended = Ptr::alloc_slice(&mut c, b"abc")?;
    assert!(matches!(kind(unended.c_str(&c)), Some(TrapKind::OutsideBlock { .. })));
    assert_eq!(kind(Ptr::null().c_str(&c)), Some(TrapKind::NullPointer));
    assert_eq!(kind(Ptr::alloc_slice(&mut c, b"\xff\0")?.to_str(&c)), Some(TrapKind::NotUtf8));
    assert_eq!(kind(c.motto.write(&mut c, b'K')), Some(TrapKind::ReadOnly));

    assert_eq!(c.length(&CString::new("four").unwrap()), Ok(4));
    let message = c.length("four").unwrap_err().to_string();
    assert!(message.ends_with("its final zero, pass `c\"…\"` or a `CString`"), "{message}");
    Ok(())
}

#[test]
fn a_pointer_to_a_pointer_takes_a_reference() -> Result<(), Trap> {
    let mut c = State::new();
    let mut opened = Ptr::null();
    assert_eq!((c.open(&mut opened)?, c.open(None)?), (1, 0));
    assert_eq!(opened.read(&c)?.count, 7);
    let parsed = Ptr::lend(&mut c, c"42 rest", |c, text| {
        let mut end = Ptr::null();
        c.number(text, &mut end).map(|number| (number, end.offset_from(text)))
    });
    assert_eq!(parsed, Ok((42, 2)));
    Ok(())
}

#[test]
fn a_loan_lasts_for_several_calls_and_no_longer() {
    let (mut c, mut numbers) = (State::new(), [1, 2]);
    let last = Ptr::lend(&mut c, &mut numbers, |c, numbers| {
        assert_eq!(kind(numbers.free(c)), Some(TrapKind::InvalidFree));
        c.keep(numbers)?;
        assert_eq!(kind(c.bump(2)), Some(TrapKind::OutOfBounds { index: 2, length: 2 }));
        c.bump(1).and(c.bump(1))
    });
    assert_eq!((last, numbers), (Ok(4), [1, 4]));
    assert_eq!(kind(c.bump(0)), Some(TrapKind::NoLongerLent));
    let outcome = Ptr::lend(&mut c, &numbers, |c, numbers| c.keep(numbers).and(c.bump(0)));
    assert_eq!(kind(outcome), Some(TrapKind::ReadOnly));
}

#[test]
fn a_loan_survives_a_panic_and_a_stolen_state() {
    let (mut c, mut numbers) = (State::new(), vec![1]);
    let lend = || Ptr::lend(&mut c, &mut numbers, |c, lent| panic!("{:?}", c.keep(lent)));
    assert!(catch_unwind(AssertUnwindSafe(lend)).is_err());
    assert_eq!(kind(c.bump(0)), Some(TrapKind::NoLongerLent));

    let steal = |c: &mut State, lent| c.keep(lent).map(|()| std::mem::take(c));
    let mut stolen = Ptr::lend(&mut c, &mut numbers, steal).unwrap();
    assert_eq!((stolen.bump(0), numbers), (Ok(2), vec![1]));
}

#[test]
fn a_clone_has_its_own_heap_and_may_go_to_another_thread() -> Result<(), Trap> {
    let mut c = State::new();
    let number = Ptr::alloc(&mut c, 1)?;
    let mut clone = c.clone();
    let thread = std::thread::spawn(move || number.write(&mut clone, 2).and(number.read(&clone)));
    assert_eq!((thread.join().unwrap()?, number.read(&c)?), (2, 1));
    assert_eq!(kind(number.read(&State::new())), Some(TrapKind::WildPointer));
    Ok(())
}

#[test]
fn bools_and_padding_survive_any_bytes() -> Result<(), Trap> {
    let mut c = State::new();
    let padded = Ptr::alloc(&mut c, store::flagged { on: true, level: 3 })?;
    assert_eq!(padded.slice(&c, 1)?[0].level, 3);
    assert_eq!(kind(padded.slice_mut(&mut c, 1)), Some(TrapKind::NotASlice));
    c.scribble(padded.cast(), 1)?;
    assert_eq!(kind(padded.slice(&c, 1)), Some(TrapKind::NotASlice));
    assert_eq!(u8::from(padded.read(&c)?.on), 1);

    let flags = Ptr::alloc(&mut c, store::flags::default())?;
    flags.slice_mut(&mut c, 1)?[0].b = true;
    assert_eq!(flags.cast::<u8>().slice(&c, 2)?, [0, 1]);

    let mut bools = [false; 2];
    Ptr::lend(&mut c, &mut bools, |c, bools| c.scribble(bools.cast(), 2))?;
    assert_eq!(bools.map(u8::from), [1, 1]);
    Ok(())
}

#[test]
fn every_function_of_a_module_with_a_heap_is_a_method() {
    assert_eq!((State::new().twice(2), store::twice(3)), (Ok(4), Ok(6)));
}

#[test]
fn a_module_that_follows_pointers_from_rust_has_a_heap() -> Result<(), Trap> {
    cminus! {
        mod spans {
            struct span { const uint8_t *data; size_t size; };
            int last(struct span span) { return span.data[span.size - 1]; }
        }
    }
    let mut c = spans::State::new();
    assert_eq!(Ptr::lend(&mut c, b"abc", |c, data| c.last(spans::span { data, size: 3 }))?, 99);
    Ok(())
}

#[test]
fn a_module_with_only_constants_can_be_read() -> Result<(), Trap> {
    cminus! {
        mod colours {
            struct colour { const char *name; int code; };
            static const struct colour ALL[] = {{"red", 1}, {"green", 2}};
            struct colour nth(int n) { return ALL[n]; }
        }
    }
    let (mut c, name) = (colours::State::new(), colours::nth(1)?.name);
    assert_eq!(name.to_str(&c)?, "green");
    assert_eq!(kind(name.slice(&c, 7)), Some(TrapKind::OutOfBounds { index: 6, length: 6 }));
    assert_eq!(kind(name.write(&mut c, 0)), Some(TrapKind::ReadOnly));
    assert_eq!(kind(Ptr::alloc(&mut c, 0)), Some(TrapKind::NoHeap));
    Ok(())
}

#[test]
fn a_slice_result_borrows_only_what_it_may_point_into() -> Result<(), Trap> {
    cminus! {
        mod packets {
            int seen;
            const uint8_t *body(const uint8_t *packet, size_t *len) {
                seen++;
                *len = packet[0];
                return packet + 1;
            }
        }
    }
    let (mut c, mut len) = (packets::State::new(), 0);
    let body = c.body(&[2, 7, 8, 9], &mut len)?.unwrap();
    assert_eq!((c.seen, &body[..len]), (1, &[7, 8][..]));
    Ok(())
}
