//! What keeping a worktree's files costs.

use std::fs::File;
use std::io::Write;

use crate::Goal::AtMost;
use crate::fixture::Shape;
use crate::measure::{Side, process};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] =
    &[case("remove a worktree, with / without a 2 GB ignored file", AtMost(2.0, 1), || {
        [2000, 0].into_iter().map(removal).collect()
    })];

/// Each round takes the last one's removal back, so the file is written only once.
fn removal(megabytes: usize) -> Result<Side> {
    let fixture = Shape { worktrees: 1, ..Shape::USUAL }.build()?;
    fixture.sh("mkdir -p .git/info; echo '*.db' > .git/info/exclude")?;
    if megabytes > 0 {
        let (mut file, megabyte) = (File::create(fixture.beside("task-0/dev.db"))?, [7; 1_000_000]);
        (0..megabytes).try_for_each(|_| file.write_all(&megabyte))?;
        file.sync_all()?;
    }
    Ok(process(move || {
        if !fixture.beside("task-0").exists() {
            crate::fixture::output(&mut fixture.branchme(&["undo", "--yes"])?)?;
        }
        fixture.branchme(&["--json", "remove", "task-0", "--delete-ignored", "--keep-branch"])
    }))
}
