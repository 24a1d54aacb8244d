//! Opens a repository with gix, where that reads it and its configuration as Git would.

use std::path::{Path, PathBuf};

use gix::sec::Permission;

use super::{Way, might_be_a_repository};
use crate::Environment;
use crate::repo::{Config, InProcess, Repo, includes};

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

/// The bytes of objects that one call keeps, since each comparison reads the same commits and trees.
const OBJECT_CACHE: usize = 4 << 20;

pub(super) fn open_in_process(
    folder: &Path,
    environment: &Environment,
    way: Way,
) -> InProcess<Repo> {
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
    let mut gix = gix::open_opts(start, options(environment, shares_home)?)?;
    gix.object_cache_size(OBJECT_CACHE);
    let config = Config::from_gix(gix.config_snapshot().plumbing());

    let is_known = |key: &str| {
        key.strip_prefix("extensions.").is_none_or(|name| KNOWN_EXTENSIONS.contains(&name))
    };
    if !config.entries().all(|(key, _)| is_known(key)) {
        return Err("it has an extension that gix doesn't know".into());
    }
    let is_in_git_dir = dunce::canonicalize(gix.git_dir()).is_ok_and(|git_dir| start == git_dir);
    // Git 3.0 forbids these without any setting.
    if is_in_git_dir && gix.workdir().is_none() && way == Way::Found {
        return Err("bare repositories may be forbidden".into());
    }
    if config.is_true("core.preferSymlinkRefs") || gix.git_dir().join("HEAD").is_symlink() {
        return Err("refs may be links".into());
    }
    if !includes::are_exact(&config, &gix, environment) {
        return Err("it has an include that gix may read otherwise".into());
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

pub(super) fn outer_config_files(environment: &Environment) -> Vec<PathBuf> {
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
