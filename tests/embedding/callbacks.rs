//! Closures for function pointers.

use cminus::{Caller, Ptr, Trap, TrapKind, cminus};
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

cminus! {
    mod plain {
        struct point { int x, y; };
        typedef int (*step)(int);
        static int negate(int n) { return -n; }
        step negation(void) { return negate; }
        int apply(step first, step second, int n) { return second(first ? first(n) : n); }
        void pairs(int *items, int count, void (*visit)(int *, int *)) {
            for (int i = 1; i < count; i++) visit(&items[i - 1], &items[i]);
        }
        void settings(void (*set)(void *user, const char *name, const char *value), void *user) {
            char value[8] = "on";
            set(user, "light", value);
            set(user, "sound", NULL);
        }
        int fill(int (*read)(uint8_t *room, size_t size)) {
            uint8_t room[4] = {0};
            return read(room, sizeof room) + room[3];
        }
        double mixed(struct point (*make)(struct point, int8_t, float), double (*scale)(bool)) {
            return make((struct point){1, 2}, -3, 0.5f).y * scale(true);
        }
        int miscall(step f) { return ((int (*)(int, int))f)(1, 2) + f(0); }
    }
}

fn kind<T>(outcome: Result<T, Trap>) -> Option<TrapKind> {
    outcome.err().map(|trap| trap.kind())
}

#[test]
fn a_function_pointer_takes_a_closure_or_none_or_what_c_gave() -> Result<(), Trap> {
    let mut seen = Vec::new();
    let note = |n: i32| {
        seen.push(n);
        n + 1
    };
    assert_eq!(plain::apply(|n| n * 10, note, 4), Ok(41));
    assert_eq!(seen, [40]);
    assert_eq!(plain::apply(None, plain::negation()?, 4), Ok(-4));
    assert_eq!(kind(plain::apply(None, None, 4)), Some(TrapKind::NotAFunction));
    assert_eq!(kind(plain::miscall(|n: i32| n)), Some(TrapKind::WrongFunctionType));
    Ok(())
}

#[test]
fn the_closure_chooses_how_it_sees_pointers() -> Result<(), Trap> {
    let mut bytes = [3_i32, 1, 2].map(i32::to_le_bytes);
    table::State::new().sort(bytes.as_flattened_mut(), 3, |a: &i32, b: &i32| a - b)?;
    assert_eq!(bytes.map(i32::from_le_bytes), [1, 2, 3]);

    let mut sums = [1, 2, 3];
    plain::pairs(&mut sums, 3, |before: &i32, next: &mut i32| *next += before)?;
    assert_eq!(sums, [1, 3, 6]);
    let overlapping = plain::pairs(&mut sums, 3, |_: &[i32], _: &mut [i32]| {});
    assert_eq!(kind(overlapping), Some(TrapKind::Overlap));

    let mut lines = Vec::new();
    let set =
        |_: Ptr<u8>, name: &str, value: Option<&CStr>| lines.push(format!("{name} {value:?}"));
    plain::settings(set, None)?;
    assert_eq!(lines, ["light Some(\"on\")", "sound None"]);
    let demanding = plain::settings(|_: &[u8], _: &CStr, _: &CStr| {}, None);
    assert_eq!(kind(demanding), Some(TrapKind::NullPointer));

    let read = |room: &mut [u8], size: usize| {
        room[..size].fill(9);
        100
    };
    assert_eq!(plain::fill(read), Ok(109));
    Ok(())
}

#[test]
fn structs_and_every_kind_of_number_cross() {
    let make = |point: plain::point, by: i8, part: f32| plain::point {
        y: point.y + i32::from(by) * (1.0 / part) as i32,
        ..point
    };
    assert_eq!(plain::mixed(make, |is_large: bool| if is_large { 1.5 } else { 0.0 }), Ok(-6.0));
}

#[test]
fn an_error_from_a_closure_stops_the_program() {
    let trap = plain::apply(None, |_: i32| "x".parse::<i32>(), 1).unwrap_err();
    assert_eq!(trap.kind(), TrapKind::ImportFailed);
    assert_eq!(trap.cause().unwrap().to_string(), "invalid digit found in string");
}

cminus! {
    mod table {
        static int (*saved)(int);
        void sort(void *items, size_t count, int (*compare)(const void *, const void *)) {
            qsort(items, count, sizeof(int), compare);
        }
        int swap(int (*f)(int)) {
            int (*old)(int) = saved;
            saved = f;
            return old ? old(1) : f(1);
        }
        int rows(int (*row)(int count, char **cells), const char *(*title)(void)) {
            char *first = strdup("a"), second[] = "b";
            int result = row(2, (char *[]){first, second}) + *first;
            free(first);
            return title ? strlen(title()) : result;
        }
    }
}

#[test]
fn a_closure_that_c_kept_is_never_mistaken_for_a_later_one() {
    let mut c = table::State::new();
    assert_eq!(c.swap(|n: i32| n + 1), Ok(2));
    assert_eq!(kind(c.swap(|n: i32| n + 2)), Some(TrapKind::NoLongerLent));
}

#[test]
fn a_caller_lets_a_closure_follow_pointers_but_not_free_them() {
    let mut c = table::State::new();
    let mut text = String::new();
    let row = |c: &mut Caller, count: i32, cells: Ptr<Ptr<u8>>| {
        for cell in cells.to_vec(c, count as usize)? {
            text += cell.to_str(c)?;
        }
        let first = cells.read(c)?;
        assert_eq!(kind(first.free(c)), Some(TrapKind::InUse));
        first.write(c, 5).map(|()| 10)
    };
    assert_eq!(c.rows(row, None), Ok(15));
    assert_eq!(text, "ab");
    let title = |c: &mut Caller| Ptr::alloc_str(c, "four");
    assert_eq!(c.rows(|_: i32, _: &[Ptr<u8>]| 0, title), Ok(4));
}

#[test]
fn a_state_outlives_a_closure_that_panics() {
    let mut c = table::State::new();
    let mut local = Ptr::null();
    let row = |_: i32, cells: &[Ptr<u8>]| -> i32 {
        local = cells[1];
        panic!("in a callback")
    };
    assert!(catch_unwind(AssertUnwindSafe(|| c.rows(row, None))).is_err());
    assert_eq!(kind(local.read(&c)), Some(TrapKind::Returned));
    assert_eq!(c.rows(|_: i32, _: &[Ptr<u8>]| 1, None), Ok(98));
}

#[test]
fn the_closure_form_takes_one_too() {
    let twice = cminus!(|int (*f)(int), int n| -> int { return f(f(n)); });
    assert_eq!(twice(|n: i32| n * 3, 2), Ok(18));
}
