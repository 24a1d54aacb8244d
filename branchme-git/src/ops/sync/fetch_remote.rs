use std::collections::BTreeSet;

use walkdir::WalkDir;

use super::RefUpdate;
use crate::{
    Code, Effect, Error, Lock, NextStep, Operation, Plan, RemoteName, Repo, Result, Transaction,
    finished,
};

/// Fetches all branches of a remote into its tracking refs, all or none: no tags or submodules.
/// It also learns whether the remote has another default branch now.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FetchRemote {
    /// The remote; `None` for the default one.
    pub remote: Option<RemoteName>,
    /// Whether to delete the tracking refs of branches that the remote no longer has.
    pub prune: bool,
}

/// A remote, as just fetched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteFetched {
    /// The remote.
    pub remote: RemoteName,
    /// The refspec that it was fetched with.
    pub refspec: String,
    /// The tracking refs that moved.
    pub updates: Vec<RefUpdate>,
    /// What Git said. It is untrusted text.
    pub output: String,
}

impl FetchRemote {
    /// Fetches `remote`, or the default one.
    pub fn new(remote: Option<RemoteName>, prune: bool) -> Self {
        Self { remote, prune }
    }
}

impl Operation for FetchRemote {
    const NAME: &'static str = "fetch_remote";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];
    type Work = Option<RemoteFetched>;
    type Outcome = RemoteFetched;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::remote(&repo.require_remote(self.remote.as_ref())?)])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let remote = repo.require_remote(self.remote.as_ref())?;
        if let Some(other) = repo
            .remotes()
            .into_iter()
            .find(|other| *other != remote.as_str() && remote.overlaps(other))
        {
            let message = format_args!("remotes {remote} and {other} share tracking refs");
            return Err(Error::new(Code::UnsupportedConfiguration, message)
                .with_next_step(NextStep::FetchOneBranch));
        }
        require_no_aliases(repo, &remote)?;
        Ok(Plan::new(
            format_args!(
                "fetch {remote}{}",
                if self.prune { " and prune its tracking refs" } else { "" }
            ),
            None,
        ))
    }

    fn apply(&self, tx: &mut Transaction<'_>, work: &mut Self::Work) -> Result<()> {
        let remote = tx.repo().require_remote(self.remote.as_ref())?;
        let folder = remote.tracking_folder();
        let refspec = format!("+refs/heads/*:{folder}*");
        // A branch called HEAD would be written through the alias of that name.
        let refspecs = [refspec.clone(), "^refs/heads/HEAD".to_owned()];
        let options = ["--atomic", if self.prune { "--prune" } else { "--no-prune" }];
        let mut updates = if self.prune { tx.prune_clashes(&remote)? } else { Vec::new() };
        let (fetched, output) =
            tx.fetch(&remote, &options, &refspecs, |repo| repo.refs(&folder))?;
        updates.extend(fetched);
        if let Err(error) = tx.refresh(&remote, &BTreeSet::new()) {
            tx.cancel().check()?;
            tx.warn(format_args!("{remote} did not say which its default branch is: {error}"));
        }
        *work = Some(RemoteFetched { remote, refspec, updates, output });
        Ok(())
    }

    fn verify(&self, _: &Repo, work: &Self::Work) -> Result<RemoteFetched> {
        finished(work)
    }
}

/// A fetch writes through an alias or a link, and so could move a local branch.
fn require_no_aliases(repo: &Repo, remote: &RemoteName) -> Result<()> {
    let folder = remote.tracking_folder();
    let is_harmless =
        |name: &str, target: &str| name == format!("{folder}HEAD") && target.starts_with(&folder);
    let listed = repo.refs(&folder)?.into_iter().filter(|found| {
        found.alias_of.as_ref().is_some_and(|target| !is_harmless(&found.name, target))
    });
    let mut aliases: Vec<String> = listed.map(|found| found.name).collect();
    // No listing shows an alias that leads nowhere.
    for file in WalkDir::new(repo.common_dir().join(folder.trim_end_matches('/')))
        .follow_root_links(false)
        .into_iter()
        .flatten()
    {
        let name = crate::RepoPath::below(repo.common_dir(), file.path())
            .map(|name| name.to_string())
            .unwrap_or_default();
        let content = std::fs::read_to_string(file.path()).unwrap_or_default();
        if file.path_is_symlink()
            || content.strip_prefix("ref:").is_some_and(|target| !is_harmless(&name, target.trim()))
        {
            aliases.extend((!aliases.contains(&name)).then_some(name));
        }
    }
    if aliases.is_empty() {
        return Ok(());
    }
    Err(Error::about_paths(Code::SymbolicRef, "tracking refs are aliases of other refs", aliases)
        .with_hint("Ask the user to delete them."))
}
