use camino::Utf8PathBuf;

use crate::policy::matches_glob;
use crate::repo::{BranchKind, Divergence, Ref, Upstream};
use crate::{BranchName, ObjectId, Query, Repo, Result};

const PAGE: usize = 200;

/// Lists branches, 200 to a page, sorted by full name. Nothing is fetched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListBranches {
    /// Only this kind; `None` for both.
    pub kind: Option<BranchKind>,
    /// Only short names that match one of these globs; empty for all.
    pub patterns: Vec<String>,
    /// The [`BranchPage::next`] of the page before.
    pub after: Option<String>,
}

/// One page of branches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchPage {
    /// The branches.
    pub branches: Vec<Branch>,
    /// How many more follow.
    pub omitted: usize,
    /// The cursor of the next page.
    pub next: Option<String>,
}

/// A local or remote-tracking branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// Its short name, such as `main` or `origin/main`.
    pub name: String,
    /// Its full name.
    pub full_ref: String,
    /// Where it lives.
    pub kind: BranchKind,
    /// Its commit.
    pub head: ObjectId,
    /// Whether this checkout is on it.
    pub is_current: bool,
    /// What it follows.
    pub upstream: Option<Upstream>,
    /// How it differs from its upstream, unless that is gone.
    pub divergence: Option<Divergence>,
    /// The ref that it is an alias of.
    pub alias_of: Option<String>,
    /// The worktrees that have it checked out.
    pub worktrees: Vec<Utf8PathBuf>,
}

impl Query for ListBranches {
    const NAME: &'static str = "list_branches";
    type Answer = BranchPage;

    fn read(&self, repo: &Repo) -> Result<BranchPage> {
        let mut refs = Vec::new();
        for (kind, folder) in
            [(BranchKind::Local, "refs/heads/"), (BranchKind::RemoteTracking, "refs/remotes/")]
        {
            if self.kind.is_none_or(|wanted| wanted == kind) {
                refs.extend(
                    repo.refs(folder)?
                        .into_iter()
                        .filter(|found| self.selects(found))
                        .map(|found| (kind, found)),
                );
            }
        }
        let omitted = refs.len().saturating_sub(PAGE);
        refs.truncate(PAGE);

        let worktrees = repo.worktrees()?;
        let describe = |(kind, found): (BranchKind, Ref)| {
            let local = BranchName::from_ref(&found.name);
            let upstream = local.as_ref().and_then(|branch| repo.upstream(branch));
            let holders: Vec<_> = worktrees
                .iter()
                .filter(|worktree| local.is_some() && worktree.head.branch == local)
                .collect();
            Ok(Branch {
                name: found.short_name().to_owned(),
                kind,
                head: found.target,
                is_current: holders.iter().any(|worktree| worktree.git_dir == repo.git_dir()),
                divergence: repo.divergence_from(found.target, upstream.as_ref())?,
                upstream,
                worktrees: holders.iter().map(|worktree| worktree.path.clone()).collect(),
                full_ref: found.name,
                alias_of: found.alias_of,
            })
        };
        let branches: Vec<Branch> = refs.into_iter().map(describe).collect::<Result<_>>()?;
        let next = branches.last().filter(|_| omitted > 0).map(|last| last.full_ref.clone());
        Ok(BranchPage { branches, omitted, next })
    }
}

impl ListBranches {
    fn selects(&self, found: &Ref) -> bool {
        self.after.as_ref().is_none_or(|after| found.name > *after)
            && (self.patterns.is_empty()
                || self.patterns.iter().any(|glob| matches_glob(glob, found.short_name())))
    }
}
