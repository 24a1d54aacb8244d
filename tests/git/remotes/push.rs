use std::collections::BTreeSet;
use std::{fs, thread};

use branchme_tests::{Dir, json, wait_until};
use fastrand::Rng;

use super::{on_topic, upstream};

#[test]
fn a_first_push_publishes_and_says_that_it_is_final() {
    let (repo, origin) = on_topic();
    repo.write("README.md", "a dirty tree is fine\n");
    let pushed = repo.call("push_branch", json!({}));
    let (head, details) = (repo.rev("topic"), &pushed.ok()["details"]);
    assert_eq!(
        (&details["mode"], &details["remoteHead"], &details["upstream"]),
        (&json!("publish"), &json!(head), &json!(null))
    );
    assert_eq!((origin.bare.rev("topic"), upstream(&repo).unwrap()), (head, "origin/topic".into()));
    assert_eq!(pushed.ok()["undo"], "none");
    repo.refuses("not_undoable", "undo_operation", json!({ "operationId": pushed.operation_id() }));
    assert_eq!(repo.ok("push_branch", json!({}))["mode"], "push");
}

#[test]
fn a_push_that_makes_a_deleted_branch_again_says_so() {
    let warns = |repo: &Dir| {
        repo.call("push_branch", json!({})).ok()["warnings"].to_string().contains("been deleted")
    };
    let (repo, origin) = on_topic();
    assert!(!warns(&repo) && !warns(&repo));
    for is_pruned in [false, true] {
        origin.bare.git(&["branch", "--quiet", "-D", "topic"]);
        if is_pruned {
            repo.git(&["fetch", "--quiet", "--prune"]);
        }
        assert!(warns(&repo), "{is_pruned}");
        assert_eq!(origin.bare.rev("topic"), repo.rev("topic"));
    }

    for trunk in ["main", "line"] {
        repo.sh(&format!(
            "git init -q --bare -b {trunk} ../{trunk}.git; git clone -q ../{trunk}.git ../{trunk}"
        ));
        let clone = repo.sandbox.dir(trunk);
        clone.commit("first", "1\n");
        assert!(!warns(&clone), "{trunk}");
    }
}

#[test]
fn a_branch_that_follows_a_shared_one_is_published_under_its_own_name() {
    for shared in ["main", "develop", "production", "release/1"] {
        let (repo, origin) = on_topic();
        origin.bare.git(&["update-ref", &format!("refs/heads/{shared}"), "main"]);
        repo.git(&["fetch", "--quiet"]);
        repo.git(&[
            "remote",
            "set-head",
            "origin",
            if shared == "production" { shared } else { "main" },
        ]);
        repo.git(&["config", "branchme.protected", "release/*"]);
        repo.git(&["branch", "--quiet", &format!("--set-upstream-to=origin/{shared}")]);
        assert_eq!(repo.ok("push_branch", json!({}))["remoteRef"], "refs/heads/topic");
        assert_eq!(
            (origin.bare.rev(shared), upstream(&repo).unwrap()),
            (repo.rev("main"), "origin/topic".into())
        );
    }
}

#[test]
fn a_push_goes_to_the_fork_that_is_the_push_default() {
    let (repo, origin) = on_topic();
    let fork = repo.sandbox.dir("fork.git");
    repo.git(&["clone", "--quiet", "--bare", origin.bare.path.as_str(), fork.path.as_str()]);
    repo.git(&["remote", "add", "fork", fork.path.as_str()]);
    repo.git(&["config", "remote.pushDefault", "fork"]);
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main"]);
    assert_eq!(repo.ok("push_branch", json!({}))["remote"], "fork");
    assert!(fork.has_branch("topic") && !origin.bare.has_branch("topic"));
}

