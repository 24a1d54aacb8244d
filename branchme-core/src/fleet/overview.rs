use std::sync::Arc;

use branchme_git::RunningProcess;
use branchme_git::checkpoint::{Agent, Timelines};
use jiff::Timestamp;

use super::{BranchPullRequest, Conflict, Trunk, activity, conflicts, pull_requests};
use crate::ops::MergedInto;
use crate::repo::{
    BaseBranch, ChangeSize, Divergence, Head, Lineage, LongLived, Paused, Status, Upstream,
    Worktree,
};
use crate::{Code, Effect, Error, Query, Repo, Result};

/// Reads the state of every worktree, and predicts conflicts between them. It writes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorktreeOverview {
    /// Also ask GitHub for the branches' pull requests, for 4 s at most.
    pub pull_requests: bool,
}

/// The state of every worktree. A part that can't be read holds its error, and the rest is still
/// filled in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overview {
    /// The default branch, if there is one.
    pub trunk: Option<Trunk>,
    /// The main worktree, then the others by path.
    pub worktrees: Vec<Standing>,
    /// The work that would conflict, uncommitted changes included.
    pub conflicts: Vec<Conflict>,
    /// What could not be checked for conflicts, and why.
    pub gaps: Vec<String>,
    /// Why the pull requests are missing, if they were asked for.
    pub github_error: Option<Error>,
}

/// The state of one worktree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// The worktree, as `git worktree list` shows it.
    pub worktree: Worktree,
    /// Whether the call comes from it.
    pub is_current: bool,
    /// What is uncommitted in it.
    pub changes: Result<Changes>,
    /// How its commits relate to others.
    pub history: Result<History>,
    /// When it was last made, switched, committed to or edited.
    pub last_active: Option<Timestamp>,
    /// The other processes that work in it; `None` where the system doesn't tell.
    pub processes: Option<Vec<RunningProcess>>,
    /// The agent that last worked in it, by the checkpoints, and when.
    pub last_agent: Option<(Agent, Timestamp)>,
    /// Its own port.
    pub port: Option<u16>,
    /// The size of its commits since it left its base, unless they are merged.
    pub size: Option<ChangeSize>,
    /// Its branch's pull request.
    pub pull_request: Option<BranchPullRequest>,
}

/// What is uncommitted in a worktree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// The changed paths.
    pub status: Arc<Status>,
    /// The Git operations that are paused.
    pub paused: Vec<Paused>,
    last_active: Option<Timestamp>,
}

/// How a worktree's commits relate to others.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct History {
    /// The branch's upstream.
    pub upstream: Option<Upstream>,
    /// How far the branch is ahead of and behind its upstream, unless the upstream is gone.
    pub from_upstream: Option<Divergence>,
    /// How far the branch is ahead of and behind the default branch.
    pub from_trunk: Option<Divergence>,
    /// The branch's base. The default branch has none, nor has another long-lived one.
    pub base: Option<BaseBranch>,
    /// How far the branch is ahead of and behind its base.
    pub from_base: Option<Divergence>,
    /// Why the branch is long-lived or shared, if it is.
    pub long_lived: Option<LongLived>,
    /// Where the branch has been merged. It is always `None` for the default branch.
    pub merged: Option<MergedInto>,
}

impl Overview {
    /// The worktrees with each stacked branch right after its parent, and how deep each one is.
    pub fn as_tree(&self) -> Vec<(usize, &Standing)> {
        let all = &self.worktrees;
        let parent_of = |child: &Standing| {
            let base = child.history.as_ref().ok()?.base.as_ref()?;
            all.iter().position(|it| {
                let is_task = it.history.as_ref().is_ok_and(|history| history.base.is_some());
                is_task && it.worktree.head.branch.as_ref() == Some(base.local_name())
            })
        };
        let parents = Vec::from_iter(all.iter().map(parent_of));
        // The positions from the bottom of its stack up to it sort a child after its parent.
        let path = |position: usize| {
            let below = std::iter::successors(Some(position), |at| parents[*at]);
            let mut path = Vec::from_iter(below.take(all.len()));
            path.reverse();
            path
        };
        let mut paths = Vec::from_iter((0..all.len()).map(|position| (path(position), position)));
        paths.sort();
        paths.into_iter().map(|(path, position)| (path.len() - 1, &all[position])).collect()
    }

    /// Takes over what GitHub told an `earlier` overview, for a caller that asks it less often.
    pub fn keep_pull_requests_of(&mut self, earlier: Self) {
        self.github_error = earlier.github_error;
        for Standing { worktree, pull_request, .. } in earlier.worktrees {
            let same = self
                .worktrees
                .iter_mut()
                .find(|it| it.worktree.head.branch == worktree.head.branch);
            same.into_iter().for_each(|it| it.pull_request = pull_request.clone());
        }
    }

    /// Warnings about what is missing. A repository without GitHub, or without a token, gets no
    /// warning for that.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let is_worth_a_warning =
            |error: &&Error| !matches!(error.code(), Code::NotOnGithub | Code::NoToken);
        let github = self.github_error.iter().filter(is_worth_a_warning);
        (self.trunk.iter().filter_map(Trunk::warning))
            .chain(self.gaps.iter().cloned())
            .chain(github.map(|error| format!("pull requests are unavailable: {error}")))
    }
}

