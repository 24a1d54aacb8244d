//! The hook with its checkpoint, beside the Git commands that do the same job.

use std::fs::{self, File};
use std::process::Command;
use std::rc::Rc;

use serde_json::json;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape, output};
use crate::measure::{Side, process, processes};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] = &[
    case("checkpoint: hook, nothing changed / git status", AtMost(1.5, 1), || {
        let fixture = at_work(1)?;
        let same = fixture.clone();
        let status = process(move || Ok(same.git_command(&["status"])));
        Ok(vec![process(move || hook(&fixture)), status])
    }),
    case(
        "checkpoint: hook, one file changed / git add and commit in a shadow",
        AtMost(0.7, 1),
        || Ok(vec![hook_after_an_edit(1)?, shadow_commit()?]),
    ),
    case("checkpoint: hook, one file changed, 5,000 / 500 on record", AtMost(1.2, 1), || {
        [5000, 500].into_iter().map(hook_after_an_edit).collect()
    }),
];

/// A worktree with three edits, a new file and a `.env`, and that many `checkpoints` of it.
fn at_work(checkpoints: usize) -> Result<Rc<Fixture>> {
    let fixture = Shape::PLAIN.build()?;
    fixture.sh(
        "echo .env > .git/info/exclude; for f in .env new src/1/2[012].txt; do echo 1 >> $f; done",
    )?;
    write_event(&fixture)?;
    for _ in 0..checkpoints {
        edit(&fixture)?;
        output(&mut hook(&fixture)?)?;
    }
    let logged = fixture.sh("cat .git/branchme/checkpoints/*/main/timeline | wc -l")?;
    if logged.trim() != checkpoints.to_string() {
        return Err(format!("there are {logged} checkpoints, and not {checkpoints}").into());
    }
    fixture.settle()?;
    Ok(fixture)
}

fn write_event(fixture: &Fixture) -> Result {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "bench",
        "cwd": fixture.path(""),
        "tool_name": "Bash",
        "tool_input": { "command": "cargo test --workspace 2>&1 | tail -n 20" },
    });
    Ok(fs::write(fixture.beside("event.json"), event.to_string())?)
}

/// The hook before a command, once it is seen to take a checkpoint.
pub(crate) fn hook_side(fixture: &Rc<Fixture>) -> Result<Side> {
    write_event(fixture)?;
    output(&mut hook(fixture)?)?;
    fixture.sh("grep -q src/1/new .git/branchme/checkpoints/*/main/timeline")?;
    let fixture = fixture.clone();
    Ok(process(move || hook(&fixture)))
}

fn edit(fixture: &Fixture) -> Result {
    Ok(fs::write(fixture.path("src/0/0.txt"), format!("Version {}\n", fixture.next_round()))?)
}

fn hook(fixture: &Fixture) -> Result<Command> {
    let mut hook = fixture.branchme(&["hook"])?;
    hook.stdin(File::open(fixture.beside("event.json"))?);
    Ok(hook)
}

fn hook_after_an_edit(checkpoints: usize) -> Result<Side> {
    let fixture = at_work(checkpoints)?;
    Ok(process(move || edit(&fixture).and_then(|()| hook(&fixture))))
}

/// As other programs keep checkpoints: in a second repository with the same working tree.
fn shadow_commit() -> Result<Side> {
    let fixture = at_work(1)?;
    fixture.git(&["init", "--quiet", "--bare", "../shadow"])?;
    let commands = move || {
        edit(&fixture)?;
        let shadow = ["--git-dir=../shadow", "--work-tree=."];
        let steps = [&["add", "-A"][..], &["commit", "--quiet", "--message=Checkpoint"]];
        Ok(Vec::from(steps.map(|step| fixture.git_command(&[&shadow, step].concat()))))
    };
    Ok(processes(commands))
}
