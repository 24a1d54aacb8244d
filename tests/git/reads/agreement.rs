//! The states in which gix alone would answer otherwise than Git, and their relatives.

use branchme_tests::{Dir, Sandbox, json};

use super::oracle::{assert_agrees, assert_branches, assert_status, assert_worktrees};

/// Each script runs in a repository with three commits, the last of which adds `in/a` and `out/a`.
macro_rules! reads_equal_gits {
    ($($(#[$attribute:meta])* $name:ident: $script:literal,)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            assert_agrees(&built($script));
        }
    )*};
}

fn built(script: &str) -> Dir {
    let repo = Dir::repo();
    repo.commit("second", "2\n");
    repo.write("in/a", "in\n").commit("out/a", "out\n");
    repo.sh(script);
    repo
}

reads_equal_gits! {
    files_outside_a_sparse_cone_are_seen:
        "git sparse-checkout set in; mkdir out; echo x > out/a; echo x > out/new",
    a_sparse_index_is_read: "git sparse-checkout set --sparse-index in; echo x > in/a",
    a_split_index_is_read: "git update-index --index-version 4 --split-index; echo x > in/a",
    untracked_files_hidden_by_a_setting_are_seen: "git config status.showUntrackedFiles no; touch new",
    grafts_change_the_counts:
        "git branch --track old main; git branch -f old HEAD~2; git branch -u main old
         mkdir -p .git/info; git rev-parse HEAD HEAD~2 | xargs > .git/info/grafts",
    replaced_commits_change_the_counts:
        "git branch old HEAD~2; git branch -u main old; git replace --graft HEAD HEAD~2",
    replacements_can_be_switched_off:
        "git replace --graft HEAD HEAD~2; git config core.useReplaceRefs false",
    the_first_of_several_upstreams_counts:
        "git branch one HEAD~; git branch two HEAD~2; git branch -u one
         git config --add branch.main.merge refs/heads/two",
    a_branch_is_not_taken_for_the_tag_of_its_name:
        "git branch one HEAD~; git branch -u one; git tag one HEAD~2",
    a_renamed_empty_file_is_a_rename: "touch e; git add e; git commit -m e; git mv e f",
    a_rename_onto_an_intent_to_add_is_a_rename: "mv second third; git add -N third",
    a_nested_repository_is_one_entry: "git init d/inner",
    a_folder_may_replace_a_file: "rm second; mkdir second; touch second/x",
    a_folder_may_replace_a_file_assumed_unchanged:
        "git update-index --assume-unchanged second; rm second; mkdir second; touch second/x",
    a_link_may_replace_a_folder: "rm -r in; ln -s out in",
    a_link_to_itself_may_replace_a_folder: "rm -r in; ln -s in in",
    a_missing_index_is_an_empty_one: "rm .git/index",
    links_can_be_plain_files:
        "ln -s a l; git add l; git commit -m l; git config core.symlinks false; rm l; printf a > l",
    case_can_be_ignored: "git config core.ignoreCase true; touch X.LOG; mv second Second",
    a_nested_git_folder_need_not_be_a_repository: "mkdir -p d/.git; touch d/a d/.git/b",
    a_repository_in_a_tracked_folder_hides_nothing: "git init in; touch in/new",
    an_ignore_file_that_is_a_link_is_not_followed: "echo new > rules; ln -s ../rules in/.gitignore; touch in/new",
    a_dirty_submodule_is_a_change:
        "git clone . ../lib; git submodule add ../lib; git commit -m lib; touch lib/new",
    a_refs_lock_file_is_no_branch: "git rev-parse HEAD > .git/refs/heads/new.lock",
    a_ref_of_zeros_is_no_branch: "printf '%040d\n' 0 > .git/refs/heads/zero",
    an_alias_of_an_alias_leads_to_the_branch:
        "git symbolic-ref refs/heads/b refs/heads/main; git symbolic-ref refs/heads/a refs/heads/b
         git symbolic-ref HEAD refs/heads/a",
    an_excluded_refspec_still_maps_an_upstream:
        "git remote add origin .; git fetch origin; git branch -u origin/main
         git config --add remote.origin.fetch ^refs/heads/main",
    a_date_is_in_the_authors_zone: "git commit --allow-empty -m late --date=2026-01-02T23:30:00-0800",
    a_pipe_is_no_untracked_file: "mkfifo pipe",
    an_edit_in_the_indexs_own_instant_is_seen:
        "git config core.trustCtime false; touch -d 2020-01-01 second; git add second
         echo 3 > second; touch -d 2020-01-01 second .git/index",
    an_edit_that_git_could_not_be_sure_of_is_seen:
        "git config core.trustCtime false; touch -d 2020-01-01 second; git add second
         echo 3 > second; touch -d 2020-01-01 second .git/index; touch new; git add new",
    a_name_in_another_case_is_no_new_file: "git config core.ignoreCase true; touch Second",
    a_relative_ignore_file_applies: "echo new > skip; git config core.excludesFile skip; touch new",
    modes_can_be_ignored: "git config core.fileMode false; chmod +x second",
    line_endings_are_converted: r"git config core.autocrlf true; printf '2\r\n' > second",
    clean_filters_are_applied:
        "git config filter.f.clean 'tr 3 2'; echo 'second filter=f' > .gitattributes; echo 3 > second",
    the_users_ignore_file_applies: "mkdir -p ~/.config/git; echo new > ~/.config/git/ignore; touch new",
    a_configured_ignore_file_applies:
        "echo new > ~/skip; git config --global core.excludesFile '~/skip'; touch new",
    an_unborn_branch_has_no_history: "git checkout --orphan fresh",
    a_subject_is_its_first_paragraph:
        r#"git commit --allow-empty --cleanup=verbatim -m "$(printf '\n one \ntwo\n\nbody')""#,
    a_message_in_another_encoding_is_converted:
        r#"git -c i18n.commitEncoding=latin1 commit --allow-empty -m "$(printf 'caf\351')""#,
    the_length_of_short_ids_is_the_users: "git config core.abbrev 12",
    a_file_named_head_makes_no_repository: "touch HEAD in/HEAD",
    #[cfg_attr(not(git_has_relative_worktrees), ignore = "needs Git 2.48")]
    relative_worktree_links_are_resolved: "git worktree add --relative-paths ../linked",
}

