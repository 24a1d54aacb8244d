//! Makes a new worktree ready to work in, with the files that Git doesn't bring.
//!
//! Nothing here replaces a file, or reads or writes through a symbolic link.

mod copies;
mod exclude;
mod links;

use std::io;
use std::path::{Path, PathBuf};

use branchme_git::{Repo, RepoPath, Result, Transaction, text};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use walkdir::WalkDir;

pub use links::Links;
pub(crate) use links::SharedEnv;

/// What a new worktree was given.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Provisioned {
    /// The links to shared env files.
    pub links: Links,
    /// How many files were copied.
    pub copied: usize,
}

/// Where a repository's new worktrees get their untracked files.
pub(crate) struct Provisioner {
    /// The main worktree, or in a bare layout that of the base branch.
    pub source: Option<Utf8PathBuf>,
    pub shared: SharedEnv,
    pub auto_link: bool,
    /// What is copied besides what `.worktreeinclude` names.
    pub named: Vec<RepoPath>,
}

impl Provisioner {
    /// Links and copies the files into `there`. The worktree is usable without them, so a failure
    /// is only a warning.
    pub(crate) fn provision(&self, tx: &Transaction<'_>, there: &Repo) -> Provisioned {
        let links = if self.auto_link { self.shared.link_into(there) } else { Links::default() };
        links.warning().iter().for_each(|warning| tx.warn(warning));
        let mut provisioned = Provisioned { links, copied: 0 };
        let Some(source) = self.source.as_deref().filter(|source| *source != there.location())
        else {
            return provisioned;
        };
        let included = tx.repo().within(source, copies::included).unwrap_or_else(|error| {
            tx.warn(format_args!("{} was not followed: {error}", copies::INCLUDE_FILE));
            Vec::new()
        });
        let named = self.named.iter().flat_map(|path| files_at(source, path));
        let (mut copied, mut failures) = (Vec::new(), Vec::new());
        for path in named.chain(included) {
            if tx.cancel().is_cancelled() {
                tx.warn("the copying was cancelled");
                break;
            }
            match copies::copy(source, there.location(), &path) {
                Ok(is_new) => copied.extend(is_new.then_some(path)),
                Err(cause) => failures.push(format!("{path} ({cause})")),
            }
        }
        provisioned.copied = copied.len();
        let ignored_at_source = |folders: &[RepoPath]| {
            tx.repo().within(source, |source| ignored_among(source, folders))
        };
        let exclusion = exclude::keep_uncommitted(there, &copied, ignored_at_source);
        exclusion.iter().for_each(|warning| tx.warn(warning));
        if !failures.is_empty() {
            let list = text::enumerate(failures.iter().take(5), failures.len());
            tx.warn(format_args!("not copied: {list}"));
        }
        provisioned
    }

    /// Whether `path`, in the worktree at `root`, holds only links to shared files and unedited
    /// copies. Deleting it then loses nothing.
    pub(crate) fn can_replace(&self, root: &Utf8Path, path: &RepoPath) -> bool {
        let source = self.source.as_deref().filter(|source| {
            *source != root
                && (!self.named.is_empty() || source.join(copies::INCLUDE_FILE).exists())
        });
        let is_supplied = |file: RepoPath| {
            self.shared.is_linked(root, &file)
                || source.is_some_and(|source| copies::is_copy(source, root, &file))
        };
        let mut files = walk(root, path).peekable();
        files.peek().is_some() && files.all(|file| file.is_some_and(is_supplied))
    }
}

/// Parses a path from a setting, which may start with `./` or end with a slash.
pub(crate) fn inner_path(setting: &str) -> Result<RepoPath> {
    setting.trim_start_matches("./").trim_end_matches('/').parse()
}

/// Those of `paths` that the worktree ignores.
pub(crate) fn ignored_among(repo: &Repo, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    // The prefix keeps a leading colon from being pathspec magic.
    let named =
        Vec::from_iter(paths.iter().flat_map(|path| [b"./", path.as_bytes(), b"\0"].concat()));
    let ignored = repo.git(["check-ignore", "-z", "--stdin"]).input(named).output()?;
    ignored.answer()?;
    let unprefixed = |path: RepoPath| path.as_bytes().strip_prefix(b"./").map(RepoPath::from_git);
    Ok(RepoPath::split_nul(&ignored.stdout).filter_map(unprefixed).collect())
}

/// The files and links at or below `path`; `None` for what can't be read.
fn walk<'a>(
    root: &'a Utf8Path,
    path: &RepoPath,
) -> impl Iterator<Item = Option<RepoPath>> + use<'a> {
    let entries = WalkDir::new(path.under(root)).follow_root_links(false).sort_by_file_name();
    entries
        .into_iter()
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(move |entry| RepoPath::below(root, entry.ok()?.path()))
}

fn files_at<'a>(root: &'a Utf8Path, path: &RepoPath) -> impl Iterator<Item = RepoPath> + use<'a> {
    let is_gits = |file: &RepoPath| {
        file.as_bytes().split(|byte| *byte == b'/').any(|part| part.eq_ignore_ascii_case(b".git"))
    };
    walk(root, path).flatten().filter(move |file| !is_gits(file))
}

/// Where `path` is below `root`, unless a link or a file stands where one of its folders would.
fn place(root: &Utf8Path, path: &RepoPath) -> io::Result<PathBuf> {
    let is_no_folder = |folder: &Path| folder.symlink_metadata().is_ok_and(|found| !found.is_dir());
    match path.folders().find(|folder| is_no_folder(&folder.under(root))) {
        Some(folder) => Err(io::Error::other(format!("{folder} is a link or a file"))),
        None => Ok(path.under(root)),
    }
}

fn make_folder_for(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), std::fs::create_dir_all)
}
