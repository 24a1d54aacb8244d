use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::snapshot::differing;
use super::{Contents, FileState, Files, KeptState, Position, Sequence, WorktreeState};
use crate::repo::{Head, Index, Paused};
use crate::{BranchName, Lock, ObjectId, Repo, RepoPath, Result};

/// A value before and after an operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span<T> {
    /// The value before the operation.
    pub before: T,
    /// The value after it. While the operation runs this is its goal, or a copy of `before` if
    /// the goal can't be known.
    pub after: T,
}

impl<T: Clone + PartialEq> Span<T> {
    pub(crate) fn open(before: T) -> Self {
        Self { after: before.clone(), before }
    }

    fn ending(&self, after: T) -> Self {
        Self { before: self.before.clone(), after }
    }

    fn begin_at(&mut self, earlier: &Self) {
        // An unchanged span has no known goal, and must go on saying so.
        if self.is_unchanged() {
            self.after = earlier.before.clone();
        }
        self.before = earlier.before.clone();
    }

    fn is_unchanged(&self) -> bool {
        self.before == self.after
    }

    fn reverse(&mut self) {
        std::mem::swap(&mut self.before, &mut self.after);
    }
}

/// One thing that an operation touches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each variant's line covers its subject and its span")]
#[non_exhaustive]
pub enum Change {
    /// The ref with this full name.
    Ref { name: String, span: Span<Option<ObjectId>> },
    /// The names and values in a section of the repository's own configuration file.
    Config { section: String, span: Span<Vec<(String, String)>> },
    /// A worktree's `HEAD` and paused merge. `pauses` is what else Git may leave paused,
    /// and `commits` says that the operation is unfinished until `HEAD` has moved.
    Head {
        worktree: Utf8PathBuf,
        span: Span<Position>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pauses: Option<Paused>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        commits: bool,
    },
    /// A worktree's index and files together. `scope` has the paths that Git may write; it is
    /// dropped at the end, since the span implies it.
    Checkout {
        worktree: Utf8PathBuf,
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        scope: BTreeSet<RepoPath>,
        span: Span<Contents>,
    },
    /// Some entries of a worktree's index.
    Index { worktree: Utf8PathBuf, span: Span<Index> },
    /// Some files of a worktree.
    Files { worktree: Utf8PathBuf, span: Span<Files> },
    /// Uncommitted files that the operation doesn't mean to write, but a hook or an abort could.
    /// `rewritten` has the earlier state of those that an undo is to leave alone. Files that are
    /// `ignored` are put back only by an undo.
    Edits {
        worktree: Utf8PathBuf,
        span: Span<Files>,
        #[serde(default, skip_serializing_if = "Files::is_empty")]
        rewritten: Files,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        ignored: bool,
    },
    /// A linked worktree, added or removed whole.
    Worktree { worktree: Utf8PathBuf, span: Span<Option<Box<WorktreeState>>> },
    /// A worktree that another program is to add with `head`, at a place of its choosing. It
    /// becomes a [`Self::Worktree`] once that is known.
    WorktreeFor { head: Head },
    /// The making of the repository. `files` is all that its Git directory held then.
    Repository { files: Files },
    /// Something outside the repository, which no undo reaches.
    External { what: String },
}

impl Change {
    /// Declares that the ref with this full name goes from `before` to `after`. `None` means
    /// that it doesn't exist.
    pub fn set_ref(name: String, before: Option<ObjectId>, after: Option<ObjectId>) -> Self {
        Self::Ref { name, span: Span { before, after } }
    }

    /// A ref that Git moves to a commit not known yet. Recovery recognises the move as ours only
    /// if the command [named the operation in the reflog](crate::Transaction::with_reflog_action).
    pub fn advance_ref(name: String, before: Option<ObjectId>) -> Self {
        Self::Ref { name, span: Span::open(before) }
    }