#[test]
#[cfg_attr(not(git_has_reftable), ignore = "needs Git 2.45")]
fn reftable_is_read() {
    let repo = Sandbox::new().repo("repo", &["--ref-format=reftable"]);
    let tree = repo.worktree("fix");
    tree.commit("new", "x");
    tree.git(&["branch", "-u", "main"]);
    assert_agrees(&repo);
    assert_agrees(&tree);
}

#[test]
fn a_partial_clone_fetches_the_blob_that_a_rename_needs() {
    let script = "git config uploadpack.allowFilter true
        git clone --filter=blob:none --no-checkout file://$PWD ../clone; cd ../clone
        git read-tree HEAD; git rm --cached second; echo 22 > third; git add third";
    let clone = built(script).sandbox.dir("clone");
    assert_eq!(clone.ok("branch_status", json!({}))["workingTree"]["staged"], 2);
    assert_agrees(&clone);
}

#[test]
fn an_unknown_extension_is_refused_as_git_refuses_it() {
    let repo = built("git config core.repositoryFormatVersion 1; git config extensions.novel true");
    let error = repo.call("list_branches", json!({})).error("git_failed");
    assert!(error["message"].as_str().unwrap().contains("novel"), "{error}");
}

#[test]
#[cfg_attr(not(runs_as_root), ignore = "needs root")]
fn another_users_repository_is_refused_until_it_is_declared_safe() {
    let repo = built("chown -R 12345 .");
    let error = repo.call("branch_status", json!({})).error("git_failed");
    assert!(error["message"].as_str().unwrap().contains("dubious ownership"), "{error}");
    repo.git(&["config", "--global", "safe.directory", repo.path.as_str()]);
    assert_agrees(&repo);
}

