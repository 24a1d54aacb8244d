//! A sync of all worktrees beside a bare `git merge` in each.

use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process, processes};
use crate::{Case, Result, case};

const WORKTREES: usize = 30;

pub(crate) const CASES: &[Case] =
    &[case("sync --all, 30 worktrees / git merge in each", AtMost(1.5, 1), sides)];

/// Each worktree has a commit of its own.
fn fleet() -> Result<Rc<Fixture>> {
    let fixture = Shape { worktrees: WORKTREES, ..Shape::USUAL }.build()?;
    fixture.sh(&format!(
        "git push -q; git clone -q ../origin ../origin/colleague
        for n in $(seq 0 {}); do
            cd ../task-$n; echo done >> src/$((n / 20))/$n.txt; git commit -qam Work
        done",
        WORKTREES - 1
    ))?;
    fixture.settle()?;
    Ok(fixture)
}

/// Checks that the last round reached every worktree, and has the remote's trunk move on.
fn advance(fixture: &Fixture) -> Result {
    let round = fixture.next_round();
    fixture.sh(&format!(
        "test -z \"$(git branch --list 'task-*' --no-contains $(git -C ../origin rev-parse main))\"
        cd ../origin/colleague; echo {round} > src/49/999.txt; git commit -qam News; git push -q"
    ))?;
    Ok(())
}

/// Our time includes the fetch, and Git's does not.
fn sides() -> Result<Vec<Side>> {
    let (ours, theirs) = (fleet()?, fleet()?);
    let sync = process(move || {
        advance(&ours)?;
        ours.branchme(&["--json", "sync", "--all"])
    });
    let each = processes(move || {
        advance(&theirs)?;
        theirs.git(&["pull", "--quiet", "--ff-only"])?;
        let merge = |n| {
            theirs.git_command(&[
                "-C",
                &format!("../task-{n}"),
                "merge",
                "--quiet",
                "--no-edit",
                "main",
            ])
        };
        Ok((0..WORKTREES).map(merge).collect())
    });
    Ok(vec![sync, each])
}
