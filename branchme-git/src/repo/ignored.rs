//! Which ignored files a build or an install makes again, and which may be someone's only copy.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use bstr::ByteSlice;
use camino::Utf8Path;
use gix::glob::{Pattern, pattern::Case, wildmatch};
use walkdir::WalkDir;

use super::{Repo, Status};
use crate::{RepoPath, Result};

/// What well-known tools make again. `build`, `dist` and `vendor` are not here, since people
/// keep other things under those names.
const WELL_KNOWN: &[&str] = &[
    "*.egg-info",
    "*.pyc",
    "*.tsbuildinfo",
    ".DS_Store",
    ".angular",
    ".dart_tool",
    ".eslintcache",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".zig-cache",
    "Thumbs.db",
    "__pycache__",
    "bower_components",
    "node_modules",
];

/// A folder with one of these is a cache, or a Python environment.
const TAGS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// A worktree's ignored files and folders. A folder's path ends in `/`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ignored {
    /// What a build or an install makes again. It may lie inside a precious folder.
    pub disposable: BTreeSet<RepoPath>,
    /// All the rest.
    pub precious: BTreeSet<RepoPath>,
}

/// The ignored files that may be someone's only copy.
#[derive(Default)]
pub(crate) struct Precious {
    /// Files and links.
    pub files: Vec<RepoPath>,
    /// The folders that hold too much to look through. Nothing in them is listed.
    pub crowded: Vec<RepoPath>,
    /// The folders that can't be listed.
    pub unreadable: Vec<RepoPath>,
    /// The folders with a `.git` of their own.
    pub repositories: Vec<RepoPath>,
}

impl Precious {
    pub(crate) fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
        self.crowded.extend(other.crowded);
        self.unreadable.extend(other.unreadable);
        self.repositories.extend(other.repositories);
    }
}

impl Repo {
    /// Sorts the ignored paths of `checkouts`: this worktree and any of its submodules, each with
    /// its [full status](Self::full_status).
    pub fn sort_ignored<'a>(
        &self,
        checkouts: impl IntoIterator<Item = (&'a Repo, &'a Status)>,
    ) -> Result<Ignored> {
        let (rules, mut sorted) = (Rules::of(self)?, Ignored::default());
        for (checkout, status) in checkouts {
            if !status.ignored.is_empty() {
                rules.sort(checkout, status, &mut sorted)?;
            }
        }
        Ok(sorted)
    }

    /// Those of the `ignored` paths that neither are disposable nor lie in a disposable folder.
    /// Unlike [`Self::sort_ignored`], it looks into no folder.
    pub(crate) fn not_disposable<'a>(&self, ignored: &'a [RepoPath]) -> Result<Vec<&'a RepoPath>> {
        Ok(Rules::of(self)?.not_disposable(ignored))
    }

    /// The precious files among and below the `ignored` paths. It gives up on a folder once it has
    /// seen `most` entries in it.
    pub(crate) fn list_precious(&self, ignored: &[RepoPath], most: usize) -> Result<Precious> {
        let mut all = Precious::default();
        if ignored.is_empty() {
            return Ok(all);
        }
        let rules = Rules::of(self)?;
        for top in rules.not_disposable(ignored) {
            match rules.list(top, most) {
                Some(found) => all.extend(found),
                None => all.crowded.push(top.clone()),
            }
        }
        Ok(all)
    }
}

impl Ignored {
    /// The precious files at or below `path` in the worktree at `root`. A folder that can't be
    /// read counts as one.
    pub fn precious_files<'a>(
        &'a self,
        root: &'a Utf8Path,
        path: &RepoPath,
    ) -> impl Iterator<Item = RepoPath> + use<'a> {
        let walk = WalkDir::new(path.under(root)).follow_root_links(false).into_iter();
        let walk = walk.filter_entry(move |entry| {
            listed(root, entry.path(), entry.file_type().is_dir())
                .is_none_or(|path| !self.disposable.contains(&path))
        });
        walk.filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(file) => RepoPath::below(root, file.path()),
            Err(unread) => listed(root, unread.path()?, true),
        })
    }
}

struct Rules<'a> {
    root: &'a Utf8Path,
    /// As in a `.gitignore`, the last that matches decides.
    patterns: Vec<Pattern>,
}

impl<'a> Rules<'a> {
    fn of(repo: &'a Repo) -> Result<Self> {
        let globs = WELL_KNOWN.iter().copied().chain(repo.config.all("branchme.disposable"));
        let patterns = globs.filter_map(|glob| Pattern::from_bytes(glob.as_bytes())).collect();
        Ok(Self { root: repo.root()?, patterns })
    }

