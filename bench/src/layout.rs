//! What Pi's extension reads when it starts in a bare layout.

use std::fs;

use branchme_core::ops::bare::Probe;

use crate::Goal::AtMost;
use crate::fixture::Shape;
use crate::measure::{Side, process, timed};
use crate::{Case, Result, case};

const WORKTREES: usize = 40;
const SHARED_FILES: usize = 12;

pub(crate) const CASES: &[Case] = &[case(
    "layout start-up in process, 40 worktrees, 12 shared files / git worktree list",
    AtMost(1.0, 1),
    start_up,
)];

fn start_up() -> Result<Vec<Side>> {
    let fixture = Shape::PLAIN.build()?;
    fixture.git(&["clone", "--quiet", "--bare", ".", "../layout/.bare"])?;
    for number in 0..WORKTREES {
        let path = format!("../task-{number}");
        fixture.git(&["-C", "../layout/.bare", "worktree", "add", "--no-checkout", &path])?;
    }
    fs::create_dir(fixture.path("../layout/.shared-env"))?;
    for number in 0..SHARED_FILES {
        fs::write(fixture.path(&format!("../layout/.shared-env/.env.{number}")), "")?;
    }

    let same = fixture.clone();
    let start_up = move |path: &str| {
        let session = fixture.session("../layout/task-0", path);
        let (run, state) = timed(|| session.layout(Probe::None));
        match state?.map(|state| (state.worktrees.len(), state.missing_links)) {
            Some((WORKTREES, SHARED_FILES)) => Ok(run),
            found => Err(format!("the layout was read as {found:?}").into()),
        }
    };
    let list =
        process(move || Ok(same.git_command(&["-C", "../layout/task-0", "worktree", "list"])));
    Ok(vec![Box::new(start_up), list])
}
