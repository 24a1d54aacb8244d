//! Times BranchMe beside the original and plain Git. Run it through `scripts/bench [FILTER]`.

#![expect(clippy::print_stdout, reason = "the tables are its product")]

mod checkpoint;
mod context;
mod fixture;
mod fleet;
mod guard;
mod journal;
mod large;
mod layout;
mod measure;
mod memory;
mod node;
mod peers;
mod prune;
mod queue;
mod removal;
mod scale;
mod sync;
mod tools;

use std::env;
use std::process::ExitCode;

use fixture::Fixture;
use measure::Side;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Something to time.
struct Case {
    name: &'static str,
    goal: Goal,
    /// Gives what is measured, then its baselines in the order of its table's columns.
    set_up: fn() -> Result<Vec<Side>>,
}

/// A bound on our median against that of the side at this position.
#[derive(Clone, Copy)]
enum Goal {
    FasterBy(f64, usize),
    AtMost(f64, usize),
}

const fn case(name: &'static str, goal: Goal, set_up: fn() -> Result<Vec<Side>>) -> Case {
    Case { name, goal, set_up }
}

/// The headings of each table's sides, and its cases.
const TABLES: &[(&[&str], &[&[Case]])] = &[
    (&["BranchMe", "The original", "Plain Git"], &[context::BESIDE_THE_ORIGINAL, tools::CASES]),
    (
        &["BranchMe", "Baseline"],
        &[
            context::BESIDE_GIT,
            checkpoint::CASES,
            fleet::CASES,
            guard::CASES,
            journal::CASES,
            large::CASES,
            layout::CASES,
            prune::CASES,
            queue::CASES,
            removal::CASES,
            sync::CASES,
        ],
    ),
    (&["Larger", "Usual"], &[scale::CASES]),
];

fn main() -> Result<ExitCode> {
    let filter = env::args().nth(1).unwrap_or_default();
    println!("{}", Fixture::new()?.git(&["version"])?.trim());
    let mut verdicts = Vec::new();
    for (sides, groups) in TABLES {
        let cases = groups.iter().copied().flatten().filter(|case| case.name.contains(&filter));
        for (row, case) in cases.enumerate() {
            if row == 0 {
                println!("\n| Case | {} | Ratio | Goal | Met |", sides.join(" | "));
                println!("|---|{}--:|--:|---|", "--:|".repeat(sides.len()));
            }
            verdicts.push(case.report()?);
        }
    }
    for (row, case) in memory::ALL.iter().filter(|case| case.name.contains(&filter)).enumerate() {
        if row == 0 {
            println!("\n| Case | Peak | Goal | Met |\n|---|--:|--:|---|");
        }
        let peak = case.peak()?;
        println!(
            "| {} | {peak:.0} MB | {} MB | {} |",
            case.name,
            case.goal,
            verdict(peak < case.goal)
        );
        verdicts.push(peak < case.goal);
    }
    if verdicts.is_empty() {
        return Err(format!("no case has {filter:?} in its name").into());
    }
    Ok(if verdicts.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Case {
    /// Prints its row, and says whether it meets its goal or is skipped.
    fn report(&self) -> Result<bool> {
        let mut sides = match (self.set_up)() {
            Err(error) if error.is::<peers::Missing>() => {
                println!("| {} | | | | | skipped: {error} |", self.name);
                return Ok(true);
            }
            sides => sides?,
        };
        let times = Vec::from_iter(
            measure::medians(&mut sides)?.iter().map(|time| time.as_secs_f64() * 1e3),
        );
        let mut cells = Vec::new();
        for (side, time) in sides.iter_mut().zip(&times) {
            let (processes, peak) = measure::cost(side)?;
            let peak = peak.map(|peak| format!(", {peak:.0} MB")).unwrap_or_default();
            cells.push(format!(
                "{time:.*} ms ({processes}{peak})",
                if *time < 10.0 { 2 } else { 0 }
            ));
        }
        let (ratio, goal, is_met) = match self.goal {
            Goal::FasterBy(goal, side) => {
                let ratio = times[side] / times[0];
                (format!("{ratio:.1}× faster"), format!("≥ {goal}"), ratio >= goal)
            }
            Goal::AtMost(goal, side) => {
                let ratio = times[0] / times[side];
                (
                    format!("{ratio:.*}× the time", if ratio < 0.1 { 3 } else { 2 }),
                    format!("≤ {goal}"),
                    ratio <= goal,
                )
            }
        };
        println!(
            "| {} | {} | {ratio} | {goal} | {} |",
            self.name,
            cells.join(" | "),
            verdict(is_met)
        );
        Ok(is_met)
    }
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "yes" } else { "no" }
}
