//! Repositories that Git has a faster way for, beside the newest Git that is at hand.

use std::path::PathBuf;
use std::rc::Rc;

use crate::Goal::AtMost;
use crate::context::{CALL, in_progress};
use crate::fixture::{Fixture, Shape, output};
use crate::measure::{Side, process};
use crate::{Case, Result, case, checkpoint, peers};

const MONITOR: &str = "git config core.fsmonitor true; git config core.untrackedCache true";
const SUBMODULES: &str = "git clone -q --bare . ../library
    for n in 1 2 3; do git -c protocol.file.allow=always submodule -q add \"$PWD/../library\" lib$n; done
    git commit -qm Libraries .gitmodules lib1 lib2 lib3; echo edit >> lib1/src/0/0.txt";

pub(crate) const CASES: &[Case] = &[
    case("large: context, 100,000 files, a monitor / git status", AtMost(1.0, 1), || {
        sides(peers::git_with_a_monitor()?, Shape::LARGE, MONITOR, context)
    }),
    case("large: hook, 100,000 files, a monitor / git status", AtMost(1.0, 1), || {
        sides(peers::git_with_a_monitor()?, Shape::LARGE, MONITOR, checkpoint::hook_side)
    }),
    case("large: context, 100,000 files, untracked cache / git status", AtMost(1.0, 1), || {
        sides(peers::newest_git()?, Shape::LARGE, "git config core.untrackedCache true", context)
    }),
    case("large: context, 1,000 of 100,000 files checked out / git status", AtMost(1.3, 1), || {
        let sparse = "git sparse-checkout set $(seq -f src/%g 0 49)";
        sides(peers::newest_git()?, Shape::LARGE, sparse, context)
    }),
    case("large: context, the same with a sparse index / git status", AtMost(1.3, 1), || {
        let sparse = "git sparse-checkout set --sparse-index $(seq -f src/%g 0 49)";
        sides(peers::newest_git()?, Shape::LARGE, sparse, context)
    }),
    case("large: context, 3 submodules of 1,000 files / git status", AtMost(1.3, 1), || {
        sides(peers::newest_git()?, Shape::PLAIN, SUBMODULES, |fixture| {
            fixture.command_side(&["context"], "staged 1, unstaged 4, untracked 2")
        })
    }),
];

fn context(fixture: &Rc<Fixture>) -> Result<Side> {
    fixture.command_side(&["context"], CALL.1)
}

/// A Git whose first status may start a monitor, which ends with this.
struct Peer(PathBuf, Rc<Fixture>);

impl Peer {
    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut git = self.1.command(&self.0);
        git.args(arguments);
        git
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.command(&["fsmonitor--daemon", "stop"]).output();
    }
}

fn sides(
    git: PathBuf,
    shape: Shape,
    set_up: &str,
    ours: fn(&Rc<Fixture>) -> Result<Side>,
) -> Result<Vec<Side>> {
    let fixture = in_progress(shape)?;
    fixture.sh(set_up)?;
    fixture.settle()?;
    let peer = Peer(git, fixture.clone());
    output(&mut peer.command(&["status"]))?;
    Ok(vec![
        ours(&fixture)?,
        process(move || Ok(peer.command(&["status", "--porcelain=v2", "--branch"]))),
    ])
}
