//! What Pi's extension reads when it starts in a bare layout.

use std::fs;
use std::rc::Rc;

use branchme_core::ops::bare::Probe;

use crate::Result;
use crate::fixture::Fixture;
use crate::measure::{Side, process, timed};

const WORKTREES: usize = 40;
const SHARED_FILES: usize = 12;

pub(crate) fn start_up() -> Result<[Side; 2]> {
    let fixture = Rc::new(Fixture::repository(10)?);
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
        let (elapsed, state) = timed(|| session.layout(Probe::None));
        match state?.map(|state| (state.worktrees.len(), state.missing_links)) {
            Some((WORKTREES, SHARED_FILES)) => Ok(elapsed),
            found => Err(format!("the layout was read as {found:?}").into()),
        }
    };
    let list =
        process(move || Ok(same.git_command(&["-C", "../layout/task-0", "worktree", "list"])));
    Ok([Box::new(start_up), list])
}
