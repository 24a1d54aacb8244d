//! What `commit_changes` takes for a message, and for the content.

use branchme_tests::{Dir, json};

fn commit(repo: &Dir, message: &str) -> branchme_tests::Outcome {
    repo.write("file", format!("{message}{}", repo.git(&["rev-list", "--all", "--count"])));
    repo.call("commit_changes", json!({ "action": "commit", "message": message }))
}

#[track_caller]
fn assert_committed_whole(repo: &Dir, message: &str) {
    commit(repo, message).ok();
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), message);
}

fn with_history(subjects: &[&str]) -> Dir {
    let repo = Dir::repo();
    repo.git(&["commit", "--quiet", "--amend", "--message", subjects[0]]);
    for subject in &subjects[1..] {
        repo.git(&["commit", "--quiet", "--allow-empty", "--message", subject]);
    }
    repo
}

#[test]
fn a_message_is_committed_whole() {
    let repo = with_history(&["Begin"]);
    for message in [
        "feat!: drop v1\n\nIt was slow.\n\nBREAKING CHANGE: use v2\nSigned-off-by: A <a@example.com>",
        "add config note\n\n- fix: handle None",
        "cli: let users log in",
        "APP-12 Add login",
        "#12 Fix it.\n\n# A heading\n```\ncode\n```",
        "\"Quoted\"",
        "✨ 👩‍💻 إضافة می‌خواهم",
        "--amend $(touch x)",
    ] {
        assert_committed_whole(&repo, message);
    }
}

#[test]
fn a_conventional_history_takes_any_scope_and_gits_own_subjects() {
    let repo = with_history(&["feat: one", "fix: two", "Merge it by hand"]);
    for subject in ["fix(登录): a", "fix(größe): a", "feat(@shop/ui): a", "fix(api,web): a"] {
        assert_committed_whole(&repo, subject);
    }
    for subject in ["fixup! fix: two", "squash! fix: two", "Revert \"fix: two\""] {
        assert_committed_whole(&repo, subject);
    }
    for message in ["Add login", "add config note\n\n- fix: handle None", "fix: it."] {
        assert_eq!(commit(&repo, message).0["error"]["code"], "invalid_message", "{message}");
    }
}

#[test]
fn the_last_50_messages_of_this_project_are_replayed() {
    let recorded = include_str!("messages.txt");
    let messages = Vec::from_iter(recorded.split_terminator("\n-- \n").map(str::trim_end));
    assert_eq!(messages.len(), 50);
    let repo = with_history(&["Begin"]);
    messages.iter().rev().for_each(|message| assert_committed_whole(&repo, message));
}

super::stories! {
    the_style_goes_by_most_of_the_last_50_subjects: "
        for n in 1 2 3; do git commit -q --allow-empty -m \"fix: $n\"; done
        touch a; not run bm commit -m Plain; said 'takes Conventional Commits'
        for n in 1 2 3; do git commit -q --allow-empty -m \"Plain $n\"; done; bm commit -m Plain
        git config branchme.commitStyle conventional; touch b; not bm commit -m Plain
        git config branchme.commitStyle strict; not run bm commit -m 'fix: b'; said 'auto, conventional or free'"

    the_first_commit_is_conventional_unless_the_style_is_free: "
        git init -q ../fresh; cd ../fresh; touch a; not bm commit -m Begin
        git config branchme.commitStyle free; bm commit -m Begin"

    a_draft_is_asked_for_in_the_repositorys_style: "
        c one; c two; touch a; tool commit_changes; said 'in the style of'; said 'Write two'
        git config branchme.commitStyle conventional; tool commit_changes; said 'Conventional Commit'"

    paragraphs_files_and_a_sign_off: r#"
        mkdir .git/hooks; printf '#!/bin/sh\ngrep -q ^Signed-off-by "$1"\n' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg
        c0() { echo $1 > file; }; git config branchme.commitStyle free
        c0 1; not bm commit -m One; bm commit -m One -m Two --signoff
        is "$(message | head -n 3)" "$(printf 'One\n\nTwo')"; message | grep ^Signed-off-by
        c0 2; printf '\357\273\277Saved\r\n\r\nOn Windows\r\n' > ../m; bm commit -s -F ../m
        is "$(message | head -n 3)" "$(printf 'Saved\n\nOn Windows')"
        c0 3; echo Piped | bm commit -s -F -; is "$(subjects -1)" Piped
        c0 4; printf 'caf\351\n' > ../m; not run bm commit -F ../m; said 'not in UTF-8'
        not run bm commit; said 'give -m or -F'"#

    a_secret_in_the_body_is_refused: "
        touch a; not run bm commit -m 'fix: a' -m \"Use ghp_$(echo aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6)\"
        said 'looks like a secret'; same HEAD origin/main"

    a_partial_staging_is_said_and_can_be_kept: r#"
        c file 1; echo wanted >> file; git add file; echo debug >> file; touch new
        tool commit_changes; said 'not staged of file, new'
        run bm commit -m 'fix: a'; said 'not staged of file, new'; bm undo
        tool commit_changes '{"staged": true}'; said wanted; not said debug
        tool commit_changes '{"action": "commit", "message": "fix: a", "staged": true}'; said '"warnings":[]'
        is "$(git show :file | paste -sd,)" 1,wanted; is "$(git status -s | paste -sd,)" ' M file,?? new'
        not run bm commit -m 'fix: b' --staged; said 'nothing is staged'"#

    a_staged_secret_is_found_behind_a_clean_file: "
        c file; echo ghp_$(echo aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6) > file; git add file; echo fine > file
        not run bm commit --staged -m 'fix: a'; said 'may hold secrets'"

    a_worktree_inside_the_checkout_is_left_out: r#"
        git worktree add -q .claude/worktrees/x; not run bm commit -m 'fix: a'; said 'nothing to commit'
        touch a; bm commit -m 'fix: a'; is "$(git show --format= --name-only)" a"#

    an_amend_keeps_or_changes_the_message_and_is_undone: r#"
        new f; touch a; bm commit -m 'feat: a' -m '# Why'; old=$(git rev-parse HEAD)
        touch b; tool commit_changes '{"action": "commit", "amend": true}'
        same HEAD~ main; git cat-file -e HEAD:b; is "$(message)" "$(message $old)"
        bm undo; same HEAD $old; is "$(git status -s)" '?? b'
        bm commit --amend --staged -m 'feat: reworded'; is "$(subjects main..)" 'feat: reworded'; not git cat-file -e HEAD:b
        git config branchme.deny destroy; not bm commit --amend; bm commit -m 'feat: b'"#

    what_the_base_has_is_not_amended: "
        not run bm commit --amend -m 'fix: a'; said 'origin/main has it'
        c own; bm commit --amend -m 'fix: own'
        new f; not run bm commit --amend -m 'fix: a'; said 'main has it'
        c one; new child; not run bm commit --amend -m 'fix: a'; said 'f has it'"

    a_published_amend_names_the_next_call: r#"
        new f; c one; bm push; run bm commit --amend -m 'fix: one'; said 'push_branch {"replace": true}'"#

    a_failed_amend_leaves_the_commit_and_the_index: "
        mkdir .git/hooks; hook=$PWD/.git/hooks/pre-commit; new f; c one; old=$(git rev-parse HEAD); touch two
        printf '#!/bin/sh\\nexit 1\\n' > $hook; chmod +x $hook
        not bm commit --amend; same HEAD $old; is \"$(git status -s)\" '?? two'"
}
