//! The guard. Commands are only judged, except in `generated`.

mod generated;
mod limits;
mod lost_work;
mod protection;
mod removal;
mod shell;
mod submodules;

use branchme_core::guard::{Decision, Rules};
use branchme_tests::{Dir, Sandbox};

/// A protected checkout and a task's, side by side as `main` and `task`.
struct Project {
    main: Dir,
    task: Dir,
}

impl Project {
    fn both() -> [Self; 2] {
        [Self::bare(), Self::configured()]
    }

    fn bare() -> Self {
        let sandbox = Sandbox::new();
        let seed = sandbox.repo("seed", &[]);
        seed.commit("f", "one\n");
        seed.git(&["clone", "--quiet", "--bare", ".", "../project/.bare"]);
        let root = sandbox.dir("project");
        root.write(".git", "gitdir: ./.bare\n").git(&["worktree", "add", "main", "main"]);
        Self::around(sandbox.dir("project/main"))
    }

    fn configured() -> Self {
        let main = Sandbox::new().repo("project/main", &[]);
        main.commit("f", "one\n");
        main.git(&["config", "--add", "branchme.protected", "main"]);
        main.git(&["config", "--add", "branchme.protected", "release/*"]);
        Self::around(main)
    }

    fn around(main: Dir) -> Self {
        main.git(&["worktree", "add", "-b", "task", "../task"]);
        main.git(&["branch", "other"]);
        let task = main.sandbox.dir("project/task");
        std::os::unix::fs::symlink(&main.path, main.sandbox.path("link")).unwrap();
        main.sandbox.set_env("MAIN", &main.path);
        main.sandbox.set_env("OUT", main.sandbox.path("home"));
        Self { main, task }
    }
}

/// A repository that ignores `data/` and `node_modules/` too, and whose remote has all of it.
fn pushed_repo() -> Dir {
    let repo = Dir::repo();
    repo.commit(".gitignore", ".env\n*.log\nbuild/\ndata/\nnode_modules/\n");
    branchme_tests::Origin::of(&repo);
    repo
}

/// A clone of the remote of [`pushed_repo`], at `path` in the sandbox.
fn clone_at(repo: &Dir, path: &str) -> Dir {
    let clone = repo.sandbox.dir(path);
    repo.git(&["clone", "--quiet", "../origin.git", clone.path.as_str()]);
    clone
}

fn reason(dir: &Dir, command: &str, rules: Rules) -> Option<String> {
    match dir.session().guard(command, rules) {
        Decision::Allow => None,
        Decision::Deny { reason } => Some(dir.sandbox.scrub(&reason)),
    }
}

/// One command to a line, with `⏎` for a newline within one.
fn commands(table: &str) -> impl Iterator<Item = String> {
    table.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n"))
}

#[track_caller]
fn allows(dir: &Dir, table: &str) {
    let denied = |command: String| Some((reason(dir, &command, Rules::All)?, command));
    let wrong = Vec::from_iter(commands(table).filter_map(denied));
    assert!(wrong.is_empty(), "denied in {}: {wrong:#?}", dir.path);
}

/// Each is denied with a reason that has `why` in it.
#[track_caller]
fn denies(dir: &Dir, why: &str, table: &str) {
    let wrong = commands(table)
        .map(|command| (reason(dir, &command, Rules::All), command))
        .filter(|(reason, _)| !reason.as_ref().is_some_and(|reason| reason.contains(why)));
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "not denied for {why:?} in {}: {wrong:#?}", dir.path);
}
