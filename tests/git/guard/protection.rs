//! Protected checkouts, starting with what a guard made of regular expressions gets wrong.

use branchme_core::{Cancel, Policy, Toolbox};

use super::*;

#[test]
fn changes_in_a_protected_checkout_are_denied() {
    for Project { main, .. } in Project::both() {
        std::fs::create_dir(main.path.join("a b")).unwrap();
        let table = r#"
            git -c k=v commit
            git --no-pager commit
            git -C "a b" commit
            git --git-dir=$MAIN/.git branch -D x
            git stash
            git stash clear
            git update-ref
            git branch -f
            git branch -df x
            git checkout HEAD~3 -- .
            git checkout other --
            git switch -- other
            git checkout .
            git checkout --ours f
            gh pr checkout 1
            gt checkout x
            /bin/rm f
            \rm f
            sh -c 'rm f'
            ls | xargs rm
            find . -delete
            echo `rm f`
            bash <<EOF⏎rm f⏎EOF
            sed -E -i s/a/b/ f
            perl -pi -e s/a/b/ f
            echo x 1>f
            make 2>log
            make &>f
            cat <<EOF > f⏎x⏎EOF
            dd of=f
            curl -o f
            tar xf a.tar
            rsync -a $OUT/ .
            cargo fmt
            prettier --write"#;
        denies(&main, "read-only", table);
    }
}

#[test]
fn reading_building_and_writing_elsewhere_pass() {
    for Project { main, task } in Project::both() {
        let table = r#"
            git merge-base main other
            git tag -l
            git clean -n
            git apply --check x.patch
            git push --dry-run
            make > /dev/null
            make >/tmp/log
            mkdir /tmp/x
            make | tee /tmp/log
            grep -rn install src
            grep '=>' f
            awk '$1 > 5'
            jq '.a > 1'
            git log --format='%an <%ae>'
            echo 'git commit'
            yarn install --immutable
            npm install
            grep 'git checkout' f
            cargo fmt --check 2>&1 >&2
            cd ../task && git commit -m x
            d=$(mktemp -d /tmp/x.XXXX); cd "$d"; touch f
            python3 -c 'open("f", "w")'"#;
        allows(&main, table);
        main.git(&["worktree", "add", "-b", "main-fix", "../main-fix"]);
        let table = r#"
            git checkout --ours f
            git checkout .
            grep 'git checkout' f
            git commit -m 'explain git switch'
            cp $MAIN/f .
            cp -d $MAIN/f .
            rm $MAIN-fix/f
            rm ../../link
            git push -u origin task"#;
        allows(&task, table);
    }
}

#[test]
fn ignored_paths_are_no_part_of_a_protected_checkout() {
    for Project { main, .. } in Project::both() {
        let table = "
            mkdir -p build/out
            mkdir build && cp f build && echo x > build/$NAME
            make > make.log
            rm -rf build
            find build -name '*.o' -delete
            git clean -fdX
            mkdir -p .";
        allows(&main, table);
        assert_eq!(main.session().guard_write("build/a", Rules::All), Decision::Allow);
        main.write("build/tracked", "x").git(&["add", "--force", "build/tracked"]);
        let table = "
            rm -rf build
            touch build/tracked
            touch build/$NAME
            touch build/../new
            mv f build/f
            mkdir src
            touch .git/a.log";
        denies(&main, "read-only", table);
        allows(&main, "touch build/other");
    }
}

#[test]
fn a_harmless_push_passes_on_a_protected_checkout() {
    for Project { main, .. } in Project::both() {
        main.git(&["tag", "v1"]);
        let table = "
            git push origin task
            git push -u origin other:review
            git tag -a 3.2.0 -m x; git push origin 3.2.0
            git push --tags";
        allows(&main, table);
        denies(&main, "is protected", "git push\ngit push origin HEAD\ngit push origin task:main");
        denies(
            &main,
            "read-only",
            "git push origin $B\ngit push -f origin task\ngit push origin :v1",
        );
    }
}

#[test]
fn a_protected_checkout_is_safe_from_other_folders() {
    for Project { main, task } in Project::both() {
        main.git(&["config", "alias.ci", "commit -a"]);
        main.git(&["config", "alias.wipe", "!rm f"]);
        let table = r#"
            rm ../../project/main/f
            rm ../../link/f
            echo > ../../link/new/file
            mv f ../main
            git -C ../main commit
            git -C .. -C main ci
            git -C ../main wipe
            git -C ../main -c alias.x=add x .
            git --work-tree=../main checkout -- f
            GIT_DIR=../main/.git git commit
            git format-patch -o ../main HEAD~"#;
        denies(&task, "on the protected branch", table);
        denies(&task, "read-only", "rm -r ../../project");
        denies(&task, "Ask the user", "git config --unset-all branchme.protected");
    }
}

