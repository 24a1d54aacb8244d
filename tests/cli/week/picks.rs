//! `cherry_pick` and `rename_branch`.

super::stories! {
    a_backport_keeps_its_author_and_is_undone: r#"
        they stable 'c old'; they main 'c one; GIT_AUTHOR_NAME=Ada c two; c three'; git fetch -q
        new fix --from origin/stable; echo note >> README.md
        tool cherry_pick '{"commits": ["origin/main~", "origin/main~2"]}'; said '"copied":2'
        is "$(subjects origin/stable..)" 'Write two,Write one'; is $(git log -1 --format=%an HEAD~) Ada
        bm undo; same HEAD origin/stable; not test -e one; grep note README.md"#

    a_conflict_copies_nothing_unless_it_is_kept: r#"
        new src; c one; echo theirs > a; git add a; git commit -qm '#12 Fix a' --author 'Ada <a@example.com>'; c two
        at main; c a mine; old=$(git rev-parse HEAD); picks='"commits": ["src~2", "src~", "src"]'
        not tool cherry_pick "{$picks}"; said keepConflicts; said '"state":"unchanged"'; same HEAD $old; clean
        tool cherry_pick "{$picks, \"keepConflicts\": true}"; said conflict_kept; bm abort; same HEAD $old; clean
        tool cherry_pick "{$picks, \"keepConflicts\": true}"; echo both > a; conclude; not paused
        is "$(subjects $old..)" 'Write one,#12 Fix a,Write two'; is "$(message HEAD~)" '#12 Fix a'
        is $(git log -1 --format=%an HEAD~) Ada; bm undo; same HEAD $old; clean"#

    what_the_branch_has_is_left_out: r#"
        new src; c one; c two; at main; c other; git cherry-pick src~
        tool cherry_pick '{"commits": ["origin/main", "src~", "src"]}'; said '"copied":1'; said 'left out'; not paused
        tool cherry_pick '{"commits": ["src"]}'; said already_integrated; not paused"#

    a_pick_follows_a_renamed_file_and_is_undone: r#"
        seq 20 > list; git add list; git commit -qm List; new src; echo 21 >> list; git commit -qam More
        at main; git mv list moved; git commit -qm Move
        tool cherry_pick '{"commits": ["src"]}'; grep 21 moved; bm undo; not grep 21 moved; clean"#

    what_is_in_the_way_is_refused: r#"
        new src; echo theirs > .env; git add -f .env; git commit -qm Env; git merge -q --no-ff $(git commit-tree -p main -m Side main^{tree})
        at main; echo mine > .env; not tool cherry_pick '{"commits": ["src~"]}'; said file_collision; is $(cat .env) mine
        not tool cherry_pick '{"commits": ["src"]}'; said 'is a merge'; not tool cherry_pick '{"commits": []}'"#

    a_rename_takes_configuration_children_and_the_log_along: r#"
        new p; c one; bm push; git config branch.p.description words; new k; c two; git branch -q --track local p
        before=$(git config --local -l | sort); log=$(git reflog p | wc -l)
        tool rename_branch '{"branchName": "p", "newName": "p/api"}'; said 'origin keeps p'
        not exists p; is $(git config branch.p/api.description) words; is $(bm base) p/api; is $(bm base p/api) main
        is $(git config branch.local.merge) refs/heads/p/api
        bm undo; is "$(git config --local -l | sort)" "$before"; [ $(git reflog p | wc -l) -gt $log ]
        bm undo; at p/api; remote branch -D p; git fetch -qp; bm push; is $(remote rev-parse p/api) $(git rev-parse HEAD)"#

    a_child_that_plain_git_made_keeps_its_parent: r#"
        git switch -qc p; c one; git switch -qc k p; c two
        tool rename_branch '{"branchName": "p", "newName": "q"}'; is $(bm base) q"#

    a_rename_refuses_a_taken_name_a_protected_branch_and_a_rebase: r#"
        rename() { tool rename_branch "{\"branchName\": \"$1\", \"newName\": \"$2\"}"; }
        new f; c a mine; not rename f main; said branch_exists; not rename nope x; said branch_not_found
        git config branchme.protected main; not rename main x; said protected_branch
        they main 'c a theirs'; not bm sync --rebase --keep-conflicts; not rename f g; said operation_in_progress"#
}
