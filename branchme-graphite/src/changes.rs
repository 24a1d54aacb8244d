//! What a request may touch, declared before `gt` runs so that undo and recovery know of it.

use std::collections::BTreeSet;

use branchme_git::journal::Change;
use branchme_git::repo::{Head, Ref};
use branchme_git::{BranchName, ObjectId, Repo, RepoPath, Result};

use crate::Request;
use crate::before::Start;

impl Start {
    /// The branches that `gt` can move from here. Any other move is another agent's.
    pub(crate) fn movable_branches(&self) -> impl Iterator<Item = &BranchName> {
        self.stack.branches().filter(|branch| !self.elsewhere.contains(branch))
    }

    /// The changes that `request` may make. Each has its end state where that is known, because
    /// recovery uses it to tell our moves from those of others.
    pub(crate) fn changes(
        &self,
        repo: &Repo,
        request: &Request,
        rewrites: &[BranchName],
    ) -> Result<Vec<Change>> {
        let (deleted, destination) = (self.deleted_by(request), self.destination(request));
        let (new, takes_over) = match request {
            Request::Create { name, .. } => (Some(name), None),
            Request::Rename { name } => (Some(name), destination),
            Request::Fold => (None, destination),
            _ => (None, None),
        };
        let mut changes = Vec::new();
        for branch in self.movable_branches().chain(new) {
            let (name, before) = (branch.full_ref(), self.tips.get(branch).copied());
            changes.push(match Some(branch) {
                branch if branch == deleted => Change::set_ref(name, before, None),
                branch if branch == takes_over => Change::set_ref(name, before, self.head.commit),
                _ => Change::advance_ref(name, before),
            });
        }
        if let Some(deleted) = deleted {
            changes.push(Change::config(repo, format!("branch.{deleted}"), Vec::new())?);
        }

        let commit = match request {
            Request::Checkout { branch } => self.tips.get(branch).copied(),
            _ => self.head.commit,
        };
        let goal = destination.zip(commit).map(|(branch, commit)| Head::on(branch, commit));
        changes.push(Change::head(repo, goal)?);
        let edited = self.status.tracked_changes().flat_map(|entry| entry.paths());
        let mut paths: BTreeSet<_> = edited.cloned().collect();
        if request.commits() || matches!(request, Request::Rename { .. }) {
            // These check nothing out, so the edits stay unless a hook changes them.
            changes.extend([Change::index(repo, &paths)?, Change::files(repo, &paths)?]);
        } else {
            paths.extend(self.paths_on_the_way(repo, request, rewrites)?);
            changes.push(Change::checkout(repo, paths)?);
        }
        if self.alters_the_stack(request, rewrites) {
            changes.push(Change::External { what: self.beyond_undo(rewrites) });
        }
        Ok(changes)
    }

    /// The commits that may lose their last ref.
    pub(crate) fn commits_to_pin(&self, rewrites: &[BranchName]) -> Vec<ObjectId> {
        let tips = rewrites.iter().filter_map(|branch| self.tips.get(branch).copied());
        tips.chain(self.head.commit.filter(|_| self.head.branch.is_none())).collect()
    }

    /// The remote-tracking refs that `gt` may delete along with a branch.
    pub(crate) fn tracking_refs(&self, repo: &Repo, request: &Request) -> Result<Vec<Ref>> {
        let Some(branch) = self.deleted_by(request) else { return Ok(Vec::new()) };
        let find = |remote| repo.find_ref(&format!("refs/remotes/{remote}/{branch}")).transpose();
        repo.remotes().into_iter().filter_map(find).collect()
    }

    fn deleted_by<'a>(&'a self, request: &'a Request) -> Option<&'a BranchName> {
        match request {
            Request::Delete { branch } => Some(branch),
            Request::Fold | Request::Rename { .. } => self.head.branch.as_ref(),
            _ => None,
        }
    }

    /// The branch that `request` switches to, unless `gt` alters a new name.
    fn destination<'a>(&'a self, request: &'a Request) -> Option<&'a BranchName> {
        match request {
            Request::Checkout { branch } => Some(branch),
            Request::Create { name, .. } | Request::Rename { name } => Some(name),
            Request::Fold => Some(&self.stack.parent(self.head.branch.as_ref()?)?.branch),
            _ => None,
        }
    }

    /// The paths that differ in a branch which `gt` may check out or rebase onto.
    fn paths_on_the_way(
        &self,
        repo: &Repo,
        request: &Request,
        rewrites: &[BranchName],
    ) -> Result<BTreeSet<RepoPath>> {
        let mut paths = BTreeSet::new();
        let parents = rewrites.iter().filter_map(|branch| Some(&self.stack.parent(branch)?.branch));
        let visited = rewrites.iter().chain(parents).chain(request.branches());
        for tip in BTreeSet::from_iter(visited.filter_map(|branch| self.tips.get(branch))) {
            let changes = repo.tree_changes(self.head.commit, Some(*tip))?;
            paths.extend(changes.into_iter().map(|change| change.path));
        }
        Ok(paths)
    }

    /// A request with nothing to do must leave no entry, or the next undo would pick that one.
    fn alters_the_stack(&self, request: &Request, rewrites: &[BranchName]) -> bool {
        let rebases = rewrites.iter().any(|branch| self.stack.needs_restack(branch));
        match request {
            Request::Checkout { .. } => false,
            Request::Restack { .. } => rebases,
            Request::Move { source, onto } => {
                rebases || self.stack.parent(source).is_none_or(|parent| parent.branch != *onto)
            }
            _ => true,
        }
    }

    /// Describes what an undo can't restore, and how to repair it.
    fn beyond_undo(&self, rewrites: &[BranchName]) -> String {
        if self.halt.is_some() {
            return "the halt: HEAD stays detached, with the files as they were; save what you need, and switch to a branch".to_owned();
        }
        let mut branches = Vec::from_iter(rewrites.iter().flat_map(|one| self.stack.upstack(one)));
        branches
            .sort_by_cached_key(|branch| (self.stack.downstack(branch).count(), branch.clone()));
        branches.dedup();
        let track = |branch| {
            Some(format!("gt track {branch} --parent {}", self.stack.parent(branch)?.branch))
        };
        match Vec::from_iter(branches.iter().filter_map(track)).join("; ") {
            commands if commands.is_empty() => "Graphite's record of the stack".to_owned(),
            commands => {
                format!("Graphite's record of the stack, which these put right: {commands}")
            }
        }
    }
}
