use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use gix::sec::Permission;

use super::memo::{Memo, Sources};
use super::{Config, InProcess, Repo, git_in, records, unexpected};
use crate::{AbsolutePath, Code, Environment, Error, IoContext, Result, parallel, platform, text};

/// Extensions with which gix reads a repository as Git does. Reftable is not among them.
const KNOWN_EXTENSIONS: &[&str] = &[
    "noop",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "relativeworktrees",
    "worktreeconfig",
];

/// gix holds a whole object in memory. Past this limit it fails instead, and Git answers.
const ALLOCATION_LIMIT: &str = "gitoxide.objects.allocLimit=32m";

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
        match open_in_process(&folder, environment) {
            Ok(repo) => Ok(repo),
            Err(why) => {
                tracing::debug!("asking Git: {why}");
                open_through_git(&folder, environment)
            }
        }
    }

    /// Opens it again, with the configuration as it is now.
    pub fn reopen(&self) -> Result<Self> {
        let location = self.location();
        self.recall_or(location, || Self::discover(location, &self.environment))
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

fn open_in_process(folder: &Path, environment: &Environment) -> InProcess<Repo> {
    if environment.get("GIT_DISCOVERY_ACROSS_FILESYSTEM").is_some() {
        return Err("discovery is customised".into());
    }
    let ceilings =
        std::env::split_paths(environment.get_os("GIT_CEILING_DIRECTORIES").unwrap_or_default());
    let ceilings: Vec<PathBuf> =
        ceilings.filter_map(|path| dunce::canonicalize(path).ok()).collect();
    let start =
        folder.ancestors().find(|folder| might_be_a_repository(folder)).ok_or("it vanished")?;
    if ceilings.iter().any(|ceiling| {
        ceiling != folder && folder.starts_with(ceiling) && ceiling.starts_with(start)
    }) {
        return Err("a ceiling is in the way".into());
    }

    let shares_home = ["HOME", "XDG_CONFIG_HOME"]
        .iter()
        .all(|name| environment.get_os(name) == std::env::var_os(name).as_deref());
    let gix = gix::open_opts(start, options(environment, shares_home)?)?;
    let config = Config::from_gix(gix.config_snapshot().plumbing());

    let is_known = |key: &str| {
        key.strip_prefix("extensions.").is_none_or(|name| KNOWN_EXTENSIONS.contains(&name))
    };
    if !config.entries().all(|(key, _)| is_known(key)) {
        return Err("it has an extension that gix doesn't know".into());
    }
    if config.get("safe.bareRepository").is_some() && gix.workdir().is_none() {
        return Err("bare repositories may be forbidden".into());
    }
    // gix resolves `~` and the default ignore file in the process's home, not in the given one.
    let mentions_home = |(key, value): (&str, &str)| key.contains("~/") || value.starts_with('~');
    if !shares_home
        && (config.entries().any(mentions_home)
            || xdg_folder(environment).is_some_and(|f| f.exists()))
    {
        return Err("it depends on another home".into());
    }

    let common_dir = gix.common_dir().to_owned();
    let is_in_git_dir = dunce::canonicalize(gix.git_dir()).is_ok_and(|git_dir| start == git_dir);
    let root = gix.workdir().filter(|_| !is_in_git_dir);
    let repo = Repo::assemble([gix.git_dir(), &common_dir], root, environment, config)?;
    Ok(Repo { gix: Some(gix), ..repo })
}

/// Has gix read the configuration that Git would read in `environment`.
fn options(environment: &Environment, shares_home: bool) -> InProcess<gix::open::Options> {
    let mut permissions = gix::open::Permissions::isolated();
    permissions.config.includes = true;
    permissions.attributes.git = shares_home;
    permissions.attributes.system = true;
    if shares_home {
        permissions.env.home = Permission::Allow;
        permissions.env.xdg_config_home = Permission::Allow;
    }

    // gix takes two files by path, and reads them in this order before the repository's own.
    let mut options = gix::open::Options::isolated()
        .bail_if_untrusted(true)
        .strict_config(true)
        .lossy_config(true);
    let mut files = outer_config_files(environment).into_iter().filter(|file| file.is_file());
    if let Some(file) = files.next() {
        permissions.config.git_binary = true;
        options = options.git_installation_config_path(file);
    }
    if let Some(file) = files.next() {
        permissions.config.system = true;
        options = options.system_config_path(file);
    }
    if files.next().is_some() {
        return Err("there are three outer configuration files".into());
    }

    let mut overrides = Vec::new();
    for index in 0..environment.get("GIT_CONFIG_COUNT").map_or(Ok(0_u32), str::parse)? {
        let key = environment.get(&format!("GIT_CONFIG_KEY_{index}")).ok_or("a key is missing")?;
        if key.contains('=') || key.to_ascii_lowercase().starts_with("include") {
            return Err("the environment sets a key that gix would misread".into());
        }
        let value = environment.get(&format!("GIT_CONFIG_VALUE_{index}")).unwrap_or_default();
        overrides.push(format!("{key}={value}"));
    }
    Ok(options
        .permissions(permissions)
        .cli_overrides(overrides)
        .config_overrides([ALLOCATION_LIMIT]))
}

fn outer_config_files(environment: &Environment) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if environment.get("GIT_CONFIG_NOSYSTEM").and_then(Config::parse_bool) != Some(true) {
        files.push(
            environment
                .get_os("GIT_CONFIG_SYSTEM")
                .map_or_else(|| system_config(environment), Into::into),
        );
    }
    match environment.get_os("GIT_CONFIG_GLOBAL") {
        Some(file) => files.push(file.into()),
        None => {
            files.extend(xdg_folder(environment).map(|folder| folder.join("config")));
            files.extend(environment.home().map(|home| home.join(".gitconfig")));
        }
    }
    files
}

/// Git looks in `etc` under the prefix that it is installed in, except that `/usr` means `/`.
fn system_config(environment: &Environment) -> PathBuf {
    let program = environment.find_program("git").ok();
    let prefix = program.as_deref().and_then(Path::parent).and_then(Path::parent);
    let own = prefix.map(|prefix| prefix.join("etc/gitconfig")).filter(|file| file.is_file());
    own.unwrap_or_else(|| "/etc/gitconfig".into())
}

fn xdg_folder(environment: &Environment) -> Option<PathBuf> {
    let base = environment.get("XDG_CONFIG_HOME").map(PathBuf::from);
    Some(base.or_else(|| Some(environment.home()?.join(".config")))?.join("git"))
}

fn open_through_git(folder: &Path, environment: &Environment) -> Result<Repo> {
    let words = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"];
    let output = git_in(folder, environment, words)
        .args(["--is-inside-work-tree", "--show-cdup"])
        .output()?;
    if !output.is_success() && output.said().contains("not a git repository") {
        return Err(not_a_repository(folder));
    }
    let printed = output.success()?.stdout;
    let lines: Vec<_> = records(&printed, b'\n').collect();
    let [git_dir, common_dir, is_inside, up @ ..] = &lines[..] else {
        return Err(unexpected(&printed));
    };
    let root = (*is_inside == b"true")
        .then(|| folder.join(platform::path_from_bytes(up.first().copied().unwrap_or_default())));
    let config = Config::from_git(&git_in(folder, environment, ["config", "--list", "-z"]).read()?);
    let [git_dir, common_dir] = [git_dir, common_dir].map(|path| platform::path_from_bytes(path));
    Repo::assemble([&git_dir, &common_dir], root.as_deref(), environment, config)
}
