//! How processes and calls are timed.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::Result;

/// A case gets as many rounds as fit in its time.
const ROUNDS: std::ops::RangeInclusive<usize> = 7..=101;
const TIME: Duration = Duration::from_secs(15);
const WARM_UP: usize = 2;

/// Gets ready for one run, and times it. What is timed finds Git on the `PATH` that it is given.
pub(crate) type Side = Box<dyn FnMut(&str) -> Result<Run>>;

pub(crate) struct Run {
    pub time: Duration,
    /// In MB, of a process that lives on.
    pub peak: Option<f64>,
}

/// A side that times whole processes in a row, but not the making of their commands.
pub(crate) fn processes(mut commands: impl FnMut() -> Result<Vec<Command>> + 'static) -> Side {
    Box::new(move |path| {
        let commands = commands()?;
        let run = |mut command: Command| match command
            .env("PATH", path)
            .stdout(Stdio::null())
            .status()?
        {
            status if status.success() => Ok(()),
            status => Err(format!("{command:?}: {status}").into()),
        };
        let (run, ended) = timed(|| commands.into_iter().try_for_each(run));
        ended.map(|()| run)
    })
}

pub(crate) fn process(mut command: impl FnMut() -> Result<Command> + 'static) -> Side {
    processes(move || Ok(vec![command()?]))
}

pub(crate) fn timed<T>(run: impl FnOnce() -> T) -> (Run, T) {
    let started = Instant::now();
    let result = run();
    (Run { time: started.elapsed(), peak: None }, result)
}

/// The sides take turns, and turns at going first, so that the machine's noise hits all alike.
pub(crate) fn medians(sides: &mut [Side]) -> Result<Vec<Duration>> {
    let (path, started) = (env::var("PATH")?, Instant::now());
    let mut samples = vec![Vec::new(); sides.len()];
    for round in 0..WARM_UP + ROUNDS.end() {
        if round >= WARM_UP + ROUNDS.start() && started.elapsed() > TIME {
            break;
        }
        for side in (0..sides.len()).map(|turn| (round + turn) % samples.len()).collect::<Vec<_>>()
        {
            let time = sides[side](&path)?.time;
            samples[side].extend((round >= WARM_UP).then_some(time));
        }
    }
    samples.iter_mut().for_each(|times| times.sort_unstable());
    Ok(samples.iter().map(|times| times[times.len() / 2]).collect())
}

/// How often one run starts `git`, counted by a shim that is first on `PATH`, and its peak memory.
pub(crate) fn cost(side: &mut Side) -> Result<(usize, Option<f64>)> {
    let folder = tempfile::tempdir()?;
    let (shim, record) = (folder.path().join("git"), folder.path().join("git.record"));
    fs::write(&record, "")?;
    fs::write(&shim, "#!/bin/sh\necho >> \"$0.record\"\nPATH=${PATH#*:} exec git \"$@\"\n")?;
    fs::set_permissions(&shim, fs::Permissions::from_mode(0o755))?;

    let run = side(&format!("{}:{}", folder.path().display(), env::var("PATH")?))?;
    Ok((fs::read_to_string(record)?.lines().count(), run.peak))
}

/// The most memory that a live process has had, in MB. `getrusage` would count Git's as ours.
pub(crate) fn high_water_mark(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib * 1024.0 / 1e6)
}
