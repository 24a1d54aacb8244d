mod in_process;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use in_process::{open_in_process, outer_config_files};

use super::memo::{Memo, Sources};
use super::{Config, Repo, git_in, records, unexpected};
use crate::{AbsolutePath, Code, Environment, Error, IoContext, Result, parallel, platform, text};

/// How a repository comes to be opened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// By a search upwards from some folder, which may come upon a stranger's bare repository.
    Found,
    /// By its Git directory.
    Named,
}

impl Repo {
    /// Opens the repository that `folder` is in. `GIT_DIR` and its kin are ignored.
    pub fn discover(folder: impl AsRef<Path>, environment: &Environment) -> Result<Self> {
        let folder = folder.as_ref();
        let folder = dunce::canonicalize(folder).map_err(|cause| {
            Error::new(
                Code::NotARepository,
                format_args!("can't enter {}: {cause}", folder.display()),
            )
            .with_hint("Work from a folder that exists.")
            .with_fact("missing", folder.to_string_lossy())
            .with_source(cause)
        })?;
        if !folder.is_dir() || !folder.ancestors().any(might_be_a_repository) {
            return Err(not_a_repository(&folder));
        }
        Self::open(&folder, environment, Way::Found)
    }

    /// Opens a Git directory that the caller has made or has reached from a worktree. Unlike
    /// [`Self::discover`], it works where `safe.bareRepository` forbids finding a bare repository.
    pub fn open_git_dir(git_dir: &Utf8Path, environment: &Environment) -> Result<Self> {
        match dunce::canonicalize(git_dir) {
            Ok(git_dir) if git_dir.join("HEAD").is_file() => {
                Self::open(&git_dir, environment, Way::Named)
            }
            _ => Self::discover(git_dir, environment),
        }
    }

    fn open(folder: &Path, environment: &Environment, way: Way) -> Result<Self> {
        open_in_process(folder, environment, way).or_else(|why| {
            tracing::debug!("asking Git: {why}");
            open_through_git(folder, environment, way)
        })
    }

    /// Opens it again, with the configuration as it is now.
    pub fn reopen(&self) -> Result<Self> {
        let location = self.location();
        self.recall_or(location, || match self.root {
            Some(_) => Self::discover(location, &self.environment),
            None => Self::open_git_dir(location, &self.environment),
        })
    }

    fn recall_or(&self, location: &Utf8Path, open: impl FnOnce() -> Result<Self>) -> Result<Self> {
        if let Some(repo) = self.memo.recall(location, self) {
            return Ok(Self { policy: self.policy.clone(), ..repo });
        }
        let link = location.join(".git");
        let linked = gix::discover::path::from_gitdir_file(link.as_ref()).ok();
        let git_dir = linked.unwrap_or_else(|| self.common_dir.clone().into());
        let own =
            [link.into(), self.common_dir.join("config").into(), git_dir.join("config.worktree")];
        let sources = Sources::read(outer_config_files(&self.environment).into_iter().chain(own));
        let repo = Self { memo: self.memo.clone(), policy: self.policy.clone(), ..open()? };
        self.memo.keep(&repo, sources);
        Ok(repo)
    }

    /// Opens the worktree of this repository whose root is `path`.
    pub fn select(&self, path: &AbsolutePath) -> Result<Self> {
        let worktree = self.worktree_at(&path.resolved()?)?;
        if worktree.is_bare {
            return Err(Error::new(
                Code::NoWorkingTree,
                format_args!("{path} is a bare repository"),
            ));
        }
        self.open_worktree(&worktree.path)
    }

    /// Opens the worktree at `root`, which must still belong to this repository.
    pub fn open_worktree(&self, root: &Utf8Path) -> Result<Self> {
        let repo =
            self.recall_or(root, || Self::open_member(root, &self.common_dir, &self.environment))?;
        repo.root()?;
        Ok(repo)
    }

