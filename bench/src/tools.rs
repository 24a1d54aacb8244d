//! The tools beside the original's, and beside the Git commands that do their main work.

use serde_json::{Value, json};

use crate::Goal::{AtMost, FasterBy};
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, processes};
use crate::node::{self, Who};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] = &[
    case("list_branches", FasterBy(3.0, 1), || {
        let git = &["for-each-ref --format=%(refname)%(objectname)%(upstream:track)"];
        sides(("list_branches", "topic-100"), |_| Ok(json!({})), git)
    }),
    case("list_branches, 200 loose, each at its own commit", FasterBy(5.0, 1), || {
        let fixture = Shape::PLAIN.build()?;
        fixture.sh("for n in $(seq 200); do git branch loose-$n $(git commit-tree -p main -m $n main:); done")?;
        let git = &["for-each-ref --format=%(refname)%(objectname)%(upstream:track)"];
        sides_in(fixture, ("list_branches", "loose-100"), |_| Ok(json!({})), git)
    }),
    case("list_worktrees", FasterBy(10.0, 1), || {
        sides(("list_worktrees", "task-19"), |_| Ok(json!({})), &["worktree list --porcelain"])
    }),
    case("retire_branch", FasterBy(8.0, 1), || {
        sides(("retire_branch", "merged"), merged_branch, &["branch --quiet --delete done"])
    }),
    case("integrate_branch, a merge commit", FasterBy(4.0, 1), || {
        sides(("integrate_branch", "merge_commit"), |fixture| work(fixture, "main~"), MERGE)
    }),
    case("integrate_branch, a fast-forward", FasterBy(4.0, 1), || {
        sides(("integrate_branch", "fast_forward"), |fixture| work(fixture, "main"), MERGE)
    }),
    case("land_branch, local remote", FasterBy(4.0, 1), || {
        let git = &[
            "fetch --quiet origin main",
            "worktree remove ../new",
            "merge --quiet origin/main",
            "branch --quiet --delete work",
        ];
        sides(("land_branch", "pull-ff"), merged_on_the_remote, git)
    }),
    case("create_worktree / git worktree add", AtMost(1.4, 2), || {
        sides(("create_worktree", "handoff"), no_worktree, &["worktree add --quiet -b new ../new"])
    }),
];

const MERGE: &[&str] = &["merge --quiet --no-edit work"];

/// Before each run, `prepare` puts the repository in order and gives the tool's arguments.
fn sides(
    call: (&'static str, &'static str),
    prepare: fn(&Fixture) -> Result<Value>,
    git: &'static [&'static str],
) -> Result<Vec<Side>> {
    sides_in(Shape::USUAL.build()?, call, prepare, git)
}

fn sides_in(
    fixture: std::rc::Rc<Fixture>,
    call: (&'static str, &'static str),
    prepare: fn(&Fixture) -> Result<Value>,
    git: &'static [&'static str],
) -> Result<Vec<Side>> {
    let [ours, original] =
        [Who::Ours, Who::Original].map(|who| node::side(who, &fixture, call, prepare));
    let plain = processes(move || {
        prepare(&fixture)?;
        Ok(git.iter().map(|line| fixture.git_command(&Vec::from_iter(line.split(' ')))).collect())
    });
    Ok(vec![ours?, original?, plain])
}

fn merged_branch(fixture: &Fixture) -> Result<Value> {
    let head = fixture.sh("git branch done main~2; git rev-parse done")?;
    Ok(
        json!({ "branchName": "done", "expectedHead": head.trim(), "targetBranch": "main", "force": false }),
    )
}

/// Puts a new commit on `work`, above `base`.
fn work(fixture: &Fixture, base: &str) -> Result<Value> {
    let round = fixture.next_round();
    fixture.sh(&format!(
        "git switch -qC work {base}; echo {round} > work-{round}; git add .; git commit -qm Work
        git switch -q main"
    ))?;
    Ok(json!({ "sourceBranch": "work", "targetBranch": "main" }))
}

fn merged_on_the_remote(fixture: &Fixture) -> Result<Value> {
    let arguments = work(fixture, "main")?;
    fixture.sh("git worktree add -q ../new work; git push -q ../origin work:main")?;
    Ok(arguments)
}

pub(crate) fn no_worktree(fixture: &Fixture) -> Result<Value> {
    fixture.sh("if [ -e ../new ]; then git worktree remove ../new; git branch -qD new; fi")?;
    Ok(json!({ "worktreePath": fixture.beside("new"), "branchName": "new", "branchMode": "new" }))
}
