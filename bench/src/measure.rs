//! How processes and calls are timed.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::Result;

pub(crate) const ROUNDS: usize = 101;
const WARM_UP: usize = 5;

/// Gets ready for one run, and times it. It finds Git on the `PATH` that it is given.
pub(crate) type Side = Box<dyn FnMut(&str) -> Result<Duration>>;

/// A side that times a whole process, but not the making of its command.
pub(crate) fn process(mut command: impl FnMut() -> Result<Command> + 'static) -> Side {
    Box::new(move |path| {
        let mut command = command()?;
        command.env("PATH", path).stdout(Stdio::null());
        let (elapsed, status) = timed(|| command.status());
        match status? {
            status if status.success() => Ok(elapsed),
            status => Err(format!("{command:?}: {status}").into()),
        }
    })
}

pub(crate) fn timed<T>(run: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = run();
    (started.elapsed(), result)
}

/// The sides take turns, and turns at going first, so that the machine's noise hits both alike.
pub(crate) fn medians(sides: &mut [Side; 2]) -> Result<[Duration; 2]> {
    let path = env::var("PATH")?;
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..WARM_UP + ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            samples[side].push(sides[side](&path)?);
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

    side(&format!("{}:{}", folder.path().display(), env::var("PATH")?))?;
    Ok(fs::read_to_string(record)?.lines().count())
}
