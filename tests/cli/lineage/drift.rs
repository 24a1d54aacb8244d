//! A branch and its copy on the remote, after one of them has lost commits.

super::stories! {
    an_undone_rebase_is_no_verdict_on_a_colleagues_commit: "
        new f; c one; bm push; they f 'c theirs'; they main 'c news'; c two
        bm sync --rebase; bm undo; bm sync; test -e theirs; bm push; remote cat-file -e f:theirs"

    nor_is_an_undone_merge: "
        new f; c one; bm push; git commit -q --amend -m Reworded; they f 'c theirs'
        bm sync; bm undo; bm sync; test -e theirs"

    nor_is_a_reset_of_a_merge_that_was_pushed: "
        new f; c one; bm push; they f 'c theirs; c one more'; c two; bm sync; bm push
        git reset -q --hard HEAD~; c three; bm sync; test -e theirs"

    an_own_commit_that_was_reset_away_stays_away: "
        new f; c one; c bad; bm push; git reset -q --hard HEAD~; c two
        run bm sync; said 'left alone'; not test -e bad"

    a_squash_is_found_after_the_old_commits_were_merged_back: "
        new f; c one; bm push; git commit -q --amend -m Reworded; bm sync f --remote origin; bm push
        squash f; at main; bm land f; not exists f"

    a_push_tells_that_it_put_back_what_was_taken_off: "
        new f; c one; bm push; they f 'c secret'; bm sync; they f 'git reset -q --hard HEAD~'
        run bm push; said 'has put that back'"

    and_refuses_where_it_knows: "
        new f; c one; bm push; they f 'c secret'; bm sync; they f 'git reset -q --hard HEAD~'
        git fetch -q; c two; not run bm push; follow; bm push; not remote cat-file -e f:secret"

    old_commits_beside_their_new_versions_are_pushed: "
        new f; c line 0; they main 'c news'; bm push; bm sync --rebase; bm sync f --remote origin
        they f 'git rebase -q origin/main'; git config branchme.deny destroy; bm sync
        git config --unset branchme.deny; bm push"

    a_merge_of_a_child_brings_back_nothing_that_its_parent_amended_away: "
        new p; c one; touch oops; git add oops; git commit -q --amend --no-edit; new k; c two
        at p; git rm -q oops; git commit -q --amend --no-edit
        bm merge k; test -e two; not test -e oops"

    nor_what_was_removed_after_the_parent_landed: "
        new p; c one; c oops; bm push; new k; c two; squash p; they main 'git rm -q oops; git commit -qm Drop'
        at main; bm land p; bm merge k; test -e two; not test -e oops"
}