    /// Declares that a section of the repository's own configuration will hold exactly `goal`.
    pub fn config(repo: &Repo, section: String, goal: Vec<(String, String)>) -> Result<Self> {
        Ok(Self::Config {
            span: Span { before: repo.own_config()?.section(&section), after: goal },
            section,
        })
    }

    /// The configuration that was waiting for the branches which `changes` create. An undo drops
    /// a deleted branch's configuration, unless it is noted here.
    pub(crate) fn configuration_found_by(changes: &[Self], repo: &Repo) -> Result<Vec<Self>> {
        let created = changes
            .iter()
            .filter(|change| matches!(change, Self::Ref { span, .. } if span.before.is_none()));
        let mut found = Vec::new();
        for section in created.flat_map(Self::branches).map(|branch| format!("branch.{branch}")) {
            let values = repo.own_config()?.section(&section);
            let is_declared = changes.iter().any(|change| change.is_about_section(&section));
            found.extend(
                (!values.is_empty() && !is_declared)
                    .then(|| Self::Config { section, span: Span::open(values) }),
            );
        }
        Ok(found)
    }

    /// Whether it is the change of this section of configuration.
    pub fn is_about_section(&self, name: &str) -> bool {
        matches!(self, Self::Config { section, .. } if section == name)
    }

    /// Whether an undo needs this change. It needs even an unmoved `HEAD`, which says on which
    /// branch the other changes were made.
    pub fn is_worth_keeping(&self) -> bool {
        match self {
            Self::Head { .. } => true,
            Self::Config { span, .. } if !span.before.is_empty() => true,
            Self::Edits { span, rewritten, .. } => !span.before.is_empty() || !rewritten.is_empty(),
            _ => !self.is_unchanged(),
        }
    }

    /// Whether it deletes a ref or a worktree, which only the journal entry can then restore.
    pub(crate) fn is_deletion(&self) -> bool {
        match self {
            Self::Ref { span, .. } => span.before.is_some() && span.after.is_none(),
            Self::Worktree { span, .. } => span.after.is_none(),
            _ => false,
        }
    }

    /// What is recorded of the worktree that this change removes and keeps for undo, if it does.
    pub fn kept_worktree(&self) -> Option<&KeptState> {
        match self {
            Self::Worktree { span, .. } => span.before.as_ref()?.kept.as_ref(),
            _ => None,
        }
    }

    /// Declares that the `HEAD` of `repo`'s worktree ends on `goal`, with no merge paused. With
    /// `None` it stays on its branch, at a commit that is not known yet.
    pub fn head(repo: &Repo, goal: Option<Head>) -> Result<Self> {
        let before = Position::read(repo)?;
        let after = Position::at(goal.unwrap_or_else(|| before.head.clone()));
        Ok(Self::Head {
            worktree: repo.root()?.to_owned(),
            span: Span { before, after },
            pauses: None,
            commits: false,
        })
    }

    /// Adds to a change of `HEAD` that it ends in a new commit, so that recovery doesn't take
    /// the staging before it for the whole.
    #[must_use]
    pub fn committing(mut self) -> Self {
        if let Self::Head { commits, .. } = &mut self {
            *commits = true;
        }
        self
    }

    /// Whether it only moves a remote-tracking ref. Those are a cache that all worktrees share:
    /// a fetch doesn't make a refused call partial, and a later fetch blocks no undo.
    pub fn is_fetch(&self) -> bool {
        matches!(self, Self::Ref { name, .. } if name.starts_with("refs/remotes/"))
    }

