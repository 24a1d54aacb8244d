use branchme_git::journal::{
    Change, Entry, Files, Journal, Span, StaleLocks, Undoable, WorktreeState,
};
use branchme_git::ops::CopySaved;
use branchme_git::repo::Head;
use branchme_worktree::{Loss, require_free};
use camino::{Utf8Path, Utf8PathBuf};

use super::catch_up::without_catch_ups;
use super::{Undone, config};
use crate::{BranchName, Code, Error, ObjectId, Repo, RepoPath, Result, text};

/// The way back from an operation, checked against the repository as it is now.
#[derive(Debug)]
pub struct Inverse {
    /// From the present to how things stood before.
    pub(super) changes: Vec<Change>,
    /// The worktrees to remove.
    pub(super) removals: Vec<Loss>,
    /// The worktrees whose removal was stopped half way.
    pub(super) refills: Vec<(Utf8PathBuf, Box<WorktreeState>)>,
    pub(super) stale_locks: StaleLocks,
    /// Whether the rebase or revert that is open is the operation's own.
    owns_sequence: bool,
    pub(super) deletes_repository: bool,
    pub(super) warnings: Vec<String>,
    pub(super) undone: Undone,
}

fn conflict(what: impl std::fmt::Display) -> Error {
    Error::new(Code::UndoConflict, format_args!("things have moved since the operation: {what}"))
}

impl Inverse {
    pub(super) fn of_nothing() -> Self {
        Self {
            changes: Vec::new(),
            removals: Vec::new(),
            refills: Vec::new(),
            stale_locks: StaleLocks::default(),
            owns_sequence: false,
            deletes_repository: false,
            warnings: Vec::new(),
            undone: Undone { was_interrupted: true, steps: Vec::new(), not_restored: Vec::new() },
        }
    }

    pub(super) fn of(repo: &Repo, entry: &Entry) -> Result<Self> {
        match Self::whole(repo, entry) {
            // A refusal would leave the operation in everyone's way for good.
            Err(moved) if entry.ending.is_none() && moved.code() == Code::UndoConflict => {
                let mut inverse =
                    Self { stale_locks: StaleLocks::of(repo, entry)?, ..Self::of_nothing() };
                inverse.undone.steps.push("close it, and leave what it did in place".to_owned());
                inverse.warnings.push(format!("{moved}; files that it wrote may remain"));
                Ok(inverse)
            }
            Err(refusal) => Self::leaving_catch_ups(repo, entry)
                .unwrap_or(Err(refusal))
                .map_err(|refusal| CopySaved::offer(repo, entry, refusal)),
            inverse => inverse,
        }
    }

    /// The way back for all but the branches that were only caught up; `None` if there are none.
    fn leaving_catch_ups(repo: &Repo, entry: &Entry) -> Option<Result<Self>> {
        entry.ending?;
        let (branches, rest) = without_catch_ups(repo, entry).ok()??;
        let branches = text::enumerate(&branches, branches.len());
        Some(Self::whole(repo, &rest).map(|mut inverse| {
            inverse
                .warnings
                .push(format!("{branches} has been worked on since, and stays as it is"));
            inverse
        }))
    }

    fn whole(repo: &Repo, entry: &Entry) -> Result<Self> {
        let mut inverse = Self::of_nothing();
        inverse.undone.was_interrupted = entry.ending.is_none();
        let read = match entry.ending {
            None => inverse.read_interrupted(repo, entry),
            Some(_) => inverse.read_finished(repo, entry),
        };
        read.map_err(
            |error| if error.code() == Code::WorktreeMissing { conflict(error) } else { error },
        )?;

        inverse.drop_configuration_of_deleted_branches(repo)?;
        inverse.changes.iter().try_for_each(|change| inverse.check(repo, change))?;
        for change in &mut inverse.changes {
            if let Change::Worktree { worktree, span: Span { after: None, .. } } = change {
                let loss = Loss::assess(repo, &repo.worktree_at(worktree)?)?;
                *change = loss.inventory().change();
                inverse.removals.push(loss);
            }
        }
        inverse.warnings.extend(inverse.cautions(repo)?);
        // A branch's base goes without saying where the branch itself moves.
        let goes_with_a_branch = |change: &Change| {
            let is_its_ref = |it: &Change| {
                matches!(it, Change::Ref { .. }) && it.branches() == change.branches()
            };
            config::only_sets_base(change) && inverse.changes.iter().any(is_its_ref)
        };
        let named =
            inverse.changes.iter().filter(|it| is_worth_naming(it) && !goes_with_a_branch(it));
        let steps = Vec::from_iter(named.map(ToString::to_string));
        inverse.undone.steps.extend(steps);
        Ok(inverse)
    }