impl Query for WorktreeOverview {
    const NAME: &'static str = "worktree_overview";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Fetch];
    type Answer = Overview;

    fn effects(&self) -> Vec<Effect> {
        [Effect::Read].into_iter().chain(self.pull_requests.then_some(Effect::Fetch)).collect()
    }

    fn read(&self, repo: &Repo) -> Result<Overview> {
        let (lineage, worktrees) = (repo.lineage()?, repo.worktrees()?);
        let branches = worktrees.iter().filter_map(|worktree| worktree.head.branch.clone());
        let branches = branches.filter(|name| !lineage.is_trunk(name));
        let asking = self.pull_requests.then(|| pull_requests::ask(repo, branches.collect()));

        let mut worktrees = survey(&lineage, worktrees)?;
        add_details(&lineage, &mut worktrees);
        let mut gaps = Vec::new();
        let conflicts =
            conflicts::forecast(&lineage, &worktrees, &mut gaps).unwrap_or_else(|error| {
                gaps.push(format!("there is no forecast: {error}"));
                Vec::new()
            });
        gaps.truncate(20);
        repo.environment().cancel().check()?;

        let github_error = asking.map(|asking| asking?()).and_then(|found| {
            let mut found = match found {
                Ok(found) => found,
                Err(error) => return Some(error),
            };
            for Standing { worktree, pull_request, .. } in &mut worktrees {
                *pull_request = worktree.head.branch.as_ref().and_then(|name| found.remove(name));
            }
            None
        });
        Ok(Overview { trunk: lineage.trunk().cloned(), worktrees, conflicts, gaps, github_error })
    }
}

/// Adds what only the overview shows. A size that can't be read is left out.
fn add_details(lineage: &Lineage<'_>, standings: &mut [Standing]) {
    let repo = lineage.repo();
    let (ports, timelines) = (repo.ports(), Timelines::of(repo));
    let (mut sizes, mut changes) = (Vec::new(), Vec::new());
    for Standing { worktree, history, last_agent, port, size, .. } in standings {
        *port = ports.get(&worktree.git_dir).copied().filter(|_| !worktree.is_bare);
        let event = timelines.of_git_dir(repo, &worktree.git_dir).last_event();
        let event = event.filter(|(event, _)| event.agent.host.is_some());
        *last_agent = event.and_then(|(event, time)| Some((event.agent, time.try_into().ok()?)));

        let unmerged = history.as_ref().ok().filter(|history| history.merged.is_none());
        let fork = unmerged.and_then(|it| lineage.fork(&worktree.head, it.base.as_ref()?).ok());
        if let Some((from, to)) = fork.and_then(|fork| fork.real_point()).zip(worktree.head.commit)
        {
            sizes.push(size);
            changes.push([from, to]);
        }
    }
    for (size, found) in sizes.into_iter().zip(repo.change_sizes(&changes).unwrap_or_default()) {
        *size = Some(found);
    }
}

/// Reads the state of each worktree, without the [details](add_details) and the pull request.
pub(crate) fn survey(lineage: &Lineage<'_>, worktrees: Vec<Worktree>) -> Result<Vec<Standing>> {
    let repo = lineage.repo();
    // Processes are listed first, so that our own Git processes are not among them.
    let mut processes = activity::processes_in(&worktrees).map(Vec::into_iter);
    let changes = repo.within_each(
        &worktrees,
        |worktree| &worktree.path,
        |there, _| {
            let status = there.quick_status()?;
            let last_active = activity::in_checkout(there, &status)?;
            Ok(Changes { status, paused: there.paused()?, last_active })
        },
    );
    let standing = |(worktree, changes): (Worktree, Result<Changes>)| {
        repo.environment().cancel().check()?;
        let changes = if worktree.is_bare { Ok(Changes::default()) } else { changes };
        let in_checkout = changes.as_ref().ok().and_then(|changes| changes.last_active);
        Ok(Standing {
            is_current: worktree.git_dir == repo.git_dir(),
            history: history(lineage, &worktree),
            last_active: activity::on_head(repo, &worktree.head).ok().flatten().max(in_checkout),
            processes: processes.as_mut().and_then(Iterator::next),
            last_agent: None,
            port: None,
            size: None,
            pull_request: None,
            changes,
            worktree,
        })
    };
    worktrees.into_iter().zip(changes).map(standing).collect()
}

fn history(lineage: &Lineage<'_>, worktree: &Worktree) -> Result<History> {
    let repo = lineage.repo();
    let Head { branch, commit, .. } = &worktree.head;
    let Some(head) = *commit else {
        return match branch.is_none() && !worktree.is_bare {
            true => Err(Error::new(Code::GitFailed, "its HEAD is corrupt")),
            false => Ok(History::default()),
        };
    };
    let upstream = branch.as_ref().and_then(|branch| repo.upstream(branch));
    let base = lineage.base_of(&worktree.head)?;
    let distance = |to: Option<&BaseBranch>| to.map(|to| repo.divergence(head, to.tip)).transpose();
    Ok(History {
        from_upstream: repo.divergence_from(head, upstream.as_ref())?,
        from_trunk: distance(lineage.trunk())?,
        from_base: distance(base.as_ref())?,
        long_lived: branch.as_ref().map(|branch| lineage.long_lived(branch)).transpose()?.flatten(),
        merged: lineage.merged(&worktree.head)?,
        upstream,
        base,
    })
}
