use branchme_git::{Plan, Transaction};
use branchme_github::{NewPullRequest, PullRequest};

use super::draft;
use super::edit::require_publishable;
use super::hub::{Hub, github_write, plan_write};
use crate::{BranchName, Code, Error, ObjectId, Operation, Repo, Result, text};

/// Opens a pull request for a branch that is pushed, or finds the one that is open. It never pushes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProposePullRequest {
    /// The local branch; by default the checkout's.
    pub head: Option<BranchName>,
    /// The branch to merge into; by default the default branch.
    pub base: Option<BranchName>,
    /// The title; by default the newest commit's subject.
    pub title: Option<String>,
    /// The description; by default a list of the commits.
    pub body: Option<String>,
    /// Whether it is a draft.
    pub is_draft: bool,
}

/// An open pull request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenedPullRequest {
    /// The pull request.
    pub pull_request: PullRequest,
    /// Whether this call opened it. One that was open already is left untouched.
    pub is_new: bool,
}

impl ProposePullRequest {
    /// Fills in the defaults, and gives the head's commit.
    fn complete(&self, repo: &Repo, hub: &Hub) -> Result<(NewPullRequest, ObjectId)> {
        let branch =
            self.head.clone().map_or_else(|| repo.head()?.require_branch().cloned(), Ok)?;
        let base =
            self.base.clone().map_or_else(|| repo.default_branch(), |base| Ok(Some(base)))?;
        let base = base.ok_or_else(|| {
            Error::new(Code::BranchNotFound, "there is no default branch")
                .with_hint("Pass baseBranch.")
        })?;
        let (head_repo, head) = hub.head_of(repo, &branch)?;
        if head == base && head_repo == *hub.repository() {
            return Err(Error::invalid(format_args!("{base} can't be both head and base"))
                .with_hint("Put the work on a branch of its own, with create_branch."));
        }
        // A default branch that was never checked out exists only as a remote-tracking branch.
        let unchecked = self.base.is_none() && repo.find_branch(&base)?.is_none();
        let mirror =
            repo.default_remote().and_then(|name| repo.tracking_ref(name, &base.full_ref()));
        let mirror =
            mirror.filter(|_| unchecked).map(|name| repo.find_ref(&name)).transpose()?.flatten();
        let commit = repo.require_branch(&branch)?;
        let base_commit =
            mirror.map_or_else(|| repo.require_branch(&base), |found| Ok(found.target))?;

        // If the local base is behind the remote's, the commits that it lacks would be listed as
        // ours.
        let fetched = repo
            .upstream(&base)
            .map(|upstream| repo.find_ref(&upstream.tracking_ref))
            .transpose()?
            .flatten();
        let subjects =
            draft::subjects(repo, fetched.map_or(base_commit, |found| found.target), commit)?;
        let new = NewPullRequest {
            head_repo,
            head: head.to_string(),
            base: base.to_string(),
            title: self
                .title
                .as_ref()
                .map_or_else(|| draft::title(&subjects, &branch), |title| title.trim().to_owned()),
            body: self.body.clone().unwrap_or_else(|| draft::body(&subjects)),
            draft: self.is_draft,
        };
        Ok((new, commit))
    }
}

async fn open_ones(hub: &Hub, new: &NewPullRequest) -> branchme_github::Result<Vec<PullRequest>> {
    let found =
        hub.client.find_pull_requests(hub.repository(), &new.head_repo, &new.head, true, None);
    Ok(found.await?.pull_requests.unwrap_or_default())
}

/// The one open pull request, if it is the one that was asked for.
fn matching(
    mut open: Vec<PullRequest>,
    new: &NewPullRequest,
    commit: ObjectId,
) -> Result<Option<PullRequest>> {
    let numbers = text::enumerate(open.iter().map(|pull| format!("#{}", pull.number)), open.len());
    let why = match &open[..] {
        [_, _, ..] => format!("{} has several open pull requests: {numbers}", new.head),
        [pull] if pull.base.branch != new.base => format!(
            "{numbers} is open for {} into {}, not {}",
            new.head, pull.base.branch, new.base
        ),
        [pull] if pull.head.sha != commit.to_string() => format!(
            "{numbers} is still at {}, not at the pushed {commit}; GitHub may be lagging",
            pull.head.sha
        ),
        _ => return Ok(open.pop()),
    };
    Err(Error::new(Code::PullRequestMismatch, why)
        .with_fact("numbers", Vec::from_iter(open.iter().map(|pull| pull.number))))
}

fn require_pushed(hub: &Hub, new: &NewPullRequest, commit: ObjectId) -> Result<()> {
    let tip = |repo, branch: &str| match hub.read(hub.client.branch_tip(repo, branch)) {
        Err(error) if error.code() == Code::GithubNotFound => Ok(None),
        tip => tip.map(Some),
    };
    let NewPullRequest { head_repo, head, base, .. } = new;
    let why = match tip(head_repo, head)? {
        None => format!("{head_repo} has no branch {head}"),
        Some(tip) if tip != commit.to_string() => {
            format!("{head} is at {tip} on GitHub and at {commit} here")
        }
        Some(_) if tip(hub.repository(), base)?.is_some() => return Ok(()),
        Some(_) => {
            return Err(Error::new(
                Code::RemoteBranchNotFound,
                format_args!("{} has no branch {base}", hub.repository()),
            ));
        }
    };
    Err(Error::new(Code::NotPushed, why).with_fact("branch", head))
}

impl Operation for ProposePullRequest {
    github_write!("pull_request", (NewPullRequest, ObjectId) => OpenedPullRequest);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        require_publishable(repo, self.title.as_deref(), self.body.as_deref())?;
        let hub = Hub::connect(repo)?;
        let (new, commit) = self.complete(repo, &hub)?;
        // This read comes first. Once it has succeeded, a 404 can't mean that the token can't see
        // the repository.
        let mut open = hub.read(open_ones(&hub, &new))?;
        require_pushed(&hub, &new, commit)?;
        let has_caught_up =
            |open: &Vec<PullRequest>| open.iter().all(|pull| pull.head.sha == commit.to_string());
        if !has_caught_up(&open) {
            open = hub.settled(|| hub.read(open_ones(&hub, &new)), has_caught_up)?;
        }
        Ok(match matching(open, &new, commit)? {
            Some(pull_request) => {
                let summary =
                    format!("leave the open pull request #{} as it is", pull_request.number);
                Plan::new(
                    summary,
                    (hub, (new, commit), Some(OpenedPullRequest { pull_request, is_new: false })),
                )
            }
            None => {
                let summary = format!(
                    "open a pull request on {} from {} into {}: {}",
                    hub.repository(),
                    new.head,
                    new.base,
                    text::quoted(&new.title)
                );
                plan_write(summary, (hub, (new, commit), None))
            }
        })
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, (new, commit), outcome): &mut Self::Work,
    ) -> Result<()> {
        if outcome.is_some() {
            return Ok(());
        }
        let look = || matching(hub.ignore_cancellation(open_ones(hub, new))?, new, *commit);
        *outcome =
            Some(match hub.write(hub.client.create_pull_request(hub.repository(), new), look) {
                Ok((pull_request, _)) => OpenedPullRequest { pull_request, is_new: true },
                // Someone else may have opened it meanwhile.
                Err(refusal) if refusal.code() == Code::GithubRejected => OpenedPullRequest {
                    pull_request: look().ok().flatten().ok_or(refusal)?,
                    is_new: false,
                },
                Err(failure) => return Err(failure),
            });
        Ok(())
    }
}
