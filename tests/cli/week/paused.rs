//! A rebase, cherry-pick or revert that stops at a conflict, ours or plain Git's.

super::stories! {
    a_review_round_passes_through_the_tools_alone: r#"
        git config branchme.allowReplace true; new f
        echo mine > line; tool commit_changes '{"action": "commit", "message": "feat: line\n\n#7 asked."}'
        tool push_branch; they main 'c line theirs'
        not tool sync_branches '{"rebase": true}'; said 'keepConflicts'
        tool sync_branches '{"rebase": true, "keepConflicts": true}'; said conflict_kept
        not conclude; said conflict_markers
        echo both > line; conclude; said '"status":"concluded"'; said replace
        touch more; tool commit_changes '{"action": "commit", "amend": true}'
        not tool push_branch; said 'replace'; tool push_branch '{"replace": true}'
        is $(remote rev-parse f) $(git rev-parse HEAD); same HEAD~ origin/main; is $(cat line) both
        message | grep '^#7 asked'; not eval 'message | grep Conflicts'"#

    one_undo_takes_back_a_rebase_of_several_stops: r#"
        new f; c a mine; c b; c c mine; old=$(git rev-parse HEAD); they main 'c a theirs; c c theirs; c news'
        not run bm sync --rebase; not follow; said 'rebase of f onto origin/main is paused'
        echo 1 > a; not follow; said 'conflicts in c'; echo 2 > c; follow; said Finished
        new=$(git rev-parse HEAD); is "$(cat a c | paste -sd,)" 1,2
        bm undo; same f $old; is $(git branch --show-current) f; clean; not paused; not test -e news
        bm undo; same HEAD $new; clean"#

    a_paused_rebase_is_undone_too: r#"
        new f; c a mine; old=$(git rev-parse HEAD); they main 'c a theirs'; git fetch -q
        tool rebase_branch '{"baseRef": "origin/main", "keepConflicts": true}'; paused
        bm undo; same HEAD $old; is $(git branch --show-current) f; clean; not paused
        bm undo; paused; echo both > a; bm continue; same HEAD~ origin/main"#

    the_new_base_is_recorded_only_if_the_rebase_finishes: r#"
        they stable 'c a theirs'; git fetch -q; new f; c a mine
        onto() { tool rebase_branch '{"baseRef": "origin/stable", "keepConflicts": true}'; }
        onto; bm abort; is $(bm base) main
        onto; echo both > a; bm continue; is $(bm base) origin/stable; bm undo; is $(bm base) main"#

    an_abort_keeps_other_edits_and_its_undo_brings_back_the_resolution: r#"
        new f; c a mine; old=$(git rev-parse HEAD); they main 'c a theirs'; git fetch -q; not git rebase origin/main
        echo resolved > a; echo note >> README.md; touch untracked
        bm abort; same HEAD $old; is $(cat a) mine; grep note README.md; test -e untracked; not paused
        bm undo; paused; is $(cat a) resolved; grep note README.md"#

    other_edits_are_staged_or_restored_before_a_rebase_goes_on: r#"
        new f; c a mine; they main 'c a theirs'; not bm sync --rebase --keep-conflicts
        echo both > a; echo fix >> README.md; touch new
        not conclude; said stage_changes; not run bm commit -m 'fix: a'; said ' continue'
        stage README.md; bm undo; paused; is "$(git diff --cached --name-only README.md)" ''
        stage a; stage new; not run bm continue; follow; clean
        is "$(git show --format= --name-only | paste -sd,)" README.md,a,new"#

    one_side_is_taken_with_restore_paths: r#"
        new f; c a mine; they main 'c a theirs'; not bm sync --keep-conflicts; tool git_status
        index=$(grep -o '"index":"[0-9a-f]\{64\}"' "$ROOT/said" | cut -d: -f2)
        common="\"paths\": [\"a\"], \"sourceRef\": \"$(git rev-parse origin/main)\", \"expectedHead\": \"$(git rev-parse HEAD)\", \"expectedIndex\": $index"
        tool restore_paths "{$common, \"preview\": true}"
        files=$(grep -o '"expectedFiles":\[[^]]*\]' "$ROOT/said" | head -n 1)
        tool restore_paths "{$common, $files, \"discardChanges\": true}"
        bm continue; is $(cat a) theirs; has HEAD origin/main"#

    staged_markers_and_new_secrets_are_refused: r#"
        new f; c a mine; they main 'c a theirs'; not bm sync --rebase --keep-conflicts
        stage a; not run bm continue; said 'markers remain'
        echo ghp_$(echo aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6) > a; git add a
        not run bm continue; said 'may hold secrets'; paused"#

    a_resolution_that_leaves_nothing_drops_the_commit: r#"
        new f; c a mine; c b; they main 'c a theirs'; not bm sync --rebase --keep-conflicts
        echo theirs > a; run bm continue; said 'left out'; is "$(subjects origin/main..)" 'Write b'"#

    gits_interactive_rebase_goes_on_through_its_stops: r#"
        new f; c a 1; c b; c a 2; c d; old=$(git rev-parse HEAD)
        not env GIT_SEQUENCE_EDITOR="sed -i -e 1d -e '2s/pick/edit/' -e '4s/pick/squash/'" sh -c 'git rebase -qi main && false'
        not run bm continue; said 'conflicts in a'; echo 2 > a; bm continue
        is "$(subjects main..)" 'Write b,Write a 2'; not eval 'message | grep "^#"'; bm undo; same HEAD $old"#

    gits_older_rebase_goes_on: r#"
        new f; c a mine; c b; old=$(git rev-parse HEAD); they main 'c a theirs'; git fetch -q
        not git rebase --apply origin/main; echo both > a; bm continue; same HEAD~2 origin/main
        bm undo; same HEAD $old; clean"#

    an_autostash_comes_back: r#"
        new f; c a mine; they main 'c a theirs'; git fetch -q; echo note >> README.md
        not git rebase --autostash origin/main; bm abort; grep note README.md
        not git rebase --autostash origin/main; echo both > a; bm continue; grep note README.md
        bm undo; is $(cat a) mine; grep note README.md"#

    gits_revert_goes_on_or_is_aborted: r#"
        c a 1; c a 2; c b; c a 3; old=$(git rev-parse HEAD)
        not git revert --no-edit HEAD~ HEAD~2; bm abort; same HEAD $old; clean
        not git revert --no-edit HEAD~ HEAD~2; echo 1 > a; bm continue
        not paused; not test -e b; subjects -1 | grep '^Revert "Write a 2'; bm undo; same HEAD $old; clean"#

    a_conflict_without_markers_needs_a_choice: r#"
        bin() { printf "\\0$1" > bin; git add bin; git commit -qm "Bin $1"; }
        bin 0; c gone; new f; echo edit >> gone; git add gone; bin mine; at main; git rm -q gone; bin theirs; at f
        not bm sync --keep-conflicts; run bm continue; said 'nobody has touched bin, gone'; git reset -q --hard HEAD~
        not bm sync --rebase --keep-conflicts; not conclude; said 'no side has been chosen: bin, gone'
        git checkout -q --theirs bin; not run bm continue; follow; grep -a mine bin; grep edit gone; not paused"#

    a_commit_is_split_at_an_edit_stop: r#"
        new f; touch a b; git add .; git commit -qm Both; c later; old=$(git rev-parse HEAD)
        GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' git rebase -qi main
        bm commit --amend -m 'feat: both'; git reset -q HEAD~; git add a; not run bm continue; said uncommitted
        bm commit --staged -m 'feat: a'; bm undo; paused; bm undo; bm commit -m 'feat: b'; bm continue
        is "$(subjects main..)" 'feat: a,feat: b,Write later'; bm undo; same HEAD $old"#

    git_am_is_left_to_git: r#"
        new f; c a mine; git format-patch -q -1 -o ..; at main; c a theirs; not git am ../repo.worktrees/0001*
        not conclude; said 'git am --continue'"#

    with_nothing_paused_it_says_so: "not run bm continue; said 'no merge, rebase'; not bm abort"
}
