use std::time::Duration;

use crate::checkpoint::Limits;
use crate::ops::CommitStyle;
use crate::repo::Config;
use crate::{Code, Error, Policy, Result, text};

/// The user's `[branchme]` section of Git configuration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// `readOnly`, `deny` and `protected`, which tighten the embedder's policy.
    pub policy: Policy,
    /// `timeoutSeconds`: how long one changing Git command may run, hooks included.
    pub timeout: Duration,
    /// The same for a setup script or a check, which get half an hour if it is not set.
    pub script_timeout: Duration,
    /// `setup`: the shell commands that run in each new provisioned worktree.
    pub setup: Vec<String>,
    /// `check`: the shell command that a merge must pass.
    pub check: Option<String>,
    /// `lockWaitSeconds`: how long a call waits for another to finish.
    pub lock_wait: Duration,
    /// `journalDays`: how long an operation can be undone.
    pub journal_age: Duration,
    /// `journalSize`: the bytes of entries and saved files past which the oldest expire.
    pub journal_size: u64,
    /// `commitStyle`: the form of a commit's subject; `None` to go by the history.
    pub commit_style: Option<CommitStyle>,
    /// `allowReplace`: whether a push may replace a rewritten branch without a question.
    pub allows_replace: bool,
    /// `checkpoints` and the keys that begin with `checkpoint`.
    pub checkpoints: Limits,
}

pub(crate) const DAY: u64 = 24 * 60 * 60;
/// Keeps a huge setting from overflowing a deadline.
const LONGEST: u64 = 36_500 * DAY;

impl Settings {
    pub(crate) fn read(config: &Config) -> Result<Self> {
        let duration = |key, default, unit| duration(config, key, default, unit);
        Ok(Self {
            policy: Self::read_policy(config)?,
            timeout: duration("branchme.timeoutSeconds", 120, 1)?,
            script_timeout: duration("branchme.timeoutSeconds", 1800, 1)?,
            setup: commands(config, "branchme.setup"),
            check: commands(config, "branchme.check").pop(),
            lock_wait: duration("branchme.lockWaitSeconds", 60, 1)?,
            journal_age: duration("branchme.journalDays", 14, DAY)?,
            journal_size: number(config, "branchme.journalSize", 1 << 30)?,
            commit_style: match config.get("branchme.commitStyle") {
                None | Some("auto") => None,
                Some("conventional") => Some(CommitStyle::Conventional),
                Some("free") => Some(CommitStyle::Free),
                Some(other) => {
                    return Err(invalid(
                        "branchme.commitStyle",
                        other,
                        "auto, conventional or free",
                    ));
                }
            },
            allows_replace: flag(config, "branchme.allowReplace", false)?,
            checkpoints: Limits::read(config)?,
        })
    }

    fn read_policy(config: &Config) -> Result<Policy> {
        let mut policy = config.all("branchme.protected").fold(Policy::default(), Policy::protect);
        for value in config.all("branchme.deny") {
            let expected = "one of read, change, destroy, fetch, publish";
            policy =
                policy.deny(value.parse().map_err(|_| invalid("branchme.deny", value, expected))?);
        }
        Ok(if flag(config, "branchme.readOnly", false)? { policy.read_only() } else { policy })
    }
}

/// An empty value drops those before it, so that a repository can turn the user's global ones off.
fn commands(config: &Config, key: &str) -> Vec<String> {
    let last = config.all(key).rev().take_while(|command| !command.trim().is_empty());
    let mut commands = Vec::from_iter(last.map(str::to_owned));
    commands.reverse();
    commands
}

pub(crate) fn number(config: &Config, key: &str, default: u64) -> Result<u64> {
    config.get(key).map_or(Ok(default), |value| {
        Config::parse_size(value).ok_or_else(|| invalid(key, value, "a whole number"))
    })
}

/// A time that is given as a count of `unit` seconds.
pub(crate) fn duration(config: &Config, key: &str, default: u64, unit: u64) -> Result<Duration> {
    Ok(Duration::from_secs(number(config, key, default)?.saturating_mul(unit).min(LONGEST)))
}

pub(crate) fn flag(config: &Config, key: &str, default: bool) -> Result<bool> {
    config.get(key).map_or(Ok(default), |value| {
        Config::parse_bool(value).ok_or_else(|| invalid(key, value, "true or false"))
    })
}

fn invalid(key: &str, value: &str, expected: &str) -> Error {
    let value = text::quoted(value);
    Error::new(
        Code::InvalidSetting,
        format_args!("{key} is {value} in Git configuration; expected {expected}"),
    )
    .with_fact("key", key)
}
