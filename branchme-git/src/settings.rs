use std::time::Duration;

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
}

const DAY: u64 = 24 * 60 * 60;
/// Keeps a huge setting from overflowing a deadline.
const LONGEST: u64 = 36_500 * DAY;

impl Settings {
    pub(crate) fn read(config: &Config) -> Result<Self> {
        let number = |key: &str, default: u64| match config.get(key) {
            None => Ok(default),
            Some(value) => {
                Config::parse_size(value).ok_or_else(|| invalid(key, value, "a whole number"))
            }
        };
        let duration = |key, default, unit: u64| {
            number(key, default)
                .map(|count| Duration::from_secs(count.saturating_mul(unit).min(LONGEST)))
        };
        Ok(Self {
            policy: Self::read_policy(config)?,
            timeout: duration("branchme.timeoutSeconds", 120, 1)?,
            lock_wait: duration("branchme.lockWaitSeconds", 60, 1)?,
            journal_age: duration("branchme.journalDays", 14, DAY)?,
            journal_size: number("branchme.journalSize", 1 << 30)?,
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
            allows_replace: is_on(config, "branchme.allowReplace")?,
        })
    }

    fn read_policy(config: &Config) -> Result<Policy> {
        let mut policy = config.all("branchme.protected").fold(Policy::default(), Policy::protect);
        for value in config.all("branchme.deny") {
            let expected = "one of read, change, destroy, fetch, publish";
            policy =
                policy.deny(value.parse().map_err(|_| invalid("branchme.deny", value, expected))?);
        }
        Ok(if is_on(config, "branchme.readOnly")? { policy.read_only() } else { policy })
    }
}

fn is_on(config: &Config, key: &str) -> Result<bool> {
    config.get(key).map_or(Ok(false), |value| {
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
