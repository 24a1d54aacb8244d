use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::moment::{Found, Moment};
use super::restore::saved;
use super::write::check_out;
use crate::checkpoint::{CheckpointId, Omission, Present, Timelines, Version};
use crate::journal::{Change, Span};
use crate::ops::Copied;
use crate::{
    AbsolutePath, Code, Error, IoContext, LiteralPath, Lock, Operation, Plan, Repo, RepoPath,
    Result, Transaction, finished, folders, text,
};

/// Writes a checkpoint's files into a new folder. It changes nothing in the repository, and works
/// after the checkpoint's worktree is gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CopyCheckpoint {
    /// The checkpoint. An id may be of any worktree.
    pub at: Moment,
    /// The worktree, which may be gone; `None` for the caller's own.
    pub worktree: Option<AbsolutePath>,
    /// The files and folders to copy; all if there is none.
    pub paths: Vec<LiteralPath>,
    /// The folder, which must be new or empty.
    pub into: AbsolutePath,
}

/// A checkpoint's files that were copied out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CopiedCheckpoint {
    /// The checkpoint.
    pub id: CheckpointId,
    /// Where they are, and how many.
    pub copied: Copied,
}

/// The files to write, and where.
#[derive(Debug)]
pub struct Copying {
    found: Found,
    files: BTreeMap<RepoPath, Version>,
    into: Utf8PathBuf,
    done: Option<Copied>,
}

impl CopyCheckpoint {
    /// Copies `paths`, or everything if there is none, as they were `at` that moment `into` a folder.
    pub fn new(
        at: Moment,
        paths: impl IntoIterator<Item = LiteralPath>,
        into: AbsolutePath,
    ) -> Self {
        Self { at, worktree: None, paths: paths.into_iter().collect(), into }
    }

    fn covers(&self, path: &RepoPath) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| wanted.covers(path))
    }

    fn find(&self, repo: &Repo) -> Result<Found> {
        let timelines = Timelines::of(repo);
        if let Moment::At(id) = &self.at {
            let (timeline, snapshot) = timelines.find(id)?;
            return Ok(Found { id: id.clone(), snapshot, timeline });
        }
        let (timeline, there) = timelines.select(repo, self.worktree.as_ref())?;
        let present = there.as_ref().map(|there| Present::read(there, &self.paths)).transpose()?;
        self.at.find(repo, &timeline, there.as_ref().zip(present.as_ref()), &self.paths)
    }
}

impl Operation for CopyCheckpoint {
    const NAME: &'static str = "restore_checkpoint";
    type Work = Copying;
    type Outcome = CopiedCheckpoint;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(Vec::new())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Copying>> {
        let (found, into) = (self.find(repo)?, self.into.resolved()?);
        Copied::require_room(repo, &into, found.id.as_str())?;
        let (id, then, mut warnings) = (&found.id, &found.snapshot, Vec::new());
        let tree = match then.base.commit {
            Some(commit) if !repo.has_commit(commit)? => {
                let commit = commit.short();
                warnings.push(format!(
                    "commit {commit} is gone, so only the uncommitted files are copied"
                ));
                Default::default()
            }
            commit => repo.tree(commit)?,
        };
        let paths = then.files.keys().chain(tree.keys()).filter(|path| self.covers(path));
        let version = |path: &RepoPath| {
            let version = then.version(path, tree.get(path).and_then(|entries| entries.first()))?;
            (version != Version::MISSING).then(|| (path.clone(), version))
        };
        let files = BTreeMap::from_iter(paths.filter_map(version));
        if files.is_empty() {
            let message = format_args!("checkpoint {id} has no such files");
            return Err(Error::new(Code::CheckpointNotFound, message));
        }
        warnings
            .extend(Omission::warning(then.left_out.iter().filter(|(path, _)| self.covers(path))));
        let summary =
            format!("copy {} of checkpoint {id} into {into}", text::count(files.len(), "file"));
        Ok(Plan::new(summary, Copying { found, files, into, done: None }).warning(warnings))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Copying) -> Result<()> {
        let Copying { found: Found { id, snapshot, .. }, files, into, done } = work;
        folders::create_private(into.as_ref()).doing("make", &into)?;
        check_out(tx, into, snapshot.base.commit, files)?;

        let mut index = snapshot.index.clone();
        index.retain(|path, _| self.covers(path));
        let (copies, mut missed) = (Timelines::of(tx.repo()).saved_files(id, snapshot), Vec::new());
        for change in [
            Change::Files { worktree: into.clone(), span: Span::open(saved(files)) },
            Change::Index { worktree: into.clone(), span: Span::open(index) },
        ] {
            copies.copy_out(&change, into, &mut missed);
        }
        *done = Some(Copied::count(tx, into, &missed));
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Copying) -> Result<CopiedCheckpoint> {
        Ok(CopiedCheckpoint { id: work.found.id.clone(), copied: finished(&work.done)? })
    }
}
