//! Gets an operation's saved files back without undoing it.

use camino::{Utf8Path, Utf8PathBuf};

use crate::journal::{Entry, Journal, OperationId};
use crate::{
    AbsolutePath, Code, Error, IoContext, Lock, NextStep, Operation, Plan, Repo, Result,
    Transaction, finished, folders, text,
};

/// Copies the files that an operation saved or kept into a new folder. It changes nothing in the
/// repository, so it works whatever has happened there since.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CopySaved {
    /// The operation.
    pub id: OperationId,
    /// The folder, which must be new or empty.
    pub into: AbsolutePath,
}

/// Saved files that were copied out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Copied {
    /// The folder. The files have their paths in the worktree; if they come from several, each
    /// worktree has a folder. Staged content that differs from its file is below `.staged`.
    pub into: Utf8PathBuf,
    /// How many files it has.
    pub files: usize,
}

impl Copied {
    /// A free place outside every checkout, for the files of the operation or checkpoint `id`.
    pub(crate) fn free_folder(repo: &Repo, id: &str) -> Option<Utf8PathBuf> {
        let main = repo.main_worktree().path;
        let name = format!("{}.saved-{id}", main.file_name().unwrap_or_default());
        let names = [name.clone()].into_iter().chain((2..100).map(|n| format!("{name}-{n}")));
        names.map(|name| main.with_file_name(name)).find(|folder| !folder.exists())
    }

    /// Refuses unless `into` is a new or empty folder outside any Git directory.
    pub(crate) fn require_room(repo: &Repo, into: &Utf8Path, id: &str) -> Result<()> {
        let is_empty = into.read_dir().is_ok_and(|mut files| files.next().is_none());
        let refuse = |code, why| {
            Err(Error::new(code, format_args!("{into} {why}"))
                .with_hint("Name a new folder outside the Git directory.")
                .with_fact("freeFolder", Self::free_folder(repo, id)))
        };
        if into.starts_with(repo.common_dir()) || into.iter().any(|part| part == ".git") {
            return refuse(Code::InvalidDestination, "is inside a Git directory");
        }
        if into.symlink_metadata().is_ok() && !is_empty {
            return refuse(Code::DestinationExists, "exists already");
        }
        Ok(())
    }

    /// Counts the files in `into`, and warns of those that were `missed`.
    pub(crate) fn count(tx: &Transaction<'_>, into: &Utf8Path, missed: &[String]) -> Self {
        if !missed.is_empty() {
            let list = text::enumerate(missed.iter().take(10), missed.len());
            tx.warn(format_args!("not copied: {list}"));
        }
        let files = walkdir::WalkDir::new(into).into_iter().flatten();
        Self {
            into: into.to_owned(),
            files: files.filter(|file| !file.file_type().is_dir()).count(),
        }
    }
}

impl CopySaved {
    /// Copies what operation `id` saved `into` a folder.
    pub fn new(id: OperationId, into: AbsolutePath) -> Self {
        Self { id, into }
    }

    /// Adds to the `refusal` of an undo how to get the entry's files all the same, if it has any.
    pub fn offer(repo: &Repo, entry: &Entry, refusal: Error) -> Error {
        let Some(into) = Self::suggested_folder(repo, entry) else { return refusal };
        refusal
            .with_next_step(NextStep::CopySaved { id: entry.id.to_string(), into: into.clone() })
            .with_fact("into", into)
    }

    /// `None` if the entry has no files.
    fn suggested_folder(repo: &Repo, entry: &Entry) -> Option<Utf8PathBuf> {
        let saved_files = Journal::of(repo).saved_files_of(entry);
        entry.changes.iter().find(|change| saved_files.has_files_of(change))?;
        Copied::free_folder(repo, entry.id.as_str())
    }
}

impl Operation for CopySaved {
    const NAME: &'static str = "undo_operation";
    type Work = (Entry, Utf8PathBuf, Option<Copied>);
    type Outcome = Copied;

    /// It takes none, so an interrupted operation doesn't stand in its way.
    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(Vec::new())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let (journal, id, into) = (Journal::of(repo), &self.id, self.into.resolved()?);
        let entry = journal.entry(id)?;
        let saved_files = journal.saved_files_of(&entry);
        if !entry.changes.iter().any(|change| saved_files.has_files_of(change)) {
            return Err(Error::new(
                Code::NotUndoable,
                format_args!("operation {id} holds no files"),
            )
            .with_hint("What it replaced is in Git, or an undo has put it back."));
        }
        Copied::require_room(repo, &into, id.as_str())?;
        let summary = format!("copy the files that {id} ({}) saved into {into}", entry.tool);
        Ok(Plan::new(summary, (entry, into, None)))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (entry, into, done): &mut Self::Work) -> Result<()> {
        let saved_files = Journal::of(tx.repo()).saved_files_of(entry);
        let changes =
            Vec::from_iter(entry.changes.iter().filter(|it| saved_files.has_files_of(it)));
        let mut roots = Vec::from_iter(changes.iter().filter_map(|change| change.worktree()));
        roots.sort();
        roots.dedup();
        folders::create_private(into.as_ref()).doing("make", &into)?;

        let mut missed = Vec::new();
        for change in changes {
            tx.cancel().check()?;
            let folder = match roots.iter().position(|root| change.worktree() == Some(root)) {
                Some(n) if roots.len() > 1 => {
                    into.join(format!("{}-{}", n + 1, roots[n].file_name().unwrap_or_default()))
                }
                _ => into.clone(),
            };
            saved_files.copy_out(change, &folder, &mut missed);
        }
        *done = Some(Copied::count(tx, into, &missed));
        Ok(())
    }

    fn verify(&self, _: &Repo, (.., done): &Self::Work) -> Result<Copied> {
        finished(done)
    }
}
