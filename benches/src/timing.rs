//! Timing on a noisy machine: contenders take turns, and each keeps its best time on the processor.

use cpu_time::ProcessTime;

/// Something to time, which gives a checksum.
pub type Job<'a> = Box<dyn FnMut() -> i32 + 'a>;

/// A job that times itself, and so can leave out its preparation.
pub type Trial<'a> = Box<dyn FnMut() -> Sample + 'a>;

pub struct Sample {
    pub checksum: i32,
    pub seconds: f64,
}

pub fn sample(job: impl FnOnce() -> i32) -> Sample {
    let start = ProcessTime::now();
    let checksum = job();
    Sample { checksum, seconds: start.elapsed().as_secs_f64() }
}

pub fn timed<'a>(mut job: impl FnMut() -> i32 + 'a) -> Trial<'a> {
    Box::new(move || sample(&mut job))
}

/// A job that takes longer than this many seconds runs once.
const SLOW: f64 = 1.0;

/// The best seconds of each job. Panics unless all give one checksum.
pub fn race(name: &str, jobs: &mut [Job], rounds: u32) -> Vec<f64> {
    race_trials(name, &mut Vec::from_iter(jobs.iter_mut().map(timed)), rounds)
}

pub fn race_trials(name: &str, jobs: &mut [Trial], rounds: u32) -> Vec<f64> {
    let (mut best, mut checksum) = (vec![f64::INFINITY; jobs.len()], None);
    for round in 0..rounds {
        for (index, (job, best)) in jobs.iter_mut().zip(&mut best).enumerate() {
            if round == 0 || *best < SLOW {
                let Sample { checksum: result, seconds } = job();
                *best = best.min(seconds);
                assert_eq!(
                    result,
                    *checksum.get_or_insert(result),
                    "{name}: contender {index} disagrees"
                );
            }
        }
    }
    best
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.fold((0.0, 0.0), |(sum, count), value| (sum + value.ln(), count + 1.0));
    f64::exp(sum / count)
}

/// Prints the head of a Markdown table, whose first column is text and whose others are numbers.
pub fn print_head(first: &str, columns: impl IntoIterator<Item = &'static str>) {
    let columns = Vec::from_iter(columns);
    println!("| {first} | {} |\n| --- |{}", columns.join(" | "), " ---: |".repeat(columns.len()));
}

pub fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}
