//! The context, in repositories with a few uncommitted changes.

use std::rc::Rc;

use serde_json::json;

use crate::Goal::{AtMost, FasterBy};
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process};
use crate::node::{self, Who};
use crate::{Case, Result, case};

pub(crate) const CALL: (&str, &str) = ("context", "staged 1, unstaged 3, untracked 2");

pub(crate) const BESIDE_THE_ORIGINAL: &[Case] = &[
    case("context, 1,000 files", FasterBy(15.0, 1), || all_three(Shape::USUAL)),
    case("context, 10,000 commits", FasterBy(15.0, 1), || all_three(Shape::LONG)),
    case("context, 100,000 files", FasterBy(2.0, 1), || all_three(Shape::LARGE)),
];

pub(crate) const BESIDE_GIT: &[Case] = &[
    case("branchme context, 1,000 files / git status", AtMost(1.3, 1), || whole(Shape::USUAL)),
    case("branchme context, 10,000 commits / git status", AtMost(1.3, 1), || whole(Shape::LONG)),
    case("branchme context, 100,000 files / git status", AtMost(1.3, 1), || whole(Shape::LARGE)),
];

pub(crate) fn in_progress(shape: Shape) -> Result<Rc<Fixture>> {
    let fixture = shape.build()?;
    fixture.sh("for n in 0 1 2 3; do echo edit >> src/0/$n.txt; done; git add src/0/0.txt
        touch new src/1/new")?;
    fixture.settle()?;
    Ok(fixture)
}

fn call(who: Who, fixture: &Rc<Fixture>) -> Result<Side> {
    node::side(who, fixture, CALL, |_| Ok(json!({})))
}

fn git_status(fixture: Rc<Fixture>) -> Side {
    process(move || Ok(fixture.git_command(&["status", "--porcelain=v2", "--branch"])))
}

fn all_three(shape: Shape) -> Result<Vec<Side>> {
    let fixture = in_progress(shape)?;
    Ok(vec![call(Who::Ours, &fixture)?, call(Who::Original, &fixture)?, git_status(fixture)])
}

fn whole(shape: Shape) -> Result<Vec<Side>> {
    let fixture = in_progress(shape)?;
    Ok(vec![fixture.command_side(&["context"], CALL.1)?, git_status(fixture)])
}
