//! `#[c(fuel)]` and `#[c(memory = …)]`

use cminus::{Ptr, TrapKind, cminus};

cminus! {
    #[c(fuel, memory = 64 * 1024)]
    mod work {
        long sum(int n) { long total = 0; for (int i = 0; i < n; i++) total += i; return total; }
        void spin(void) { for (;;); }
        void jump(int n) { if (n) goto second; first: n++; second: n--; goto first; }
        void skip(void) { do continue; while (1); }
        int tree(int depth) { return depth ? tree(depth - 1) + tree(depth - 1) : 1; }
        int tail(int n) { return tail(n + 1); }
        void leap(void) { static jmp_buf back; setjmp(back); longjmp(back, 1); }
        void wipe(void *bytes, size_t size) { memset(bytes, 1, size); }
        void *take(size_t size) { return malloc(size); }
    }
}

#[test]
fn fuel_is_unlimited_until_it_is_set_and_then_goes_with_the_work() {
    let mut c = work::State::new();
    assert_eq!((c.sum(100_000), c.fuel()), (Ok(4_999_950_000), None));
    let mut spent = |n| {
        c.set_fuel(1_000_000);
        c.sum(n).map(|_| 1_000_000 - c.fuel().unwrap()).unwrap()
    };
    let (none, some, more) = (spent(0), spent(1000), spent(2000));
    assert!(none > 0 && (2000..20_000).contains(&some));
    assert_eq!(more - some, some - none);
}

#[test]
fn fuel_ends_every_kind_of_endless_work() {
    type Call = fn(&mut work::State) -> Result<(), cminus::Trap>;
    let calls: [Call; 6] = [
        |c| c.spin(),
        |c| c.jump(1),
        |c| c.skip(),
        |c| c.tree(60).map(drop),
        |c| c.tail(0).map(drop),
        |c| c.leap(),
    ];
    let mut c = work::State::new();
    for call in calls {
        c.set_fuel(50_000);
        assert_eq!((call(&mut c).unwrap_err().kind(), c.fuel()), (TrapKind::OutOfFuel, Some(0)));
        assert_eq!(c.sum(0).unwrap_err().kind(), TrapKind::OutOfFuel);
        c.set_fuel(100);
        assert_eq!(c.sum(3), Ok(3));
    }
}

#[test]
fn bulk_work_costs_by_its_size() {
    let mut c = work::State::new();
    c.set_fuel(100_000);
    c.wipe(&mut vec![0; 1 << 20], 1 << 20).unwrap();
    assert!(c.take(1 << 30).unwrap().is_null() && !c.take(1 << 15).unwrap().is_null());
    assert!((32_000..32_416).contains(&c.fuel().unwrap()), "{:?}", c.fuel());
}

#[test]
fn past_its_memory_malloc_gives_null_and_what_is_freed_can_be_had_again() {
    let mut c = work::State::new();
    let take = || Some(c.take(400).unwrap()).filter(|block| !block.is_null());
    let blocks = Vec::from_iter(std::iter::from_fn(take));
    assert!((140..=163).contains(&blocks.len()), "{}", blocks.len());
    assert_eq!(Ptr::alloc(&mut c, [0_u8; 999]).unwrap_err().kind(), TrapKind::OutOfMemory);
    Ptr::lend(&mut c, &mut vec![0; 1 << 20], |c, lent| c.wipe(lent, 1 << 20)).unwrap();
    blocks.into_iter().for_each(|block| block.free(&mut c).unwrap());
    assert!(!c.take(50_000).unwrap().is_null());
}

#[test]
fn a_closure_may_limit_its_heap() {
    let fits = cminus!(#[c(memory = 1 << 10)] |size_t size| -> bool { return malloc(size) != 0; });
    assert_eq!((fits(1024), fits(1025)), (Ok(true), Ok(false)));
}
