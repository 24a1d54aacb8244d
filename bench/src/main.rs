//! Times whole `branchme` processes beside a baseline, and measures their memory.
//! Run it through `scripts/bench [FILTER]`.

#![expect(clippy::print_stdout, reason = "the table is its product")]

mod cases;
mod fixture;
mod guard;
mod layout;
mod measure;
mod memory;

use std::env;
use std::process::ExitCode;

use fixture::Fixture;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    let filter = env::args().nth(1).unwrap_or_default();
    let cases = Vec::from_iter(cases::ALL.iter().filter(|case| case.name.contains(&filter)));
    let huge = Vec::from_iter(memory::ALL.iter().filter(|case| case.name.contains(&filter)));
    if cases.is_empty() && huge.is_empty() {
        return Err(format!("no case has {filter:?} in its name").into());
    }
    let is_fast = cases.is_empty() || report_times(&cases)?;
    let is_small = huge.is_empty() || report_memory(&huge)?;
    Ok(if is_fast && is_small { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report_memory(cases: &[&memory::Case]) -> Result<bool> {
    println!("\n| Case | Peak | Goal | Met |\n|---|--:|--:|---|");
    let mut meets_all = true;
    for case in cases {
        let peak = case.peak()?;
        let is_met = peak < memory::GOAL;
        meets_all &= is_met;
        let verdict = if is_met { "yes" } else { "NO" };
        println!("| {} | {peak:.0} MB | {} MB | {verdict} |", case.name, memory::GOAL);
    }
    Ok(meets_all)
}

fn report_times(cases: &[&cases::Case]) -> Result<bool> {
    println!(
        "Medians of {} interleaved runs; {}",
        measure::ROUNDS,
        Fixture::new()?.git(&["version"])?
    );
    println!("| Case | Time | Baseline | Ratio | Goal | Git processes | Met |");
    println!("|---|--:|--:|--:|--:|--:|---|");
    let mut meets_all = true;
    for case in cases {
        let mut pair = (case.set_up)()?;
        let [time, baseline] = measure::medians(&mut pair)?.map(|time| time.as_secs_f64() * 1e3);
        let (ratio, processes) = (time / baseline, measure::git_processes(&mut pair[0])?);
        let is_met = ratio <= case.goal && (case.may_start_git || processes == 0);
        meets_all &= is_met;
        println!(
            "| {} | {time:.2} ms | {baseline:.2} ms | {ratio:.3} | {} | {processes} | {} |",
            case.name,
            case.goal,
            if is_met { "yes" } else { "NO" },
        );
    }
    Ok(meets_all)
}
