use std::fs;
use std::time::{Duration, SystemTime};

use camino::Utf8PathBuf;

use super::{Change, Entry, KEEP_REF};
use crate::{Code, Error, IoContext, Lock, Repo, Result, processes_in};

/// The coarse clock that stamps files may lag the one that dated the entry.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// What any change of a ref may lock.
const SHARED: [&str; 3] = ["packed-refs.lock", "packed-refs.new", "reftable/tables.list.lock"];

/// The lock files that the killed Git of an operation left behind.
#[derive(Clone, Debug, Default)]
pub struct StaleLocks(Vec<Utf8PathBuf>);

impl Entry {
    /// When its programs could have been writing files.
    pub(crate) fn lifetime(&self, repo: &Repo) -> Result<std::ops::Range<SystemTime>> {
        let began = self.id.time();
        Ok(began - CLOCK_SLACK..began + repo.settings()?.timeout + CLOCK_SLACK)
    }
}

impl StaleLocks {
    /// Finds the lock files that `entry`'s Git may have left behind: those on a ref, index or
    /// configuration that it touches, and dated within the time that it could have been running.
    pub fn of(repo: &Repo, entry: &Entry) -> Result<Self> {
        let common = repo.common_dir();
        let mut candidates = vec![common.join(format!("{KEEP_REF}.lock"))];
        for lock in &entry.locks {
            if let Lock::Remote(name) = lock {
                let files = walkdir::WalkDir::new(common.join("refs/remotes").join(name))
                    .into_iter()
                    .flatten();
                let files =
                    files.filter_map(|file| Utf8PathBuf::from_path_buf(file.into_path()).ok());
                candidates.extend(files.filter(|file| file.extension() == Some("lock")));
                candidates.extend(SHARED.map(|name| common.join(name)));
            }
        }
        for change in &entry.changes {
            match change {
                Change::Ref { name, .. } => candidates.push(common.join(format!("{name}.lock"))),
                Change::Config { .. } => candidates.push(common.join("config.lock")),
                Change::Worktree { span, .. } => {
                    // Filling a worktree locks its branch. Its own locks go with it.
                    if span.before.is_none() {
                        let names = change.branches().into_iter().map(|branch| branch.full_ref());
                        candidates.extend(names.map(|name| common.join(format!("{name}.lock"))));
                        candidates.push(common.join("reftable/tables.list.lock"));
                    }
                    continue;
                }
                _ => {}
            }
            candidates.extend(SHARED.map(|name| common.join(name)));
            if let Some(worktree) =
                change.worktree().map(|root| repo.find_worktree(root)).transpose()?.flatten()
            {
                let files = worktree.git_dir.read_dir_utf8().into_iter().flatten().flatten();
                candidates.extend(
                    files
                        .map(|file| file.into_path())
                        .filter(|file| file.extension() == Some("lock")),
                );
                candidates.push(worktree.git_dir.join("reftable/tables.list.lock"));
            }
        }
        let lifetime = entry.lifetime(repo)?;
        let stamp = |file: &Utf8PathBuf| fs::metadata(file).and_then(|file| file.modified()).ok();
        candidates.sort();
        candidates.dedup();
        let suspects: Vec<(Utf8PathBuf, SystemTime)> = candidates
            .into_iter()
            .filter_map(|file| {
                stamp(&file).filter(|made| lifetime.contains(made)).map(|made| (file, made))
            })
            .collect();
        if !suspects.is_empty() {
            // A live Git holds a ref's lock for a moment only.
            std::thread::sleep(Duration::from_millis(300));
        }
        Ok(Self(
            suspects
                .into_iter()
                .filter(|(file, made)| stamp(file) == Some(*made))
                .map(|(file, _)| file)
                .collect(),
        ))
    }

    /// Whether no lock file was found.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Refuses while a Git that could own one of them, say a commit with its editor open, is
    /// running: in a worktree that `entry` touched, or for a ref's or a shared lock, in any.
    pub fn require_ownerless(&self, repo: &Repo, entry: &Entry) -> Result<()> {
        let Some(file) = self.0.first() else { return Ok(()) };
        let is_shared =
            self.0.iter().any(|file| !matches!(file.file_name(), Some("index.lock" | "HEAD.lock")));
        let worktrees = repo.worktrees()?;
        let roots = worktrees
            .iter()
            .map(|worktree| &worktree.path)
            .filter(|root| is_shared || entry.concerns_worktree(root));
        match roots
            .flat_map(|root| processes_in(root.as_ref()))
            .find(|process| process.name == "git")
        {
            None => Ok(()),
            Some(git) => Err(Error::new(
                Code::GitLocked,
                format_args!("{file} may belong to the running Git process {}", git.pid),
            )),
        }
    }

    /// Deletes the lock files. Call it only when the user asks to roll their operation back.
    pub fn clear(&self) -> Result<()> {
        self.0.iter().try_for_each(|file| fs::remove_file(file).doing("delete", file))
    }
}
