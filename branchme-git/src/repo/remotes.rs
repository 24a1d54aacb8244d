use super::Repo;
use crate::{BranchName, Code, Error, ObjectId, RemoteName, Result};

/// Which way a remote is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To read from it.
    Fetch,
    /// To write to it.
    Push,
}

impl Repo {
    /// The remote that the caller named, or else the [default one](Self::default_remote).
    pub fn require_remote(&self, named: Option<&RemoteName>) -> Result<RemoteName> {
        let remotes = self.remotes();
        match named.map(RemoteName::as_str).or_else(|| self.default_remote()) {
            Some(name) if remotes.contains(name) => name.parse(),
            name => {
                let name = name.unwrap_or("origin");
                Err(Error::new(Code::RemoteNotFound, format_args!("there is no remote {name}"))
                    .with_fact("remote", name)
                    .with_fact("remotes", Vec::from_iter(remotes.iter().take(25))))
            }
        }
    }

    /// The remote that `branch` is pushed to, chosen as Git chooses it.
    pub fn push_remote(&self, branch: &BranchName) -> Result<RemoteName> {
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".into(),
            format!("branch.{branch}.remote"),
        ];
        match keys.iter().find_map(|key| self.config.get(key)) {
            None => self.require_remote(None),
            Some(name) => self.configured_remote(name).ok_or_else(|| no_remote_upstream(branch)),
        }
    }

    /// The remote that a branch's setting means. A URL stands for the remote that has it, if any does.
    fn configured_remote(&self, value: &str) -> Option<RemoteName> {
        let remotes = self.remotes();
        let has_url = |name: &&str| self.config.get(&format!("remote.{name}.url")) == Some(value);
        match remotes.get(value).copied().or_else(|| remotes.iter().copied().find(has_url)) {
            Some(name) => name.parse().ok(),
            None => RemoteName::of_url(value),
        }
    }

    /// What `branch` follows if that is no branch, as `refs/pull/7/head` is not. It has no tracking ref.
    pub fn untracked_upstream(&self, branch: &BranchName) -> Option<(RemoteName, String)> {
        let remote =
            self.configured_remote(self.config.get(&format!("branch.{branch}.remote"))?)?;
        let name = self.config.all(&format!("branch.{branch}.merge")).next()?;
        let is_untracked = name.starts_with("refs/") && !name.starts_with("refs/heads/");
        is_untracked.then(|| (remote, name.to_owned()))
    }

    /// The remote, and the branch on it, that `branch` follows.
    pub(crate) fn require_remote_upstream(
        &self,
        branch: &BranchName,
    ) -> Result<(RemoteName, BranchName)> {
        self.remote_upstream(branch).ok_or_else(|| no_remote_upstream(branch))
    }

    /// What `branch` follows, if that is a branch of a remote. Unlike
    /// [`Self::upstream`], it needs no refspec that maps it.
    pub fn remote_upstream(&self, branch: &BranchName) -> Option<(RemoteName, BranchName)> {
        let remote =
            self.configured_remote(self.config.get(&format!("branch.{branch}.remote"))?)?;
        let merge = self.config.all(&format!("branch.{branch}.merge")).next()?;
        Some((remote, merge.strip_prefix("refs/heads/").unwrap_or(merge).parse().ok()?))
    }

    /// The remote and the branch on it that a name such as `origin/fix` spells.
    pub fn split_remote(&self, name: &BranchName) -> Option<(RemoteName, BranchName)> {
        // The longest name of a remote wins, and it sorts last.
        self.remotes().into_iter().rev().find_map(|remote| {
            let branch = name.as_str().strip_prefix(remote)?.strip_prefix('/')?;
            remote.parse().ok().zip(branch.parse().ok())
        })
    }

    /// The remotes that had `branch` when they were last fetched.
    pub fn remotes_with(&self, branch: &BranchName) -> Result<Vec<RemoteName>> {
        let mut holders = Vec::new();
        for remote in self.remotes().into_iter().filter_map(|remote| remote.parse().ok()) {
            holders.extend(self.find_ref(&self.mirror_of(&remote, branch))?.map(|_| remote));
        }
        Ok(holders)
    }

    /// The remote whose `branch` a new local one would follow, and its commit there.
    ///
    /// Of several remotes `checkout.defaultRemote` chooses, as for Git. Without it they must agree.
    pub fn remote_namesake(&self, branch: &BranchName) -> Result<Option<(RemoteName, ObjectId)>> {
        let mut found = Vec::new();
        for remote in self.remotes_with(branch)? {
            found.extend(
                self.find_ref(&self.mirror_of(&remote, branch))?.map(|it| (remote, it.target)),
            );
        }
        let called = |name| found.iter().find(|(remote, _)| Some(remote.as_str()) == name).cloned();
        if let Some(chosen) = called(self.config.get("checkout.defaultRemote")) {
            return Ok(Some(chosen));
        }
        match &found[..] {
            [(first, commit), rest @ ..]
                if let Some((other, _)) = rest.iter().find(|it| it.1 != *commit) =>
            {
                let message =
                    format_args!("{first} and {other} each have their own branch {branch}");
                Err(Error::invalid(message)
                    .with_hint(format_args!("Name one of them, such as {first}/{branch}."))
                    .with_fact("candidate", format!("{first}/{branch}")))
            }
            _ => Ok(called(self.default_remote()).or_else(|| found.first().cloned())),
        }
    }

    /// The branch that `remote`'s `HEAD` was last seen on.
    pub(crate) fn remote_default_branch(&self, remote: &RemoteName) -> Result<Option<BranchName>> {
        let folder = remote.tracking_folder();
        let target = self.find_ref(&format!("{folder}HEAD"))?.and_then(|head| head.alias_of);
        Ok(target.and_then(|name| name.strip_prefix(&folder)?.parse().ok()))
    }

    /// The ref here that mirrors `branch` of `remote`. It is always under `refs/remotes/`,
    /// whatever the configured refspecs say.
    pub fn mirror_of(&self, remote: &RemoteName, branch: &BranchName) -> String {
        let configured = self.tracking_ref(remote.as_str(), &branch.full_ref());
        configured
            .filter(|name| name.starts_with("refs/remotes/"))
            .unwrap_or_else(|| format!("{}{branch}", remote.tracking_folder()))
    }

    /// The URLs that Git uses for `remote`, after `insteadOf` and `pushInsteadOf`. They may hold credentials.
    pub fn remote_urls(&self, remote: &str, direction: Direction) -> Vec<String> {
        let configured =
            |name: &str| Vec::from_iter(self.config.all(&format!("remote.{remote}.{name}")));
        let plainly = |urls: Vec<&str>| {
            urls.iter()
                .map(|url| self.rewrite(url, ".insteadof").unwrap_or_else(|| url.to_string()))
                .collect()
        };
        let (mut urls, push_urls) = (configured("url"), configured("pushurl"));
        urls.extend(RemoteName::of_url(remote).filter(|_| urls.is_empty()).map(|_| remote));
        let for_pushing: Vec<_> =
            urls.iter().filter_map(|url| self.rewrite(url, ".pushinsteadof")).collect();
        match direction {
            Direction::Push if !push_urls.is_empty() => plainly(push_urls),
            Direction::Push if !for_pushing.is_empty() => for_pushing,
            _ => plainly(urls),
        }
    }

    /// Applies the longest matching rule whose key ends in `rule`; of equals, the first.
    fn rewrite(&self, url: &str, rule: &str) -> Option<String> {
        let rules = self.config.entries().filter_map(|(key, prefix)| {
            Some((key.strip_prefix("url.")?.strip_suffix(rule)?, url.strip_prefix(prefix)?))
        });
        rules.min_by_key(|(_, rest)| rest.len()).map(|(base, rest)| format!("{base}{rest}"))
    }
}

fn no_remote_upstream(branch: &BranchName) -> Error {
    Error::new(Code::NoUpstream, format_args!("branch {branch} follows no branch of a remote"))
        .with_fact("branch", branch)
}
