use branchme_core::{Cancel, Effect, Policy};
use branchme_tests::json;

use super::{clone, play};
use crate::support::Cli;

super::stories! {
    a_child_moves_on_after_its_parent_is_squashed: r#"
        new p; c line 1; c line 2; bm push; new k; c line 3; squash p; git fetch -q
        run bm list; said 'No conflicts'
        bm sync; is "$(subjects origin/main..)" 'Write line 3'; same k~ origin/main; is $(bm base) main"#

    so_does_one_that_plain_git_made: r#"
        git switch -q -c p; c line 1; git push -q origin p; git switch -q -c k; c line 2
        squash p; remote branch -D p; git branch -D p; git fetch -qp
        bm sync; is "$(subjects origin/main..)" 'Write line 2'"#

    a_published_child_gets_a_merge: r#"
        new p; c line 1; bm push; new k; c line 2; bm push; squash p; they main 'c news'
        bm sync; has k origin/k; has k origin/main; is $(cat line) 2; bm push
        they main 'c later'; bm sync; is $(cat line) 2
        bm sync --rebase; is "$(subjects origin/main..)" 'Write line 2'"#

    a_child_follows_an_amended_parent: r#"
        new p; c line 1; touch oops; git add oops; git commit -q --amend --no-edit
        new k; c line 2; new published; c other; bm push
        at p; git rm -q oops; git commit -q --amend --no-edit; run bm list; said 'No conflicts'
        bm sync --all; is "$(subjects p..k)" 'Write line 2'
        at published; has HEAD k; has HEAD @{upstream}; not test -e oops; is $(cat line) 2"#

    a_child_follows_a_parent_that_was_squashed_in_place: r#"
        new p; c line 1; c line 2; new k; c line 3; at p; git reset -q --soft main; git commit -qm One
        at k; bm sync; is "$(subjects main..)" 'One,Write line 3'"#

    commits_that_were_moved_to_the_child_stay: "
        new p; c one; c two; bm new k; git reset -q --hard HEAD~; c three
        at k; bm sync; test -e two; test -e three"

    a_child_follows_a_parent_that_only_the_remote_has: r#"
        they alice 'c line 1'; git fetch -q; new k --from origin/alice; c line 2
        they alice 'c more; git reset -q --soft origin/main; git commit -qm Again'
        bm sync; is "$(subjects origin/alice..)" 'Write line 2'
        they main 'git merge -q --no-ff origin/alice'; remote branch -D alice
        bm sync; has k origin/main; is $(bm base) main"#

    an_empty_parent_stays_the_parent: "
        new p; new k; c k; they main 'c news'; bm sync --all; is $(bm base) p; test -e news"

    a_real_conflict_is_one_and_can_be_resolved: r#"
        new p; c line 1; bm push; new k; c line 2; bm push; squash p; they main 'c line theirs'
        git fetch -q; run bm list; said 'k and origin/main: line'
        not run bm sync; not follow; is "$(grep -c -e '^2$' -e '^theirs$' line)" 2
        bm merge --abort; not run bm sync; not follow; echo both > line; follow
        has k origin/main; they main 'c later'; bm sync; is $(cat line) both"#

    a_branch_that_goes_on_after_its_squash_has_no_false_conflict: r#"
        new f; c line 1; bm push; squash f; c line 2; git fetch -q
        run bm list; said 'No conflicts'; bm sync; is $(cat line) 2
        bm sync --rebase; is "$(subjects origin/main..)" 'Write line 2'"#

    land_hands_the_children_to_the_parents_base: r#"
        they stable 'c fix'; git fetch -q; new p --from origin/stable; c line 1; bm push
        new k; c line 2; at main; squash p stable
        run bm land p; said 'The base of k is now stable'; is $(bm base k) origin/stable
        follow; is "$(subjects origin/stable..k)" 'Write line 2'"#

    a_landing_is_undone_with_its_handover: "
        new p; c line 1; bm push; new k; c line 2; at main; before=$(git config branch.k.branchmeBase)
        squash p; bm land p; bm undo; is \"$(git config branch.k.branchmeBase)\" \"$before\""

    the_commits_of_a_dropped_parent_become_the_childs: "
        new p; c p; new k; c k; at main; bm remove p --delete-unmerged; they main 'c news'
        at k; bm sync --rebase; test -e p; is $(bm base) main"

    a_child_is_merged_into_its_parent_and_then_removed: "
        new p; c p; new k; c k; bm merge; same p k; lacks main k; at p; bm remove k; not exists k"

    a_child_of_a_squashed_parent_merges_into_the_trunk: "
        new p; c line 1; new k; c line 2; at main; git merge -q --squash p; git commit -qm Squash
        bm merge k; is $(cat line) 2"
}

const THREE: &str =
    "new bottom; c line 1; c line 2; bm push; new middle; c line 3; new top; c line 4
    squash bottom; they main 'c news'";

#[test]
fn a_stack_of_three_is_brought_up_to_date_by_one_command_and_put_back_by_one_undo() {
    let repo = clone();
    play(&repo, THREE);
    let before = repo.state();
    insta::assert_snapshot!(repo.branchme(&["sync", "--all"]), @"
    err| Fast-forwarded main to origin/main
    err| Skipped bottom: it is merged into main by squash, and can be landed
    err| Rebased middle onto main
    err| Rebased top onto middle
    err| hint: to take all of this back, run:
    err|   branchme undo <id>
    exit 0
    ");
    play(
        &repo,
        r#"is "$(subjects main..top)" 'Write line 3,Write line 4'; same top~ middle; same middle~ origin/main
        at top; is $(cat line) 4; test -e news"#,
    );
    let after = repo.state();
    repo.branchme(&["undo"]).exits(0);
    before.assert_same(&repo.state());
    repo.branchme(&["sync", "--all"]).exits(0);
    after.assert_same(&repo.state());
}

#[test]
fn where_nothing_may_be_rewritten_a_stack_is_merged() {
    let repo = clone();
    play(&repo, THREE);
    let tops = repo.rev("top");
    let toolbox = repo.toolbox().with_policy(Policy::default().deny(Effect::Destroy));
    let synced = toolbox.blocking(&Cancel::default()).call("sync_branches", json!({ "all": true }));
    assert!(synced.as_result().is_ok(), "{synced:?}");
    play(&repo, &format!("has top {tops}; has top origin/main; at top; is $(cat line) 4"));
}

#[test]
fn git_answers_the_same_where_gix_is_left_out() {
    let repo = clone();
    repo.sandbox.set_env("GIT_DISCOVERY_ACROSS_FILESYSTEM", 0);
    play(&repo, THREE);
    play(&repo, r#"bm sync --all; is "$(subjects main..top)" 'Write line 3,Write line 4'"#);
}
