//! The overview beside `git status` in each worktree.

use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, processes};
use crate::{Case, Result, case};

const WORKTREES: usize = 30;

pub(crate) const CASES: &[Case] = &[
    case("overview, 30 worktrees / git status in each", AtMost(1.0, 1), || sides(0)),
    case("overview, 30 worktrees, 3 in conflict / git status in each", AtMost(1.0, 1), || sides(3)),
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
