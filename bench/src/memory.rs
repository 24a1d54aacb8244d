//! The peak memory of our own process on huge changes. It needs Linux's `/proc`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::thread;
use std::time::Duration;

use crate::Result;
use crate::fixture::Fixture;

/// The most that a case may take, in MB.
pub(crate) const GOAL: f64 = 150.0;

pub(crate) struct Case {
    pub name: &'static str,
    tool: &'static str,
    change: fn(&Fixture) -> Result,
    /// Shows in the answer only if the whole change was read.
    proof: &'static str,
}

pub(crate) const ALL: &[Case] = &[
    Case {
        name: "memory: git_diff, 500 MB in 5,000,000 lines",
        tool: "git_diff",
        change: |fixture| add_500_mb(fixture, b'\n'),
        proof: r#""totalLines":5000006"#,
    },
    Case {
        name: "memory: git_diff, 500 MB in one line",
        tool: "git_diff",
        change: |fixture| add_500_mb(fixture, b' '),
        proof: r#""totalBytes":500000"#,
    },
    Case {
        name: "memory: git_status, 100,000 changed paths",
        tool: "git_status",
        change: change_100_000_paths,
        proof: r#""total":100000,"#,
    },
];

impl Case {
    /// The kernel's high-water mark, in MB. `getrusage` would count Git's memory as ours.
    pub(crate) fn peak(&self) -> Result<f64> {
        let fixture = Fixture::new()?;
        fixture.git(&["init", "--quiet"])?;
        (self.change)(&fixture)?;
        let answer = fixture.path("../answer");
        let mut call = fixture.branchme(&["call", self.tool, "{}"])?;
        let mut child = call.stdout(File::create(&answer)?).spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            peak = high_water_mark(child.id()).or(peak);
            thread::sleep(Duration::from_millis(1));
        }
        let answer = fs::read_to_string(answer)?;
        if !answer.contains(self.proof) {
            return Err(format!("the answer lacks {}: {answer:.500}", self.proof).into());
        }
        Ok(peak.ok_or("/proc gave no VmHWM")? * 1024.0 / 1e6)
    }
}

/// In KiB.
fn high_water_mark(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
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
