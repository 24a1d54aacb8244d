use branchme_git::repo::{Worktree, records};
use branchme_git::{
    AbsolutePath, Lock, Operation, Plan, Query, Repo, RepoPath, Result, State, Toolset,
    Transaction, text,
};
use camino::Utf8PathBuf;
use serde::Serialize;
use walkdir::WalkDir;

use super::enter::UseWorktree;
use crate::RemoveWorktree;
use crate::layout::{GIT_DIR, Layout, linked_worktrees};

/// Looks for problems in a layout. It changes nothing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Diagnose;

/// Makes the missing links, and prunes the worktrees whose folder is gone, unless that would lose
/// work.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Repair;

/// The problems of a layout, as they were before any repair. A worktree is named by its path below
/// the root.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Findings {
    /// Shared files that are not linked.
    pub missing_links: Vec<WorktreeFiles>,
    /// Real files that are in a link's way.
    pub conflicts: Vec<WorktreeFiles>,
    /// Worktrees with a detached `HEAD`.
    pub detached: Vec<DetachedWorktree>,
    /// Worktrees whose folder is gone.
    pub prunable: Vec<String>,
    /// Folders that Git has lost track of, as after a rename. They are never pruned.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub unlinked: Vec<Utf8PathBuf>,
    /// What was repaired, unless the call only diagnosed.
    pub fixed: Option<Repairs>,
    #[serde(skip)]
    root: Utf8PathBuf,
}

/// Some files of one worktree.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct WorktreeFiles {
    /// The worktree's path below the layout's root.
    pub worktree: String,
    /// The files' paths in that worktree.
    pub files: Vec<RepoPath>,
}

/// A worktree whose `HEAD` is detached.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct DetachedWorktree {
    /// The worktree's path below the layout's root.
    pub worktree: String,
    /// How many of its commits are on no local or remote branch.
    pub unpushed: usize,
}

/// What [`Repair`] did.
#[derive(Clone, Copy, Debug, Default, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Repairs {
    /// How many links it made.
    pub linked: usize,
    /// How many worktrees it pruned.
    pub pruned: usize,
}

impl Findings {
    /// One line for each finding, and then one for the repairs.
    pub fn lines(&self) -> Vec<String> {
        let files = |WorktreeFiles { worktree, files }: &WorktreeFiles, what: &str| {
            format!("{worktree}: {what}: {}", text::enumerate(files.iter().take(5), files.len()))
        };
        let mut lines =
            Vec::from_iter(self.missing_links.iter().map(|found| files(found, "not linked")));
        lines.extend(
            self.conflicts.iter().map(|found| files(found, "a real file is in a link's way")),
        );
        lines.extend(self.detached.iter().map(|DetachedWorktree { worktree, unpushed }| {
            format!("{worktree}: detached, with {} on no branch", text::count(*unpushed, "commit"))
        }));
        lines
            .extend(self.prunable.iter().map(|worktree| format!("{worktree}: its folder is gone")));
        lines.extend(self.unlinked.iter().map(|folder| {
            format!("{folder}: Git has lost track of it; run git worktree repair with that path")
        }));
        let fixed = self.fixed.filter(|fixed| fixed.linked + fixed.pruned > 0);
        lines.extend(fixed.map(|Repairs { linked, pruned }| {
            format!(
                "Made {} and pruned {}.",
                text::count(linked, "link"),
                text::count(pruned, "worktree")
            )
        }));
        lines
    }
}

impl Query for Diagnose {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    type Answer = Findings;

