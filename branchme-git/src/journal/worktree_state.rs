use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::snapshot::{differing, tracked_dirt};
use super::{Dirt, FileState, Files};
use crate::repo::{Head, Index, Status};
use crate::{Code, Error, IoContext, Repo, RepoPath, Result, parallel, platform};

/// Most ignored files that one removal saves.
const SAVED_IGNORED_FILES: usize = 2000;

/// What Git makes anew in a worktree's own Git directory. The rest is someone's settings.
const GITS_OWN: &[&str] = &[
    "COMMIT_EDITMSG",
    "commondir",
    "gitdir",
    "index",
    "locked",
    "logs",
    "modules",
    "refs",
    "reftable",
    "AUTO_MERGE",
];

/// Everything needed to bring a linked worktree back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorktreeState {
    /// What it has checked out.
    #[serde(flatten)]
    pub head: Head,
    /// Staged, edited and untracked paths, and clean ones with a flag, a filter or an unusual mode.
    pub dirt: BTreeMap<RepoPath, Dirt>,
    /// The ignored files that fit the budget.
    pub ignored: Files,
    /// The ignored files and folders that don't, and the checkouts of submodules.
    pub unsaved: Vec<String>,
    /// The unusual modes of folders that hold saved files.
    pub folder_modes: BTreeMap<RepoPath, u32>,
    /// Files in its own Git directory: sparse patterns, configuration, markers.
    pub settings: Files,
}

impl WorktreeState {
    /// A fresh checkout of `head`.
    pub fn fresh(head: Head) -> Self {
        Self { head, ..Self::default() }
    }

    /// Reads `repo`'s worktree, given its [full status](Repo::full_status).
    pub fn read(repo: &Repo, status: &Status) -> Result<Self> {
        let (root, index, settings) = (repo.root()?, repo.index()?, repo.settings()?);
        require_room(root, status, settings.journal_size)?;
        let mut state = Self::fresh(repo.head()?);
        state.dirt = tracked_dirt(repo, status, &index, |_| true)?;
        for entry in status.entries.iter().filter(|entry| entry.is_untracked()) {
            match FileState::read(root, &entry.path)? {
                FileState::Missing => state.unsaved.push(entry.path.to_string()),
                file => {
                    drop(state.dirt.insert(entry.path.clone(), Dirt { index: Vec::new(), file }));
                }
            }
        }

        let is_sparse = repo.config().is_true("core.sparseCheckout");
        let filtered = filtered_paths(repo, &index)?;
        let paths = Vec::from_iter(index.keys());
        // Whether each is there, and has a mode that a checkout wouldn't give it.
        let modes = parallel::map(&paths, paths.len() / parallel::FILES_PER_THREAD, |path| {
            let file = path.under(root).symlink_metadata().ok()?;
            Some(file.is_file() && !is_usual(platform::mode(&file)))
        });
        for ((path, entries), found) in index.into_iter().zip(modes) {
            let has_odd_mode = found == Some(true);
            if entries[0].is_submodule() {
                let is_filled =
                    path.under(root).read_dir().is_ok_and(|mut files| files.next().is_some());
                state.unsaved.extend(is_filled.then(|| format!("{path}/")));
            } else if has_odd_mode
                || (found.is_some() && filtered.contains(&path))
                || (entries[0].hides_edits() && (found.is_some() || !is_sparse))
            {
                let file = FileState::read(root, &path)?;
                state.dirt.insert(path, Dirt { index: entries, file });
            }
        }

        state.choose_ignored(root, &status.ignored, settings.saved_ignored_size)?;
        for folder in state.dirt.keys().chain(state.ignored.keys()).flat_map(RepoPath::folders) {
            let mode = folder.under(root).symlink_metadata().ok().filter(|found| found.is_dir());
            let mode = mode.map(|found| platform::mode(&found)).filter(|mode| !is_usual(*mode));
            state.folder_modes.extend(mode.map(|mode| (folder, mode)));
        }
        state.settings = read_settings(repo.git_dir())?;
        Ok(state)
    }