#[test]
fn a_refused_push_changes_nothing_here_or_there() {
    let (repo, origin) = on_topic();
    let hook = repo.hook("pre-push", r"printf 'FAIL\tpkg\t1s\n'; echo tests fail >&2; exit 1");
    assert!(
        repo.refuses("git_failed", "push_branch", json!({}))["message"]
            .as_str()
            .unwrap()
            .contains("tests fail")
    );
    fs::remove_file(hook).unwrap();
    let hook = origin.bare.hook("pre-receive", "exit 1");
    repo.refuses("push_rejected", "push_branch", json!({}));
    fs::remove_file(hook).unwrap();

    let theirs = origin.advance("topic", "theirs", "1");
    repo.refuses("push_rejected", "push_branch", json!({}));
    assert_eq!(origin.bare.rev("topic"), theirs);
    repo.git(&["config", "branchme.protected", "topic"]);
    repo.refuses("protected_branch", "push_branch", json!({}));
    repo.git(&["branch", "--quiet", "--set-upstream-to=main"]);
    repo.refuses("no_upstream", "push_branch", json!({}));
}

#[test]
fn a_push_that_hangs_blocks_no_other_worktree_and_ends_uncertain() {
    let (repo, origin) = on_topic();
    let (other, paused) = (repo.worktree("other"), repo.sandbox.path("paused"));
    origin.advance("main", "m", "1");
    repo.hook(
        "pre-push",
        &format!("mkdir {paused} || exit 0; while [ -d {paused} ]; do sleep 0.05; done"),
    );
    repo.git(&["config", "branchme.lockWaitSeconds", "0"]);
    let cancel = branchme_core::Cancel::default();
    thread::scope(|scope| {
        let hanging =
            scope.spawn(|| repo.toolbox().blocking(&cancel).call("push_branch", json!({})));
        wait_until("the push hangs", || paused.exists());
        let others = [
            other.call("update_from_base", json!({ "baseBranch": "main" })),
            other.call("push_branch", json!({})),
            other.call("fetch_remote", json!({})),
        ];
        cancel.cancel();
        others.iter().for_each(|outcome| assert!(outcome.is_ok(), "{outcome:?}"));
        assert_eq!(hanging.join().unwrap().exit_code(), 3);
    });
}

/// Whatever the branch is called and however pushing is configured, at most the reported ref
/// moves on the remote, and only forwards.
#[test]
fn no_name_or_setting_forces_deletes_or_moves_another_ref() {
    const NAMES: &[&str] = &[
        "+main",
        "+",
        "+refs/heads/main",
        "heads/main",
        "tags/v1",
        "v1",
        "tag",
        "origin/main",
        "a@b",
        "x/HEAD",
        "!",
        "=",
        "é",
        "a+b",
        "#1",
        "$(id)",
        "shared",
        "main.",
    ];
    const SETTINGS: &[(&str, &str)] = &[
        ("push.default", "matching"),
        ("push.default", "upstream"),
        ("push.followTags", "true"),
        ("push.autoSetupRemote", "true"),
        ("remote.origin.mirror", "true"),
        ("remote.origin.push", "+refs/heads/*:refs/heads/*"),
        ("remote.origin.push", "+HEAD:refs/heads/main"),
        ("remote.origin.push", ":refs/heads/shared"),
        ("remote.origin.prune", "true"),
        ("remote.origin.tagOpt", "--tags"),
    ];
    let (repo, origin) = on_topic();
    origin.advance("shared", "theirs", "1");
    origin.bare.git(&["tag", "v1", "main"]);
    repo.git(&["fetch", "--quiet", "--no-tags"]);
    repo.git(&["tag", "--annotate", "--message", "Local", "local"]);
    repo.git(&["branch", "--force", "main", "topic"]);
    let (config, mut rng, mut pushes) = (repo.read(".git/config"), Rng::with_seed(4), 0);

    for case in 0..80 {
        repo.write(".git/config", &config);
        let name = *rng.choice(NAMES).unwrap();
        let switch = |args: &[&str]| repo.try_git(&[&["switch", "--quiet"], args].concat());
        if switch(&["--no-guess", "--", name]).or_else(|_| switch(&["--create", name])).is_err() {
            continue;
        }
        if rng.u8(..5) == 0 {
            repo.git(&["reset", "--quiet", "--hard", "refs/heads/topic"]);
        }
        repo.commit("work", case.to_string());
        if let Some(merge) = rng
            .choice([
                None,
                Some("refs/heads/main"),
                Some("main"),
                Some("refs/heads/shared"),
                Some("refs/tags/v1"),
                Some("+refs/heads/main"),
            ])
            .unwrap()
        {
            repo.git(&["config", &format!("branch.{name}.remote"), "origin"]);
            repo.git(&["config", &format!("branch.{name}.merge"), merge]);
        }
        for (key, value) in SETTINGS.iter().filter(|_| rng.u8(..3) == 0) {
            repo.git(&["config", "--add", key, value]);
        }

        let before = origin.refs();
        let pushed = repo.call("push_branch", json!({}));
        let after = origin.refs();
        let [old, new] = [&before, &after].map(|refs| refs.lines().collect::<BTreeSet<_>>());
        if !pushed.is_ok() {
            assert_eq!(before, after, "{name}: {pushed:?}");
            continue;
        }
        pushes += 1;
        let reported = pushed.0["details"]["remoteRef"].as_str().unwrap();
        assert!(
            reported.starts_with("refs/heads/") && reported != "refs/heads/main",
            "{name}: {reported}"
        );
        assert_eq!(
            Vec::from_iter(new.difference(&old)),
            [&format!("{reported} {}", repo.rev("HEAD"))],
            "{name}"
        );
        for line in old.difference(&new) {
            repo.git(&[
                "merge-base",
                "--is-ancestor",
                line.strip_prefix(reported).unwrap().trim(),
                "HEAD",
            ]);
        }
    }
    assert!(pushes > 20, "only {pushes} pushes went through");
}

