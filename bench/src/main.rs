//! Times whole `branchme` processes beside a baseline. Run it through `scripts/bench [FILTER]`.

#![expect(clippy::print_stdout, reason = "the table is its product")]

mod cases;
mod fixture;
mod measure;

use std::env;
use std::process::ExitCode;

use fixture::Fixture;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    let filter = env::args().nth(1).unwrap_or_default();
    let cases = Vec::from_iter(cases::ALL.iter().filter(|case| case.name.contains(&filter)));
    if cases.is_empty() {
        return Err(format!("no case has {filter:?} in its name").into());
    }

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
            "| {} | {time:.1} ms | {baseline:.1} ms | {ratio:.2} | {} | {processes} | {} |",
            case.name,
            case.goal,
            if is_met { "yes" } else { "NO" },
        );
    }
    Ok(if meets_all { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
