//! Saves the uncommitted files that a change doesn't mean to touch, but a hook or an abort could.
//!
//! A hook such as pre-commit takes unstaged edits out of the files while it runs, and they stay
//! out if it is killed. An abort resets whatever was saved in an editor since the change began.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::journal::{
    self, Change, FileState, Files, Journal, OperationId, Span, Writer, present, sort_differences,
};
use crate::process::{Command, Output};
use crate::repo::StatusEntry;
use crate::{Lock, Repo, RepoPath, Result, Transaction, folders, text};

/// Edits of tracked files are saved whatever their size. Of the other files, which hooks seldom
/// touch and which may be a data set, the smallest are saved up to this count and size.
const OTHER_FILES: (usize, u64) = (2000, 64 << 20);
/// A larger ignored file is likely to be a database or a log, which differs at every commit.
const LARGEST_IGNORED: u64 = 1 << 20;

/// The files of one checkout that a hook could harm.
#[derive(Default)]
struct AtRisk {
    uncommitted: Vec<RepoPath>,
    /// Small ignored files that are in no ignored folder, such as `.env`.
    ignored: Vec<RepoPath>,
    /// What is too much to save before each hook.
    unsaved: Vec<RepoPath>,
}

impl Transaction<'_> {
    /// Saves the uncommitted files wherever `changes` will have Git run hooks, and declares them.
    pub(crate) fn save_edits_from_hooks(
        &mut self,
        changes: &[Change],
        writer: &mut Writer,
    ) -> Result<Vec<Change>> {
        let runs_hooks = |change: &Change| match change {
            Change::Head { commits, .. } => *commits || !change.is_unchanged(),
            Change::Index { .. } | Change::Config { .. } | Change::Worktree { .. } => false,
            _ => true,
        };
        if !changes.iter().any(runs_hooks) {
            return Ok(Vec::new());
        }
        let own = self.repo().root().ok().map(Utf8Path::to_owned);
        let checkouts = changes.iter().filter_map(|change| match change {
            Change::Worktree { .. } => None,
            Change::External { .. } => own.as_deref(),
            _ => change.worktree(),
        });
        let mut guarded = Vec::new();
        for root in BTreeSet::from_iter(checkouts) {
            if !self.holds(&Lock::Worktree(root.to_owned())) {
                continue;
            }
            let declared = |path: &RepoPath| changes.iter().any(|it| it.may_write(root, path));
            let found = self.repo().within(root, |there| match there.may_run_hook(None) {
                true => at_risk(there, declared),
                false => Ok(AtRisk::default()),
            })?;
            guarded.extend(self.save_edits(root, found.uncommitted, false, writer)?);
            guarded.extend(self.save_edits(root, found.ignored, true, writer)?);
            self.unsaved.extend(found.unsaved.iter().map(|path| path.under(root)));
        }
        Ok(guarded)
    }

    fn save_edits(
        &self,
        root: &Utf8Path,
        paths: Vec<RepoPath>,
        ignored: bool,
        writer: &mut Writer,
    ) -> Result<Option<Change>> {
        let mut files = Files::new();
        for path in paths {
            self.cancellation().check()?;
            // What we can't read is beyond a hook's reach too, and must not stop the change.
            let Ok(seen) = FileState::read(root, &path) else { continue };
            match writer.save_as_it_is(root, &path, &seen) {
                Ok(saved) => drop(files.insert(path, saved)),
                Err(_) if path.under(root).symlink_metadata().is_err() => {}
                Err(error) => return Err(journal::unavailable(error)),
            }
        }
        Ok((!files.is_empty()).then(|| Change::Edits {
            worktree: root.to_owned(),
            span: Span::open(files),
            rewritten: Files::new(),
            ignored,
        }))
    }

    /// The loss of files that were too much to save, if a hook has deleted any.
    pub(crate) fn unsaved_losses(&mut self) -> Option<Change> {
        let mut gone = std::mem::take(&mut self.unsaved);
        gone.retain(|file| file.symlink_metadata().is_err());
        let paths = text::enumerate(gone.iter().take(10).map(|file| file.display()), gone.len());
        let what = format!("the deletion, while the hooks ran, of {paths}");
        (!gone.is_empty()).then(|| {
            self.warn(format_args!(
                "{paths} went while the hooks ran, and had been too much to save"
            ));
            Change::External { what }
        })
    }

    /// Runs `abort`, which resets this worktree after a failed command, and keeps what Git would
    /// erase with it: edits made since the change began, and what a filter hides from Git.
    pub(crate) fn abort(&mut self, abort: Command) -> Result<Output> {
        self.ignore_cancellation();
        let root = self.repo().root()?.to_owned();
        let (scope, filtered) = match self.last_checkout() {
            Some(Change::Checkout { scope, span, .. }) => {
                (scope.clone(), span.before.filtered.clone())
            }
            _ => Default::default(),
        };
        let mut writer = Journal::of(self.repo()).store().writer();
        let meanwhile = edited_meanwhile(self.repo(), &scope)?;
        let meanwhile = self.save_edits(&root, meanwhile, false, &mut writer)?;
        self.record_with(writer, Vec::from_iter(meanwhile.clone()))?;

        let output = self.attempt_uncancellable(abort)?;
        let mut files = if output.is_success() { filtered } else { Files::new() };
        if let Some(Change::Edits { span, .. }) = meanwhile {
            files.extend(span.before);
        }
        self.put_back(&root, &files)?;
        Ok(output)
    }

    /// Puts back those of the `saved` files that are gone, or are as in the index again. That
    /// overwrites nothing which has no other copy.
    fn put_back(&self, root: &Utf8Path, saved: &Files) -> Result<()> {
        let there = self.repo().open_worktree(root)?;
        let now = present(root, saved);
        let (lost, _) = sort_differences(&there, saved, &now)?;
        if !lost.is_empty() {
            self.restore_files(&there, &lost, &Journal::of(&there).saved_files(self.id()))?;
            self.repo().forget();
        }
        Ok(())
    }

    /// Says that operation `id` left `paths` erased, and how to get them back.
    pub(crate) fn warn_of_erased_edits(&self, id: &OperationId, paths: BTreeSet<&RepoPath>) {
        if !paths.is_empty() {
            let paths = text::enumerate(paths.iter().take(10), paths.len());
            self.warn(format_args!(
                "the uncommitted edits of {paths} are gone since the hooks of operation {id} ran; \
                 undoing it brings them back, and its into argument copies them out"
            ));
        }
    }

    /// Reads back the saved edits. After a failure it first restores those that were erased.
    ///
    /// After a success a file may differ because a hook formatted it or because someone is still
    /// typing. An undo leaves those alone, and restores only the erased ones.
    pub(crate) fn settle_edits(&self, planned: &Change, has_failed: bool) -> Result<Change> {
        let Change::Edits { worktree, span, ignored, .. } = planned else {
            return Ok(planned.clone());
        };
        // Programs delete their own ignored files, and a stale one put back could harm a database.
        if !has_failed || *ignored {
            return planned.reread_erased(self.repo());
        }
        if let Err(error) = self.put_back(worktree, &span.before) {
            self.warn(error);
        }
        let mut span = Span { before: span.before.clone(), after: present(worktree, &span.before) };
        span.keep_differences();
        Ok(Change::Edits {
            worktree: worktree.clone(),
            span,
            rewritten: Files::new(),
            ignored: false,
        })
    }
}

