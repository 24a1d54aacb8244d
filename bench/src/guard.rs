//! The guard's cases, each beside the cheapest Git process.

use std::fs::{self, File};
use std::rc::Rc;

use branchme_core::guard::{Decision, Rules};
use serde_json::json;

use crate::Result;
use crate::fixture::Fixture;
use crate::measure::{Side, process, timed};

/// Changes nothing that the guard knows of, so no repository is opened.
pub(crate) const BUILD: &str = "cargo test --workspace 2>&1 | tail -n 20 && git status --short";
/// Needs the repository's configuration and branch.
pub(crate) const WRITE: &str = "sed -i 's/a/b/' src/0/1.txt && git add src";

pub(crate) fn in_process(command: &'static str) -> Result<[Side; 2]> {
    let (fixture, baseline) = set_up()?;
    let guard = move |path: &str| {
        let session = fixture.session("", path);
        match timed(|| session.guard(command, Rules::All)) {
            (elapsed, Decision::Allow) => Ok(elapsed),
            (_, Decision::Deny { reason }) => Err(reason.into()),
        }
    };
    Ok([Box::new(guard), baseline])
}

pub(crate) fn hook(command: &'static str) -> Result<[Side; 2]> {
    let (fixture, baseline) = set_up()?;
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
    Ok([hook, baseline])
}

fn set_up() -> Result<(Rc<Fixture>, Side)> {
    let fixture = Rc::new(Fixture::repository(10)?);
    fixture.git(&["config", "branchme.protected", "release/*"])?;
    let same = fixture.clone();
    let baseline = process(move || Ok(same.git_command(&["--version"])));
    Ok((fixture, baseline))
}
