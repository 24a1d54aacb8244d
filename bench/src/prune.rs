//! A prune's plan with unmerged branches, beside one without.

use std::fmt::Write;
use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::Side;
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] = &[case(
    "prune's plan, 50,000 branches, 500 unmerged and 300 commits behind / none",
    AtMost(5.0, 1),
    || [500, 0].into_iter().map(plan).collect(),
)];

fn plan(unmerged: usize) -> Result<Side> {
    let fixture = Shape { branches: 50_000, commits: 400, worktrees: 0, ..Shape::USUAL }.build()?;
    add_unmerged(&fixture, unmerged)?;
    fixture.command_side(&["prune", "--min-age-hours=0", "--dry-run"], "remove ")
}

/// Each edits a file that `main` has edited since.
fn add_unmerged(fixture: &Rc<Fixture>, count: usize) -> Result {
    let (start, mut stream) =
        (fixture.git(&["rev-list", "--skip=300", "-1", "main"])?, String::new());
    for n in 0..count {
        let file = 110 + n % 280;
        writeln!(
            stream,
            "commit refs/heads/open-{n}\ncommitter B <b@example.com> 1700001000 +0000"
        )?;
        write!(stream, "data <<END\nWork\nEND\nfrom {start}")?;
        writeln!(stream, "M 644 inline src/{}/{file}.txt\ndata <<END\nWork {n}\nEND", file / 20)?;
    }
    std::fs::write(fixture.beside("stream"), stream)?;
    fixture.sh("git fast-import --quiet < ../stream").map(drop)
}
