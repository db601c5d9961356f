//! A table of every program or library on every contender, as a multiple of the time of `gcc -O2`.

use crate::timing::{geometric_mean, print_head, print_row, race_trials};
use crate::{chart, contenders::Contender};
use std::path::PathBuf;

pub struct Table<Subject: 'static> {
    /// What the rows are, in the plural.
    pub title: &'static str,
    pub rows: Vec<Row<Subject>>,
    /// The first is the unit.
    pub contenders: &'static [Contender<Subject>],
    /// The sets that each mean is over.
    pub means: &'static [&'static [&'static str]],
    pub charted: &'static [&'static str],
}

pub struct Row<Subject: 'static> {
    pub name: &'static str,
    pub set: &'static str,
    pub subject: &'static Subject,
}

#[derive(clap::Args)]
pub struct Options {
    /// Only the rows of these names, or of the set `tuned`, `unseen`, `heap` or `aside`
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

pub fn run<Subject>(table: &Table<Subject>, options: &Options) {
    let (unit, others) = table.contenders.split_first().unwrap();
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

    print_head(
        table.title,
        ["gcc -O2, ms"].into_iter().chain(others.iter().map(|other| other.name)),
    );
    let mut rows = Vec::new();
    for &Row { name, set, subject } in
        table.rows.iter().filter(|row| is_wanted([row.name, row.set]))
    {
        let mut jobs = Vec::from_iter(
            [unit].iter().chain(&others).map(|contender| (contender.prepare)(subject)),
        );
        let times = race_trials(name, &mut jobs, options.rounds);
        let ratios = Vec::from_iter(times[1..].iter().map(|time| time / times[0]));
        print_row(name, [format!("{:.1}", times[0] * 1e3)].into_iter().chain(cells(&ratios)));
        rows.push((set, ratios));
    }

    let in_sets = |sets: &'static [&str]| rows.iter().filter(move |(set, _)| sets.contains(set));
    let means = |sets| {
        let mean = |column| geometric_mean(in_sets(sets).map(|(_, ratios)| ratios[column]));
        Vec::from_iter((0..others.len()).map(mean))
    };
    for &sets in table.means {
        if in_sets(sets).next().is_some() {
            let name = format!("**mean, {}**", sets.join(" and "));
            print_row(&name, [String::new()].into_iter().chain(cells(&means(sets))));
        }
    }
    if let Some(file) = &options.chart {
        let bars =
            [(unit, 1.0)].into_iter().chain(others.iter().copied().zip(means(table.charted)));
        let subjects = format!("{} {}", in_sets(table.charted).count(), table.title);
        std::fs::write(file, chart::draw(bars.collect(), &subjects)).unwrap();
    }
}
