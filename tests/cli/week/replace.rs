//! Publishing a rewritten branch, and the guard's view of force pushes, tags and stashes.

use std::collections::BTreeSet;

use branchme_tests::json;
use fastrand::Rng;

use super::{clone, play};

super::stories! {
    it_needs_consent_and_pins_the_old_tip: r#"
        new f; c one; bm push; old=$(git rev-parse HEAD); git commit -q --amend -m Reworded
        not run bm push --replace; said consent; not said 'git config'; is $(remote rev-parse f) $old
        git config branchme.allowReplace true; not run bm push; follow; said replacing; is $(remote rev-parse f) $(git rev-parse HEAD)
        git reflog expire --expire=now refs/heads/f refs/remotes/origin/f HEAD; git gc -q --prune=now; git cat-file -e $old"#

    without_consent_the_hint_publishes_by_a_merge: r#"
        new f; c one; bm push; old=$(git rev-parse HEAD); echo new > one; git commit -qa --amend -m Reworded
        not run bm push --replace; follow; has origin/f $old; is $(remote show f:one) new"#

    a_yes_on_a_terminal_is_consent: r#"
        new f; c one; bm push; git commit -q --amend -m Reworded
        answer() { echo $1 | SHELL=/bin/sh script --quiet --return --command "'$BRANCHME' push --replace" /dev/null; }
        not answer n; not same HEAD origin/f; answer y; same HEAD origin/f"#

    a_push_that_replaces_nothing_needs_none: "new f; c one; bm push --replace; c two; bm push --replace"

    a_reviewers_commit_survives_whether_it_was_fetched_or_not: r#"
        git config branchme.allowReplace true; new f; c one; bm push; git commit -q --amend -m Reworded
        they f 'c review'; theirs=$(remote rev-parse f)
        not run bm push --replace; said 'has moved'; git -C "$ROOT/repo" fetch -q
        not run bm push --replace; said 'has never had'; is $(remote rev-parse f) $theirs
        follow; bm push --replace; remote cat-file -e f:review"#

    nor_does_a_sync_that_was_undone_count: r#"
        git config branchme.allowReplace true; new f; c one; bm push; they f 'c review'; bm sync; bm undo
        git commit -q --amend -m Reworded; git fetch -q; not run bm push --replace; said 'has never had'
        follow; bm push --replace; remote cat-file -e f:review"#

    an_own_commit_that_was_undone_is_replaced: r#"
        git config branchme.allowReplace true; new f; c one; touch two; bm commit -m 'fix: two' --json > ../id
        bm push; bm undo $(grep -o '"operationId":"[^"]*' ../id | cut -d'"' -f4)
        bm push --replace; not remote cat-file -e f:two"#

    a_rebase_onto_its_own_old_commits_is_refused: r#"
        new f; touch junk; git add junk; c one; bm push; rm junk; bm commit --amend; they f 'c review'; git fetch -q
        not tool rebase_branch; said sync_branches; run bm sync --rebase; not said warning
        test -e review; not test -e junk"#

    a_long_lived_branch_is_never_replaced: r#"
        git config branchme.allowReplace true
        for name in main release/1 guarded; do
            git switch -qC $name; c one $name; git push -q origin $name; git commit -q --amend -m Reworded
            git config branchme.protected guarded; not bm push --replace; git config --unset branchme.protected
            is $(remote rev-parse $name) $(git rev-parse origin/$name); not same HEAD origin/$name
        done"#

    nor_is_what_the_remote_has_made_its_default: r#"
        git config branchme.allowReplace true; new f; c one; bm push; git commit -q --amend -m Reworded
        remote symbolic-ref HEAD refs/heads/f; not run bm push --replace; said 'never replaced'"#

    it_counts_as_destroy: r#"
        git config branchme.allowReplace true; git config branchme.deny destroy
        new f; c one; bm push; git commit -q --amend -m Reworded; not run bm push --replace; said destroy
        not guard 'git push --force-with-lease'"#

    the_guard_allows_a_lease_on_the_same_conditions: r#"
        new f; c one; bm push; git commit -q --amend -m Reworded
        not guard 'git push --force-with-lease'; said replace
        git config branchme.allowReplace true
        guard 'git push --force-with-lease'; guard 'git push --force-with-lease origin HEAD:f'
        for denied in '-f' '--force-with-lease --force' '--force-with-lease origin +f' '--force-with-lease origin f:main' \
            '--force-with-lease --all'; do not guard "git push $denied"; done
        not guard 'git fetch && git push --force-with-lease'
        mine=$(git rev-parse origin/f); they f 'c review'; git fetch -q
        not guard 'git push --force-with-lease'; said 'never had'
        not guard "git push --force-with-lease=f:$(git rev-parse origin/f)"; guard "git push --force-with-lease=f:$mine""#

    plain_git_is_fine_for_tags_and_stashes: r#"
        not tool create_tag; said 'plain Git is fine'
        echo edit >> README.md; guard 'git stash'; git stash -q; guard 'git stash pop'
        not guard 'git stash drop'; said 'Plain Git is fine'; git stash apply -q; guard 'git stash drop'
        not guard 'git stash && git stash drop'
        git config branchme.protected main
        guard 'git tag -a v1 -m One && git push origin v1'; guard 'git push --tags'
        not guard 'git push origin main --tags'; not guard 'git stash'; said 'plain Git is fine'"#
}