    fn read_finished(&mut self, repo: &Repo, entry: &Entry) -> Result<()> {
        if entry.undoable() == Undoable::None {
            let why = match entry.changes.iter().flat_map(Change::beyond_undo).next() {
                Some(what) => format!("no undo reaches what it did: {what}"),
                None => {
                    "the operation was interrupted, and has since been rolled back or built upon"
                        .to_owned()
                }
            };
            return Err(Error::new(Code::NotUndoable, why));
        }
        let saved_files = Journal::of(repo).saved_files_of(entry);
        let mut moved = Vec::new();
        for change in &entry.changes {
            require_commits(repo, change)?;
            let now = change.reread(repo)?;
            if let Change::Edits { span: left, .. } = change {
                self.add_erased_edits(left, now);
                continue;
            }
            if let (Change::Config { section, span: left }, Change::Config { span, .. }) =
                (change, &now)
                && let Some(goal) =
                    config::goal(left, &span.after, creates_branch_of(entry, change))
            {
                self.changes.push(Change::config(repo, section.clone(), goal)?);
                continue;
            }
            let difference = change.moved_since(&now);
            if difference.is_some()
                && change.is_fetch()
                && !entry.changes.iter().all(Change::is_fetch)
            {
                continue;
            }
            moved.extend(difference);
            match change {
                Change::Repository { .. } => {
                    self.deletes_repository = true;
                    self.undone.steps.push(format!("delete the unused {}", repo.common_dir()));
                }
                Change::External { .. } => {}
                Change::Head { span, .. } => {
                    self.owns_sequence |= span.after.sequence.is_some();
                    self.changes.push(now.reversed());
                }
                _ => self.changes.push(now.reversed()),
            }
            self.undone.not_restored.extend_from_slice(change.beyond_undo());
        }
        if !moved.is_empty() {
            return Err(conflict(text::enumerate(moved.iter().take(5), moved.len()))
                .with_fact("moved", moved));
        }
        entry.changes.iter().try_for_each(|change| saved_files.require_copies_for(change))
    }

    /// Brings back the edits that a hook erased. A file that has been edited again stays, and
    /// doesn't stand in the way of the rest.
    fn add_erased_edits(&mut self, left: &Span<Files>, mut now: Change) {
        if let Change::Edits { span, .. } = &mut now {
            let is_as_left = |path: &RepoPath| span.after.get(path) == left.after.get(path);
            let edited = span.before.extract_if(.., |path, _| !is_as_left(path));
            self.undone.not_restored.extend(edited.map(|(path, _)| path.to_string()));
            span.after.retain(|path, _| span.before.contains_key(path));
        }
        self.changes.extend((!now.is_unchanged()).then(|| now.reversed()));
    }

    /// Nobody noted what an interrupted operation left, so all that differs within its reach is
    /// taken for its doing. The undo saves it, in case some was a person's.
    fn read_interrupted(&mut self, repo: &Repo, entry: &Entry) -> Result<()> {
        self.stale_locks = StaleLocks::of(repo, entry)?;
        self.stale_locks.require_ownerless(repo, entry)?;
        self.undone.steps.extend(
            (!self.stale_locks.is_empty())
                .then(|| "delete the lock files that its Git left".to_owned()),
        );
        if entry.is_overtaken(repo)? {
            return Err(conflict("its branch has been built upon"));
        }
        for change in &entry.changes {
            // Recovery has put the folder of a removal back, unless the removal was complete.
            if let Some(root) = change.kept_worktree().and(change.worktree())
                && repo.find_worktree(root)?.is_some()
            {
                continue;
            }
            Journal::of(repo).saved_files_of(entry).require_copies_for(change)?;
            match change {
                Change::Worktree { worktree, span: Span { before: Some(state), .. } }
                    if repo.find_worktree(worktree)?.is_some() =>
                {
                    self.refills.push((worktree.clone(), state.clone()));
                    self.undone.steps.push(format!("put back the files of worktree {worktree}"));
                }
                Change::Repository { .. } | Change::External { .. } => {}
                _ if change.is_fetch() && change.moved_since(&change.reread(repo)?).is_some() => {}
                _ => {
                    let now = change.reread_erased(repo)?;
                    let is_as_found = matches!(&now, Change::Head { span, .. }
                        if span.before.sequence.is_some() && span.before.sequence == span.after.sequence);
                    self.owns_sequence |= is_as_found || change.left_paused(repo)?.is_some();
                    self.changes.extend(now.is_worth_keeping().then(|| now.reversed()));
                }
            }
            self.undone.not_restored.extend_from_slice(change.beyond_undo());
        }
        Ok(())
    }

