//! A new worktree is ready to work in, and `list` tells who works where.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use branchme_tests::{Dir, Origin, Value, json};

use crate::hook::hook;
use crate::support::{BRANCHME, Cli};

const TELL: &str = r#"echo "$BRANCHME_PORT $BRANCHME_BRANCH $BRANCHME_MAIN""#;

fn new(repo: &Dir, name: &str) -> Dir {
    repo.sandbox.dir(repo.branchme(&["new", name]).exits(0).stdout.trim())
}

fn listed(repo: &Dir, branch: &str) -> Value {
    let all =
        repo.branchme(&["list", "--json"]).exits(0).envelope().0["details"]["worktrees"].take();
    all.as_array().unwrap().iter().find(|it| it["branch"] == branch).unwrap().clone()
}

#[test]
fn setup_runs_in_order_with_its_variables_and_no_lock() {
    let repo = Dir::repo();
    repo.git(&["config", "--global", "branchme.setup", "touch global"]);
    for line in
        ["", &format!("{TELL} > told; echo installing"), &format!("'{BRANCHME}' commit -m Setup")]
    {
        repo.git(&["config", "--add", "branchme.setup", line]);
    }
    let run = repo.branchme(&["new", "fix"]).exits(0);
    assert!(run.stderr.starts_with("installing\n"), "{run}");
    let port = &listed(&repo, "fix")["port"];
    assert_eq!(repo.git(&["show", "fix:told"]), format!("{port} fix {}", repo.path));
    let tree = repo.sandbox.dir(run.stdout.trim());
    assert!(tree.session().context().contains(&format!("- Port: {port},")) && !tree.has("global"));

    for provision in [true, false] {
        let name = provision.to_string();
        let path = repo.sandbox.path(&name);
        repo.ok("create_worktree", json!({ "worktreePath": path, "branchName": name, "branchMode": "new", "provision": provision }));
        assert_eq!(path.join("told").exists(), provision);
    }
    repo.branchme(&["new", "plain", "--no-setup"]).exits(0);
    assert_eq!(repo.rev("plain"), repo.rev("main"));
}

#[test]
fn setup_runs_in_a_bare_layout_after_post_create() {
    let repo = Dir::repo();
    repo.branchme(&["clone", "--bare-layout", repo.path.as_str(), "../layout"]).exits(0);
    let main = repo.sandbox.dir("layout/main");
    main.git(&["config", "bare-worktrees.postCreate", &format!("{TELL} > first")]);
    main.git(&["config", "branchme.setup", "cp first second"]);
    let told = new(&main, "fix").read("second");
    assert_eq!(told, format!("{} fix {}\n", listed(&main, "fix")["port"], main.path));
}

#[test]
fn a_failed_setup_leaves_the_worktree_and_says_what_to_run() {
    let repo = Dir::repo();
    for line in ["echo once >> log", r#"cat "$HOME/it's needed""#, "echo $BRANCHME_BRANCH >> log"] {
        repo.git(&["config", "--add", "branchme.setup", line]);
    }
    let run = repo.branchme(&["new", "fix", "--", "touch", "started"]).exits(3);
    let tree = repo.sandbox.dir("repo.worktrees/fix");
    repo.write("../home/it's needed", "").follow(&run).exits(0);
    assert!(tree.read("log") == "once\nfix\n" && !tree.has("started"));

    repo.git(&["config", "--replace-all", "branchme.setup", "sleep 600"]);
    repo.git(&["config", "branchme.timeoutSeconds", "2"]);
    assert!(repo.branchme(&["new", "slow"]).exits(3).stderr.contains("stopped after 2 s"));
}