    fn not_disposable<'p>(&self, ignored: &'p [RepoPath]) -> Vec<&'p RepoPath> {
        let mut judged = HashMap::new();
        let mut is_cache = |folder: RepoPath| {
            *judged
                .entry(folder)
                .or_insert_with_key(|it| self.is_disposable(&it.under(self.root), true))
        };
        let is_kept = |path: &&RepoPath| {
            !path.folders().any(&mut is_cache) && !self.is_disposable(&path.under(self.root), false)
        };
        ignored.iter().filter(is_kept).collect()
    }

    /// `None` if there are more than `most` entries below `top`.
    fn list(&self, top: &RepoPath, most: usize) -> Option<Precious> {
        let (mut found, mut seen) = (Precious::default(), 0);
        let mut walk = WalkDir::new(top.under(self.root)).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            if seen > most {
                return None;
            }
            seen += 1;
            let entry = match entry {
                Ok(entry) => entry,
                Err(unread) => {
                    let is_there = unread.path().filter(|path| path.symlink_metadata().is_ok());
                    found.unreadable.extend(is_there.and_then(|it| RepoPath::below(self.root, it)));
                    continue;
                }
            };
            let (path, is_folder) =
                (RepoPath::below(self.root, entry.path()), entry.file_type().is_dir());
            let is_disposable = self.is_disposable(entry.path(), is_folder);
            if !is_folder {
                found.files.extend(path.filter(|_| !is_disposable));
            } else if is_disposable || entry.path().join(".git").symlink_metadata().is_ok() {
                found.repositories.extend(path.filter(|_| !is_disposable));
                walk.skip_current_dir();
            }
        }
        Some(found)
    }

    fn sort(&self, checkout: &Repo, status: &Status, sorted: &mut Ignored) -> Result<()> {
        let (top, index) = (checkout.root()?, checkout.index()?);
        let known = index.keys().chain(status.entries.iter().map(|entry| &entry.path));
        let not_ignored = BTreeSet::from_iter(known.flat_map(RepoPath::folders));
        let mut judged = HashMap::new();
        for path in &status.ignored {
            // A cache that ignores its own content is listed file by file.
            let cache = path.folders().find(|folder| {
                !not_ignored.contains(folder)
                    && *judged
                        .entry(folder.clone())
                        .or_insert_with(|| self.is_disposable(&folder.under(top), true))
            });
            match cache {
                Some(cache) => sorted.disposable.extend(listed(self.root, &cache.under(top), true)),
                None => self.sort_tree(&path.under(top), sorted),
            }
        }
        Ok(())
    }

    fn sort_tree(&self, top: &Path, sorted: &mut Ignored) {
        let mut is_precious = false;
        let mut walk = WalkDir::new(top).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else {
                is_precious = true;
                continue;
            };
            let is_folder = entry.file_type().is_dir();
            if self.is_disposable(entry.path(), is_folder) {
                sorted.disposable.extend(listed(self.root, entry.path(), is_folder));
                if is_folder {
                    walk.skip_current_dir();
                }
            } else {
                is_precious |= !is_folder;
            }
        }
        let is_folder = top.symlink_metadata().is_ok_and(|found| found.is_dir());
        sorted.precious.extend(listed(self.root, top, is_folder).filter(|_| is_precious));
    }

    fn is_disposable(&self, file: &Path, is_folder: bool) -> bool {
        let Some(path) = RepoPath::below(self.root, file) else { return false };
        let path = path.as_bytes().as_bstr();
        let name_starts = path.rfind_byte(b'/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let matches = |pattern: &&Pattern| {
            let is_folder = Some(is_folder);
            pattern.matches_repo_relative_path(path, name_starts, is_folder, Case::Sensitive, mode)
        };
        match self.patterns.iter().rfind(matches) {
            Some(pattern) => !pattern.is_negative(),
            None => is_folder && TAGS.iter().any(|tag| file.join(tag).is_file()),
        }
    }
}

/// The path of `file` as Git lists an ignored one.
pub(crate) fn listed(root: &Utf8Path, file: &Path, is_folder: bool) -> Option<RepoPath> {
    let path = RepoPath::below(root, file)?;
    Some(if is_folder { RepoPath::from_git([path.as_bytes(), b"/"].concat()) } else { path })
}
