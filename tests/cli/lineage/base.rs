use super::{clone, play};
use crate::support::Cli;

super::stories! {
    a_backport_keeps_to_its_own_base: "
        they stable 'c fix'; they main 'git merge -q --no-ff origin/stable; c news'; git pull -q
        new bp --from origin/stable; git cherry-pick main; they stable 'c more'
        run bm sync; said 'Merged origin/stable into bp'; lacks bp main
        run bm list; said '2 ahead'; not said behind; not said merged
        cd $ROOT/repo; prune; exists bp
        not run bm merge bp; follow; bm merge bp; same stable bp; lacks main bp"

    a_base_is_inferred_for_a_branch_that_plain_git_made: "
        they stable 'c fix'; they main 'git merge -q --no-ff origin/stable; c news'; git pull -q
        git tag v1 origin/stable
        git switch -q -c by-name --no-track origin/stable; c a; is $(bm base) origin/stable
        git switch -q -c by-tag v1; c b; is $(bm base) origin/stable
        git switch -q -c plain main; c c; is $(bm base) main
        git switch -q -c stacked; c d; is $(bm base) plain
        they cloned 'git reset -q --hard origin/stable; c e'; git fetch -q; git switch -q cloned
        is $(bm base) origin/stable
        rm -r .git/logs; is $(bm base by-tag) origin/stable; is $(bm base plain) main"

    a_branch_that_was_tried_out_on_staging_is_not_merged: "
        git branch staging; git switch -q -c f; c mine; git switch -q staging; git merge -q f
        git switch -q main; is $(bm base f) main; prune; exists f"

    a_backup_is_not_merged_into_what_it_copies: "
        git switch -q -c f; c mine; git branch backup; c more; prune; exists backup"

    every_argument_that_names_a_commit_takes_short_ids_and_tags: r#"
        c one; git tag -am One 3.1.3; short=$(git rev-parse --short HEAD); c two
        run bm new a --from 3.1.3; said "from 3.1.3 at"; same a $short; is $(bm base a) main
        bm new b --from $short; same b $short; bm new c --from HEAD~1; same c $short
        git branch d $short; git branch e $short
        retire() { bm call retire_branch '{"branchName": "'$1'", "expectedHead": "'$2'", "targetBranch": "main", "force": false}'; }
        not retire d d; retire d $short; retire e 3.1.3
        index=$(bm call git_status | sed 's/.*"index":"\([0-9a-f]*\)".*/\1/')
        bm call revert_changes '{"commit": "3.1.3", "expectedHead": "'$(git rev-parse --short HEAD)'", "expectedIndex": "'$index'"}'
        not test -e one"#

    a_base_can_be_set_and_that_undone: "
        they stable 'c fix'; git fetch -q; new p; c p; new k; c k
        not run bm base p --set k; said 'sits on it'; not bm base k --set k; not bm base main --set p
        not bm base k --set nowhere
        run bm base --set origin/stable; said 'which now count as its own'; is $(bm base) origin/stable
        bm undo; is $(bm base) p
        bm base --set stable; bm sync; has k origin/stable; test -e p"

    a_base_follows_a_rename_and_outlives_a_deletion: "
        new p; c p; new k; c k; git branch -m p parent; is $(bm base) parent
        cd $ROOT/repo; git worktree remove ../repo.worktrees/p; git branch -D parent
        is $(bm base k) main; they main 'c news'; at k; bm sync --rebase; test -e p"

    a_creation_is_undone_after_its_branch_got_an_upstream: "
        id=$(bm new f --json | sed 's/.*operationId\":\"\\([^\"]*\\).*/\\1/')
        bm -C ../repo.worktrees/f push; bm undo $id
        not exists f; not git config --get-regexp '^branch[.]f[.]'"

    a_rebase_onto_another_long_lived_branch_leaves_the_old_ones_commits: r#"
        they stable 'c fix'; they main 'c news'; git pull -q; new f; c mine
        bm call rebase_branch '{"baseRef": "origin/stable"}'
        is "$(subjects origin/stable..)" 'Write mine'; is $(bm base) origin/stable"#
}

#[test]
fn bases_are_shown_and_stacks_drawn_as_a_tree() {
    let repo = clone();
    play(
        &repo,
        "they stable 'c fix'; git fetch -q; new z; c z; new b; c b; new a; c a; at z; new y; c y
        new m --from origin/stable; c m",
    );
    repo.sandbox.set_env("COLUMNS", 52);
    let runs = [&["list"][..], &["base", "a"], &["base"]].map(|words| repo.branchme(words));
    insta::assert_snapshot!(runs.map(|run| run.to_string()).join("\n"), @"
    out|    BRANCH  BASE           STATE  AGAINST ITS BASE
    out| *  main                   clean  up to date
    out|    m       origin/stable  clean  1 ahead
    out|    z                      clean  1 ahead
    out|    └ b                    clean  1 ahead
    out|      └ a                  clean  1 ahead
    out|    └ y                    clean  1 ahead
    out| 
    out| No conflicts are forecast.
    exit 0
    out| b
    err| a is 1 ahead of and 0 behind b (recorded, forked at 36a237de)
    exit 0
    err| main has no base: it is the default branch
    exit 0
    ");
    let context = repo.sandbox.dir("repo.worktrees/a").session().context();
    assert!(context.contains(r#"- Base: "b"; ahead 1, behind 0"#), "{context}");
}
