use std::time::Duration;

use crate::Result;
use crate::repo::Config;
use crate::settings::{DAY, duration, flag, number};

/// The user's settings for checkpoints, in the `[branchme]` section of Git configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// `checkpoints`: whether they are taken without anyone asking.
    pub is_automatic: bool,
    /// `checkpointFileSize`: the bytes past which a file is left out.
    pub file_size: u64,
    /// `checkpointSize`: the bytes of new and changed files that one checkpoint saves.
    pub size: u64,
    /// `checkpointFiles`: how many new and changed files one checkpoint saves, and how many entries
    /// of an ignored folder it looks at.
    pub files: usize,
    /// `checkpointTotalSize`: the bytes that all checkpoints of the repository may take.
    pub total_size: u64,
    /// `checkpointDays`: how long one is kept once its worktree has changed again.
    pub age: Duration,
}

const DAYS: u64 = 7;

impl Default for Limits {
    fn default() -> Self {
        Self {
            is_automatic: true,
            file_size: 16 << 20,
            size: 64 << 20,
            files: 10_000,
            total_size: 1 << 30,
            age: Duration::from_secs(DAYS * DAY),
        }
    }
}

impl Limits {
    /// The limits that apply. A mistyped value counts as unset, since it must not cost anyone their
    /// checkpoints; [`Repo::settings`](crate::Repo::settings) reports it.
    pub fn of(config: &Config) -> Self {
        Self::read_each(config, &mut Vec::new())
    }

    pub(crate) fn read(config: &Config) -> Result<Self> {
        let mut mistakes = Vec::new();
        let limits = Self::read_each(config, &mut mistakes);
        mistakes.pop().map_or(Ok(limits), Err)
    }

    fn read_each(config: &Config, mistakes: &mut Vec<crate::Error>) -> Self {
        fn or<T>(read: Result<T>, default: T, mistakes: &mut Vec<crate::Error>) -> T {
            read.map_err(|mistake| mistakes.push(mistake)).unwrap_or(default)
        }

        let usual = Self::default();
        let is_automatic = or(flag(config, "branchme.checkpoints", true), true, mistakes);
        let age = or(duration(config, "branchme.checkpointDays", DAYS, DAY), usual.age, mistakes);
        let mut count = |key, default| or(number(config, key, default), default, mistakes);
        let files = count("branchme.checkpointFiles", usual.files as u64);
        Self {
            is_automatic,
            file_size: count("branchme.checkpointFileSize", usual.file_size),
            size: count("branchme.checkpointSize", usual.size),
            files: files.try_into().unwrap_or(usize::MAX),
            total_size: count("branchme.checkpointTotalSize", usual.total_size),
            age,
        }
    }

    /// How many files one checkpoint holds, with those that earlier ones saved. Each costs every later
    /// checkpoint a look, so a huge untracked folder must not be taken in piece by piece.
    pub(super) fn files_held(&self) -> usize {
        self.files.saturating_mul(5)
    }

    /// What expiry brings the total down to. Going below the limit spares the next checkpoints a
    /// sweep each.
    pub(super) fn size_after_expiry(&self) -> u64 {
        self.total_size / 10 * 9
    }
}