    /// Takes each ignored file or folder whole or not at all, likely handiwork before build output.
    fn choose_ignored(
        &mut self,
        root: &Utf8Path,
        ignored: &[RepoPath],
        mut bytes_left: u64,
    ) -> Result<()> {
        let mut candidates: Vec<_> = ignored.iter().collect();
        candidates.sort_by_cached_key(|path| {
            let file = path.under(root);
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_env = name.starts_with(".env") || name.ends_with(".env");
            let is_folder = path.as_bytes().ends_with(b"/");
            (is_folder, !is_env, path.folders().count(), size_of(&file))
        });
        for candidate in candidates {
            let files_left = SAVED_IGNORED_FILES - self.ignored.len();
            let files: Vec<_> = files_in(&candidate.under(root)).take(files_left + 1).collect();
            let bytes: u64 = files.iter().flatten().map(|file| size_of(file.path())).sum();
            let paths: Option<Vec<_>> = files
                .iter()
                .map(|file| RepoPath::below(root, file.as_ref().ok()?.path()))
                .collect();
            let fits = files.len() <= files_left && bytes <= bytes_left;
            let paths = paths.filter(|paths| fits && !paths.iter().any(is_in_a_git_dir));
            match paths.and_then(|paths| FileState::read_all(root, &paths).ok()) {
                Some(files) => {
                    bytes_left -= bytes;
                    self.ignored.extend(files);
                }
                None => self.unsaved.push(candidate.to_string()),
            }
        }
        self.unsaved.sort();
        Ok(())
    }

    /// The paths at which two states differ.
    pub(crate) fn differing_paths(&self, other: &Self) -> Vec<String> {
        let files = differing(&self.dirt, &other.dirt)
            .into_iter()
            .chain(differing(&self.ignored, &other.ignored));
        let only_here =
            self.unsaved.iter().filter(|path| other.unsaved.binary_search(path).is_err());
        files.map(ToString::to_string).chain(only_here.cloned()).collect()
    }

    /// The untracked, edited and ignored files that it holds.
    pub(super) fn files(&self) -> impl Iterator<Item = (&RepoPath, &FileState)> {
        self.dirt.iter().map(|(path, dirt)| (path, &dirt.file)).chain(&self.ignored)
    }
}

/// The paths with a filter that may keep content out of Git, as one that strips a notebook's
/// output does. Git LFS keeps all of it.
fn filtered_paths(repo: &Repo, index: &Index) -> Result<BTreeSet<RepoPath>> {
    let is_lossy = |name: &[u8]| {
        name != b"lfs"
            && repo.config().entries().any(|(key, _)| {
                key.strip_prefix("filter.")
                    .and_then(|key| key.rsplit_once('.'))
                    .is_some_and(|(driver, _)| driver.as_bytes() == name)
            })
    };
    if !repo
        .config()
        .entries()
        .any(|(key, _)| key.starts_with("filter.") && !key.starts_with("filter.lfs."))
    {
        return Ok(BTreeSet::new());
    }
    let output = repo
        .git(["check-attr", "-z", "--stdin", "filter"])
        .input(RepoPath::join_nul(index.keys()))
        .read()?;
    let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
    Ok(fields
        .chunks_exact(3)
        .filter(|record| is_lossy(record[2]))
        .map(|record| RepoPath::from_git(record[0]))
        .collect())
}

fn is_usual(mode: u32) -> bool {
    matches!(mode, 0o644 | 0o664 | 0o755 | 0o775)
}

fn is_in_a_git_dir(path: &RepoPath) -> bool {
    path.as_bytes().split(|byte| *byte == b'/').any(|part| part == b".git")
}

fn size_of(file: &Path) -> u64 {
    file.symlink_metadata().map_or(0, |found| found.len())
}

fn files_in(path: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> + use<> {
    let walk = WalkDir::new(path).follow_root_links(false).into_iter();
    walk.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
}

/// Refuses before anything is hashed.
fn require_room(root: &Utf8Path, status: &Status, limit: u64) -> Result<()> {
    let bytes: u64 = status.entries.iter().map(|entry| size_of(&entry.path.under(root))).sum();
    if bytes <= limit {
        return Ok(());
    }
    let message = format_args!(
        "the {bytes} bytes of uncommitted files in {root} are more than the journal can save"
    );
    Err(Error::new(Code::LimitExceeded, message)
        .with_hint(
            "Commit or delete the large files, or ask the user to raise branchme.journalSize.",
        )
        .with_fact("worktreePath", root))
}

fn read_settings(git_dir: &Utf8Path) -> Result<Files> {
    let mut paths = Vec::new();
    for entry in git_dir.read_dir_utf8().doing("list", git_dir)?.flatten() {
        let name = entry.file_name();
        let is_gits_own = GITS_OWN.contains(&name)
            || ["HEAD", ".lock"].iter().any(|end| name.ends_with(end))
            || ["sharedindex.", "MERGE_", "rebase-"].iter().any(|start| name.starts_with(start));
        if !is_gits_own {
            let files = files_in(entry.path().as_ref()).flatten();
            paths.extend(files.filter_map(|file| RepoPath::below(git_dir, file.path())));
        }
    }
    paths.retain(|path| !is_in_a_git_dir(path));
    FileState::read_all(git_dir, &paths)
}
