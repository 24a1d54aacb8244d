//! Differences come from Git's plumbing: `git diff` reads display settings, and writes the index
//! even when told to take no optional lock.

use super::excerpt::{Excerpt, Limit, Window};
use super::plumbing::{git, limited_to};
use crate::process::Command;
use crate::repo::{LfsStore, records};
use crate::{
    Code, Error, LiteralPath, ObjectId, Query, Repo, RepoPath, Result, Revision, secrets, text,
};

/// Shows the first 1,000 lines or 32 KiB of a difference. Untracked files are left out, and a
/// rename is a deletion and an addition.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GitDiff {
    /// What is compared.
    pub scope: DiffScope,
    /// How it is written.
    pub format: DiffFormat,
    /// Only these files and folders; empty for all.
    pub paths: Vec<LiteralPath>,
}

/// The two sides of a difference.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum DiffScope {
    /// The index and the working tree.
    #[default]
    Unstaged,
    /// `HEAD` and the index.
    Staged,
    /// Two commits.
    Range {
        /// The old side.
        base: Revision,
        /// The new side.
        target: Revision,
        /// Whether the old side is instead where the two forked.
        from_merge_base: bool,
    },
}

/// How a difference is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiffFormat {
    /// A unified diff.
    Patch {
        /// The unchanged lines around each change.
        context: u8,
    },
    /// The number of changed lines in each file.
    Stat,
    /// A letter and a path for each file.
    NameStatus,
}

impl Default for DiffFormat {
    fn default() -> Self {
        Self::Patch { context: 3 }
    }
}

/// What [`GitDiff`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The commits of a [`DiffScope::Range`].
    pub comparison: Option<Comparison>,
    /// The difference; empty if there is none.
    pub diff: Excerpt,
    /// If an unstaged or staged difference is empty, the paths that match nothing in the index.
    pub unmatched: Vec<LiteralPath>,
}

/// The commits that a range stood for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The base.
    pub base: ObjectId,
    /// The new side.
    pub target: ObjectId,
    /// The old side: the base, or the merge base.
    pub from: ObjectId,
}

impl GitDiff {
    /// The patch of all paths in `scope`.
    pub fn new(scope: DiffScope) -> Self {
        Self { scope, ..Self::default() }
    }
}

impl Query for GitDiff {
    const NAME: &'static str = "git_diff";
    type Answer = Difference;

    fn read(&self, repo: &Repo) -> Result<Difference> {
        let (format, paths) = (self.format, &self.paths[..]);
        let mut comparison = None;
        let diff = match &self.scope {
            DiffScope::Unstaged if format == DiffFormat::NameStatus => unstaged_names(repo, paths)?,
            DiffScope::Unstaged => {
                repo.root()?;
                let store = LfsStore::new(repo)?;
                run(repo, store.apply(git(repo, ["diff-files"])), format, paths)?
            }
            DiffScope::Staged => {
                repo.root()?;
                let head = repo.head()?.commit.unwrap_or_else(|| repo.empty_tree()).to_string();
                run(repo, git(repo, ["diff-index", "--cached", &head]), format, paths)?
            }
            DiffScope::Range { base, target, from_merge_base } => {
                let (base, target) = (base.resolve(repo)?, target.resolve(repo)?);
                let from = if *from_merge_base { merge_base(repo, base, target)? } else { base };
                comparison = Some(Comparison { base, target, from });
                between(repo, [from, target], format, paths)?
            }
        };
        let mut unmatched = Vec::new();
        if diff.total_bytes == 0 && comparison.is_none() && !paths.is_empty() {
            let index = repo.index()?;
            let is_unmatched =
                |filter: &&LiteralPath| !index.keys().any(|path| filter.covers(path));
            unmatched.extend(paths.iter().filter(is_unmatched).cloned());
        }
        Ok(Difference { comparison, diff, unmatched })
    }
}

/// The difference between two commits or trees.
pub(super) fn between(
    repo: &Repo,
    sides: [ObjectId; 2],
    format: DiffFormat,
    paths: &[LiteralPath],
) -> Result<Excerpt> {
    run(
        repo,
        git(repo, ["diff-tree", "-r"]).args(sides.map(|side| side.to_string())),
        format,
        paths,
    )
}

fn run(repo: &Repo, diff: Command, format: DiffFormat, paths: &[LiteralPath]) -> Result<Excerpt> {
    let diff = diff
        .config("core.abbrev=auto")
        .config("core.bigFileThreshold=512m")
        .config("core.quotePath=false")
        .config("diff.suppressBlankEmpty=false")
        .args(["--no-ext-diff", "--no-textconv", "--no-color", "--no-renames"])
        .args(["--diff-algorithm=myers", "--indent-heuristic", "--ita-invisible-in-index"])
        .args(["--ignore-submodules=none", "--submodule=short"])
        .arg(match format {
            DiffFormat::Patch { context } => format!("--unified={context}"),
            DiffFormat::Stat => "--stat=100,70".to_owned(),
            DiffFormat::NameStatus => "--name-status".to_owned(),
        });
    let mut window = Window::default();
    let keep = |piece: &[u8]| {
        window.push(piece);
        Ok(())
    };
    limited_to(diff, paths).stream(keep)?.success()?;
    Ok(window.finish(secrets::redact_patch, Limit::PREVIEW, repo.environment()))
}

/// `diff-files --name-status` also names files that were only touched; the status reads them.
fn unstaged_names(repo: &Repo, paths: &[LiteralPath]) -> Result<Excerpt> {
    let status = repo.exact_status()?;
    let mut changes = Vec::<(&RepoPath, char)>::new();
    for entry in status.entries.iter().filter(|entry| entry.is_unstaged()) {
        match (entry.worktree, &entry.original_path) {
            _ if entry.is_conflict() => changes.push((&entry.path, 'U')),
            ('R', Some(original)) => changes.extend([(original, 'D'), (&entry.path, 'A')]),
            (letter, _) => changes.push((&entry.path, letter)),
        }
    }
    changes.retain(|(path, _)| paths.is_empty() || paths.iter().any(|filter| filter.covers(path)));
    changes.sort_unstable();
    let mut window = Window::default();
    for (path, letter) in changes {
        window.push(format!("{letter}\t{path}\n").as_bytes());
    }
    Ok(window.finish(text::redact, Limit::PREVIEW, repo.environment()))
}

fn merge_base(repo: &Repo, base: ObjectId, target: ObjectId) -> Result<ObjectId> {
    let found =
        git(repo, ["merge-base", "--all", &base.to_string(), &target.to_string()]).output()?;
    found.answer()?;
    match records(&found.stdout, b'\n').collect::<Vec<_>>()[..] {
        [only] => ObjectId::from_git(only),
        ref bases => Err(Error::new(
            Code::UnusableCommit,
            format_args!("{base} and {target} have {} merge bases, not one", bases.len()),
        )
        .with_hint("Leave out mergeBase, and pass the commit to compare with as baseRef.")),
    }
}
