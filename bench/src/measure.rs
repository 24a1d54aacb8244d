//! How processes are timed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

pub(crate) const ROUNDS: usize = 101;
const WARM_UP: usize = 5;

/// Gets ready for one run, which is not timed, and gives the command, which is.
pub(crate) type Side = Box<dyn FnMut() -> Result<Command>>;

/// The sides take turns, and turns at going first, so that the machine's noise hits both alike.
pub(crate) fn medians(sides: &mut [Side; 2]) -> Result<[Duration; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..WARM_UP + ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            samples[side].push(time(sides[side]()?)?);
        }
    }
    Ok(samples.map(|mut times| {
        times[WARM_UP..].sort_unstable();
        times[WARM_UP + ROUNDS / 2]
    }))
}

/// How often one run starts `git`, counted by a shim that is first on `PATH`.
pub(crate) fn git_processes(side: &mut Side) -> Result<usize> {
    let folder = tempfile::tempdir()?;
    let (shim, record) = (folder.path().join("git"), folder.path().join("git.record"));
    fs::write(&record, "")?;
    fs::write(&shim, "#!/bin/sh\necho >> \"$0.record\"\nPATH=${PATH#*:} exec git \"$@\"\n")?;
    fs::set_permissions(&shim, fs::Permissions::from_mode(0o755))?;

    let mut command = side()?;
    command.env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH")?));
    time(command)?;
    Ok(fs::read_to_string(record)?.lines().count())
}

fn time(mut command: Command) -> Result<Duration> {
    command.stdout(Stdio::null());
    let started = Instant::now();
    let status = command.status()?;
    let elapsed = started.elapsed();
    if status.success() { Ok(elapsed) } else { Err(format!("{command:?}: {status}").into()) }
}
