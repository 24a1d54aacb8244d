//! Fills a worktree at random, removes it through each tool, and undoes that.

use branchme_core::ops::bare::CloneLayout;
use branchme_tests::property_config;
use proptest::prelude::*;
use proptest::sample::subsequence;

use super::*;

/// What leaves `git status` clean.
const UNSEEN: &[&str] = &[
    "truncate -s 3G large.db",
    "mkdir -p data/many; (cd data/many; seq 2500 | xargs touch; echo last > 2500)",
    "echo SECRET=1 > .env; chmod 600 .env",
    "mkdir -p data/a/b/empty data/a/node_modules; echo 1 > data/a/b/c; echo 2 > data/a/node_modules/x",
    "mkdir -p data/closed; echo 1 > data/closed/file; chmod 0 data/closed",
    "echo 1 > unreadable.db; chmod 0 unreadable.db",
    "mkdir -p vendor/fixed; echo 1 > vendor/fixed/file; chmod 555 vendor/fixed",
    "mkdir -p data; mkfifo data/pipe; ln -s /nowhere data/link; printf 1 > \"data/caf$(printf '\\351')\"",
    "mkdir -p node_modules/pkg; echo 1 > node_modules/pkg/index.js; chmod 555 node_modules/pkg",
    "echo out: 42 >> notebook; git add notebook",
    "printf 'text\\r\\n' > text; git add text",
    "chmod 600 src/deep/file",
    "mkdir -p src/empty; chmod 700 src",
    "git update-index --assume-unchanged b",
    "git submodule --quiet update --init; echo 1 > lib/.env; mkdir lib/build; echo 2 > lib/build/out",
    "mkdir -p data/clone; git init --quiet data/clone",
];

const CHANGES: &[&str] = &[
    "echo edit >> a",
    "echo staged > new; git add new; echo more >> new",
    "rm run",
    "git mv src/other src/moved",
    "echo later > later; git add --intent-to-add later",
    "mkdir -p notes/x; echo 1 > notes/x/y; truncate -s 2G notes/large",
    "rm link; mkdir link; echo 1 > link/inside",
];

/// Commits the files that the scripts above work on.
fn prepare(repo: &Dir) {
    let library = repo.sandbox.repo("library", &[]);
    repo.git(&["config", "--global", "filter.strip.clean", "sed /^out:/d"]);
    repo.sh(&format!(
        "printf '.env\\n*.db\\ndata/\\nvendor/\\nnode_modules/\\n' > .gitignore
        printf 'notebook filter=strip\\ntext text=auto\\ndos eol=crlf\\n' > .gitattributes
        mkdir -p src/deep; for f in a b notebook text dos run src/deep/file src/other; do echo ${{f##*/}} > $f; done
        chmod +x run; ln -s a link; git submodule --quiet add {} lib; git add -A; git commit -qm Files",
        library.path
    ));
}

/// A way to remove a worktree: where to call from, the worktree, and the call.
type Tool = (Dir, Dir, Box<dyn Fn(&User) -> Outcome>);

fn calling(tool: &'static str, arguments: Value) -> Box<dyn Fn(&User) -> Outcome> {
    Box::new(move |user| user.call(tool, arguments.clone()))
}

fn remove_worktree(repo: Dir) -> Tool {
    let tree = repo.worktree("f");
    (repo, tree.clone(), calling("remove_worktree", forcing(&tree)))
}

fn land_branch(repo: Dir) -> Tool {
    Origin::of(&repo);
    let tree = merged_on_the_remote(&repo, "f");
    (repo, tree, calling("land_branch", landing("f")))
}

fn prune_worktrees(repo: Dir) -> Tool {
    let tree = repo.worktree("f");
    (repo, tree, Box::new(|user| prune(|tool, arguments| user.call(tool, arguments))))
}

fn worktree_remove(repo: Dir) -> Tool {
    let arguments = json!({ "name": "f", "mode": "new-branch", "branch": "f", "baseRef": "HEAD" });
    let path = repo.ok("worktree_create", arguments)["worktreePath"].clone();
    let tree = repo.sandbox.dir(path.as_str().unwrap());
    (repo, tree, calling("worktree_remove", json!({ "worktreePath": path, "confirmed": true })))
}

fn in_a_bare_layout(seed: Dir) -> Tool {
    let root = seed.sandbox.path("project").as_str().parse().unwrap();
    seed.session().clone_layout(&CloneLayout::new(seed.path.as_str(), root)).unwrap();
    let main = seed.sandbox.dir("project/main");
    main.ok("worktree", json!({ "action": "create", "branch": "f" }));
    let removal = json!({ "action": "remove", "branch": "f", "force": true });
    (main, seed.sandbox.dir("project/f"), calling("worktree", removal))
}

fn herdr_worktree(repo: Dir) -> Tool {
    let state = json!([{ "id": "w1", "path": repo.path, "label": "repo" }]);
    repo.write("../home/herdr.json", state.to_string());
    repo.sandbox.set_env("HERDR_ENV", 1);
    repo.sandbox.set_env("HERDR_SOCKET_PATH", repo.sandbox.path("home/herdr.json"));
    repo.sandbox.install("herdr", &format!(r#"exec {} "$@""#, repo.sandbox.path("herdr-stand-in")));
    let made = repo.ok("herdr_worktree", json!({ "operation": "create", "branch": "f" }));
    let tree = repo.sandbox.dir(made["path"].as_str().unwrap());
    let removal = json!({ "operation": "remove", "workspace": made["workspaceId"], "force": true });
    (repo, tree, calling("herdr_worktree", removal))
}

fn check(tool: fn(Dir) -> Tool, takes_changes: bool) {
    let fillings = (subsequence(UNSEEN, 4..12), subsequence(CHANGES, 0..5), 0..4);
    proptest!(property_config(5), |((unseen, changes, luck) in fillings)| {
        let seed = Dir::repo();
        prepare(&seed);
        User::new(&seed, 65534);
        let (repo, tree, remove) = tool(seed);
        // What is refused in any case would otherwise take up most of the cases.
        let unseen = unseen.into_iter().filter(|script| luck == 0 || !script.contains("git init"));
        let changes = changes.into_iter().filter(|_| takes_changes || luck == 1);
        let scripts = Vec::from_iter(unseen.chain(changes));
        scripts.iter().for_each(|script| tree.sh(script));
        let look = || {
            let index = tree.git(&["ls-files", "--stage", "-v"]);
            let status = tree.git(&["--no-optional-locks", "status", "--porcelain=2", "--branch"]);
            (index, status, contents(&tree))
        };
        let mut before = look();
        let user = User::new(&repo, 65534);
        user.take_over();

        let done = remove(&user);
        let must_stay = scripts.iter().any(|script| {
            script.contains("git init") || !takes_changes && CHANGES.contains(script)
        });
        prop_assert_eq!(tree.path.exists(), must_stay, "{:#}", done.0);
        if !must_stay {
            user.call("undo_operation", undoing(&done)).ok();
            before.2.retain(|path, _| !path.contains("node_modules"));
        }
        prop_assert_eq!(before, look());
        repo.sandbox.dir("").sh("chmod -R u+rwX .");
    });
}

macro_rules! every_byte_returns {
    ($($tool:ident: $takes_changes:expr),*) => {
        mod every_byte_returns_after {
            $(#[test] fn $tool() { super::check(super::$tool, $takes_changes) })*
        }
    };
}

every_byte_returns!(
    remove_worktree: true,
    land_branch: false,
    prune_worktrees: false,
    worktree_remove: false,
    in_a_bare_layout: true,
    herdr_worktree: true
);