    /// Makes this change begin where an `earlier` one of the same thing began, and says whether it did.
    pub(crate) fn continues(&mut self, earlier: &Self) -> bool {
        if self.worktree() != earlier.worktree() {
            return false;
        }
        match (self, earlier) {
            (Self::Ref { name, span }, Self::Ref { name: same, span: first }) if name == same => {
                span.begin_at(first);
            }
            (Self::Config { section, span }, Self::Config { section: same, span: first })
                if section == same =>
            {
                span.begin_at(first);
            }
            (Self::Head { span, .. }, Self::Head { span: first, .. }) => span.begin_at(first),
            (
                Self::Checkout { scope, span, .. },
                Self::Checkout { scope: first_scope, span: first, .. },
            ) => {
                span.before.uncommitted.retain(|path, _| !first_scope.contains(path));
                span.before.uncommitted.extend(first.before.uncommitted.clone());
                span.before.filtered.retain(|path, _| !first_scope.contains(path));
                span.before.filtered.extend(first.before.filtered.clone());
                span.before.commit = first.before.commit;
                scope.extend(first_scope.iter().cloned());
            }
            _ => return false,
        }
        true
    }

    /// Declares that Git may write the index entries and files of `scope` in `repo`'s worktree.
    pub fn checkout(repo: &Repo, scope: impl IntoIterator<Item = RepoPath>) -> Result<Self> {
        let scope = scope.into_iter().collect();
        let before = Contents::read(repo, &scope)?;
        let after = Contents { filtered: before.filtered.clone(), ..Contents::of(before.commit) };
        Ok(Self::Checkout {
            worktree: repo.root()?.to_owned(),
            scope,
            span: Span { before, after },
        })
    }

    /// Adds to a change of a checkout that it is unfinished until `paths` have their edits back.
    #[must_use]
    pub(crate) fn sparing(mut self, paths: &[RepoPath]) -> Self {
        if let Self::Checkout { span, .. } = &mut self {
            span.after.uncommitted.clone_from(&span.before.uncommitted);
            span.after.uncommitted.retain(|path, _| paths.contains(path));
        }
        self
    }

