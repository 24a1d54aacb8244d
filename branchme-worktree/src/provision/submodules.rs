//! Fills a new worktree's submodules from the clones that another worktree has, without the network.

use branchme_git::process::{Command, Output};
use branchme_git::repo::records;
use branchme_git::{Repo, RepoPath, Result, text};
use camino::{Utf8Path, Utf8PathBuf};

/// Runs a Git command that changes something, and fails unless it succeeds.
type Run<'a> = &'a dyn Fn(Command) -> Result<Output>;

/// Fills those whose commit `source` or else another worktree has, and names the others with their cure.
pub(crate) fn fill(there: &Repo, source: Option<&Utf8Path>, run: Run<'_>, warn: &dyn Fn(String)) {
    if !there.location().join(".gitmodules").is_file() {
        return;
    }
    let others =
        source.and_then(|_| there.worktrees().ok()).into_iter().flatten().map(|it| it.path);
    let sources = Vec::from_iter(source.map(Utf8Path::to_owned).into_iter().chain(others));
    let mut empty = Vec::new();
    fill_below(there, &sources, run, &mut empty);
    if !empty.is_empty() {
        let root = there.location();
        let paths = empty.iter().map(|path| path.strip_prefix(root).unwrap_or(path));
        warn(format!(
            "these submodules are empty: {}; to fill them, run: git -C {} submodule update --init --recursive",
            text::enumerate(paths.take(5), empty.len()),
            text::shell_word(root.as_str())
        ));
    }
}

fn fill_below(there: &Repo, sources: &[Utf8PathBuf], run: Run<'_>, empty: &mut Vec<Utf8PathBuf>) {
    for (name, path) in listed(there) {
        let folder = there.location().join(&path);
        if folder.join(".git").exists() || !folder.is_dir() {
            continue;
        }
        // A clone that lacks the commit would be left at another one, ready to be committed.
        let index = there.index().unwrap_or_default();
        let wanted =
            index.get(&RepoPath::from_git(path.as_bytes())).and_then(|it| Some(it.first()?.id));
        let has_it =
            |original: &Repo| wanted.is_some_and(|it| original.has_commit(it).unwrap_or(false));
        let original =
            sources.iter().filter_map(|source| open(there, &source.join(&path))).find(has_it);
        let filled = original.and_then(|original| {
            let inner = clone(there, (&name, &path), &original, run).ok().flatten()?;
            fill_below(&inner, &[original.location().to_owned()], run, empty);
            Some(())
        });
        empty.extend(filled.is_none().then_some(folder));
    }
}

/// The name and path of each submodule in `.gitmodules`.
fn listed(repo: &Repo) -> Vec<(String, String)> {
    if !repo.location().join(".gitmodules").is_file() {
        return Vec::new();
    }
    let list = repo.git([
        "config",
        "--null",
        "--file=.gitmodules",
        "--get-regexp",
        r"^submodule\..*\.path$",
    ]);
    let parse = |record: &[u8]| {
        let (key, path) = str::from_utf8(record).ok()?.split_once('\n')?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        super::inner_path(path).ok().map(|path| (name.to_owned(), path.to_string()))
    };
    records(&list.read().unwrap_or_default(), 0).filter_map(parse).collect()
}

/// The repository whose root is `folder`.
fn open(near: &Repo, folder: &Utf8Path) -> Option<Repo> {
    Repo::discover(folder, near.environment()).ok().filter(|found| found.location() == folder)
}

/// The clone gets the URL and the remote-tracking branches of `original`, as if made from the network.
fn clone(
    there: &Repo,
    (name, path): (&str, &str),
    original: &Repo,
    run: Run<'_>,
) -> Result<Option<Repo>> {
    let from = original.common_dir().as_str();
    let update =
        there.git(["submodule", "update", "--quiet", "--checkout", "--no-fetch", "--", path]);
    let settings = [
        // Git forbids local paths since `.gitmodules` could name any. This one is our own.
        ("protocol.file.allow".to_owned(), "always"),
        (format!("submodule.{name}.url"), from),
        (format!("submodule.{name}.active"), "true"),
    ];
    let with = |git: Command, (key, value): &(String, &str)| git.config(format!("{key}={value}"));
    // A name with `=` would end the key early, and so be cloned from what `.gitmodules` says.
    if name.contains('=') {
        return Ok(None);
    }
    let updated = run(settings.iter().fold(update, with).env("GIT_LITERAL_PATHSPECS", "1"));
    let Some(inner) = open(there, &there.location().join(path)) else {
        return updated.map(|_| None);
    };
    if let Some(url) = original.config().get("remote.origin.url") {
        run(inner.git(["remote", "set-url", "--", "origin", url]))?;
    }
    let refspec = "+refs/remotes/origin/*:refs/remotes/origin/*";
    run(inner.git([
        "fetch",
        "--quiet",
        "--prune",
        "--no-recurse-submodules",
        "--",
        from,
        refspec,
    ]))?;
    if there.config().get(&format!("submodule.{name}.url")).is_none() {
        let init = there.git(["submodule", "init", "--quiet", "--", path]);
        run(init.env("GIT_LITERAL_PATHSPECS", "1"))?;
    }
    updated.map(|_| Some(inner))
}