    /// A branch that comes back under the same name must not inherit an upstream.
    fn drop_configuration_of_deleted_branches(&mut self, repo: &Repo) -> Result<()> {
        let deleted = self
            .ref_moves()
            .into_iter()
            .filter(|(.., to)| to.is_none())
            .filter_map(|(name, ..)| BranchName::from_ref(name));
        for section in deleted.map(|branch| format!("branch.{branch}")).collect::<Vec<_>>() {
            let is_covered = self.changes.iter().any(|change| change.is_about_section(&section));
            let dropped = Change::config(repo, section, Vec::new())?;
            self.changes.extend((!is_covered && !dropped.is_unchanged()).then_some(dropped));
        }
        Ok(())
    }

    /// Refuses a step that would disturb another's work.
    fn check(&self, repo: &Repo, change: &Change) -> Result<()> {
        match change {
            Change::Ref { name, span } if let Some(branch) = BranchName::from_ref(name) => {
                match repo.worktree_with(&branch)? {
                    Some(holder) if !self.concerns(&holder.path) => {
                        return Err(conflict(format_args!(
                            "branch {branch} is checked out in {}",
                            holder.path
                        )));
                    }
                    None if span.before.is_none()
                        && let Some((from, to)) = self.rename() =>
                    {
                        repo.require_name_for(&from, &to).map_err(conflict)?;
                    }
                    None if span.before.is_none() => {
                        repo.require_new_branch_name(&branch).map_err(conflict)?;
                    }
                    _ => {}
                }
            }
            Change::Head { worktree, span, .. } => {
                if !self.owns_sequence && span.before.merge.is_empty() {
                    repo.within(worktree, Repo::require_idle)?;
                }
                self.require_available(repo, &span.after.head, worktree)?;
            }
            Change::Checkout { worktree, span, .. } => {
                repo.within(worktree, |there| span.require_clear_way(there))?;
            }
            Change::Files { worktree, span } => {
                repo.within(worktree, |there| span.require_clear_way(there))?;
            }
            Change::Worktree { worktree, span: Span { after: Some(state), .. } } => {
                require_free(repo, worktree).map_err(conflict)?;
                self.require_available(repo, &state.head, worktree)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// What the caller might not expect of this undo.
    fn cautions(&self, repo: &Repo) -> Result<Vec<String>> {
        let list = |items: Vec<String>| text::enumerate(items.iter().take(20), items.len());
        let mut cautions = Vec::new();
        if !self.undone.not_restored.is_empty() {
            cautions.push(format!("not restored: {}", list(self.undone.not_restored.clone())));
        }
        let replaced: Vec<_> =
            self.changes.iter().flat_map(Change::paths).map(ToString::to_string).collect();
        if self.undone.was_interrupted && !replaced.is_empty() {
            cautions.push(format!("any edits made since the crash to {} are replaced too; undoing this rollback brings them back", list(replaced)));
        }
        let takes_files =
            self.changes.iter().any(|change| matches!(change, Change::Checkout { .. }));
        for (name, from, to) in self.ref_moves().into_iter().filter(|_| takes_files) {
            if let (Some(branch), Some(from)) = (BranchName::from_ref(name), from)
                && let Some(commit) = repo.only_on(&[branch], from, to)?
                && !self.ref_moves().iter().any(|(.., to)| {
                    to.is_some_and(|to| repo.is_ancestor(commit, to).unwrap_or(false))
                })
            {
                cautions.push(format!(
                    "commit {commit} ends up on no branch; it is kept until this undo expires"
                ));
            }
        }
        Ok(cautions)
    }

    /// Refuses unless the branch of `head` will be at its commit, and free for `worktree`.
    fn require_available(&self, repo: &Repo, head: &Head, worktree: &Utf8Path) -> Result<()> {
        let Some(branch) = &head.branch else { return Ok(()) };
        let restored = self.ref_moves().into_iter().find(|(name, ..)| **name == branch.full_ref());
        match restored.map_or_else(|| repo.find_branch(branch), |(_, _, to)| Ok(to))? {
            commit if commit == head.commit => {}
            Some(commit) => {
                return Err(conflict(format_args!(
                    "branch {branch} has moved to {}",
                    commit.short()
                )));
            }
            None => return Err(conflict(format_args!("branch {branch} is gone"))),
        }
        match repo.worktree_with(branch)? {
            Some(holder) if holder.path != worktree && !self.concerns(&holder.path) => {
                Err(conflict(format_args!("branch {branch} is checked out in {}", holder.path)))
            }
            _ => Ok(()),
        }
    }

    fn concerns(&self, worktree: &Utf8Path) -> bool {
        let moves_head =
            |change: &&Change| matches!(change, Change::Head { .. } | Change::Worktree { .. });
        self.changes.iter().filter(moves_head).any(|change| change.worktree() == Some(worktree))
    }

    /// The ref changes: each name, where it is and where it goes.
    pub(super) fn ref_moves(&self) -> Vec<(&String, Option<ObjectId>, Option<ObjectId>)> {
        let moves = self.changes.iter().filter_map(|change| match change {
            Change::Ref { name, span } => Some((name, span.before, span.after)),
            _ => None,
        });
        moves.collect()
    }

    /// The two names, if all that it does to refs is to give a branch another. Git must do that
    /// itself, or the branch's log would be lost.
    pub(super) fn rename(&self) -> Option<(BranchName, BranchName)> {
        match self.ref_moves()[..] {
            [(to, None, Some(made)), (from, Some(gone), None)]
            | [(from, Some(gone), None), (to, None, Some(made))]
                if made == gone =>
            {
                BranchName::from_ref(from).zip(BranchName::from_ref(to))
            }
            _ => None,
        }
    }

    /// The branches that protection must judge: the existing ones that it moves or deletes.
    ///
    /// Protection lets a branch be created and catch up with its remote, and so must let `entry`
    /// take either back.
    pub(super) fn moved_branches(&self, repo: &Repo, entry: &Entry) -> Result<Vec<BranchName>> {
        let mut moved = Vec::new();
        for (name, from, to) in self.ref_moves() {
            let (Some(branch), Some(from)) = (BranchName::from_ref(name), from) else { continue };
            let tips = self.published_tips(repo, &branch)?;
            let is_published =
                |commit| tips.iter().any(|tip| repo.is_ancestor(commit, *tip).unwrap_or(false));
            let is_exempt = match to {
                Some(to) => is_published(from) && is_published(to),
                None => entry.undoes.is_none(),
            };
            moved.extend((!is_exempt).then_some(branch));
        }
        Ok(moved)
    }

    /// Where `branch` is on its remote, now and after this undo. A bare clone's branches have no
    /// upstream, so those go by their name.
    fn published_tips(&self, repo: &Repo, branch: &BranchName) -> Result<Vec<ObjectId>> {
        let tracking_refs: Vec<_> = match repo.upstream(branch) {
            Some(upstream) => vec![upstream.tracking_ref],
            None => repo.remotes().iter().map(|it| format!("refs/remotes/{it}/{branch}")).collect(),
        };
        let restored = self.ref_moves().into_iter().filter(|it| tracking_refs.contains(it.0));
        let mut tips: Vec<_> = restored.filter_map(|(.., to)| to).collect();
        for name in &tracking_refs {
            tips.extend(repo.find_ref(name)?.map(|found| found.target));
        }
        Ok(tips)
    }

    /// The commits that an undo of this undo would need.
    pub(super) fn abandoned_commits(&self) -> Vec<ObjectId> {
        let mut commits: Vec<_> = self
            .changes
            .iter()
            .filter(|change| !change.is_unchanged())
            .flat_map(commits_before)
            .chain(self.removals.iter().flat_map(Loss::commits_to_pin))
            .collect();
        commits.sort();
        commits.dedup();
        commits
    }
}

/// Whether `entry` created the branch that `change` is about.
fn creates_branch_of(entry: &Entry, change: &Change) -> bool {
    let is_creation =
        |it: &&Change| matches!(it, Change::Ref { span, .. } if span.before.is_none());
    let branches = change.branches();
    entry
        .changes
        .iter()
        .filter(is_creation)
        .flat_map(Change::branches)
        .any(|it| branches.contains(&it))
}

fn commits_before(change: &Change) -> Vec<ObjectId> {
    match change {
        Change::Ref { span, .. } => Vec::from_iter(span.before),
        Change::Head { span, .. } => span.before.commits().collect(),
        Change::Worktree { span, .. } => {
            span.before.iter().filter_map(|state| state.head.commit).collect()
        }
        _ => Vec::new(),
    }
}

fn require_commits(repo: &Repo, change: &Change) -> Result<()> {
    for commit in commits_before(change) {
        if !repo.has_commit(commit)? {
            return Err(Error::new(
                Code::NotUndoable,
                format_args!("commit {commit} is no longer in the repository"),
            ));
        }
    }
    Ok(())
}

/// A `HEAD` that only follows its branch is no step of its own.
fn is_worth_naming(change: &Change) -> bool {
    match change {
        Change::Head { span, .. } => {
            span.before.head.branch != span.after.head.branch
                || span.before.merge != span.after.merge
                || span.before.sequence != span.after.sequence
        }
        _ => !change.is_unchanged(),
    }
}
