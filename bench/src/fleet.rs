//! The overview beside `git status` in each worktree, and beside worktrunk.

use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process, processes};
use crate::{Case, Result, case, peers};

const WORKTREES: usize = 30;

pub(crate) const CASES: &[Case] = &[
    case("overview, 30 worktrees / git status in each", AtMost(1.0, 1), || sides(0)),
    case("overview, 30 worktrees, 3 in conflict / git status in each", AtMost(1.0, 1), || sides(3)),
    case("list, 13 worktrees that edit one file / wt list", AtMost(0.5, 1), || {
        beside_worktrunk(true)
    }),
    case("list, 13 worktrees, no overlap / wt list", AtMost(0.25, 1), || beside_worktrunk(false)),
];

/// Each has a commit and an edit in files of its own, and `main` has moved on.
pub(crate) fn at_work(worktrees: usize, rivals: usize) -> Result<Rc<Fixture>> {
    let fixture = Shape { worktrees, ..Shape::USUAL }.build()?;
    fixture.sh(&format!(
        r#"echo news > news; git add news; git commit -qm News
        for n in $(seq 0 {worktrees} | sed '$d'); do
            cd ../task-$n; echo done >> src/$((n / 20))/$n.txt; git commit -qam Work
            echo more >> src/$((n / 20 + 25))/$((n + 500)).txt
            if [ $n -lt {rivals} ]; then echo $n >> src/49/999.txt; fi
        done"#
    ))?;
    fixture.settle()?;
    Ok(fixture)
}

fn sides(rivals: usize) -> Result<Vec<Side>> {
    let fixture = at_work(WORKTREES, rivals)?;
    let proof = if rivals == 0 { r#""conflicts":[]"# } else { r#"["task-1","task-2"]"# };
    let overview = fixture.command_side(&["call", "worktree_overview"], proof)?;
    let each = processes(move || {
        let status =
            |n| fixture.git_command(&["-C", &format!("../task-{n}"), "status", "--porcelain"]);
        Ok((0..WORKTREES).map(status).collect())
    });
    Ok(vec![overview, each])
}

/// Each worktree has a commit and an edit. Where they overlap, three edit the same line.
fn beside_worktrunk(overlaps: bool) -> Result<Vec<Side>> {
    let (worktrunk, fixture) =
        (peers::worktrunk()?, Shape { files: 700, worktrees: 0, ..Shape::LONG }.build()?);
    let file = if overlaps { "long-0" } else { "long-$n" };
    fixture.sh(&format!(
        r#"for n in $(seq 0 12); do seq 500 | sed 's/.*/fn f&() {{\n    work();\n}}\n/' > src/0/long-$n; done
        git add .; git commit -qm Long
        for n in $(seq 0 12); do
            git worktree add -q ../task-$n; cd ../task-$n
            sed -i "s/^fn f$((n * 30 + 10))()/pub &/" src/0/{file}; git commit -qam Work
            sed -i "s/^fn f$((n < 3 ? 5 : n * 30 + 20))(/&n$n/" src/0/{file}; cd ../repo
        done"#
    ))?;
    fixture.settle()?;
    let proof = if overlaps { "task-1 and task-2" } else { "No conflicts" };
    let ours = fixture.command_side(&["list"], proof)?;
    let theirs = process(move || {
        let mut list = fixture.command(&worktrunk);
        list.arg("list").stderr(std::process::Stdio::null());
        Ok(list)
    });
    Ok(vec![ours, theirs])
}
