super::stories! {
    all_agree_on_what_only_the_remotes_trunk_has: "
        for name in a b d; do new $name; c $name; bm push; at main; squash $name; done; git fetch -q
        is $(bm list | grep -c 'merged by squash') 3
        bm remove a; not exists a; bm land b; not exists b; prune; not exists d"

    a_branch_that_was_extended_on_the_remote_is_merged: "
        for name in f g; do
            new $name; c $name 1; bm push; at main; they $name \"c $name 2\"; squash $name
        done
        bm land g; not exists g
        git fetch -q; run bm list; said 'merged by'; said 'No conflicts'; prune; not exists f"

    a_commit_that_was_never_pushed_is_not_merged: "
        new f; c line 1; bm push; c more; at main; they f 'c line 2'; squash f; git fetch -q
        prune; not bm land f; exists f"

    reverted_work_is_not_merged: r#"
        check() {
            new $1; c $1 1; c $1.2; at main; c before-$1; [ $1 != forwarded ] || git -C ../repo.worktrees/$1 rebase -q main
            eval "$2"; c after-$1; git push -q; eval "$3"; git push -q
            run bm list; not said merged; prune; not bm land $1; bm remove $1; exists $1
            git revert --no-edit HEAD; git push -q; prune; not exists $1
        }
        check squashed 'git merge -q --squash $1; git commit -qm Squash' 'git revert --no-edit HEAD~'
        check joined 'git merge -q --no-ff --no-edit $1' 'git revert --no-edit -m 1 HEAD~'
        check picked 'git cherry-pick ..$1' 'git revert --no-edit HEAD~'
        check forwarded 'git merge -q --ff-only $1' 'git revert --no-edit HEAD~'"#

    a_revert_counts_after_later_edits_of_the_same_lines: "
        c line 0; new f; c line 1; at main; git merge -q --squash f; git commit -qm Squash
        git revert --no-edit HEAD; c line 2; prune; exists f"

    a_revert_on_the_remote_outweighs_the_local_trunk: "
        new f; c f; bm push; at main; squash f; git pull -q; they main 'git revert --no-edit HEAD'
        git fetch -q; prune; exists f"
}
