use branchme_git::{Plan, Transaction};
use branchme_github::{NewPullRequest, PullRequest};

use super::draft;
use super::edit::require_publishable;
use super::hub::{Hub, github_write, plan_write};
use crate::repo::{BaseBranch, Head, Lineage};
use crate::{BranchName, Code, Error, ObjectId, Operation, Repo, Result, text};

/// Opens a pull request for a branch that is pushed, or finds the one that is open. It never pushes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProposePullRequest {
    /// The local branch; by default the checkout's.
    pub head: Option<BranchName>,
    /// The branch to merge into; by default the head's base.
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
    fn find_base(&self, lineage: &Lineage<'_>, head: &Head, hub: &Hub) -> Result<BaseBranch> {
        if let Some(named) = &self.base {
            return lineage.require(named);
        }
        // A parent that is not pushed, or has all of the work, can't be the base of a pull request.
        let mut bases = lineage.bases(head)?;
        let mut base = bases.pop().or_else(|| lineage.trunk().cloned());
        for parent in bases.into_iter().rev().filter(|parent| parent.tracking.is_some()) {
            if !parent.contains(lineage.repo(), head.require_commit()?)? {
                base = Some(parent);
            }
        }
        let base = base.ok_or_else(|| {
            Error::new(Code::BranchNotFound, "there is no default branch")
                .with_hint("Pass baseBranch.")
        })?;
        Ok(if base.is_guess { as_on_github(base, lineage, hub)? } else { base })
    }

    fn head(&self, repo: &Repo) -> Result<Head> {
        let branch =
            self.head.clone().map_or_else(|| repo.head()?.require_branch().cloned(), Ok)?;
        Ok(Head::on(&branch, repo.require_branch(&branch)?))
    }

    /// Whether `base` is the default branch, or one that the head sits on.
    fn may_go_to(&self, repo: &Repo, base: &str) -> Result<bool> {
        let lineage = repo.lineage()?;
        let below = lineage.ancestors(&self.head(repo)?)?;
        Ok(below.iter().chain(lineage.trunk()).any(|it| it.branch.as_str() == base))
    }

    /// Fills in the defaults, and gives the head's commit.
    fn complete(&self, repo: &Repo, hub: &Hub) -> Result<(NewPullRequest, ObjectId)> {
        let (lineage, position) = (repo.lineage()?, self.head(repo)?);
        let (branch, commit) = (position.require_branch()?.clone(), position.require_commit()?);
        if let Some(number) = repo.pull_request_of(&branch) {
            return Err(Error::new(
                Code::PullRequestMismatch,
                format_args!("{branch} is a checkout of #{number}"),
            )
            .with_hint(format_args!(
                r#"Read that with pull_request_status {{"number":{number}}}."#
            )));
        }
        let known = self.find_base(&lineage, &position, hub)?;
        let base = known.branch.clone();
        let (head_repo, head) = hub.head_of(repo, &branch)?;
        if head == base && head_repo == *hub.repository() {
            return Err(Error::invalid(format_args!("{base} can't be both head and base"))
                .with_hint("Put the work on a branch of its own, with create_branch."));
        }
        // GitHub compares with its own copy, whatever the local one has or lacks.
        let known = known.on_its_remote().unwrap_or(known);
        let others = [vec![known.tip], lineage.fork(&position, &known)?.replaced].concat();
        let subjects = draft::subjects(repo, &others, commit)?;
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

/// The default branch as GitHub names it. What we know of `trunk` stands in if it isn't fetched.
fn as_on_github(mut trunk: BaseBranch, lineage: &Lineage<'_>, hub: &Hub) -> Result<BaseBranch> {
    let named = hub.read(hub.client.repository(hub.repository()))?.default_branch;
    let Some(named) = named.and_then(|name| name.parse().ok()) else { return Ok(trunk) };
    let fetched = lineage.find_on(None, &named)?;
    trunk.branch = named;
    Ok(fetched.unwrap_or(trunk))
}

/// The present name of `base`, if that was the default branch and GitHub has another now.
fn renamed_base(repo: &Repo, hub: &Hub, base: &str) -> Result<Option<String>> {
    let lineage = repo.lineage()?;
    let trunk = lineage.trunk().filter(|trunk| trunk.branch.as_str() == base);
    let now = trunk.map(|trunk| as_on_github(trunk.clone(), &lineage, hub)).transpose()?;
    Ok(now.map(|now| now.branch.to_string()).filter(|now| now != base))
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
        let (mut new, commit) = self.complete(repo, &hub)?;
        // This read comes first. Once it has succeeded, a 404 can't mean that the token can't see
        // the repository.
        let mut open = hub.read(open_ones(&hub, &new))?;
        // A stacked branch's pull request may have been opened, or retargeted, further down.
        if let ([pull], None) = (&open[..], &self.base)
            && self.may_go_to(repo, &pull.base.branch)?
        {
            new.base.clone_from(&pull.base.branch);
        }
        match require_pushed(&hub, &new, commit) {
            Err(missing) if missing.code() == Code::RemoteBranchNotFound && self.base.is_none() => {
                new.base = renamed_base(repo, &hub, &new.base)?.ok_or_else(|| {
                    missing.with_hint("That is this branch's base. If it has been merged, call sync_branches and push. Otherwise pass baseBranch.")
                })?;
            }
            pushed => pushed?,
        }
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
