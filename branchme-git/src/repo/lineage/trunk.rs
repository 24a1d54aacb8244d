//! Which branch is the trunk, and which remote's copy of it counts.

use super::{BaseBranch, Lineage};
use crate::repo::Repo;
use crate::{BranchName, RemoteName, Result};

const SETTING: &str = "branchme.trunk";
/// The names that a trunk usually has, likeliest first.
pub(super) const USUAL_NAMES: [&str; 6] =
    ["main", "master", "trunk", "develop", "development", "dev"];
/// The names that a trunk is renamed from.
const FORMER_NAMES: [&str; 3] = ["main", "master", "trunk"];

impl BaseBranch {
    /// What the user should know if this trunk is a guess or has another name here, and the cure.
    pub fn doubt(&self) -> Option<(String, String)> {
        let (branch, local) = (&self.branch, self.local_name());
        match &self.remote {
            Some(remote) if self.is_guess => Some((
                format!("it is a guess that {branch} is the trunk"),
                format!("git remote set-head {remote} --auto"),
            )),
            None if self.is_guess => Some((
                format!("it is a guess that {branch} is the trunk"),
                format!("git config {SETTING} <the trunk's name>"),
            )),
            Some(remote) if local != branch => Some((
                format!("the trunk is {branch} on {remote}, and still {local} here"),
                format!(
                    "git branch --move {local} {branch} && git branch --set-upstream-to={remote}/{branch} {branch}"
                ),
            )),
            _ => None,
        }
    }

    /// [`Self::doubt`] as one warning.
    pub fn warning(&self) -> Option<String> {
        self.doubt().map(|(cause, cure)| format!("{cause}; to settle that, run: {cure}"))
    }
}

impl Repo {
    /// The trunk that the user has named, which nothing overrules.
    pub(crate) fn configured_trunk(&self) -> Option<BranchName> {
        self.config.get(SETTING)?.parse().ok()
    }
}

