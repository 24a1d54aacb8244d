use std::{fmt, fs};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::{Repo, records};
use crate::{BranchName, IoContext, ObjectId, Result};

/// A Git operation that has stopped half way in a worktree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Paused {
    /// A merge.
    Merge,
    /// A rebase, or `git am`.
    Rebase,
    /// A cherry-pick.
    CherryPick,
    /// A revert.
    Revert,
    /// A series of cherry-picks or reverts.
    Sequencer,
}

impl fmt::Display for Paused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Sequencer => "sequencer",
        })
    }
}

impl Repo {
    /// The operations paused here. `AUTO_MERGE` and `REBASE_HEAD` outlive theirs, and don't count.
    pub fn paused(&self) -> Result<Vec<Paused>> {
        let has_file = |name: &str| self.git_dir.join(name).exists();
        let has_pseudo_ref = |name: &str| match self.uses_ref_files() {
            true => Ok(has_file(name)),
            // Git would also take a branch or tag of that name, and say so.
            false => {
                let found =
                    self.git(["rev-parse", "--quiet", "--verify", "--symbolic-full-name", name]);
                found
                    .output()
                    .map(|found| found.is_success() && !found.stdout.starts_with(b"refs/"))
            }
        };
        let signs = [
            (Paused::Merge, has_file("MERGE_HEAD")),
            (Paused::Rebase, has_file("rebase-merge") || has_file("rebase-apply")),
            (Paused::CherryPick, has_pseudo_ref("CHERRY_PICK_HEAD")?),
            (Paused::Revert, has_pseudo_ref("REVERT_HEAD")?),
            (Paused::Sequencer, has_file("sequencer")),
        ];
        Ok(signs.into_iter().filter_map(|(paused, is_seen)| is_seen.then_some(paused)).collect())
    }

    /// Whether a rebase is under way that began at `from`, and goes `onto` that commit if one is
    /// given. One that was killed before it wrote these down counts too.
    pub fn is_rebasing(&self, from: ObjectId, onto: Option<ObjectId>) -> bool {
        let folder = self.git_dir.join("rebase-merge");
        let agrees = |name: &str, commit: ObjectId| {
            let noted = fs::read_to_string(folder.join(name)).unwrap_or_default();
            noted.is_empty() || noted.trim_end() == commit.to_string()
        };
        folder.exists() && agrees("orig-head", from) && onto.is_none_or(|onto| agrees("onto", onto))
    }

    /// The branch that is checked out here, or else being rebased or bisected.
    pub(crate) fn working_branch(&self) -> Option<BranchName> {
        self.head().ok()?.branch.or_else(|| reserved_branches(&self.git_dir).into_iter().next())
    }

    /// Whether a bisect is under way here.
    pub fn is_bisecting(&self) -> bool {
        self.git_dir.join("BISECT_START").exists()
    }

    /// The commits that the paused merge is bringing in.
    pub(crate) fn merge_heads(&self) -> Result<Vec<ObjectId>> {
        let path = self.git_dir.join("MERGE_HEAD");
        if !path.exists() {
            return Ok(Vec::new());
        }
        records(&fs::read(&path).doing("read", &path)?, b'\n').map(ObjectId::from_git).collect()
    }

    pub(crate) fn uses_ref_files(&self) -> bool {
        self.config.get("extensions.refStorage").is_none_or(|format| format == "files")
    }
}

/// The branches that a rebase or bisect in `git_dir` will move or return to, while its
/// worktree looks detached.
pub(super) fn reserved_branches(git_dir: &Utf8Path) -> Vec<BranchName> {
    let read = |name: &str| fs::read_to_string(git_dir.join(name)).unwrap_or_default();
    let mut refs = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"]
        .map(read)
        .to_vec();
    refs.extend(read("BISECT_START").lines().map(|name| format!("refs/heads/{name}")));
    refs.iter().flat_map(|text| text.lines()).filter_map(BranchName::from_ref).collect()
}
