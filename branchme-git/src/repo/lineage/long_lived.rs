//! Which branches outlive a task, and are shared with others.

use std::fmt;
use std::rc::Rc;

use super::trunk::USUAL_NAMES;
use super::{BaseBranch, BranchCopy, Lineage};
use crate::repo::Config;
use crate::{BranchName, Code, Error, Result};

/// The names of long-lived branches, besides those of trunks.
const OTHER_NAMES: [&str; 7] =
    ["stable", "staging", "production", "prod", "release", "preprod", "gh-pages"];
const RELEASE_FOLDERS: [&str; 2] = ["release/", "releases/"];

/// Why a branch is not one task's. No push moves it from another name, and no clean-up deletes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LongLived {
    /// It is the trunk.
    Trunk,
    /// The policy protects it.
    Protected,
    /// It has a name such as `develop`, `stable`, `release/2.0` or `3.1.x`.
    UsualName,
    /// It has only ever followed this remote-tracking branch, which still exists.
    Follows(BranchName),
}

/// Completes "the branch …".
impl fmt::Display for LongLived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trunk => f.write_str("is the default branch"),
            Self::Protected => f.write_str("is protected"),
            Self::UsualName => f.write_str("is long-lived"),
            Self::Follows(copy) => write!(f, "only follows {copy}, which still exists"),
        }
    }
}

impl LongLived {
    /// The refusal to delete `branch` for this reason.
    pub fn refusal(&self, branch: &BranchName) -> Error {
        let code = match self {
            Self::Trunk => Code::DefaultBranch,
            Self::Protected => Code::ProtectedBranch,
            Self::UsualName | Self::Follows(_) => Code::SharedBranch,
        };
        Error::new(code, format_args!("branch {branch} {self}")).with_fact("branch", branch)
    }
}

fn has_usual_name(branch: &BranchName) -> bool {
    let name = branch.as_str();
    let version = name.strip_prefix("release-").or(name.strip_prefix('v')).unwrap_or(name);
    let version = version.strip_suffix("-stable").unwrap_or(version);
    let is_number = |part: &str| part == "x" || part.parse::<u16>().is_ok();
    USUAL_NAMES.contains(&name)
        || OTHER_NAMES.contains(&name)
        || RELEASE_FOLDERS.iter().any(|folder| name.starts_with(folder))
        || version.contains('.') && version.split('.').all(is_number)
}

impl Lineage<'_> {
    /// Why `branch` is long-lived or shared, if it is.
    pub fn long_lived(&self, branch: &BranchName) -> Result<Option<LongLived>> {
        match self.long_lived_by_name(branch) {
            None => Ok(self.followed_copy(branch)?.map(|copy| LongLived::Follows(copy.name))),
            found => Ok(found),
        }
    }

    /// What the name alone says, here or on a remote. Such a branch has no base unless it is given one.
    pub fn long_lived_by_name(&self, branch: &BranchName) -> Option<LongLived> {
        if self.is_trunk(branch) {
            Some(LongLived::Trunk)
        } else if self.repo.policy().protects(branch) {
            Some(LongLived::Protected)
        } else {
            has_usual_name(branch).then_some(LongLived::UsualName)
        }
    }

    /// The remote's copy of `branch`, if the branch has never held work of this clone's.
    fn followed_copy(&self, branch: &BranchName) -> Result<Option<BranchCopy>> {
        let repo = self.repo;
        let keeps_logs = repo.config().get("core.logAllRefUpdates").and_then(Config::parse_bool);
        let follows_another = repo.remote_upstream(branch).is_some_and(|(_, it)| it != *branch);
        if keeps_logs == Some(false) || follows_another || repo.base_record(branch).is_some() {
            return Ok(None);
        }
        // Most branches have no copy, and that is cheaper to learn than their history.
        if repo.remotes_with(branch)?.is_empty() && repo.remote_upstream(branch).is_none() {
            return Ok(None);
        }
        let log = self.reflog(&branch.full_ref())?;
        if log.commits().next().is_some() {
            return Ok(None);
        }
        let Some(BaseBranch { local: Some(ours), tracking: Some(theirs), .. }) =
            self.find_on(None, branch)?
        else {
            return Ok(None);
        };
        let their_log = self.reflog(&theirs.full_ref())?;
        let is_follower = match self.trunk() {
            // A branch that we published is ours, unless it only marks a commit of the trunk.
            Some(trunk) if their_log.shows_a_push() => {
                log.creation().is_some() && repo.is_on_line(ours.tip, trunk.tip)?
            }
            _ => their_log.has_been_at(ours.tip) || repo.is_ancestor(ours.tip, theirs.tip)?,
        };
        Ok(is_follower.then_some(theirs))
    }

    /// The branches besides the trunk whose names make them long-lived, here or on its remote.
    pub(super) fn long_lived_bases(&self) -> Result<Rc<[BaseBranch]>> {
        if let Some(known) = &*self.long_lived_bases.borrow() {
            return Ok(known.clone());
        }
        let remote = self.trunk().and_then(|trunk| trunk.remote.as_ref());
        let mut names = std::collections::BTreeSet::new();
        for folder in
            remote.map(|it| it.tracking_folder()).into_iter().chain(["refs/heads/".into()])
        {
            let refs = self.repo.refs(&folder)?;
            let short = refs.iter().filter_map(|found| found.name.strip_prefix(&folder));
            names.extend(short.filter_map(|name| name.parse::<BranchName>().ok()));
        }
        names
            .retain(|name| !matches!(self.long_lived_by_name(name), None | Some(LongLived::Trunk)));
        let found = names.iter().filter_map(|name| self.find_on(None, name).transpose());
        let found = found.collect::<Result<Rc<[_]>>>()?;
        Ok(self.long_lived_bases.borrow_mut().insert(found).clone())
    }
}
