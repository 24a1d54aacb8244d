//! Reads a repository.
//!
//! gix answers in process. Git answers where gix is known to differ, whenever gix fails, and
//! where a wrong answer could lose work. Callers can't tell which of them did.

mod attributes;
mod blob;
mod config;
mod diff;
mod fingerprints;
mod forecast;
mod history;
mod hooks;
mod ignored;
mod includes;
mod index;
mod lfs;
mod lineage;
mod memo;
mod merged;
mod obstacles;
mod open;
mod partial_clone;
mod paused;
mod plain_merge;
mod ports;
mod push_destination;
mod reflog;
mod refs;
mod remotes;
mod require;
mod reverted;
mod scratch;
mod sequence;
mod size;
mod status;
mod upstream;
mod worktrees;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

pub use config::Config;
pub use diff::TreeChange;
pub use history::{CommitSummary, Divergence};
pub use ignored::Ignored;
pub use index::{Index, IndexEntry, IndexFlag};
pub use lineage::{
    BaseBranch, BaseRecord, BranchCopy, BranchKind, Drift, Fork, Lineage, LongLived, Mark,
    MergedInto,
};
pub use merged::MergeProof;
pub use paused::Paused;
pub use plain_merge::Side;
pub use refs::{Head, Ref};
pub use remotes::Direction;
pub use scratch::Scratch;
pub use sequence::PausedSequence;
pub use size::ChangeSize;
pub use status::{Counts, Status, StatusEntry};
pub use upstream::Upstream;
pub use worktrees::Worktree;

pub(crate) use attributes::{Conversion, hash_as_it_is, hash_blob};
pub(crate) use forecast::MergeForecast;
pub(crate) use ignored::{Precious, listed};
pub(crate) use lfs::LfsStore;
pub(crate) use push_destination::CHOSEN_UPSTREAM;
pub(crate) use status::Look;
pub(crate) use status::survey::{Modes, Scope, Survey};
#[cfg(fuzzing)]
pub(crate) use {
    diff::parse_changes, index::parse_index, status::porcelain::parse as parse_status,
    status::read_answer,
};

use crate::process::{Command, DEFAULT_DEADLINE};
use crate::{Cancel, Code, Environment, Error, ObjectId, Policy, Result, Settings};

/// A repository, seen from one of its worktrees or from its bare Git directory.
///
/// Configuration is read when it is opened, so open it anew for each call.
pub struct Repo {
    git_dir: Utf8PathBuf,
    common_dir: Utf8PathBuf,
    root: Option<Utf8PathBuf>,
    environment: Environment,
    config: Config,
    policy: Arc<Policy>,
    /// `None` where gix can't be trusted with this repository at all.
    gix: Option<gix::Repository>,
    memo: memo::Memo,
    commits: RefCell<history::Graph>,
    steps: RefCell<HashMap<ObjectId, Arc<history::Step>>>,
    /// The last status read, which the journal reuses while nothing has run since.
    last_status: RefCell<Option<Arc<Status>>>,
    warnings: RefCell<Vec<String>>,
}

type InProcess<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

impl Repo {
    /// The root of the worktree, with symlinks resolved.
    pub fn root(&self) -> Result<&Utf8Path> {
        self.root.as_deref().ok_or_else(|| {
            Error::new(Code::NoWorkingTree, format_args!("{} has no working tree", self.git_dir))
        })
    }

    /// The root of the worktree, or the Git directory where there is none.
    pub fn location(&self) -> &Utf8Path {
        self.root.as_deref().unwrap_or(&self.git_dir)
    }

    /// This worktree's own Git directory.
    pub fn git_dir(&self) -> &Utf8Path {
        &self.git_dir
    }

    /// The Git directory that all worktrees share.
    pub fn common_dir(&self) -> &Utf8Path {
        &self.common_dir
    }

    /// The environment that it was opened with.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The effective Git configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The policy of the call that is reading or changing this repository. Every repository that
    /// is opened from this one has it too. Outside a call it is the default, which allows everything.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The `[branchme]` section of the Git configuration, or the error of a mistyped value.
    pub fn settings(&self) -> Result<Settings> {
        Settings::read(&self.config)
    }

