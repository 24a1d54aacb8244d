super::stories! {
    a_fork_syncs_with_the_remote_that_its_trunk_follows: "
        git remote rename origin upstream; git clone -q --bare . ../fork.git
        git remote add origin $ROOT/fork.git; git fetch -q origin
        new f; c mine; they main 'c news'
        run bm sync; said 'Merged upstream/main into f'
        bm push; git -C $ROOT/fork.git rev-parse f; not remote rev-parse --verify f
        git push -q upstream f:pr; squash pr
        bm land; cd $ROOT/repo; not exists f; same main upstream/main"

    a_clone_of_a_fork_syncs_with_upstream: r#"
        git clone -q --bare ../origin.git ../fork.git; git clone -q $ROOT/fork.git ../mine; cd ../mine
        git remote add upstream $ROOT/origin.git; git fetch -q upstream
        new f; c mine; they main 'c news'
        run bm sync; said 'Merged upstream/main into f'
        at main; bm sync; same main upstream/main"#

    a_project_with_commits_of_its_own_is_no_fork: "
        git clone -q --bare . ../vendor.git; git remote add upstream $ROOT/vendor.git
        git fetch -q upstream; they main 'c ours'; git pull -q
        new f; c mine; they main 'c news'
        run bm sync; said 'Merged origin/main into f'"

    a_renamed_default_branch_is_followed: "
        git remote set-head origin main; new f; c mine
        remote branch -m main prime; they prime 'c news'
        run bm sync; said 'Merged origin/prime into f'; said 'the default branch of origin is prime'
        at main; bm sync; same main origin/prime
        not run bm doctor; said 'git branch --move main prime'
        c more; not run bm push; follow; bm push; same prime origin/prime
        not remote rev-parse --verify main
        at f; is $(bm base) prime"

    a_push_does_not_bring_a_renamed_default_branch_back: "
        c mine; remote branch -m main prime
        not run bm push; follow; not run bm push; follow; bm push
        is $(remote rev-parse prime) $(git rev-parse HEAD); not remote rev-parse --verify main"

    a_landing_learns_of_the_rename: "
        new f; c mine; bm push; squash f; remote branch -m main prime
        bm land; cd $ROOT/repo; not exists f; same main origin/prime"

    a_fetch_learns_of_a_new_default_branch: "
        git remote set-head origin main; they develop 'c news'; remote symbolic-ref HEAD refs/heads/develop
        bm call fetch_remote; run bm list; said 'AGAINST origin/develop'"

    the_setting_outweighs_the_remote: "
        they develop 'c news'; git fetch -q; git config branchme.trunk develop
        git switch -q -c f --no-track origin/develop; c mine; they main 'c other'
        bm sync; lacks f $(remote rev-parse main); run bm list; said 'AGAINST origin/develop'
        git config branchme.trunk devlop; not run bm doctor; said devlop; not prune"

    a_guess_is_called_one_until_the_remote_is_asked: "
        they develop 'c news'; remote symbolic-ref HEAD refs/heads/develop; git fetch -q
        git remote set-head origin --delete; git branch old
        run bm list; said 'it is a guess that main is the trunk'; said 'set-head origin --auto'
        prune; exists old; not bm remove old; exists old
        bm sync; run bm list; not said guess; said 'AGAINST origin/develop'"

    a_trunk_with_a_usual_name_is_not_pruned_into_a_task: "
        git remote remove origin; git branch -m dev; git switch -q -c feat; c mine
        prune; exists dev; is $(bm base) dev"

    nothing_is_deleted_where_the_trunk_is_unknown: "
        git remote remove origin; git branch -m mainline; git switch -q -c feat; c mine
        prune; said 'git config branchme.trunk'; exists mainline
        git branch done mainline; git config branchme.trunk mainline
        prune; exists mainline; not exists done"
}
