//! Many programs on one thread, taking turns by fuel.

use cminus::{Error, Machine, Program, cminus};
use std::collections::VecDeque;

static PRIMES: Program = cminus! {
    extern int wanted;
    int found, n = 1;
    while (found < wanted) {
        int factor = 2;
        for (n++; factor * factor <= n && n % factor != 0;) factor++;
        found += factor * factor > n;
    }
    return n;
};

const TURN: u64 = 10_000;

fn main() -> Result<(), Error> {
    let mut queue = VecDeque::new();
    for wanted in [5000, 10, 1000, 100] {
        let mut machine = Machine::new(&PRIMES).with_fuel(TURN);
        machine.set("wanted", wanted)?;
        queue.push_back((machine.run(), machine, 1));
    }
    while let Some((outcome, mut machine, turns)) = queue.pop_front() {
        if outcome.as_ref().is_err_and(Error::is_out_of_fuel) {
            machine.add_fuel(TURN);
            queue.push_back((machine.resume(), machine, turns + 1));
        } else {
            println!(
                "prime {} is {}, after {turns} turns",
                machine.get::<i32>("wanted")?,
                outcome?
            );
        }
    }
    Ok(())
}