    fn read(&self, repo: &Repo) -> Result<Findings> {
        let layout = Layout::require_valid(repo)?;
        let mut findings = Findings { root: layout.root.clone(), ..Findings::default() };
        for found in linked_worktrees(repo)? {
            let worktree = layout.name_of(&found);
            if let Some(commit) = found.head.commit.filter(|_| found.is_detached()) {
                let own = repo.git([
                    "rev-list",
                    &commit.to_string(),
                    "--not",
                    "--branches",
                    "--remotes",
                    "--",
                ]);
                let unpushed = records(&own.read()?, b'\n').count();
                findings.detached.push(DetachedWorktree { worktree: worktree.clone(), unpushed });
            }
            let Ok(links) =
                repo.within(&found.path, |there| Ok(layout.shared_env().inspect(there)))
            else {
                match found
                    .path
                    .exists()
                    .then(|| found.path.clone())
                    .or_else(|| folder_of(&layout, &found))
                {
                    Some(folder) => findings.unlinked.push(folder),
                    None => findings.prunable.push(worktree),
                }
                continue;
            };
            let listed = |files: Vec<_>| {
                (!files.is_empty()).then(|| WorktreeFiles { worktree: worktree.clone(), files })
            };
            findings.missing_links.extend(listed(links.linked));
            findings.conflicts.extend(listed(links.conflicts));
        }
        Ok(findings)
    }
}

/// The folder below the root that still links to `worktree`'s entry.
fn folder_of(layout: &Layout, worktree: &Worktree) -> Option<Utf8PathBuf> {
    let entry = format!("/worktrees/{}", worktree.git_dir.file_name()?);
    let mut folders = WalkDir::new(&layout.root)
        .min_depth(1)
        .into_iter()
        .filter_entry(|found| found.file_type().is_dir() && found.file_name() != GIT_DIR);
    while let Some(folder) = folders.next() {
        let Ok(folder) = folder else { continue };
        match std::fs::read_to_string(folder.path().join(".git")) {
            Ok(link) if link.trim_end().ends_with(&entry) => {
                return folder.into_path().try_into().ok();
            }
            Ok(_) => folders.skip_current_dir(),
            Err(_) => {}
        }
    }
    None
}

impl Findings {
    fn removal_of(&self, name: &str) -> Result<RemoveWorktree> {
        Ok(RemoveWorktree::new(AbsolutePath::new(self.root.join(name))?).drop_missing(true))
    }
}

impl Operation for Repair {
    const NAME: &'static str = super::TOOL;
    const TOOLSET: Toolset = Toolset::Bare;
    type Work = Findings;
    type Outcome = Findings;

    /// Locks only the worktrees that it repairs, so that it doesn't wait for agents that work in
    /// others.
    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let Findings { missing_links, prunable, root, .. } = Diagnose.read(repo)?;
        let mut locks = Vec::from_iter(
            missing_links.iter().map(|found| Lock::Worktree(root.join(&found.worktree))),
        );
        for name in prunable {
            locks.extend(RemoveWorktree::new(AbsolutePath::new(root.join(name))?).locks(repo)?);
        }
        Ok(locks)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Findings>> {
        let findings = Diagnose.read(repo)?;
        let [linking, pruning] = [findings.missing_links.len(), findings.prunable.len()]
            .map(|worktrees| text::count(worktrees, "worktree"));
        let summary = format_args!("link shared files into {linking} and prune {pruning}");
        let mut plan = Plan::new(summary, findings.clone());
        for name in &findings.prunable {
            let removal = findings.removal_of(name)?;
            // A removal that is refused becomes a warning, so that the rest is still repaired.
            if removal.effects().into_iter().all(|effect| repo.policy().allows(effect))
                && let Ok(planned) = removal.plan(repo)
            {
                plan = plan.with_step(&removal, &planned)?;
            }
        }
        Ok(plan)
    }

    fn apply(&self, tx: &mut Transaction<'_>, findings: &mut Findings) -> Result<()> {
        let mut fixed = Repairs::default();
        for WorktreeFiles { worktree, .. } in &findings.missing_links {
            let mut link = UseWorktree::new(findings.root.join(worktree));
            link.must_link = true;
            fixed.linked += tx.compose(&link)?.provisioned.links.linked.len();
        }
        for name in &findings.prunable {
            match tx.compose(&findings.removal_of(name)?) {
                Ok(_) => fixed.pruned += 1,
                Err(error) if error.state() == State::Unchanged => {
                    tx.warn(format_args!("{name} was not pruned: {error}"))
                }
                Err(error) => return Err(error),
            }
        }
        findings.fixed = Some(fixed);
        Ok(())
    }

    /// Each step has verified itself.
    fn verify(&self, _: &Repo, findings: &Findings) -> Result<Findings> {
        branchme_git::finished(&findings.fixed).map(|_| findings.clone())
    }
}
