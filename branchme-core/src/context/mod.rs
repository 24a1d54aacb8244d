//! The state of a checkout, which `branch_status` returns and the automatic context describes.

mod block;
mod pull_request;

use std::sync::Arc;

use branchme_git::journal::{Entry, Journal};
use branchme_git::repo::{
    BaseBranch, CommitSummary, Divergence, Head, Paused, Status, StatusEntry, Upstream,
};
use camino::Utf8PathBuf;

pub(crate) use block::unavailable;
pub use pull_request::{PullRequestSummary, RelatedPullRequest};

use crate::fleet::{Overlap, overlaps_here};
use crate::{BranchName, Code, Effect, Error, ObjectId, Query, Repo, Result};

const RECENT_COMMITS: usize = 5;
/// The most unstaged changes that are listed by name.
pub(crate) const LISTED_CHANGES: usize = 20;

/// Reads the checkout's branch, upstream, changes and recent commits. It fetches nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BranchStatus {
    /// Also ask whether the second branch contains the first. Each name is looked up as a local
    /// branch, and then as a remote-tracking branch.
    pub ancestry: Option<(BranchName, BranchName)>,
    /// Also ask GitHub for the branch's open pull request, for 4 s at most.
    pub pull_request: bool,
    /// Also look for other worktrees that have changed the same paths. It reads each one's status.
    pub overlaps: bool,
}

/// The state of a checkout, as [`BranchStatus`] reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The worktree's root, or the Git directory where there is none.
    pub root: Utf8PathBuf,
    /// What is checked out.
    pub head: Head,
    /// Whether the branch is protected, which makes this checkout read-only.
    pub is_protected: bool,
    /// The worktree's own port, where there are other worktrees that a server could clash with.
    pub port: Option<u16>,
    /// The branch's upstream.
    pub upstream: Option<Upstream>,
    /// How far the branch is ahead of and behind its upstream, unless the upstream is gone.
    pub divergence: Option<Divergence>,
    /// The branch's base, and how far the branch is ahead of and behind it.
    pub base: Option<(BaseBranch, Divergence)>,
    /// The answer to [`BranchStatus::ancestry`].
    pub ancestry: Option<Ancestry>,
    /// The changes; `None` in a bare repository.
    pub status: Option<Arc<Status>>,
    /// The Git operations paused here.
    pub paused: Vec<Paused>,
    /// The answer to [`BranchStatus::overlaps`].
    pub overlaps: Vec<Overlap>,
    /// BranchMe's operations, in any worktree, whose process was killed before they finished.
    pub interrupted: Vec<Entry>,
    /// The GitHub repository, as `owner/repo`.
    pub github_repository: Option<String>,
    /// The open pull request of the branch.
    pub pull_request: RelatedPullRequest,
    /// Whether `BRANCHME_PR_AUTOFILL` is on; `None` if its value can't be read.
    pub autofill: Option<bool>,
    /// The newest commits.
    pub recent_commits: Vec<CommitSummary>,
}

/// Whether one branch contains another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ancestry {
    /// The branch that may be contained, and its commit.
    pub source: (BranchName, ObjectId),
    /// The branch that may contain it, and its commit.
    pub target: (BranchName, ObjectId),
    /// Whether `target` contains `source`.
    pub is_ancestor: bool,
}

impl BranchStatus {
    /// Also asks whether `target` contains `source`.
    #[must_use]
    pub fn with_ancestry(self, source: BranchName, target: BranchName) -> Self {
        Self { ancestry: Some((source, target)), ..self }
    }
}

impl Query for BranchStatus {
    const NAME: &'static str = "branch_status";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Fetch];
    type Answer = Context;

    fn effects(&self) -> Vec<Effect> {
        [Effect::Read].into_iter().chain(self.pull_request.then_some(Effect::Fetch)).collect()
    }

    fn read(&self, repo: &Repo) -> Result<Context> {
        let head = repo.head()?;
        let (github_repository, wait_for_pull_request) =
            pull_request::ask(repo, head.branch.as_ref(), self.pull_request);
        let upstream = head.branch.as_ref().and_then(|branch| repo.upstream(branch));
        let status = repo.root().is_ok().then(|| repo.quick_status()).transpose()?;
        let overlaps = status.clone().filter(|_| self.overlaps).map(|it| overlaps_here(repo, it));
        Ok(Context {
            root: repo.location().to_owned(),
            is_protected: repo.root().is_ok()
                && head.branch.iter().any(|it| repo.policy().protects(it)),
            port: Some(repo.ports())
                .filter(|all| all.len() > 1 && repo.root().is_ok())
                .and_then(|mut all| all.remove(repo.git_dir())),
            ancestry: self
                .ancestry
                .as_ref()
                .map(|(source, target)| ancestry(repo, source, target))
                .transpose()?,
            divergence: head
                .commit
                .map_or(Ok(None), |commit| repo.divergence_from(commit, upstream.as_ref()))?,
            upstream,
            // Damage elsewhere in the history must not hide the rest.
            base: base(repo, &head).unwrap_or_default(),
            overlaps: overlaps.and_then(Result::ok).unwrap_or_default(),
            status,
            paused: repo.paused()?,
            interrupted: Journal::of(repo).abandoned(),
            autofill: repo.autofills_pull_requests().ok(),
            recent_commits: head.commit.map_or(Ok(Vec::new()), |tip| recent_commits(repo, tip))?,
            head,
            github_repository,
            // This comes last, so that the lookup overlaps with the local reads.
            pull_request: wait_for_pull_request(),
        })
    }
}

impl Context {
    /// The edited, unmerged and untracked paths.
    pub fn unstaged(&self) -> impl Iterator<Item = &StatusEntry> {
        self.status
            .iter()
            .flat_map(|status| &status.entries)
            .filter(|entry| entry.is_unstaged() || entry.is_untracked())
    }
}

fn base(repo: &Repo, head: &Head) -> Result<Option<(BaseBranch, Divergence)>> {
    let (Some(_), Some(commit)) = (&head.branch, head.commit) else { return Ok(None) };
    let Some(base) = repo.lineage()?.base_of(head)? else { return Ok(None) };
    Ok(Some(repo.divergence(commit, base.tip).map(|by| (base, by))?))
}

fn ancestry(repo: &Repo, source: &BranchName, target: &BranchName) -> Result<Ancestry> {
    let resolve = |name: &BranchName| match repo.find_local_or_tracking(name)? {
        Some(found) => Ok((name.clone(), found.target)),
        None => Err(Error::new(
            Code::BranchNotFound,
            format_args!("there is no local or remote-tracking branch {name}"),
        )
        .with_fact("branch", name)),
    };
    let (source, target) = (resolve(source)?, resolve(target)?);
    Ok(Ancestry { is_ancestor: repo.is_ancestor(source.1, target.1)?, source, target })
}

fn recent_commits(repo: &Repo, tip: ObjectId) -> Result<Vec<CommitSummary>> {
    let mut commits = repo.recent_commits(tip, RECENT_COMMITS)?;
    for commit in &mut commits {
        commit.subject = repo.environment().hide_tokens(&commit.subject);
    }
    Ok(commits)
}