#[test]
fn a_protected_branch_is_not_pushed_onto_or_moved() {
    for Project { task, .. } in Project::both() {
        let table = "
            git push origin HEAD:main
            git push origin main
            git push origin task:refs/heads/release/1/x
            git push origin :main
            git push --all
            git branch -f main
            git update-ref refs/heads/main HEAD
            git fetch . task:main";
        denies(&task, "is protected", table);
    }
}

#[test]
fn only_a_bare_layout_forbids_switches_and_worktree_changes() {
    let table = "git switch other\ngit checkout -b new\ngh pr checkout 1\ngit worktree add ../x";
    denies(&Project::bare().task, "In a bare layout", table);
    allows(&Project::configured().task, table);
}

#[test]
fn edits_are_judged_by_where_they_land() {
    for (Project { task, .. }, is_bare) in Project::both().into_iter().zip([true, false]) {
        std::os::unix::fs::symlink("../main/new", task.path.join("dangling")).unwrap();
        let passes = |path: &str| task.session().guard_write(path, Rules::All) == Decision::Allow;
        assert_eq!(["f", "new/file", "../../home/x"].map(passes), [true; 3]);
        assert_eq!(["../main/f", "../../link/a/b", "dangling"].map(passes), [false; 3]);
        assert_eq!(passes("../.shared-env/.env"), !is_bare);
    }
}

#[test]
fn a_denial_names_the_call_that_works() {
    for Project { main, .. } in Project::both() {
        for _ in 0..2 {
            let reason = reason(&main, "touch f", Rules::All).unwrap();
            let (tool, call) = reason.split_once("Call ").unwrap().1.split_once(' ').unwrap();
            let call = call[..=call.find('}').unwrap()]
                .replace("/sandbox/", main.sandbox.path("").as_str());
            let made = main.ok(tool, call.parse().unwrap());
            let path = made.pointer("/worktree/path").unwrap_or(&made["handoff"]["cwd"]);
            allows(&main.sandbox.dir(path.as_str().unwrap()), "rm f");
        }
        denies(&main, "pull_branch", "git pull --ff-only");
        denies(&main, "retire_branch", "git branch -d other");
        denies(
            &main,
            "read-only",
            "pnpm prettier --write .\npython -m black .\ngo mod tidy\nyarn add x",
        );
        allows(&main, r#"cd "$(branchme new fix)" && echo x > f"#);
    }
}

#[test]
fn a_layouts_own_rule_can_be_lifted_but_not_the_users() {
    let denied = |dir: &Dir| reason(dir, "rm f", Rules::WithoutLayout).is_some();
    assert_eq!(Project::both().map(|project| denied(&project.main)), [false, true]);
}

#[test]
fn the_async_guard_agrees_with_the_blocking_one() {
    let Project { main, task } = Project::bare();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    for (dir, is_allowed) in [(&main, false), (&task, true)] {
        let (toolbox, session) = (dir.toolbox(), dir.session());
        let command = runtime.block_on(toolbox.guard("rm f", Rules::All));
        let write = runtime.block_on(toolbox.guard_write("f", Rules::All));
        assert_eq!([&command, &write].map(|it| *it == Decision::Allow), [is_allowed; 2]);
        assert_eq!(command, session.guard("rm f", Rules::All));
        assert_eq!(write, session.guard_write("f", Rules::All));
    }
}

#[test]
fn the_async_guard_allows_nothing_unchecked() {
    let toolbox = Project::bare().task.toolbox();
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let decided = std::pin::pin!(toolbox.guard("ls", Rules::All)).poll(&mut context);
    let std::task::Poll::Ready(Decision::Deny { reason }) = decided else { panic!("{decided:?}") };
    assert!(reason.contains("Tokio runtime"), "{reason}");
}

#[test]
fn the_rule_against_switching_follows_the_policy() {
    let denies_switch = |toolbox: Toolbox| {
        let session = toolbox.blocking(&Cancel::default());
        session.guard("git switch other", Rules::Configured) != Decision::Allow
    };
    let [bare, plain] = Project::both().map(|project| project.task);
    assert!(denies_switch(bare.toolbox()));
    assert!(!denies_switch(bare.toolbox().with_layout_rules(false)));
    assert_eq!(reason(&bare, "git switch other", Rules::WithoutLayout), None);
    assert!(!denies_switch(plain.toolbox()));
    assert!(denies_switch(plain.toolbox().with_policy(Policy::default().pin_branches())));
}
