//! The checks that resolved conflicts pass before they are committed, whatever has paused.

use camino::Utf8Path;

use super::markers;
use crate::ops::index::stage;
use crate::repo::Status;
use crate::secrets::{self, Review};
use crate::{Code, Error, IoContext, ObjectId, Plan, Repo, RepoPath, Result, Transaction, text};

/// Conflicts whose files hold no markers any more.
#[derive(Debug)]
pub(crate) struct Resolution {
    /// The paths that are still unmerged in the index.
    pub paths: Vec<RepoPath>,
    sides: [Option<ObjectId>; 2],
}

impl Resolution {
    /// Refuses markers that neither of `sides` had, and a secret in the prepared `message`.
    pub(crate) fn check(
        repo: &Repo,
        status: &Status,
        sides: [Option<ObjectId>; 2],
        message: &Utf8Path,
    ) -> Result<Self> {
        markers::require_no_markers(repo, status, sides)?;
        require_none_left_out(repo, status)?;
        require_publishable(message)?;
        Ok(Self { paths: status.conflicts(), sides })
    }

    /// Has the plan that `make` gives ask for consent to a secret that neither side had.
    pub(crate) fn reviewed<W>(
        self,
        repo: &Repo,
        status: &Status,
        make: impl FnOnce(Self) -> Plan<W>,
    ) -> Result<Plan<W>> {
        let hint =
            "Take the secrets out of those files, and stage the ones that are not unmerged again.";
        Ok(Review::of_staged(repo, status, self.sides)?.ask(make(self), hint))
    }

    /// The conflicts that Git could put no markers in, and whose files are as it left them: binary
    /// ones, and those that a side has deleted or renamed.
    pub(crate) fn untouched(&self, repo: &Repo) -> Result<Vec<RepoPath>> {
        let (root, index) = (repo.root()?, repo.index()?);
        let mut untouched = Vec::new();
        let written =
            |file: &std::path::Path| file.symlink_metadata().and_then(|it| it.modified()).ok();
        // Git writes the conflicts before the index.
        let stopped_at = written(repo.git_dir().join("index").as_ref());
        for path in self.paths.iter().filter(|path| written(&path.under(root)) <= stopped_at) {
            let sides = index.get(path).into_iter().flatten().filter(|entry| entry.stage > 1);
            let sides = Vec::from_iter(sides);
            let Some(left) =
                sides.first().filter(|it| repo.hash_as_it_is(&path.under(root)) == Some(it.id))
            else {
                continue;
            };
            let mut is_binary = false;
            repo.read_blob(left.id, |piece| {
                is_binary |= piece.contains(&0);
                Ok(())
            })?;
            untouched.extend((is_binary || sides.len() == 1).then(|| path.clone()));
        }
        Ok(untouched)
    }

    pub(crate) fn stage(&self, tx: &Transaction<'_>) -> Result<()> {
        if self.paths.is_empty() {
            return Ok(());
        }
        stage(tx, &self.paths)?;
        // A clean filter, or an edit since the plan, may have changed what got staged.
        markers::require_no_markers(tx.repo(), &*tx.repo().status()?, self.sides)
    }
}

/// A missing file usually means that the resolution is to delete it. In a sparse checkout, Git may
/// never have written it.
fn require_none_left_out(repo: &Repo, status: &Status) -> Result<()> {
    let root = repo.root()?;
    let mut missing = status.entries.iter().filter(|it| it.is_conflict() && it.letters() != "DD");
    let missing = missing.find(|entry| entry.path.under(root).symlink_metadata().is_err());
    let Some(entry) = missing.filter(|_| repo.config().is_true("core.sparseCheckout")) else {
        return Ok(());
    };
    let (path, word) = (&entry.path, text::shell_word(&entry.path.to_string()).to_string());
    let cure = format!(
        "bring it with git checkout --merge -- {word}, or delete it with git rm --sparse -- {word}"
    );
    let message = format_args!("{path} has a conflict, but is not in this sparse checkout; {cure}");
    Err(Error::new(Code::Conflict, message).with_hint("Do that, resolve it, and call again."))
}

/// Git has prepared the message, and anyone may have edited it.
fn require_publishable(file: &Utf8Path) -> Result<()> {
    let message = match text::read_at_most(file, 64) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(()),
        read => read.doing("read", file)?,
    };
    secrets::unpublishable(&String::from_utf8_lossy(&message)).map_or(Ok(()), |kind| {
        let why = format_args!("the commit's message holds what looks like a secret: {kind}");
        Err(Error::new(Code::InvalidMessage, why).with_hint(format_args!("Take it out of {file}.")))
    })
}