#[test]
fn a_command_runs_there_with_its_words_and_its_exit_code() {
    let repo = Dir::repo();
    let script = format!(r#"{TELL}; pwd; echo "$0"; exit 42"#);
    let run = repo.branchme(&["new", "fix", "--", "sh", "-c", &script, "$(two words)"]).exits(42);
    let fix = listed(&repo, "fix");
    assert_eq!(
        run.stdout,
        format!(
            "{} fix {}\n{}\n$(two words)\n",
            fix["port"],
            repo.path,
            fix["path"].as_str().unwrap()
        )
    );
    repo.follow(&repo.branchme(&["new", "other", "--", "no-such-program"]).exits(3)).exits(0);
}

#[test]
fn ports_are_unique_and_stay() {
    let repo = Dir::repo();
    let port = |branch| listed(&repo, branch)["port"].as_u64().unwrap();
    let first = new(&repo, "first");
    let usual = port("first");
    repo.branchme(&["remove", "first", "--keep-branch"]).exits(0);
    // Another worktree takes the port that this name would get.
    new(&repo, "squatter");
    repo.write(".git/worktrees/squatter/branchme-port", usual.to_string());
    repo.git(&["worktree", "add", "--quiet", first.path.as_str(), "first"]);
    let before = ["main", "first", "squatter"].map(port);
    assert_eq!((BTreeSet::from(before).len(), before[2]), (3, usual));

    new(&repo, "last");
    repo.branchme(&["remove", "squatter"]).exits(0);
    repo.git(&["worktree", "move", first.path.as_str(), "../elsewhere"]);
    assert_eq!(["main", "first"].map(port), before[..2]);
}

#[test]
fn a_pull_request_is_followed_through_force_pushes_and_never_landed_unnamed() {
    let repo = Dir::repo();
    let (remote, fork) = (Origin::of(&repo), repo.sandbox.dir("fork"));
    repo.git(&["clone", "--quiet", remote.bare.path.as_str(), fork.path.as_str()]);
    let publish = |file: &str| {
        fork.git(&["fetch", "--quiet"]);
        fork.git(&["reset", "--quiet", "--hard", "origin/main"]);
        fork.commit(file, "theirs\n");
        fork.git(&["push", "--quiet", "--force", "origin", "HEAD:refs/pull/7/head"]);
    };
    publish("first");
    let tree = new(&repo, "pr:7");
    remote.advance("main", "trunk", "1");
    tree.branchme(&["sync"]).exits(0);
    for (dropped, file) in [("first", "second"), ("second", "third")] {
        publish(file);
        tree.branchme(&["sync"]).exits(0);
        assert!(!tree.has(dropped) && tree.has(file) && tree.has("trunk"));
    }
    let before = (tree.rev("HEAD"), repo.read(".git/config"));
    fork.sh("git reset -q --hard origin/main^; echo 1 > older; git add -A; git commit -qm Older
        git push -qf origin HEAD:refs/pull/7/head");
    tree.branchme(&["sync"]).exits(0);
    assert!(tree.has("older") && tree.has("trunk") && !tree.has("third"));
    tree.branchme(&["undo"]).exits(0);
    assert_eq!((tree.rev("HEAD"), repo.read(".git/config")), before);

    publish("fourth");
    tree.branchme(&["sync"]).exits(0);
    tree.commit("pushed", "ours\n");
    tree.git(&["push", "--quiet", "origin", "HEAD:refs/pull/7/head"]);
    tree.branchme(&["sync"]).exits(0);
    publish("fifth");
    assert!(tree.branchme(&["sync"]).exits(0).stderr.contains("they stay") && tree.has("pushed"));

    repo.sh("git worktree add -q -b fix ../fix pr-7");
    repo.sandbox.dir("fix").commit("ours", "ours\n");
    repo.branchme(&["merge", "fix", "--into", "pr-7", "--remove"]).exits(0);
    publish("sixth");
    tree.branchme(&["sync"]).exits(0);
    assert!(tree.has("ours") && tree.has("sixth"));

    repo.worktree("task").commit("task", "1\n");
    let run = repo.branchme(&["merge", "--all"]).exits(0);
    assert!(run.stderr.contains("Leaving out pr-7") && !repo.has("ours"), "{run}");
}

#[test]
fn a_pull_request_is_checked_out_without_a_token() {
    let repo = Dir::repo();
    let remote = Origin::of(&repo);
    let publish = |content| {
        let head = remote.advance("fork", "theirs", content);
        remote.bare.git(&["update-ref", "refs/pull/42/head", &head]);
        head
    };
    let head = publish("first");
    assert_eq!((new(&repo, "pr:42").read("theirs"), repo.rev("pr-42")), ("first".into(), head));
    assert!(repo.branchme(&["new", "pr:42"]).exits(1).stderr.contains("repo.worktrees/pr-42"));
    repo.branchme(&["remove", "pr-42"]).exits(0);
    publish("second");
    assert_eq!(new(&repo, "pr:42").read("theirs"), "second");

    let before = repo.state();
    assert!(repo.branchme(&["new", "pr:43"]).exits(1).stderr.contains("has no refs/pull/43/head"));
    repo.branchme(&["new", "pr:x"]).exits(2);
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
fn huskys_hooks_run_in_a_new_worktree() {
    let repo = Dir::repo();
    repo.commit(".husky/pre-commit", "echo husky says no; exit 1\n");
    let packages = std::env::var("BRANCHME_TEST_NPM").unwrap();
    repo.sh(&format!("'{packages}/.bin/node' '{packages}/husky/bin.js'"));
    assert!(repo.has(".husky/_/pre-commit"));
    let path = repo.sandbox.path("plain");
    repo.ok(
        "create_worktree",
        json!({ "worktreePath": path, "branchName": "plain", "branchMode": "new" }),
    );
    for (tree, name) in [(new(&repo, "fix"), "fix"), (repo.sandbox.dir("plain"), "plain")] {
        let said = tree.try_git(&["commit", "--allow-empty", "-m", "Work"]).unwrap_err();
        assert!(said.contains("husky says no"), "{said}");
        repo.branchme(&["remove", name]).exits(0);
    }
}

#[test]
#[cfg_attr(not(has_git_crypt), ignore = "needs git-crypt")]
fn git_crypts_files_are_decrypted_and_its_key_outlives_the_worktree() {
    let repo = Dir::repo();
    repo.sh("git-crypt init");
    repo.write(".gitattributes", "plans filter=git-crypt diff=git-crypt\n")
        .commit("plans", "first\n");
    let tree = new(&repo, "fix");
    assert_eq!(tree.read("plans"), "first\n");
    tree.commit("plans", "second\n");
    tree.sh("git cat-file blob HEAD:plans | grep -aq GITCRYPT");
    repo.branchme(&["merge", "fix", "--remove", "--check", "grep -q second plans"]).exits(0);
    repo.branchme(&["gc", "--all", "--yes"]).exits(0);
    assert!(repo.read("plans") == "second\n" && repo.has(".git/git-crypt/keys/default"));
}

#[test]
fn submodules_are_filled_without_the_network_or_named() {
    let repo = Dir::repo();
    let [library, inner] = ["library", "inner"].map(|name| repo.sandbox.repo(name, &[]));
    inner.commit("deep", "deep\n");
    let add = "git -c protocol.file.allow=always submodule -q";
    library.sh(&format!("{add} add '{}' inner; git commit -qm Inner", inner.path));
    repo.sh(&format!(
        "{add} add '{}' 'lib/a b'; {add} update --init --recursive; git commit -qm Library",
        library.path
    ));
    repo.sandbox.dir("").sh("mv library library.offline; mv inner inner.offline");

    let tree = new(&repo, "fix");
    assert_eq!(
        (tree.read("lib/a b/inner/deep"), tree.git(&["status", "--porcelain"])),
        ("deep\n".into(), String::new())
    );
    assert_eq!(tree.git(&["-C", "lib/a b", "remote", "get-url", "origin"]), library.path);
    tree.commit("work", "");
    repo.branchme(&["merge", "fix", "--check", "test -f 'lib/a b/inner/deep'"]).exits(0);
    repo.branchme(&["remove", "fix"]).exits(0);

    // The main worktree's clone lacks the commit that a branch moves the submodule to.
    let bump = new(&repo, "bump");
    bump.sh("git -C 'lib/a b' commit -q --allow-empty -m Newer; git commit -qam Bump");
    let merged = repo.branchme(&["merge", "bump"]).exits(0);
    assert!(merged.stderr.contains("submodule update"), "{merged}");
    assert_eq!(new(&repo, "later").git(&["status", "--porcelain"]), "");

    repo.sandbox.dir("").sh("rm -rf repo.worktrees");
    let said = repo.branchme(&["new", "empty"]).exits(0).stderr;
    assert!(said.contains("empty: lib/a b;") && said.contains("submodule update --init"), "{said}");
}

#[test]
fn links_arrive_as_links_that_lead_to_the_same_files() {
    let repo = Dir::repo();
    repo.write(".gitignore", ".env\n.venv/\n").commit(".worktreeinclude", ".env\n.venv/\n");
    repo.write("../secrets", "outside").write(".venv/lib/module", "inside");
    for (target, link) in
        [("../secrets", ".env"), ("/bin/sh", ".venv/python"), ("lib", ".venv/lib64")]
    {
        symlink(target, repo.path.join(link)).unwrap();
    }
    let tree = new(&repo, "fix");
    let target = |link| tree.path.join(link).read_link_utf8().unwrap();
    assert_eq!([target(".venv/python"), target(".venv/lib64")], ["/bin/sh", "lib"]);
    assert!(target(".env").is_absolute() && tree.read(".env") == "outside");
    repo.branchme(&["remove", "fix"]).exits(0);
    assert_eq!(repo.read(".env"), "outside");
}

#[test]
fn a_worktree_with_a_cache_is_removed_from_inside_by_the_shell_function() {
    let repo = Dir::repo();
    let tree = new(&repo, "fix");
    tree.write(".pytest_cache/.gitignore", "*\n").write(".pytest_cache/v/cache", "");
    repo.sandbox.install("true", "");
    symlink(BRANCHME, repo.sandbox.path("bin/branchme")).unwrap();
    let script = r#"eval "$(branchme shell-init bash)"; branchme remove fix && pwd"#;
    let output = tree.command("bash").args(["-c", script]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), repo.path, "{output:?}");
    assert!(!tree.has("") && !repo.has_branch("fix"));
}

#[test]
fn list_has_the_size_of_each_change_its_agent_and_what_was_just_fetched() {
    let repo = Dir::repo();
    let remote = Origin::of(&repo);
    let tree = new(&repo, "fix");
    tree.write("image", b"\0").write("README.md", "other\n").commit("new", "1\n2\n");
    hook(&tree, "UserPromptSubmit", json!({ "session_id": "s1" })).exits(0);
    remote.advance("main", "theirs", "theirs\n");
    let fix = listed(&repo, "fix");
    assert_eq!(fix["change"], json!({ "files": 3, "insertions": 3, "deletions": 1 }));
    assert_eq!([&fix["lastAgent"]["host"], &fix["lastAgent"]["session"]], ["claude", "s1"]);
    assert!(fix["behindBase"] == 0 && listed(&repo, "main")["lastAgent"].is_null());

    let shown = repo.branchme(&["list", "--fetch"]).exits(0).stdout;
    for words in ["1 ahead, 1 behind", "3 files +3 -1", "claude, just now"] {
        assert!(shown.contains(words), "{shown}");
    }
    repo.branchme(&["list", "--watch"]).exits(2);
}

#[test]
fn a_moved_submodule_is_committed_by_following_the_hint() {
    let repo = Dir::repo();
    repo.sh("git clone . ../lib; git submodule add ../lib; git commit -m Library
        git -C lib commit --allow-empty -m Newer");
    let refused = repo.branchme(&["commit", "-m", "Update the library"]).exits(1);
    assert!(refused.stderr.contains("name them after the message"), "{refused}");
    assert!(repo.follow(&refused).stdout.contains("> Newer"));
    repo.branchme(&["commit", "-m", "Update the library", "lib"]).exits(0);
    assert_eq!(repo.rev("HEAD:lib"), repo.sandbox.dir("repo/lib").rev("HEAD"));
}

#[test]
fn a_submodule_inside_another_is_registered_there() {
    let repo = Dir::repo();
    repo.sh("git clone . ../inner; git clone . ../lib
        git -C ../lib submodule add $PWD/../inner; git -C ../lib commit -m Inner
        git submodule add ../lib; git commit -m Library; git submodule update --init --recursive");
    let tree = repo.sandbox.dir(repo.branchme(&["new", "task"]).exits(0).stdout.trim());
    let listed = tree.git(&["submodule", "status", "--recursive"]);
    assert!(
        listed.contains("lib/inner") && !listed.lines().any(|it| it.starts_with('-')),
        "{listed}"
    );

    tree.commit("work", "done\n");
    tree.write("lib/built.o", "");
    repo.branchme(&["merge", "--all", "--yes"]).exits(0);
    assert!(repo.has("work"));
}