    /// A Git command in this worktree. Run it yourself to read; to change something, hand it
    /// to a [`Transaction`](crate::Transaction).
    pub fn git<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Command {
        // A short timeout is meant for hooks, so the setting only ever gives a read more time.
        let timeout = self.settings().map_or(DEFAULT_DEADLINE, |settings| settings.timeout);
        let git = git_in(self.location(), &self.environment, words);
        let git = if self.root.is_none() { git.in_git_dir(&self.git_dir) } else { git };
        self.with_lazy_fetches(git).deadline(timeout.max(DEFAULT_DEADLINE))
    }

    /// Runs `read`, and stops it and the programs that it starts when `cancel` is raised.
    pub(crate) fn read_until_cancelled<T>(
        &self,
        cancel: &Cancel,
        read: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        cancel.check()?;
        let result = self
            .environment
            .with_read_scope(cancel, |environment| self.view(environment, &self.policy, read));
        // The read may have taken a stopped program for a missing answer.
        cancel.check().and(result)
    }

    /// Runs `call` with `policy` as the [policy in force](Self::policy).
    pub(crate) fn under<T>(&self, policy: &Policy, call: impl FnOnce(&Self) -> T) -> T {
        self.view(&self.environment, &Arc::new(policy.clone()), call)
    }

    /// Runs `work` on a copy that has another environment and policy, and keeps what it has read.
    fn view<T>(
        &self,
        environment: &Environment,
        policy: &Arc<Policy>,
        work: impl FnOnce(&Self) -> T,
    ) -> T {
        let folders = (self.git_dir.clone(), self.common_dir.clone(), self.root.clone());
        let view = Self {
            gix: self.gix.clone(),
            memo: self.memo.clone(),
            policy: policy.clone(),
            ..Self::new(folders, environment, self.config.clone())
        };
        self.swap_findings(&view);
        let result = work(&view);
        self.swap_findings(&view);
        result
    }

    fn swap_findings(&self, other: &Self) {
        self.commits.swap(&other.commits);
        self.steps.swap(&other.steps);
        self.last_status.swap(&other.last_status);
        self.warnings.swap(&other.warnings);
    }

    /// Takes what the reads so far had to skip, such as a corrupt ref.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    /// Where our locks, journal and saved files are.
    pub fn state_dir(&self) -> Utf8PathBuf {
        self.common_dir.join("branchme")
    }

    /// The file that Graphite has here if it is set up.
    pub fn graphite_config(&self) -> Utf8PathBuf {
        self.common_dir.join(".graphite_repo_config")
    }

    /// Drops what may be out of date after a change.
    pub(crate) fn forget(&self) {
        self.last_status.take();
        if let Some(gix) = &self.gix {
            // gix notices a new packed-refs by its time alone, which is too coarse here.
            let _ = gix.refs.force_refresh_packed_buffer();
        }
    }

    /// Lets gix try. `None` means that Git must answer.
    fn in_process<T>(&self, read: impl FnOnce(&gix::Repository) -> InProcess<T>) -> Option<T> {
        read(self.gix.as_ref()?).inspect_err(|why| tracing::debug!("asking Git: {why}")).ok()
    }

    fn warn(&self, warning: String) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < 20 && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}

impl fmt::Debug for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Repo").field(&self.location()).finish()
    }
}

/// A Git command in `folder`; the first word is the subcommand.
pub fn git_in<'a>(
    folder: impl AsRef<std::path::Path>,
    environment: &Environment,
    words: impl IntoIterator<Item = &'a str>,
) -> Command {
    let mut words = words.into_iter();
    Command::new("git", folder.as_ref(), environment)
        // Reads must not take the index lock from under a writer.
        .env("GIT_OPTIONAL_LOCKS", "0")
        .config("color.ui=false")
        .config("core.fsmonitor=false")
        .config("submodule.recurse=false")
        .subcommand(words.next().unwrap_or_default())
        .args(words)
}

/// Splits Git's output at `separator`, without the empty piece after the last one.
pub fn records(output: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    output.split(move |byte| *byte == separator).filter(|record| !record.is_empty())
}

/// The error for output that is not in the format that Git was asked for.
pub fn unexpected(output: &[u8]) -> Error {
    let printed = crate::text::quoted(String::from_utf8_lossy(output));
    Error::new(Code::GitFailed, format_args!("Git printed something unexpected: {printed}"))
}