    /// Declares that the index entries of `paths` may change.
    pub fn index<'a>(repo: &Repo, paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<Self> {
        Ok(Self::Index {
            worktree: repo.root()?.to_owned(),
            span: Span::open(index_entries(repo, paths)?),
        })
    }

    /// Declares that the files at `paths` may change. They are saved first.
    pub fn files<'a>(repo: &Repo, paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<Self> {
        let root = repo.root()?;
        Ok(Self::Files {
            worktree: root.to_owned(),
            span: Span::open(FileState::read_all(root, paths)?),
        })
    }

    /// Declares that a worktree is added, with `head` checked out.
    pub fn add_worktree(worktree: Utf8PathBuf, head: Head) -> Self {
        Self::Worktree {
            worktree,
            span: Span { before: None, after: Some(WorktreeState::fresh(head).into()) },
        }
    }

    pub(super) fn remove_worktree(worktree: Utf8PathBuf, state: WorktreeState) -> Self {
        Self::Worktree { worktree, span: Span { before: Some(state.into()), after: None } }
    }

    /// The same change, with `after` as things stand now.
    pub fn reread(&self, repo: &Repo) -> Result<Self> {
        let mut change = self.clone();
        match &mut change {
            Self::Ref { name, span } => span.after = repo.find_ref(name)?.map(|found| found.target),
            Self::Config { section, span } => span.after = repo.own_config()?.section(section),
            Self::Head { worktree, span, pauses, .. } => {
                span.after = repo.within(worktree, Position::read)?;
                if pauses.is_some() {
                    span.after.sequence = repo.within(worktree, Sequence::read)?;
                }
            }
            Self::Checkout { worktree, scope, span } => {
                if scope.is_empty() {
                    *scope = implied_scope(repo, span)?;
                }
                span.after = repo.within(worktree, |there| Contents::read(there, scope))?;
            }
            Self::Index { worktree, span } => {
                *span = span.ending(
                    repo.within(worktree, |there| index_entries(there, span.before.keys()))?,
                );
            }
            Self::Files { worktree, span } => {
                *span = span.ending(repo.within(worktree, |there| {
                    FileState::read_all(there.root()?, span.before.keys())
                })?);
            }
            Self::Edits { worktree, span, .. } => {
                span.after = super::edits::present(worktree, &span.before);
            }
            Self::Worktree { worktree, span } => {
                let was_to_be_kept = self.kept_worktree().is_some();
                span.after = match repo.find_worktree(worktree)? {
                    None => None,
                    Some(found) if found.is_missing || was_to_be_kept => {
                        Some(WorktreeState::fresh(found.head).into())
                    }
                    Some(_) => Some(
                        repo.within(worktree, |there| {
                            WorktreeState::describe(there, &*there.full_status_unless_pristine()?)
                        })?
                        .into(),
                    ),
                };
            }
            Self::Repository { files } => *files = super::file::git_dir_files(repo)?,
            Self::WorktreeFor { head } => {
                let made = head.branch.as_ref().map(|branch| repo.worktree_with(branch));
                if let Some(made) = made.transpose()?.flatten().filter(|made| !made.is_main) {
                    return Self::add_worktree(made.path, made.head).reread(repo);
                }
            }
            Self::External { .. } => {}
        }
        Ok(change)
    }

    /// Whether `after` equals `before`.
    pub fn is_unchanged(&self) -> bool {
        match self {
            Self::Ref { span, .. } => span.is_unchanged(),
            Self::Config { span, .. } => span.is_unchanged(),
            Self::Head { span, .. } => span.is_unchanged(),
            Self::Checkout { span, .. } => span.is_unchanged(),
            Self::Index { span, .. } => span.is_unchanged(),
            Self::Files { span, .. } | Self::Edits { span, .. } => span.is_unchanged(),
            Self::Worktree { span, .. } => match (&span.before, &span.after) {
                // Edits made meanwhile are not ours. Only a version 1 removal can end half way.
                (Some(before), Some(after)) => !has_lost_files(before, after),
                (before, after) => before.is_none() && after.is_none(),
            },
            Self::WorktreeFor { .. } => true,
            Self::Repository { .. } | Self::External { .. } => false,
        }
    }

    /// The change that takes this one back.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        match &mut self {
            Self::Ref { span, .. } => span.reverse(),
            Self::Config { span, .. } => span.reverse(),
            Self::Head { span, commits, .. } => {
                *commits = false;
                span.reverse();
            }
            Self::Checkout { span, .. } => span.reverse(),
            Self::Index { span, .. } => span.reverse(),
            Self::Files { span, .. } => span.reverse(),
            Self::Edits { worktree, span, .. } => {
                return Self::Files { worktree: worktree.clone(), span: span.clone() }.reversed();
            }
            Self::Worktree { span, .. } => span.reverse(),
            Self::WorktreeFor { .. } | Self::Repository { .. } | Self::External { .. } => {}
        }
        self
    }

    /// The paths whose file or index entry differs between `before` and `after`, apart from
    /// those that simply follow a commit.
    pub fn paths(&self) -> BTreeSet<&RepoPath> {
        match self {
            Self::Checkout { span: Span { before, after }, .. } => {
                let mut paths = differing(&before.uncommitted, &after.uncommitted);
                if before.commit == after.commit {
                    paths.extend(differing(&before.filtered, &after.filtered));
                }
                paths
            }
            Self::Index { span, .. } => differing(&span.before, &span.after),
            Self::Files { span, .. } | Self::Edits { span, .. } => {
                differing(&span.before, &span.after)
            }
            _ => BTreeSet::new(),
        }
    }

    /// The worktree that it is about.
    pub fn worktree(&self) -> Option<&Utf8Path> {
        match self {
            Self::Head { worktree, .. }
            | Self::Checkout { worktree, .. }
            | Self::Index { worktree, .. }
            | Self::Files { worktree, .. }
            | Self::Edits { worktree, .. }
            | Self::Worktree { worktree, .. } => Some(worktree),
            _ => None,
        }
    }

    pub(super) fn worktree_mut(&mut self) -> Option<&mut Utf8PathBuf> {
        match self {
            Self::Head { worktree, .. }
            | Self::Checkout { worktree, .. }
            | Self::Index { worktree, .. }
            | Self::Files { worktree, .. }
            | Self::Edits { worktree, .. }
            | Self::Worktree { worktree, .. } => Some(worktree),
            _ => None,
        }
    }

    /// The branches that it moves, checks out or leaves.
    pub fn branches(&self) -> Vec<BranchName> {
        match self {
            Self::Ref { name, .. } => Vec::from_iter(BranchName::from_ref(name)),
            Self::Config { section, .. } => {
                Vec::from_iter(section.strip_prefix("branch.").and_then(|name| name.parse().ok()))
            }
            Self::Head { span, .. } => {
                [&span.before, &span.after].iter().filter_map(|at| at.head.branch.clone()).collect()
            }
            Self::Worktree { span, .. } => span
                .before
                .iter()
                .chain(&span.after)
                .filter_map(|state| state.head.branch.clone())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The locks that making or undoing it needs.
    pub fn locks(&self, repo: &Repo) -> Vec<Lock> {
        let is_tracked_by = |remote: &&str| matches!(self, Self::Ref { name, .. } if name.starts_with(&format!("refs/remotes/{remote}/")));
        let remote = repo
            .remotes()
            .into_iter()
            .find(is_tracked_by)
            .map(|remote| Lock::Remote(remote.to_owned()));
        let worktree = self.worktree().map(|root| Lock::Worktree(root.to_owned()));
        self.branches().iter().map(Lock::branch).chain(worktree).chain(remote).collect()
    }

    /// Describes the parts of this change that an undo can't take back.
    pub fn beyond_undo(&self) -> &[String] {
        match self {
            Self::Worktree { span: Span { before: Some(state), .. }, .. } => &state.unsaved,
            Self::External { what } => std::slice::from_ref(what),
            _ => &[],
        }
    }

    /// Drops what a finished entry has no use for.
    pub(crate) fn compact(&mut self) {
        match self {
            Self::Checkout { scope, .. } => scope.clear(),
            Self::Index { span, .. } => span.keep_differences(),
            Self::Files { span, .. } => span.keep_differences(),
            _ => {}
        }
    }
}

impl<V: PartialEq> Span<std::collections::BTreeMap<RepoPath, V>> {
    pub(crate) fn keep_differences(&mut self) {
        self.before.retain(|path, before| self.after.get(path) != Some(before));
        self.after.retain(|path, _| self.before.contains_key(path));
    }
}

fn index_entries<'a>(repo: &Repo, paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<Index> {
    let mut index = repo.index()?;
    let paths: BTreeSet<_> = paths.into_iter().collect();
    Ok(paths
        .into_iter()
        .map(|path| (path.clone(), index.remove(path).unwrap_or_default()))
        .collect())
}

fn implied_scope(repo: &Repo, span: &Span<Contents>) -> Result<BTreeSet<RepoPath>> {
    let committed = repo
        .tree_changes(span.before.commit, span.after.commit)?
        .into_iter()
        .map(|change| change.path);
    let named =
        [&span.before, &span.after].map(|it| it.uncommitted.keys().chain(it.filtered.keys()));
    Ok(committed.chain(named.into_iter().flatten().cloned()).collect())
}

fn has_lost_files(before: &WorktreeState, after: &WorktreeState) -> bool {
    let is_missing = |state: &WorktreeState, path| {
        state
            .uncommitted
            .get(path)
            .is_some_and(|uncommitted| uncommitted.file == FileState::Missing)
    };
    let is_listed = |path| after.uncommitted.contains_key(path) || after.ignored.contains_key(path);
    after.uncommitted.keys().any(|path| is_missing(after, path) && !is_missing(before, path))
        || !before
            .uncommitted
            .iter()
            .filter(|(_, uncommitted)| uncommitted.index.is_empty())
            .all(|(path, _)| is_listed(path))
        || !before.ignored.keys().all(is_listed)
}