#[test]
fn a_default_branch_that_only_the_remote_knows_is_spared() {
    let (repo, origin) = on_topic();
    origin.bare.git(&["branch", "prod", "main"]);
    repo.git(&["fetch", "--quiet"]);
    origin.bare.git(&["symbolic-ref", "HEAD", "refs/heads/prod"]);
    repo.git(&["branch", "--quiet", "--set-upstream-to=origin/prod"]);
    repo.git(&["config", "branchme.protected", "topic"]);
    repo.refuses("protected_branch", "push_branch", json!({}));
    repo.git(&["config", "--unset", "branchme.protected"]);
    assert_eq!(repo.ok("push_branch", json!({}))["remoteRef"], "refs/heads/topic");
    assert_eq!(origin.bare.rev("prod"), repo.rev("main"));
    assert!(repo.ok("list_operations", json!({})).to_string().contains("to topic on origin"));
}

#[test]
fn a_rejection_tells_anothers_commits_from_our_own_rewritten_ones() {
    let (repo, origin) = on_topic();
    repo.ok("push_branch", json!({}));
    origin.advance("main", "m", "1");
    repo.git(&["fetch", "--quiet"]);
    let rebased = repo.call("rebase_branch", json!({ "baseRef": "origin/main" }));
    assert!(rebased.ok()["warnings"].to_string().contains("branchme push --replace"));
    let hint = || repo.refuses("push_rejected", "push_branch", json!({}))["hint"].take();
    assert!(hint().as_str().unwrap().contains(r#"push_branch {"replace": true}"#));
    repo.undo(&rebased);
    origin.advance("topic", "theirs", "1");
    assert!(hint().as_str().unwrap().contains("sync_branches {}"));
}

#[test]
fn no_pointer_to_an_unpublished_commit_is_pushed_where_git_would_not() {
    for value in ["check", "on-demand"] {
        let (repo, origin) = on_topic();
        let library = repo.sandbox.repo("library", &[]);
        repo.git(&["submodule", "add", library.path.as_str(), "library"]);
        let inside = repo.sandbox.dir("repo/library");
        inside.commit("new.txt", "new\n");
        repo.sh("git add library && git commit --quiet --message 'Use the library'");
        repo.git(&["config", "push.recurseSubmodules", value]);
        let refusal = repo.refuses("push_rejected", "push_branch", json!({}));
        assert!(refusal["message"].as_str().unwrap().contains("library"), "{refusal:#}");
        assert!(!origin.bare.has_branch("topic"));

        inside.git(&["push", "--quiet", "origin", "HEAD:refs/heads/new"]);
        repo.ok("push_branch", json!({}));
        assert_eq!(origin.bare.rev("topic"), repo.rev("HEAD"));
    }
}
