//! What has happened to a branch, where neither its commits nor its log would show it.

use super::record::with_value;
use crate::journal::Change;
use crate::repo::Repo;
use crate::{BranchName, ObjectId, Result, Transaction};

/// A commit that a branch's section of the Git configuration names. Without it, a merge is as
/// Git would make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// The branch's tip when it was last squashed into another.
    Squashed,
    /// The tip of the pull request's ref that it follows, as last fetched into it or synced.
    Reviewed,
}

impl Mark {
    fn name(self) -> &'static str {
        match self {
            Self::Squashed => "branchmesquashed",
            Self::Reviewed => "branchmereviewed",
        }
    }

    /// The marked commit, if `branch` still has it at `head`.
    pub fn find(
        self,
        repo: &Repo,
        branch: &BranchName,
        head: ObjectId,
    ) -> Result<Option<ObjectId>> {
        let value = repo.config().get(&format!("branch.{branch}.{}", self.name()));
        let Some(commit) = value.and_then(|it| it.parse().ok()) else { return Ok(None) };
        Ok((repo.has_commit(commit)? && repo.is_ancestor(commit, head)?).then_some(commit))
    }

    /// A branch's section, given its present `values`, once this marks `commit`.
    pub(crate) fn put_in(
        self,
        values: Vec<(String, String)>,
        commit: ObjectId,
    ) -> Vec<(String, String)> {
        with_value(values, self.name(), commit.to_string())
    }

    /// Marks `commit` of `branch`.
    pub fn set(
        self,
        tx: &mut Transaction<'_>,
        branch: &BranchName,
        commit: ObjectId,
    ) -> Result<()> {
        let section = format!("branch.{branch}");
        let key = format!("{section}.{}", self.name());
        let values = self.put_in(tx.repo().own_config()?.section(&section), commit);
        tx.record(vec![Change::config(tx.repo(), section, values)?])?;
        tx.set_config_value(&key, &commit.to_string())
    }
}