    /// Runs `read` in the worktree of each of `items`, several at a time.
    pub fn within_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        root: impl Fn(&I) -> &Utf8Path + Sync,
        read: impl Fn(&Self, &I) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let (common_dir, environment, policy) = (&self.common_dir, &self.environment, &self.policy);
        parallel::map(items, items.len(), |item| {
            environment.cancel().check()?;
            let member = Self::open_member(root(item), common_dir, environment)?;
            read(&Self { policy: policy.clone(), ..member }, item)
        })
    }

    fn open_member(
        root: &Utf8Path,
        common_dir: &Utf8Path,
        environment: &Environment,
    ) -> Result<Self> {
        let missing = |what: &str| {
            Error::new(Code::WorktreeMissing, format_args!("the folder of worktree {root} {what}"))
                .with_fact("worktreePath", root)
        };
        if !root.exists() {
            return Err(missing("is gone"));
        }
        match Self::discover(root, environment) {
            Ok(repo) if repo.root.as_deref() == Some(root) && repo.common_dir == common_dir => {
                Ok(repo)
            }
            Err(error) if error.code() != Code::NotARepository => Err(error),
            _ => Err(missing("no longer belongs to this repository")
                .with_hint("Ask the user to run git worktree repair, or to move the folder away.")),
        }
    }

    /// Runs `read` on the worktree at `root`, which is opened unless it is this one.
    pub fn within<T>(&self, root: &Utf8Path, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if self.root.as_deref() == Some(root) {
            read(self)
        } else {
            read(&self.open_worktree(root)?)
        }
    }

    fn assemble(
        [git_dir, common_dir]: [&Path; 2],
        root: Option<&Path>,
        environment: &Environment,
        config: Config,
    ) -> Result<Self> {
        let shared = canonical(common_dir)?;
        let own = if git_dir == common_dir { shared.clone() } else { canonical(git_dir)? };
        Ok(Self::new((own, shared, root.map(canonical).transpose()?), environment, config))
    }

    pub(super) fn new(
        (git_dir, common_dir, root): (Utf8PathBuf, Utf8PathBuf, Option<Utf8PathBuf>),
        environment: &Environment,
        config: Config,
    ) -> Self {
        Self {
            git_dir,
            common_dir,
            root,
            environment: environment.clone(),
            config,
            policy: Arc::default(),
            gix: None,
            memo: Memo::default(),
            commits: RefCell::default(),
            steps: RefCell::default(),
            last_status: RefCell::default(),
            warnings: RefCell::default(),
        }
    }
}

fn might_be_a_repository(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok() || folder.join("HEAD").is_file()
}

/// Begins the `.git` file of a removed worktree's kept files. Git shows it in its own refusal.
const REMOVED: &str = "this worktree was removed";

impl Repo {
    /// What someone who is still in a removed worktree is to be told.
    pub(crate) fn removal_notice(&self, operation: &impl std::fmt::Display) -> String {
        let main = self.main_worktree().path;
        format!("{REMOVED}, and branchme undo {operation} brings it back; go to {main}")
    }
}

fn not_a_repository(folder: &Path) -> Error {
    let link = folder.ancestors().find_map(|it| text::read_at_most(it.join(".git"), 1).ok());
    let link = String::from_utf8(link.unwrap_or_default()).unwrap_or_default();
    let notice = link.strip_prefix("gitdir: ").filter(|notice| notice.starts_with(REMOVED));
    match notice.and_then(|notice| notice.trim_end().split_once("; go to ")) {
        Some((what, main)) => Error::new(Code::NotARepository, what)
            .with_hint(format_args!("Work from {main}."))
            .with_fact("mainWorktree", main),
        None => Error::new(
            Code::NotARepository,
            format_args!("{} is not in a Git repository", folder.display()),
        ),
    }
}

fn canonical(path: &Path) -> Result<Utf8PathBuf> {
    Utf8PathBuf::from_path_buf(dunce::canonicalize(path).doing("resolve", path)?).map_err(|path| {
        let path = text::quoted(path.display());
        Error::new(Code::InexactIdentity, format_args!("the repository's path {path} is not UTF-8"))
    })
}

/// What Git says of a folder that is in none. Newer versions have other words for a dangling `.git` file.
const NO_REPOSITORY: [&str; 2] = ["not a git repository", "does not point to a valid repository"];

fn open_through_git(folder: &Path, environment: &Environment, way: Way) -> Result<Repo> {
    let git_in = |words: &[&str]| {
        let git = git_in(folder, environment, words.iter().copied());
        if way == Way::Named { git.in_git_dir(folder) } else { git }
    };
    let words = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"];
    let output = git_in(&words).args(["--is-inside-work-tree", "--show-cdup"]).output()?;
    if !output.is_success() && NO_REPOSITORY.iter().any(|it| output.said().contains(it)) {
        return Err(not_a_repository(folder));
    }
    let printed = output.success()?.stdout;
    let lines: Vec<_> = records(&printed, b'\n').collect();
    let [git_dir, common_dir, is_inside, up @ ..] = &lines[..] else {
        return Err(unexpected(&printed));
    };
    let root = (*is_inside == b"true")
        .then(|| folder.join(platform::path_from_bytes(up.first().copied().unwrap_or_default())));
    let config = Config::from_git(&git_in(&["config", "--list", "-z"]).read()?);
    let [git_dir, common_dir] = [git_dir, common_dir].map(|path| platform::path_from_bytes(path));
    Repo::assemble([&git_dir, &common_dir], root.as_deref(), environment, config)
}