/// `BRANCHME_MODEL_SEEDS=100` tries more.
#[test]
fn no_commit_is_dropped_that_the_branch_has_not_contained() {
    let seeds = std::env::var("BRANCHME_MODEL_SEEDS").map_or(3, |count| count.parse().unwrap());
    let (mut forced, mut refused) = (0, 0);
    for seed in 0..seeds {
        let (repo, mut rng) = (clone(), Rng::with_seed(seed));
        play(&repo, "new f; c first; bm push");
        let (tree, origin) = (repo.sandbox.dir("repo.worktrees/f"), repo.sandbox.dir("origin.git"));
        let commits = |dir: &branchme_tests::Dir| {
            BTreeSet::from_iter(dir.git(&["rev-list", "f"]).lines().map(str::to_owned))
        };
        let mut contained = commits(&tree);
        for step in 0..30 {
            let script = match rng.u8(..9) {
                0 => format!("c mine{step}"),
                1..=3 => format!("git commit -q --amend --allow-empty -m 'Again {step}'"),
                4 => format!("they f 'c review{step}'"),
                5 => format!("they f 'git commit -q --amend --allow-empty -m \"Theirs {step}\"'"),
                6 => "git fetch -q; git merge -q --no-edit -X ours origin/f".to_owned(),
                _ => "git -C \"$ROOT/repo\" fetch -q".to_owned(),
            };
            play(&tree, &script);
            contained.extend(commits(&tree));
            if rng.bool() {
                continue;
            }
            let (consents, replace) = (rng.u8(..4) > 0, rng.u8(..5) > 0);
            tree.git(&["config", "branchme.allowReplace", &consents.to_string()]);
            let before = commits(&origin);
            let pushed = tree.call("push_branch", json!({ "replace": replace }));
            let dropped = &before - &commits(&origin);
            assert!(dropped.is_subset(&contained), "seed {seed}, step {step}: {pushed:?}");
            assert!(dropped.is_empty() || consents && replace, "seed {seed}, step {step}");
            assert_eq!(pushed.is_ok(), origin.rev("f") == tree.rev("f"), "seed {seed}: {pushed:?}");
            forced += usize::from(!dropped.is_empty());
            refused += usize::from(consents && replace && !pushed.is_ok());
        }
    }
    assert!(forced > 0 && refused > 0, "{forced} forced, {refused} refused");
}
