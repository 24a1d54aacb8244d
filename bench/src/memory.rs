//! The peak memory of our own process on huge changes. It needs Linux's `/proc`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use crate::fixture::{Fixture, Shape};
use crate::measure::high_water_mark;
use crate::{Result, context};

pub(crate) struct Case {
    pub name: &'static str,
    /// In MB.
    pub goal: f64,
    arguments: &'static [&'static str],
    build: fn() -> Result<Rc<Fixture>>,
    /// Shows in the answer only if the whole change was read.
    proof: &'static str,
}

pub(crate) const ALL: &[Case] = &[
    Case {
        name: "memory: branchme context, 100,000 files",
        goal: 100.0,
        arguments: &["context"],
        build: || context::in_progress(Shape::LARGE),
        proof: "untracked 2",
    },
    Case {
        name: "memory: git_diff, 500 MB in 5,000,000 lines",
        goal: 150.0,
        arguments: &["call", "git_diff"],
        build: || unborn(|fixture| add_500_mb(fixture, b'\n')),
        proof: r#""totalLines":5000006"#,
    },
    Case {
        name: "memory: git_diff, 500 MB in one line",
        goal: 150.0,
        arguments: &["call", "git_diff"],
        build: || unborn(|fixture| add_500_mb(fixture, b' ')),
        proof: r#""totalBytes":500000"#,
    },
    Case {
        name: "memory: git_status, 100,000 changed paths",
        goal: 150.0,
        arguments: &["call", "git_status"],
        build: || unborn(change_100_000_paths),
        proof: r#""total":100000,"#,
    },
];

impl Case {
    /// In MB.
    pub(crate) fn peak(&self) -> Result<f64> {
        let fixture = (self.build)()?;
        let answer = fixture.beside("answer");
        let mut child = fixture.branchme(self.arguments)?.stdout(File::create(&answer)?).spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            peak = high_water_mark(child.id()).or(peak);
            thread::sleep(Duration::from_millis(1));
        }
        let answer = fs::read_to_string(answer)?;
        if !answer.contains(self.proof) {
            return Err(format!("the answer lacks {}: {answer:.500}", self.proof).into());
        }
        Ok(peak.ok_or("/proc gave no VmHWM")?)
    }
}

fn unborn(change: fn(&Fixture) -> Result) -> Result<Rc<Fixture>> {
    let fixture = Fixture::new()?;
    fixture.git(&["init", "--quiet"])?;
    change(&fixture).map(|()| fixture.into())
}

fn add_500_mb(fixture: &Fixture, separator: u8) -> Result {
    let mut file = BufWriter::new(File::create(fixture.path("large"))?);
    let mut piece = [b'x'; 100];
    piece[99] = separator;
    (0..5_000_000).try_for_each(|_| file.write_all(&piece))?;
    file.flush()?;
    fixture.git(&["add", "--intent-to-add", "large"]).map(drop)
}

/// Stages them and leaves them out of the working tree, so each differs in both ways.
fn change_100_000_paths(fixture: &Fixture) -> Result {
    let blob = fixture.git(&["hash-object", "-w", "--stdin"])?;
    let entry = |n| format!("100644 {}\tpackages/{}/src/module_{n}.rs\n", blob.trim(), n / 100);
    let list = fixture.path("../entries");
    fs::write(&list, (0..100_000).map(entry).collect::<String>())?;
    let mut stage = fixture.command("git");
    crate::fixture::output(stage.args(["update-index", "--index-info"]).stdin(File::open(list)?))
        .map(drop)
}
