//! Makes a new worktree ready to work in, with the files that Git doesn't bring.
//!
//! Nothing here replaces a file, or reads or writes through a symbolic link.

mod copies;
mod exclude;
mod links;
pub(crate) mod setup;
pub(crate) mod submodules;

use std::cell::{LazyCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};

use branchme_git::process::Command;
use branchme_git::secrets::ProvisionedFiles;
use branchme_git::{Host, Repo, RepoPath, Result, text};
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
    /// The folder of the hooks, if each worktree has its own.
    pub hooks: Option<RepoPath>,
}

impl Provisioner {
    /// Links and copies the files into `there`. The worktree is usable without them, so a failure
    /// is only a warning.
    pub(crate) fn provision(&self, there: &Repo, warn: &dyn Fn(String)) -> Provisioned {
        let links = if self.auto_link { self.shared.link_into(there) } else { Links::default() };
        links.warning().into_iter().for_each(warn);
        let Some(source) = self.source_for(there.location()) else {
            return Provisioned { links, copied: 0 };
        };
        let included = there.within(source, copies::included).unwrap_or_else(|error| {
            warn(format!("{} was not followed: {error}", copies::INCLUDE_FILE));
            Vec::new()
        });
        let named = self.named.iter().flat_map(|path| files_at(source, path));
        Provisioned { links, copied: copy_all(source, there, named.chain(included), warn) }
    }

    /// Copies the hooks if they are in an ignored folder of the worktree, as husky's are. Git would
    /// skip them all in silence.
    pub(crate) fn copy_hooks(&self, there: &Repo, warn: &dyn Fn(String)) {
        let Some((source, folder)) = self.source_for(there.location()).zip(self.hooks.as_ref())
        else {
            return;
        };
        let files = Vec::from_iter(files_at(source, folder));
        match there.within(source, |source| ignored_among(source, &files)) {
            Ok(ignored) => drop(copy_all(source, there, ignored.into_iter(), warn)),
            Err(error) => warn(format!("the hooks in {folder} were not copied: {error}")),
        }
    }

    /// Deletes the copies in `there` whose originals have been written or deleted since.
    pub(crate) fn drop_outdated_copies(&self, there: &Repo) -> Result<()> {
        let Some(source) = self.source_for(there.location()) else { return Ok(()) };
        let written = |root: &Utf8Path, path: &RepoPath| {
            place(root, path).and_then(|file| file.symlink_metadata()?.modified()).ok()
        };
        let (root, given) = (there.location(), ProvisionedFiles::of(there)?);
        let outdated = (given.paths())
            .filter(|path| written(source, path).is_none_or(|it| Some(it) >= written(root, path)));
        let (outdated, index) = (Vec::from_iter(outdated), LazyCell::new(|| there.index()));
        for path in outdated {
            if index.as_ref().is_ok_and(|index| !index.contains_key(path)) {
                let _ = place(root, path).and_then(std::fs::remove_file);
            }
        }
        Ok(())
    }

    pub(crate) fn source_for(&self, root: &Utf8Path) -> Option<&Utf8Path> {
        self.source.as_deref().filter(|source| *source != root)
    }

    /// Whether `path`, in the worktree at `root`, holds only links to shared files and unedited
    /// copies. Deleting it then loses nothing.
    pub(crate) fn can_replace(&self, root: &Utf8Path, path: &RepoPath) -> bool {
        let is_copied = |source: &Utf8Path, file: &RepoPath| {
            !self.named.is_empty()
                || self.hooks.iter().any(|hooks| file.is_within(hooks))
                || source.join(copies::INCLUDE_FILE).exists()
        };
        let is_supplied = |file: RepoPath| {
            self.shared.is_linked(root, &file)
                || self.source_for(root).is_some_and(|source| {
                    is_copied(source, &file) && copies::is_copy(source, root, &file)
                })
        };
        let mut files = walk(root, path).peekable();
        files.peek().is_some() && files.all(|file| file.is_some_and(is_supplied))
    }
}

/// Copies each of `paths` that `there` lacks, and returns how many those were.
fn copy_all(
    source: &Utf8Path,
    there: &Repo,
    paths: impl Iterator<Item = RepoPath>,
    warn: &dyn Fn(String),
) -> usize {
    let (mut copied, mut failures) = (Vec::new(), Vec::new());
    for path in paths {
        if there.environment().cancel().is_cancelled() {
            warn("the copying was cancelled".to_owned());
            break;
        }
        match copies::copy(source, there.location(), &path) {
            Ok(is_new) => copied.extend(is_new.then_some(path)),
            Err(cause) => failures.push(format!("{path} ({cause})")),
        }
    }
    let ignored_at_source =
        |folders: &[RepoPath]| there.within(source, |source| ignored_among(source, folders));
    exclude::keep_uncommitted(there, &copied, ignored_at_source).into_iter().for_each(warn);
    if !failures.is_empty() {
        warn(format!("not copied: {}", text::enumerate(failures.iter().take(5), failures.len())));
    }
    copied.len()
}

/// Makes the merge queue's worktree ready, as `branchme new` would, and keeps its copies current.
pub fn provision_merge_queue(repo: &Repo, there: &Repo, host: &dyn Host) -> Vec<String> {
    let warnings = RefCell::new(Vec::new());
    let warn = |warning| warnings.borrow_mut().push(warning);
    let provisioned = crate::layout::provisioner(repo).and_then(|provisioner| {
        provisioner.drop_outdated_copies(there)?;
        provisioner.copy_hooks(there, &warn);
        provisioner.provision(there, &warn);
        let run = |git: Command| git.run_unlocked()?.success();
        submodules::fill(there, provisioner.source_for(there.location()), &run, &warn);
        setup::Setup::of(repo)?.run_once(there, host, &mut warnings.borrow_mut())
    });
    provisioned.err().into_iter().for_each(|error| {
        warn(format!("in the merge queue's worktree, {}", error.message().replace('\n', ": ")))
    });
    warnings.into_inner()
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
