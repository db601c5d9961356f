//! The main table: every program on every contender, as a multiple of the time of `gcc -O2`.

use crate::timing::{geometric_mean, print_head, print_row, race};
use crate::{chart, contenders, programs};
use std::path::PathBuf;

const CHARTED: &[&str] = &["tuned", "unseen"];

#[derive(clap::Args)]
pub struct Options {
    /// Only the programs of these names, or of the set `tuned`, `unseen` or `heap`
    only: Vec<String>,
    /// Leave out a contender
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    #[arg(long, default_value_t = 5)]
    rounds: u32,
    /// Draw the means as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub fn run(options: &Options) {
    let (unit, others) = contenders::ALL.split_first().unwrap();
    let others = Vec::from_iter(
        others.iter().filter(|other| !options.skip.iter().any(|skip| skip == other.name)),
    );
    let is_wanted = |names: [&str; 2]| {
        options.only.is_empty() || options.only.iter().any(|name| names.contains(&&**name))
    };
    let cells = |ratios: &[f64]| {
        Vec::from_iter(
            ratios.iter().map(|ratio| format!("{ratio:.*}", if *ratio < 20.0 { 2 } else { 0 })),
        )
    };

    print_head("program", ["gcc -O2, ms"].into_iter().chain(others.iter().map(|other| other.name)));
    let mut rows = Vec::new();
    for benchmark in programs::ALL.iter().filter(|program| is_wanted([program.name, program.set])) {
        let mut jobs = Vec::from_iter(
            [unit].iter().chain(&others).map(|contender| (contender.prepare)(benchmark)),
        );
        let times = race(benchmark.name, &mut jobs, options.rounds);
        let ratios = Vec::from_iter(times[1..].iter().map(|time| time / times[0]));
        print_row(
            benchmark.name,
            [format!("{:.1}", times[0] * 1e3)].into_iter().chain(cells(&ratios)),
        );
        rows.push((benchmark.set, ratios));
    }

    let in_sets = |sets: &'static [&str]| rows.iter().filter(move |(set, _)| sets.contains(set));
    let means = |sets| {
        let mean = |column| geometric_mean(in_sets(sets).map(|(_, ratios)| ratios[column]));
        Vec::from_iter((0..others.len()).map(mean))
    };
    for sets in [&["tuned"][..], &["unseen"], CHARTED, &["heap"]] {
        if in_sets(sets).next().is_some() {
            let name = format!("**mean, {}**", sets.join(" and "));
            print_row(&name, [String::new()].into_iter().chain(cells(&means(sets))));
        }
    }
    if let Some(file) = &options.chart {
        let bars = [(unit, 1.0)].into_iter().chain(others.iter().copied().zip(means(CHARTED)));
        std::fs::write(file, chart::draw(bars.collect(), in_sets(CHARTED).count())).unwrap();
    }
}
