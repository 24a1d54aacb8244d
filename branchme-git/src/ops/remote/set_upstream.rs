use crate::journal::Change;
use crate::repo::CHOSEN_UPSTREAM;
use crate::{
    BranchName, Code, Error, Fingerprint, Lock, NextStep, Operation, Plan, RemoteName, Repo,
    Result, Transaction, verify_that,
};

/// Sets or unsets the remote branch that a local one follows. Nothing is fetched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SetUpstream {
    /// The local branch.
    pub branch: BranchName,
    /// A remote-tracking branch such as `origin/main`; `None` to unset.
    pub upstream: Option<BranchName>,
    /// The [configuration](Repo::config_fingerprint) that the caller has seen.
    pub expected_config: Fingerprint,
}

/// A branch whose upstream is as asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UpstreamSet {
    /// The configuration's new fingerprint.
    pub configuration: Fingerprint,
    /// Whether it had an upstream before.
    pub had_upstream: bool,
}

type Values = Vec<(String, String)>;

fn is_tracking_key((name, _): &(String, String)) -> bool {
    name == "remote" || name == "merge"
}

/// The section of `branch`, and what it holds once it follows `upstream`.
pub fn with_upstream(
    repo: &Repo,
    branch: &BranchName,
    upstream: Option<(&RemoteName, &BranchName)>,
) -> Result<(String, Values)> {
    let section = format!("branch.{branch}");
    let present = repo.own_config()?.section(&section);
    let wanted: Values = upstream
        .iter()
        .flat_map(|(remote, branch)| {
            [("remote".into(), remote.to_string()), ("merge".into(), branch.full_ref())]
        })
        .collect();
    if present.iter().filter(|value| is_tracking_key(value)).eq(&wanted) {
        return Ok((section, present));
    }
    let rest = present.into_iter().filter(|it| !is_tracking_key(it) && it.0 != CHOSEN_UPSTREAM);
    Ok((section, rest.chain(wanted).collect()))
}

/// [`with_upstream`] where the caller has asked for that very upstream, so that a push may go there.
pub(crate) fn with_chosen_upstream(
    repo: &Repo,
    branch: &BranchName,
    upstream: Option<(&RemoteName, &BranchName)>,
) -> Result<(String, Values)> {
    let (section, mut values) = with_upstream(repo, branch, upstream)?;
    if let Some((remote, other)) = upstream.filter(|(_, other)| *other != branch) {
        let mark = (CHOSEN_UPSTREAM.to_owned(), format!("{remote}/{other}"));
        if !values.contains(&mark) {
            values.retain(|(name, _)| name != CHOSEN_UPSTREAM);
            values.push(mark);
        }
    }
    Ok((section, values))
}

impl SetUpstream {
    /// Has `branch` follow `upstream`, if the configuration is still `expected_config`.
    pub fn new(
        branch: BranchName,
        upstream: Option<BranchName>,
        expected_config: Fingerprint,
    ) -> Self {
        Self { branch, upstream, expected_config }
    }
}

/// The remote and its branch that `upstream` mirrors.
fn resolve(repo: &Repo, upstream: &BranchName) -> Result<(RemoteName, BranchName)> {
    let name = format!("refs/remotes/{upstream}");
    let refuse = |code, why: &str| {
        Error::new(code, format_args!("{upstream} {why}")).with_fact("branch", upstream)
    };
    let found = repo.find_ref(&name)?.ok_or_else(|| {
        refuse(Code::BranchNotFound, "is no remote-tracking branch here")
            .with_next_step(NextStep::FetchUpstream)
    })?;
    if found.alias_of.is_some() {
        return Err(refuse(Code::SymbolicRef, "is an alias of another branch"));
    }
    let under = |remote: &&str| {
        Some((
            remote.parse::<RemoteName>().ok()?,
            upstream
                .as_str()
                .strip_prefix(remote)?
                .strip_prefix('/')?
                .parse::<BranchName>()
                .ok()?,
        ))
    };
    match &repo.remotes().iter().filter_map(under).collect::<Vec<_>>()[..] {
        [(remote, branch)]
            if repo.tracking_ref(remote.as_str(), &branch.full_ref()) == Some(name) =>
        {
            Ok((remote.clone(), branch.clone()))
        }
        _ => Err(refuse(Code::UnsupportedConfiguration, "is not fetched by exactly one remote")
            .with_hint("Ask the user to check the remotes' names and fetch refspecs.")),
    }
}

impl Operation for SetUpstream {
    const NAME: &'static str = "set_upstream";
    /// The section, its new values, and whether it had an upstream.
    type Work = (String, Values, bool);
    type Outcome = UpstreamSet;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(&self.branch), Lock::Repository])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let branch = &self.branch;
        repo.config_fingerprint().require(
            self.expected_config,
            "the configuration",
            NextStep::ReadRemotes,
        )?;
        repo.require_branch(branch)?;
        let upstream =
            self.upstream.as_ref().map(|upstream| resolve(repo, upstream)).transpose()?;
        let (section, values) = with_chosen_upstream(
            repo,
            branch,
            upstream.as_ref().map(|(remote, branch)| (remote, branch)),
        )?;

        let own = repo.own_config()?;
        let mut had_upstream = false;
        for key in ["remote", "merge"].map(|name| format!("{section}.{name}")) {
            let count = repo.config().all(&key).count();
            if count > 1 || count != own.all(&key).count() {
                let message = format_args!(
                    "{key} is set more than once, or outside the repository's own configuration"
                );
                return Err(
                    Error::new(Code::UnsupportedConfiguration, message).with_fact("key", &key)
                );
            }
            had_upstream |= count > 0;
        }
        let summary = match &self.upstream {
            Some(upstream) => format!("have {branch} follow {upstream}"),
            None => format!("unset the upstream of {branch}"),
        };
        let change = Change::config(repo, section.clone(), values.clone())?;
        Ok(Plan::new(summary, (section, values, had_upstream)).touching([change]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (section, values, _): &mut Self::Work) -> Result<()> {
        tx.set_config(section, values)
    }

    fn verify(
        &self,
        repo: &Repo,
        (section, values, had_upstream): &Self::Work,
    ) -> Result<UpstreamSet> {
        verify_that(
            repo.own_config()?.section(section) == *values,
            format_args!("the upstream of {} is as asked", self.branch),
        )?;
        Ok(UpstreamSet { configuration: repo.config_fingerprint(), had_upstream: *had_upstream })
    }
}
