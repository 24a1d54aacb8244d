//! Warm calls inside Node: of our binding, and of the original as Pi loads it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Result;
use crate::fixture::Fixture;
use crate::measure::{Run, Side, high_water_mark};

const WORKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../branchme-napi/bench/worker.ts");
const ORIGINAL: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/original/node_modules/@senad-d/branchme");

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Who {
    Ours,
    Original,
}

struct Worker(Child);

impl Worker {
    fn child(&self) -> &Child {
        &self.0
    }
}

impl Drop for Worker {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// Times `tool`, with the arguments that `prepare` gives. Its answer must have the text `proof`.
pub(crate) fn side(
    who: Who,
    fixture: &Rc<Fixture>,
    (tool, proof): (&'static str, &'static str),
    mut prepare: impl FnMut(&Fixture) -> Result<Value> + 'static,
) -> Result<Side> {
    let mut node = fixture.command("node");
    node.arg(WORKER).args((who == Who::Original).then_some(ORIGINAL));
    let mut worker = Worker(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
    let mut replies = BufReader::new(worker.0.stdout.take().ok_or("it has no output")?).lines();
    let fixture = fixture.clone();
    Ok(Box::new(move |path| {
        let child = worker.child();
        let args = prepare(&fixture)?;
        let request = json!({ "cwd": fixture.path(""), "path": path, "tool": tool, "args": args });
        writeln!(child.stdin.as_ref().ok_or("it has no input")?, "{request}")?;
        let line = replies.next().ok_or("the worker has ended")??;
        if !line.contains(proof) {
            return Err(format!("the answer of {tool} lacks {proof}: {line:.2000}").into());
        }
        let milliseconds =
            line.parse::<Value>()?["milliseconds"].as_f64().ok_or("it has no time")?;
        Ok(Run {
            time: Duration::from_secs_f64(milliseconds / 1e3),
            peak: high_water_mark(child.id()),
        })
    }))
}
