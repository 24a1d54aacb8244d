//! The guard's cases, each beside the cheapest Git process.

use std::fs::{self, File};
use std::rc::Rc;

use branchme_core::guard::{Decision, Rules};
use serde_json::json;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process, timed};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] = &[
    case("guard in process, a build / git --version", AtMost(0.05, 1), || in_process(BUILD)),
    case("guard in process, a write / git --version", AtMost(0.05, 1), || in_process(WRITE)),
    case("hook without checkpoints, a build / git --version", AtMost(2.0, 1), || hook(BUILD)),
    case("hook without checkpoints, a write / git --version", AtMost(2.0, 1), || hook(WRITE)),
];

/// Changes nothing that the guard knows of, so no repository is opened.
const BUILD: &str = "cargo test --workspace 2>&1 | tail -n 20 && git status --short";
/// Needs the repository's configuration and branch.
const WRITE: &str = "sed -i 's/a/b/' src/0/1.txt && git add src";

fn in_process(command: &'static str) -> Result<Vec<Side>> {
    let (fixture, baseline) = set_up()?;
    let guard = move |path: &str| {
        let session = fixture.session("", path);
        match timed(|| session.guard(command, Rules::All)) {
            (run, Decision::Allow) => Ok(run),
            (_, Decision::Deny { reason }) => Err(reason.into()),
        }
    };
    Ok(vec![Box::new(guard), baseline])
}

fn hook(command: &'static str) -> Result<Vec<Side>> {
    let (fixture, baseline) = set_up()?;
    fixture.git(&["config", "branchme.checkpoints", "false"])?;
    let event = json!({
        "hook_event_name": "PreToolUse",
        "cwd": fixture.path(""),
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    let file = fixture.path("../event.json");
    fs::write(&file, event.to_string())?;
    let hook = process(move || {
        let mut hook = fixture.branchme(&["hook"])?;
        hook.stdin(File::open(&file)?);
        Ok(hook)
    });
    Ok(vec![hook, baseline])
}

fn set_up() -> Result<(Rc<Fixture>, Side)> {
    let fixture = Shape::PLAIN.build()?;
    fixture.git(&["config", "branchme.protected", "release/*"])?;
    let same = fixture.clone();
    let baseline = process(move || Ok(same.git_command(&["--version"])));
    Ok((fixture, baseline))
}
