//! Random programs do the same on every machine. `CMINUS_SEEDS=0..2000` tries more of them.

#[path = "../../../tests/differential/generator/mod.rs"]
mod generator;

use crate::sandbox::{MACHINES, Sandbox};

#[test]
fn every_machine_agrees_with_the_tree_walker() {
    let seeds = std::env::var("CMINUS_SEEDS").unwrap_or("0..3".into());
    let (start, end) = seeds.split_once("..").expect("CMINUS_SEEDS is a range");
    for seed in start.parse().unwrap()..end.parse().unwrap() {
        let sandbox = Sandbox::new().with("x.c", &generator::program(seed));
        let expected = sandbox.run("run x.c --engine tree");
        assert_eq!(expected.stderr, "", "seed {seed}");
        for machine in MACHINES {
            assert_eq!(sandbox.run(&format!("run x.c {machine}")), expected, "{seed} {machine}");
        }
    }
}
