super::stories! {
    new_follows_a_branch_that_only_the_remote_has: r#"
        they stable 'c fix'; they main 'git merge -q origin/stable; c news'; git pull -q
        run bm new stable; said 'which follows origin/stable'; at stable
        before=$(remote rev-parse stable); bm push; bm sync
        is $(remote rev-parse stable) $before; same stable $before"#

    new_takes_a_remotes_name_for_the_branch_on_it: "
        they alice/fix 'c fix'; git fetch -q; new origin/alice/fix
        is $(git branch --show-current) alice/fix; same HEAD @{upstream}
        not run bm new origin/nothing; said 'no branch nothing'; not exists origin/nothing"

    new_asks_which_of_two_remotes: "
        they fix 'c one'; git clone -q --bare ../origin.git ../other.git; they fix 'c two'
        git remote add other $ROOT/other.git; git fetch -q --all
        not run bm new fix; follow; same fix origin/fix
        bm undo; git config checkout.defaultRemote other; bm new fix; same fix other/fix"

    no_tool_shadows_a_remotes_branch_silently: r#"
        they stable 'c fix'; they theirs 'c work'; git fetch -q
        not run bm call create_branch '{"branchName": "theirs"}'; said track_branch
        not bm call create_branch '{"branchName": "origin/theirs", "baseRef": "main"}'
        not bm call worktree_create '{"name": "s", "mode": "new-branch", "branch": "stable"}'
        not run bm new stable --from main; follow; same stable origin/stable
        run bm new theirs --from main; said 'origin/theirs is another branch of this name'
        at theirs; bm sync; lacks theirs origin/theirs"#

    a_branch_is_published_under_its_own_name: "
        for shared in dev integration alice/fix; do
            they $shared 'c work'; git fetch -q; before=$(remote rev-parse $shared)
            git switch -q -c on/$shared origin/$shared; c mine; bm push
            is $(remote rev-parse $shared) $before; same HEAD origin/on/$shared
            is $(bm base) origin/$shared
        done"

    a_push_goes_to_another_name_where_the_user_asked_for_that: r#"
        for name in one two three dev; do they $name 'c work'; done; git fetch -q
        bm call track_branch '{"branchName": "a", "remoteBranch": "one"}'; c a; bm push; same a origin/one
        git switch -q -c b origin/two; c b; git config push.default upstream; bm push; same b origin/two
        git switch -q -c d origin/dev; c d; bm push; lacks origin/dev d; git config --unset push.default
        git switch -q -c c --no-track origin/three; c c
        git config remote.origin.push c:three; bm push; same c origin/three
        bm call track_branch '{"branchName": "e", "remoteBranch": "dev"}'; c e; bm push; lacks origin/dev e"#

    a_checkout_of_a_pull_request_is_not_published: "
        they fix 'c work'; remote update-ref refs/pull/7/head fix; remote branch -D fix
        git fetch -q origin pull/7/head:review; git switch -q review
        not run bm push; said pull/7/head; not remote rev-parse --verify review
        git switch -q -c by-gh; git config branch.by-gh.remote origin
        git config branch.by-gh.merge refs/pull/7/head
        not run bm push; follow; at my-task; bm push; same HEAD origin/my-task"

    long_lived_branches_are_not_cleaned_up: "
        names='dev staging production release/1.0 3.1.x integration'
        for name in $names; do they $name true; done; they main 'c news'; git pull -q
        for name in $names; do git branch -q $name origin/$name; done
        git branch finished HEAD~; prune; not exists finished
        for name in $names; do not bm land $name; not bm remove $name; exists $name; done
        new integration; cd $ROOT/repo; bm remove integration; exists integration
        remote branch -D integration; bm land integration; not exists integration
        bm remove staging --delete-unmerged; not exists staging"

    a_branch_that_held_our_work_is_cleaned_up_though_the_remote_has_it: "
        they fix 'c theirs'; git fetch -q; new fix; c mine; bm push; cd $ROOT/repo
        squash fix; git fetch -q; prune; not exists fix"

    a_shared_branch_only_gets_its_upstream: "
        they stable 'c fix'; they review 'c work'; git fetch -q; bm new stable; bm new review
        they main 'c news'; they stable 'c more'; they review 'c more'
        bm sync --all; same stable origin/stable; same review origin/review; same main origin/main
        at review; bm sync main; has review main"
}