/// The files in `there` that are uncommitted, or whose edits Git may not show, apart from the
/// `declared` ones.
fn at_risk(there: &Repo, declared: impl Fn(&RepoPath) -> bool) -> Result<AtRisk> {
    let (root, status, index) =
        (there.root()?, there.full_status_unless_pristine()?, there.index()?);
    let files = status.entries.iter().filter(|entry| entry.submodule.is_none());
    let (untracked, edited): (Vec<_>, Vec<_>) = files.partition(|entry| entry.is_untracked());

    let flagged = index.iter().filter(|(_, entries)| entries[0].hides_edits());
    let others = (untracked.iter().map(|entry| entry.path.clone()))
        .chain(flagged.map(|(path, _)| path.clone()))
        .chain(there.filtered(index.keys())?);
    let sized = |path: RepoPath| {
        let found = path.under(root).symlink_metadata().ok().filter(|found| !found.is_dir())?;
        Some((found.len(), path))
    };
    let (mut found, mut bytes) = (AtRisk::default(), 0);
    for (size, path) in BTreeSet::from_iter(others.filter_map(sized)) {
        bytes += size;
        let fits = found.uncommitted.len() < OTHER_FILES.0 && bytes <= OTHER_FILES.1;
        if fits { &mut found.uncommitted } else { &mut found.unsaved }.push(path);
    }
    for path in there.not_disposable(&status.ignored)? {
        let size = sized(path.clone()).map(|(size, _)| size);
        let fits =
            found.ignored.len() < OTHER_FILES.0 && size.is_some_and(|it| it <= LARGEST_IGNORED);
        if fits { &mut found.ignored } else { &mut found.unsaved }.push(path.clone());
    }
    found.uncommitted.extend(edited.into_iter().flat_map(StatusEntry::paths).cloned());
    for paths in [&mut found.uncommitted, &mut found.ignored, &mut found.unsaved] {
        paths.retain(|path| !declared(path));
    }
    Ok(found)
}

/// The files in `there` that hold someone's work, after Git has stopped half way through writing
/// those in `scope`.
fn edited_meanwhile(there: &Repo, scope: &BTreeSet<RepoPath>) -> Result<Vec<RepoPath>> {
    let (root, status, index) = (there.root()?, there.exact_status()?, there.index()?);
    let written =
        |file: &std::path::Path| file.symlink_metadata().and_then(|it| it.modified()).ok();
    let stopped_at = written(there.git_dir().join("index").as_ref());
    let is_new_to_git = |path: &RepoPath| match there.hash_as_it_is(&path.under(root)) {
        Some(blob) => Ok(folders::size(&path.under(root)) > 0 && !there.has_blob(blob)?),
        None => Ok::<_, crate::Error>(false),
    };

    let mut edited = Vec::new();
    for entry in status.tracked_changes().filter(|entry| entry.submodule.is_none()) {
        let is_work = match &entry.path {
            // Git writes the conflicts before the index.
            path if entry.is_conflict() => written(&path.under(root)) > stopped_at,
            path if scope.contains(path) => entry.is_unstaged() && is_new_to_git(path)?,
            _ => true,
        };
        edited.extend(is_work.then(|| entry.path.clone()));
    }
    for path in scope.iter().filter(|path| !index.contains_key(path)) {
        edited.extend(is_new_to_git(path)?.then(|| path.clone()));
    }
    Ok(edited)
}