impl Lineage<'_> {
    pub(super) fn find_trunk(&self) -> Result<Option<BaseBranch>> {
        let repo = self.repo;
        if let Some(named) = repo.config.get(SETTING) {
            // A mistyped name must not give way to another branch, into which work would be pruned.
            let Ok(named) = named.parse() else { return Ok(None) };
            return self.assemble(&named, Some(&named), self.trunk_remote(&named)?);
        }
        let Some((name, is_guess)) = self.first_name()? else { return Ok(None) };
        // A fork's own `HEAD` may be older than that of the remote which counts.
        let remote = self.trunk_remote(&name)?;
        let stated =
            remote.as_ref().map(|it| repo.remote_default_branch(it)).transpose()?.flatten();
        let trunk = self.trunk_called(stated.as_ref().unwrap_or(&name), remote)?;
        Ok(trunk.map(|trunk| BaseBranch { is_guess: is_guess && stated.is_none(), ..trunk }))
    }

    /// The trunk's name by the best evidence short of the setting, and whether it is a guess.
    fn first_name(&self) -> Result<Option<(BranchName, bool)>> {
        let repo = self.repo;
        let remotes = self.likely_remotes();
        for remote in &remotes {
            if let Some(stated) = repo.remote_default_branch(remote)? {
                return Ok(Some((stated, false)));
            }
        }
        let bare_head = match repo.is_bare() {
            true => Repo::open_git_dir(repo.common_dir(), repo.environment())?.head()?.branch,
            false => None,
        };
        let own_default = repo.own_config()?.get("init.defaultBranch").map(str::parse);
        for stated in bare_head.into_iter().chain(own_default.and_then(Result::ok)) {
            if repo.find_branch(&stated)?.is_some() {
                return Ok(Some((stated, false)));
            }
        }
        match self.by_usual_name(remotes.first())? {
            None => {
                let main = repo.worktrees_where(|root| root == repo.main_worktree().path)?;
                Ok(main.into_iter().next().and_then(|main| Some((main.head.branch?, true))))
            }
            found => Ok(found),
        }
    }

    fn by_usual_name(&self, remote: Option<&RemoteName>) -> Result<Option<(BranchName, bool)>> {
        let repo = self.repo;
        let names = repo.config().get("init.defaultBranch").into_iter().chain(USUAL_NAMES);
        let names = Vec::from_iter(names.filter_map(|name| name.parse::<BranchName>().ok()));
        let mut published = Vec::new();
        for (name, remote) in names.iter().flat_map(|name| Some(name).zip(remote)) {
            published.extend(repo.find_ref(&repo.mirror_of(remote, name))?.map(|it| (name, it)));
        }
        if let [(name, first), rivals @ ..] = &published[..] {
            let is_guess = rivals.iter().try_fold(false, |any, (_, rival)| {
                Result::<_>::Ok(any || !repo.is_ancestor(rival.target, first.target)?)
            })?;
            return Ok(Some(((*name).clone(), is_guess)));
        }
        for name in names {
            if repo.find_branch(&name)?.is_some() {
                return Ok(Some((name, false)));
            }
        }
        Ok(None)
    }

    /// The remotes that may have the trunk, likeliest first.
    fn likely_remotes(&self) -> Vec<RemoteName> {
        let (repo, all) = (self.repo, self.repo.remotes());
        let usual = self.chosen_remote().into_iter().chain(repo.default_remote());
        let others = all.iter().copied().filter(|_| repo.default_remote().is_none());
        let names = usual.chain(all.get("upstream").copied()).chain(others);
        names.filter_map(|name| name.parse().ok()).collect()
    }

    /// The remote that `gh repo set-default` has marked.
    fn chosen_remote(&self) -> Option<&str> {
        let config = self.repo.config();
        let is_chosen =
            |name: &&str| config.get(&format!("remote.{name}.gh-resolved")) == Some("base");
        self.repo.remotes().into_iter().find(is_chosen)
    }

    /// The remote whose copy of the trunk `name` counts.
    fn trunk_remote(&self, name: &BranchName) -> Result<Option<RemoteName>> {
        let repo = self.repo;
        if let Some(chosen) = self.chosen_remote().and_then(|chosen| chosen.parse().ok()) {
            return Ok(Some(chosen));
        }
        let followed = repo.remote_upstream(name).map(|(remote, _)| remote);
        let Some(usual) = followed.or_else(|| self.likely_remotes().into_iter().next()) else {
            return Ok(None);
        };
        // A fork's trunk only trails that of `upstream`. One with commits of its own is a project.
        let parent = repo.remotes().get("upstream").and_then(|name| name.parse().ok());
        if let Some(parent) = parent.filter(|parent: &RemoteName| *parent != usual)
            && repo.default_remote() == Some(usual.as_str())
            && let Some(ours) = repo.find_ref(&repo.mirror_of(&usual, name))?
        {
            let name = repo.remote_default_branch(&parent)?.unwrap_or_else(|| name.clone());
            if let Some(theirs) = repo.find_ref(&repo.mirror_of(&parent, &name))?
                && repo.is_ancestor(ours.target, theirs.target)?
            {
                return Ok(Some(parent));
            }
        }
        Ok(Some(usual))
    }

    fn trunk_called(
        &self,
        name: &BranchName,
        remote: Option<RemoteName>,
    ) -> Result<Option<BaseBranch>> {
        let mut local = name.clone();
        if self.repo.find_branch(name)?.is_none() {
            for former in FORMER_NAMES.iter().filter_map(|former| former.parse().ok()) {
                let follows_it = self.repo.remote_upstream(&former).is_some_and(|it| it.1 == *name);
                if follows_it || self.is_former_trunk(&former, remote.as_ref())? {
                    local = former;
                }
            }
        }
        self.assemble(name, Some(&local), remote)
    }

    /// Whether `branch` has a trunk's name, and follows a branch that `remote` no longer has.
    pub(super) fn is_former_trunk(
        &self,
        branch: &BranchName,
        remote: Option<&RemoteName>,
    ) -> Result<bool> {
        let repo = self.repo;
        match repo.remote_upstream(branch).filter(|_| FORMER_NAMES.contains(&branch.as_str())) {
            Some((followed, name)) if Some(&followed) == remote => {
                Ok(repo.find_ref(&repo.mirror_of(&followed, &name))?.is_none())
            }
            _ => Ok(false),
        }
    }
}
