//! The commits in a branch that are not its own, and that a rebase must not copy.

use crate::repo::{BaseRecord, BranchCopy, Head, Lineage};
use crate::{ObjectId, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct Omitted {
    /// The last of the commits that the branch is to be rid of.
    pub old: Vec<ObjectId>,
    /// The tips of its base, whose commits it may have merged and can merge again.
    pub inherited: Vec<ObjectId>,
    /// What to record of its base afterwards.
    pub record: Option<BaseRecord>,
}

impl Omitted {
    /// For a rebase of the branch at `head` onto the branch `onto`.
    pub(super) fn find(lineage: &Lineage<'_>, head: &Head, onto: &BranchCopy) -> Result<Self> {
        let (repo, branch, commit) =
            (lineage.repo(), head.require_branch()?, head.require_commit()?);
        let base = lineage.base_of(head)?;
        let mirrors =
            lineage.own_copies(branch)?.into_iter().map(|(at, it)| repo.mirror_of(&at, &it));
        if mirrors.into_iter().any(|mirror| mirror == onto.full_ref()) {
            let inherited = base.iter().flat_map(|base| base.copies()).map(|copy| copy.tip);
            return Ok(Self { inherited: inherited.collect(), ..Self::default() });
        }
        let target = lineage.find(&onto.name)?.filter(|target| !target.is_called(branch));
        let (Some(base), Some(target)) = (base, target) else { return Ok(Self::default()) };

        let mut old = lineage.merged_back(head)?;
        // An older copy of the target may lack what has replaced them.
        let is_newest = target.newest().iter().any(|copy| copy.tip == onto.tip);
        if is_newest {
            old.extend(lineage.fork(head, &target)?.replaced);
        }
        old.extend(lineage.merged_part(commit, onto.tip)?);
        let is_moved = target.branch != base.branch && !lineage.sits_on(&target, branch)?;
        // A task's commits come along when it is left, since the branch builds on them.
        if is_moved && lineage.long_lived_by_name(&base.branch).is_some() {
            let published = base.tracking.as_ref().map_or(base.tip, |copy| copy.tip);
            old.extend(repo.merge_base(commit, published)?);
        }
        let mut omitted = Self::default();
        for commit in old {
            omitted.old.extend((!repo.is_ancestor(commit, onto.tip)?).then_some(commit));
        }
        if is_moved || is_newest && target.branch == base.branch {
            let record = lineage.record(&target, Some(onto.tip))?;
            omitted.record = Some(record).filter(|it| is_moved || lineage.is_news(branch, it));
        }
        Ok(omitted)
    }
}