#[test]
fn a_corrupt_ref_is_skipped_with_a_warning() {
    let repo = built("echo junk > .git/refs/heads/broken");
    assert_branches(&repo);
    assert!(repo.call("list_branches", json!({})).ok()["warnings"].to_string().contains("broken"));
}

#[test]
fn a_bare_repository_named_dot_git_is_listed_as_git_lists_it() {
    let repo = built("git clone --bare . ../p/.git; git -C ../p worktree add ../linked");
    assert_worktrees(&repo.sandbox.dir("p"));
    assert_agrees(&repo.sandbox.dir("linked"));
}

#[test]
fn the_root_of_a_dot_bare_layout_has_no_working_tree() {
    let script = "git clone --bare . ../p/.bare; cd ../p; echo 'gitdir: ./.bare' > .git
        git worktree add main";
    let root = built(script).sandbox.dir("p");
    assert_eq!(root.ok("branch_status", json!({}))["bare"], true);
    root.refuses("no_working_tree", "create_branch", json!({ "branchName": "fix" }));
    assert_worktrees(&root);
    assert_agrees(&root.sandbox.dir("p/main"));
}

#[test]
fn a_git_directory_has_no_working_tree() {
    let repo = built("git worktree add ../linked");
    for folder in ["repo/.git", "repo/.git/refs", "repo/.git/worktrees/linked"] {
        let inside = repo.sandbox.dir(folder);
        assert_branches(&inside);
        assert_worktrees(&inside);
        inside.refuses("no_working_tree", "create_branch", json!({ "branchName": "fix" }));
    }
}

#[test]
fn a_working_tree_set_in_configuration_is_the_root() {
    let repo = built("mkdir ../files; touch ../files/new; git config core.worktree ../../files");
    repo.sandbox.dir("files").write(".git", format!("gitdir: {}/.git\n", repo.path));
    assert_status(&repo.sandbox.dir("files"));
}

#[test]
fn a_bare_repository_need_not_say_that_it_is() {
    let repo = built("git clone --bare . ../bare; git -C ../bare config --unset core.bare");
    assert_worktrees(&repo.sandbox.dir("bare"));
}

#[test]
fn a_long_lived_session_sees_new_configuration() {
    let repo = built("git branch old HEAD~");
    let session = repo.session();
    assert!(session.context().contains("no upstream"));
    repo.git(&["branch", "-u", "old"]);
    assert!(session.context().contains(r#"upstream "old"; ahead 1, behind 0"#));
}

#[test]
fn reopening_sees_every_change_of_configuration_and_links() {
    let repo = built("git worktree add ../linked; git config extensions.worktreeConfig true");
    let (linked, opened) = (repo.sandbox.dir("linked"), repo.session().repo().unwrap());
    let seen =
        || opened.open_worktree(&linked.path).map(|it| it.config().get("a.b").map(str::to_owned));
    assert_eq!(seen().unwrap(), None);
    for (scope, value) in
        [("--global", "1"), ("--local", "2"), ("--local", "3"), ("--worktree", "4")]
    {
        linked.git(&["config", scope, "a.b", value]);
        assert_eq!(seen().unwrap().unwrap(), value);
    }
    linked.git(&["config", "--worktree", "include.path", repo.sandbox.path("more").as_str()]);
    for value in ["5", "6"] {
        repo.write("../more", format!("[a]\nb = {value}\n"));
        assert_eq!(seen().unwrap().unwrap(), value);
    }
    linked.git(&["config", "--worktree", "--remove-section", "include"]);
    seen().unwrap();
    linked.sh("rm .git; git init");
    assert_eq!(seen().unwrap_err().code().as_str(), "worktree_missing");
}
