use branchme_tests::json;

use super::{clone, play};
use crate::support::Cli;

super::stories! {
    the_upstream_comes_in_first_and_no_commit_of_the_base_is_copied: r#"
        new f; c mine; bm push; c more; they f 'c theirs'; they main 'c news'
        bm sync; bm push; has f origin/main
        is "$(subjects origin/main..origin/f | tr , '\n' | sort | paste -sd,)" 'Write mine,Write more,Write theirs'"#

    a_rejected_push_leads_to_a_merge: r#"
        new f; c mine; bm push; they main 'c news'; bm sync; they f 'c theirs'
        not run bm push; follow; bm push; is $(git rev-list --count --grep=news origin/f) 1"#

    a_rebase_onto_the_upstream_copies_no_commit_of_the_base: r#"
        new f; c mine; bm push; they main 'c news'; bm sync; c more; they f 'c theirs'
        bm call fetch_branch; bm call rebase_branch
        is "$(subjects origin/f..)" 'Write more'"#

    the_hint_knows_of_a_rewrite: r#"
        new f; c mine; c mine again; bm push; they main 'c news'; bm sync --rebase
        rebased=$(git rev-parse HEAD); bm sync; same f $rebased
        not run bm call pull_branch; said 'from before a rebase'; said update_from_base
        c mine last; not run bm push; follow; bm push
        is $(cat mine) last; is $(git rev-list --count --grep=news origin/f) 1
        they main 'c later'; bm sync --rebase
        is "$(subjects origin/main..)" 'Write mine,Write mine again,Write mine last'"#

    what_they_add_to_commits_that_we_rewrote_is_kept: "
        new f; c mine; c oops; bm push; git rm -q oops; c mine better; git reset -q --soft main
        git commit -qm Tidy; they f 'c theirs'
        bm sync; bm push; test -e theirs; not test -e oops; is $(cat mine) better"

    our_new_commits_follow_a_force_push: r#"
        new f; c mine; bm push; c mine more; they main 'c news'; they f 'git rebase -q origin/main'
        bm sync; is "$(subjects origin/f..)" 'Write mine more'; bm push"#

    work_that_they_pushed_over_is_not_dropped: "
        new f; c mine; bm push; they f 'git reset -q --hard origin/main; c theirs'
        bm sync; test -e mine; test -e theirs"

    a_commit_that_the_trunk_dropped_is_not_published_again: "
        they main 'c secret'; git pull -q; new f; c mine
        they main 'git reset -q --hard HEAD~'; bm sync --all; not test -e secret; test -e mine
        same main origin/main"

    a_commit_that_was_moved_off_the_trunk_stays: "
        c mistake; bm push; bm new f; git reset -q --hard HEAD~; git push -qf; they main 'c news'
        at f; bm sync; bm sync --rebase; test -e mistake; test -e news"

    an_undone_merge_does_not_cost_the_branch_its_work: "
        new p; c shared; new k; c shared k; at p; bm merge k; bm undo; c other
        at k; bm sync; is $(cat shared) k; test -e other"

    local_merges_on_the_trunk_count: "
        new a; c shared a; at main; new b; c shared b; at main; new d; c d; bm merge a
        run bm list; said 'b and main: shared'; at b; not run bm sync; said 'main conflicts with b'
        they main 'c news'; at d; bm sync; test -e shared; test -e news"

    a_trunk_that_has_diverged_is_merged: "
        c mine; they main 'c news'; not run bm push; follow; bm push; test -e news"

    there_need_be_no_remote: "git remote remove origin; bm new f; c news; at f; bm sync; same f main"

    a_merge_goes_ahead_beside_unrelated_edits: r#"
        new a; c a; at main; new b; c b; echo unsaved > draft; at main; new d; c README.md d; at main
        echo edit > README.md; bm merge a
        run bm merge b; said 'b has uncommitted files'; said draft; not said hook
        not run bm merge d; said README.md; lacks main d
        bm undo; not test -e b; is $(cat README.md) edit
        git add README.md; not bm merge b; is "$(git status --short)" 'M  README.md'"#

    the_forecast_says_what_it_left_out: "
        git worktree add -q --detach ../lone; git -C ../lone switch -q --orphan lone; (cd ../lone; c lone)
        run bm list; said 'The forecast is incomplete'; said 'shares no history'
        git worktree remove ../lone; new f; c mine; echo broken > $(git rev-parse --git-dir)/index
        at main; run bm list; said 'The forecast is incomplete'"

    graphite_keeps_its_stacks: "
        new p; c p; new k; c k; at main; new alone; c alone; at p; c more; they main 'c news'
        echo '{}' > $ROOT/repo/.git/.graphite_repo_config; at main
        run bm sync --all; said Graphite; lacks k p; lacks p origin/main; has alone origin/main
        at k; not run bm sync; said 'gt restack'"
}

#[test]
fn all_skips_with_a_reason_and_fetches_once() {
    let repo = clone();
    play(
        &repo,
        "for name in busy clash dirty fine; do new $name; c $name; bm push; at main; done
        at dirty; echo more > dirty; git worktree add -q --detach $ROOT/repo.worktrees/loose
        they main 'c clash theirs'; they fine 'c theirs'",
    );
    let occupant = repo.sandbox.dir("repo.worktrees/busy").occupy();
    let (before, trace) = (repo.state(), repo.sandbox.path("trace"));
    repo.sandbox.set_env("GIT_TRACE", &trace);
    let run = repo.branchme(&["sync", "--all"]).to_string();
    repo.sandbox.set_env("GIT_TRACE", 0);
    insta::assert_snapshot!(run.replace(&occupant.0.id().to_string(), "<pid>"), @"
    err| Fast-forwarded main to origin/main
    err| Skipped busy: sleep (process <pid>) works in it
    err| Skipped clash: it would conflict with main in clash
    err| Skipped dirty: it has 1 uncommitted change
    err| Fast-forwarded fine to origin/fine
    err| Merged main into fine
    err| Skipped /sandbox/repo.worktrees/loose: it is on no branch
    err| hint: to take all of this back, run:
    err|   branchme undo <id>
    err| hint: to resolve its conflicts, run:
    err|   branchme -C /sandbox/repo.worktrees/clash sync --keep-conflicts
    exit 0
    ");
    assert_eq!(repo.read("../trace").matches("built-in: git fetch ").count(), 1);

    repo.branchme(&["undo"]).exits(0);
    before.assert_same(&repo.state());
    let reasons = repo.ok("sync_branches", json!({ "all": true }))["branches"].take();
    let reasons =
        Vec::from_iter(reasons.as_array().unwrap().iter().map(|it| it["reason"].as_str()));
    assert_eq!(
        reasons,
        [None, Some("in-use"), Some("conflict"), Some("dirty"), None, Some("no-branch")]
    );
}
