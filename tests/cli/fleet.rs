use branchme_tests::Dir;
use insta::assert_snapshot;

use crate::support::{BRANCHME, Cli, Run};

fn fleet() -> Dir {
    let repo = Dir::repo();
    let [done, fix, other] = ["done", "fix", "other"].map(|branch| repo.worktree(branch));
    done.commit("done.txt", "done\n");
    repo.sh("git merge --squash done; git commit -m Squash");
    fix.commit("README.md", "fix\n");
    other.write("README.md", "other\n");
    std::fs::remove_dir_all(repo.worktree("gone-and-with-a-name-that-is-long").path).unwrap();
    repo
}

#[test]
fn list_shows_each_worktrees_work_and_the_forecast_within_the_terminal() {
    let repo = fleet();
    assert_snapshot!(repo.branchme(&["list"]), @r"
    out|    BRANCH                             STATE           AGAINST main       CHANGE        ACTIVE    PATH
    out| *  main                               clean           up to date                       just now  /sandbox/repo
    out|    done                               clean           merged by squash                 just now  /sandbox/trees/done
    out|    fix                                clean           1 ahead, 1 behind  1 file +1 -1  just now  /sandbox/trees/fix
    out|    gone-and-with-a-name-that-is-long  folder missing  up to date                       just now  /sandbox/trees/gone-and-with-a-name-that-is-long
    out|    other                              1 changed       1 behind                         just now  /sandbox/trees/other
    out| 
    out| These would conflict when merged:
    out|   fix and other: README.md
    exit 0
    ");
    repo.sandbox.set_env("COLUMNS", 60);
    assert_snapshot!(repo.branchme(&["list"]), @r"
    out|    BRANCH                  STATE           AGAINST main
    out| *  main                    clean           up to date
    out|    done                    clean           merged by squash
    out|    fix                     clean           1 ahead, 1 behind
    out|    gone-and-with-a-name-…  folder missing  up to date
    out|    other                   1 changed       1 behind
    out| 
    out| These would conflict when merged:
    out|   fix and other: README.md
    exit 0
    ");
    let listed = repo.branchme(&["list", "--json"]).exits(0).envelope();
    assert_eq!(listed.ok()["details"]["conflicts"][0]["paths"][0], "README.md");
}

#[test]
fn prune_shows_its_plan_and_removes_only_with_consent() {
    let repo = fleet();
    assert!(repo.branchme(&["prune", "--yes"]).exits(0).stderr.contains("nothing to prune"));
    let planned = repo.branchme(&["prune", "--min-age-hours", "0"]);
    assert_snapshot!(planned, @r"
    out| keep    main: it is the main worktree
    out| keep    fix: it is not merged into main
    out| keep    gone-and-with-a-name-that-is-long: its folder is missing
    out| keep    other: it has 1 uncommitted change
    out| remove  done: merged into main by squash
    err| hint: nothing was removed; to go ahead, run:
    err|   branchme prune --min-age-hours 0 --yes
    exit 0
    ");
    assert!(repo.has_branch("done"));
    let pruned = repo.follow(&planned).exits(0);
    assert!(!repo.has_branch("done") && !repo.has("../trees/done"), "{pruned}");
    repo.branchme(&["undo"]).exits(0);
    assert_eq!(repo.read("../trees/done/done.txt"), "done\n");
}

#[track_caller]
fn assert_changes_directory(shell: &str, start: &str) {
    let repo = branchme_tests::Sandbox::new().repo("my $repo", &[]);
    repo.sandbox.install("branchme", &format!(r#"exec {BRANCHME} "$@""#));
    let script = format!(
        "{start}; branchme new fix >/dev/null; pwd; branchme switch nowhere || pwd
        branchme switch >/dev/null; pwd; branchme switch fix >/dev/null; pwd"
    );
    let run = Run::new(&repo, repo.command(shell).args(["-c", &script]).output().unwrap()).exits(0);
    let fix = "/sandbox/my $repo.worktrees/fix";
    assert_eq!(
        repo.sandbox.scrub(&run.stdout),
        format!("{fix}\n{fix}\n/sandbox/my $repo\n{fix}\n")
    );
}

#[test]
fn bash_follows_new_and_switch() {
    assert_changes_directory("bash", r#"set -eu; eval "$(branchme shell-init bash)""#);
}

#[test]
#[cfg_attr(not(has_zsh), ignore = "needs zsh")]
fn zsh_follows_new_and_switch() {
    assert_changes_directory("zsh", r#"eval "$(branchme shell-init zsh)""#);
}

#[test]
#[cfg_attr(not(has_fish), ignore = "needs fish")]
fn fish_follows_new_and_switch() {
    assert_changes_directory("fish", "branchme shell-init fish | source");
}
