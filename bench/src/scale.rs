//! Whole processes at ten times the usual size, and eight times the agents.

use std::process::Stdio;
use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process, timed};
use crate::{Case, Goal, Result, case, fleet, tools};

const LINEAR: Goal = AtMost(12.0, 1);

pub(crate) const CASES: &[Case] = &[
    case("scale: list_branches, 50,000 / 5,000 branches", LINEAR, || {
        both(branches, |fixture| fixture.command_side(&["call", "list_branches"], "omitted"))
    }),
    case("scale: context, 50,000 / 5,000 branches", LINEAR, || both(branches, context)),
    case("scale: create_worktree, 50,000 / 5,000 branches", LINEAR, || both(branches, create)),
    case("scale: prune's plan, 50,000 / 5,000 branches", LINEAR, || both(branches, plan)),
    case("scale: prune's plan, 10,000 / 1,000 branches with an upstream", LINEAR, || {
        both(followers, plan)
    }),
    case("scale: overview, 300 / 30 worktrees", LINEAR, || {
        let overview = |fixture: &Rc<Fixture>| fixture.command_side(&["list"], "No conflicts");
        both(|times| fleet::at_work(30 * times, 0), overview)
    }),
    case("scale: create_worktree, 300 / 30 worktrees", LINEAR, || {
        both(|times| Shape { worktrees: 30 * times, ..Shape::USUAL }.build(), create)
    }),
    case("scale: context, 100,000 / 10,000 untracked files", LINEAR, || {
        both(|times| strays(times, "txt"), context)
    }),
    case("scale: context, 100,000 / 10,000 ignored files", LINEAR, || {
        both(|times| strays(times, "log"), context)
    }),
    case("scale: removal's check, 100,000 / 10,000 ignored files", LINEAR, || {
        both(|times| strays(times, "log"), plan)
    }),
    case("scale: new, commit, merge and remove, 64 / 8 processes", AtMost(9.6, 1), || {
        [64, 8].into_iter().map(agents).collect()
    }),
];

fn both(
    build: impl Fn(usize) -> Result<Rc<Fixture>>,
    side: impl Fn(&Rc<Fixture>) -> Result<Side>,
) -> Result<Vec<Side>> {
    [10, 1].into_iter().map(|times| side(&build(times)?)).collect()
}

fn branches(times: usize) -> Result<Rc<Fixture>> {
    Shape { branches: 5000 * times, worktrees: 0, ..Shape::USUAL }.build()
}

/// Each branch has a section in the configuration, and its remote branch is gone.
fn followers(times: usize) -> Result<Rc<Fixture>> {
    let branches = 1000 * times;
    let fixture = Shape { branches, worktrees: 0, ..Shape::USUAL }.build()?;
    fixture.sh(&format!(
        r#"for n in $(seq 200 {}); do
            printf '[branch "topic-%s"]\nremote = origin\nmerge = refs/heads/topic-%s\n' $n $n
        done >> .git/config"#,
        branches - 1
    ))?;
    Ok(fixture)
}

/// Files that Git doesn't track, in the main worktree and in a linked one.
fn strays(times: usize, extension: &str) -> Result<Rc<Fixture>> {
    let fixture = Shape { worktrees: 1, ..Shape::USUAL }.build()?;
    fixture.sh("mkdir -p .git/info; echo '*.log' > .git/info/exclude")?;
    for root in [fixture.path(""), fixture.beside("task-0")] {
        for n in 0..10_000 * times {
            std::fs::write(root.join(format!("src/{}/stray-{n}.{extension}", n % 50)), "")?;
        }
    }
    Ok(fixture)
}

fn context(fixture: &Rc<Fixture>) -> Result<Side> {
    fixture.command_side(&["context"], "Working tree:")
}

fn plan(fixture: &Rc<Fixture>) -> Result<Side> {
    fixture.command_side(&["prune", "--min-age-hours=0", "--dry-run"], "remove ")
}

fn create(fixture: &Rc<Fixture>) -> Result<Side> {
    let fixture = fixture.clone();
    Ok(process(move || {
        fixture.branchme(&["call", "create_worktree", &tools::no_worktree(&fixture)?.to_string()])
    }))
}

/// All merge into one checkout, and each must succeed.
fn agents(count: usize) -> Result<Side> {
    const FLOW: &str = r#"tree=$("$0" new "$1"); echo "$1" > "$tree/$1"
        "$0" -C "$tree" commit -m "feat: add $1"; "$0" merge "$1"; "$0" remove "$1""#;
    let fixture = Shape { files: 100, worktrees: 0, ..Shape::USUAL }.build()?;
    fixture.git(&["tag", "start"])?;
    Ok(Box::new(move |path| {
        fixture.git(&["reset", "--hard", "start"])?;
        let (round, program) = (fixture.next_round(), fixture.branchme(&[])?);
        let start = |agent| {
            let mut shell = fixture.command("sh");
            shell
                .args(["-ec", FLOW])
                .arg(program.get_program())
                .arg(format!("agent-{round}-{agent}"));
            shell.env("PATH", path).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()
        };
        let (run, outputs) = timed(|| {
            let running = (0..count).map(start).collect::<std::io::Result<Vec<_>>>()?;
            running
                .into_iter()
                .map(|agent| agent.wait_with_output())
                .collect::<std::io::Result<Vec<_>>>()
        });
        match outputs?.iter().find(|output| !output.status.success()) {
            Some(failed) => Err(String::from_utf8_lossy(&failed.stderr).into()),
            None => Ok(run),
        }
    }))
}
