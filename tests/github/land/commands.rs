//! `branchme pr` and `branchme land`, through the binary.

use branchme_tests::Dir;
use insta::assert_snapshot;

use super::Scene;

/// All that the command prints and its exit code, without what differs from run to run.
fn branchme(scene: &Scene, dir: &Dir, args: &[&str]) -> String {
    let mut command = dir.command(env!("CARGO_BIN_EXE_branchme-under-test"));
    let output = command.args(args).output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    let printed = dir.sandbox.scrub(&printed).replace(scene.github.host(), "github");
    let printed = match printed.split_once("until ") {
        Some((start, dated)) => format!("{start}until <time>{}", &dated[16..]),
        None => printed,
    };
    format!("{printed}exit {}", output.status.code().unwrap())
}

#[test]
fn pr_opens_one_and_then_shows_it() {
    let scene = Scene::proposed();
    let tree = scene.repo.worktree("next");
    let head = tree.commit("next.txt", "next\n");
    assert_snapshot!(branchme(&scene, &tree, &["pr"]), @r"
    error: acme/widgets has no branch next
    hint: to push it, run:
      branchme push
    exit 1
    ");
    scene.github.push(&tree, "next");
    assert_snapshot!(branchme(&scene, &tree, &["pr", "--draft"]), @r"
    Opened pull request #2
    #2 Write next.txt (draft), next into main
    http://github/acme/widgets/pull/2
    Checks: none reported
    It can't be merged yet:
      it is a draft
    Unresolved threads: 0
    exit 0
    ");
    scene.github.check_run(&head, "test", Some("failure"));
    scene.github.thread(2, "ada", "next.txt", 1, "Why \u{1b}[2Jthis?\nAnd more");
    assert_snapshot!(branchme(&scene, &tree, &["pr"]), @r#"
    #2 Write next.txt (draft), next into main
    http://github/acme/widgets/pull/2
    Checks: failed
    It can't be merged yet:
      it is a draft
      "test" has FAILED
    Unresolved threads: 1
      next.txt:1 ada: Why \u001b[2Jthis?
    exit 0
    "#);
}

#[test]
fn land_says_what_is_left_and_goes_on_from_there() {
    let scene = Scene::proposed();
    assert_snapshot!(branchme(&scene, &scene.tree, &["land"]), @r"
    error: branch fix has work that origin/main lacks
    hint: once it is pushed and merged on the remote, run:
      branchme land
    exit 1
    ");
    scene.github.merge(1, "squash");
    scene.tree.write("notes.txt", "mine\n");
    assert_snapshot!(branchme(&scene, &scene.tree, &["land"]), @r"
    error: /sandbox/trees/fix has uncommitted changes: notes.txt
    Kept branch fix with its worktree
    Fast-forwarded main
    hint: once that is mended, run:
      branchme land
    exit 3
    ");
    scene.tree.git(&["clean", "--force"]);
    assert_snapshot!(branchme(&scene, &scene.tree, &["land"]), @r#"
    Removed worktree /sandbox/trees/fix
    Kept for undo until <time> UTC: ".env" (9 B)
    Deleted branch fix
    hint: this folder is gone; to go on, run:
      cd /sandbox/repo
    exit 0
    "#);
    assert_snapshot!(branchme(&scene, &scene.repo, &["land", "fix"]), @r"
    There is no branch fix any more
    exit 0
    ");
}

#[test]
fn land_is_not_misled_by_an_earlier_pull_request_of_the_name() {
    let scene = Scene::merged("merge");
    scene.tree.git(&["pull", "--quiet", "origin", "main"]);
    scene.tree.commit("c.txt", "pushed straight to main\n");
    scene.tree.git(&["push", "--quiet", scene.github.bare.path.as_str(), "fix:main"]);
    let printed = branchme(&scene, &scene.repo, &["land", "fix"]);
    assert!(!scene.repo.has_branch("fix"), "{printed}");
}

#[test]
fn land_fetches_from_the_upstream_where_origin_is_a_fork() {
    let scene = Scene::merged("squash");
    scene.github.hub().create_repository("tester", "widgets", &scene.repo);
    scene.repo.git(&["remote", "rename", "origin", "upstream"]);
    scene.repo.git(&["remote", "add", "origin", &scene.github.clone_url("tester")]);
    let printed = branchme(&scene, &scene.repo, &["land", "fix"]);
    assert!(!scene.repo.has_branch("fix"), "{printed}");
}
