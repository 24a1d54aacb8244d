use branchme_core::repo::MergeProof::{self, Ancestry, Rebase, Squash};

use super::*;

const HELPERS: &str = r#"save() { git add -A; git commit --allow-empty -m "$1"; }
    on() { git switch "$1"; }
    put() { sed -i "$2s/.*/$3/" $1; save "$3"; }
    squash() { on main; git merge --squash topic; save Squash; }
    git branch topic; put b 1 main; on topic"#;

fn proof(repo: &Dir) -> Option<MergeProof> {
    let [topic, main] = ["topic", "main"].map(|branch| repo.rev(branch).parse().unwrap());
    repo.session().repo().unwrap().merge_proof(topic, main).unwrap()
}

/// Each script starts on `topic`, which `main` is one commit ahead of.
macro_rules! proofs {
    ($($name:ident: $script:literal => $expected:expr,)*) => {$(
        #[test]
        fn $name() {
            let repo = base();
            repo.sh(&format!("{HELPERS}\n{}", $script));
            assert_eq!(proof(&repo), $expected);
            without_gix(&repo);
            assert_eq!(proof(&repo), $expected);
        }
    )*};
}

proofs! {
    a_merge: "put a 3 x; on main; git merge topic; put a 3 later" => Some(Ancestry),
    a_squash_of_one_commit: "put a 3 x; squash" => Some(Squash),
    a_squash_whose_lines_changed_again: "put a 3 x; put a 3 y; squash; put a 3 later" => Some(Squash),
    a_squash_whose_file_went_later: "echo x > new; save 1; put a 3 x; squash; rm new; save 2" => Some(Squash),
    a_squash_into_a_file_that_had_changed: "put b 20 x; put a 3 x; squash; put b 20 later" => Some(Squash),
    a_squash_with_a_rename: "mv a c; save 1; rm bin; save 2; squash; put c 3 later" => Some(Squash),
    a_squash_that_renames_what_the_target_edited: "mv b c; put c 20 x; squash" => Some(Squash),
    a_squash_after_taking_main_in: "put b 20 x; git merge main; put a 3 x; squash; put a 3 z" => Some(Squash),
    a_squash_before_taking_main_in: "put a 3 x; put a 9 y; squash; on topic; git merge main" => Some(Squash),
    a_rebase_whose_lines_changed_again:
        "put a 3 x; put b 20 y; on main; git cherry-pick ..topic; put a 3 later" => Some(Rebase),
    a_rebase_with_edits_between_its_commits:
        "put a 3 x; put a 20 y; on main; git cherry-pick topic~; put a 3 z; git cherry-pick topic" => Some(Rebase),

    one_commit_more: "put a 3 x; squash; on topic; put a 20 y" => None,
    one_empty_commit_more: "put a 3 x; squash; on topic; save Empty" => None,
    one_commit_more_and_then_main: "put a 3 x; squash; on topic; put a 20 y; git merge main" => None,
    a_revert_after_a_squash: "put a 3 x; put a 20 y; squash; on topic; git revert --no-edit HEAD" => None,
    a_deletion_after_a_squash: "touch new; put a 3 x; squash; on topic; rm new; save 2" => None,
    a_revert_after_a_rebase:
        "put a 3 x; put a 20 y; on main; git cherry-pick ..topic; on topic; git revert --no-edit HEAD" => None,
    a_revert_in_a_file_that_was_renamed:
        "mv b c; put c 20 x; put c 30 y; squash; on topic; git revert --no-edit HEAD" => None,
    a_revert_of_what_was_picked_alone:
        "put a 5 x; put a 15 y; put a 30 z; on main; git cherry-pick topic~2 topic
         on topic; git revert --no-edit HEAD HEAD~" => None,
    a_mode_after_a_squash: "put b 20 x; squash; on topic; chmod +x b; save 2" => None,
    the_same_edit_but_for_spaces: "put a 3 'x y'; on main; put a 3 'x  y'" => None,
    the_same_edit_in_another_place:
        "yes same | head -40 > r; save 1; squash; on topic; git merge main; put r 9 x; on main; put r 30 x" => None,
    a_deletion_of_what_the_target_renamed: "rm a; save 1; on main; mv a c; save 2" => None,
    work_that_was_taken_back: "put a 3 x; git revert --no-edit HEAD" => None,
    an_unrelated_history: "git checkout --orphan new; save 1; git branch -M topic" => None,
}

proptest! {
    #![proptest_config(property_config(40))]

    #[test]
    fn only_what_was_merged_counts_as_merged(
        [first, second, meanwhile, later] in [edit(), edit(), edit(), edit()],
        unmerged in prop::option::of(prop_oneof![edit(), Just("git revert -n HEAD".to_owned())]),
        method in select(&["git merge topic", "squash", "git cherry-pick ..topic"][..]),
    ) {
        let repo = base();
        repo.sh(&format!("{HELPERS}\n{first}; echo 1 > own; save 1; {second}; echo 2 > too; save 2
            on main; {meanwhile}; save 3"));
        let script = format!("{}\n{method}", HELPERS.rsplit_once('\n').unwrap().0);
        let is_merged = repo.command("sh").args(["-ec", &script]).output().unwrap().status.success();
        repo.sh(&format!("git reset --hard; git cherry-pick --abort || true; {later}; {COMMIT}"));
        let merged_files = repo.rev("topic^{tree}");
        repo.sh(&format!("git switch topic; {}; git add -A; git commit -m 4 || true", unmerged.unwrap_or("true".into())));

        let adds_nothing = || {
            if is_merged {
                repo.git(&["switch", "main"]);
                return repo.try_git(&["cherry-pick", "topic"]).is_err_and(|said| said.contains("empty"));
            }
            let has_files = |commit: &str| {
                let merged = repo.try_git(&["merge-tree", "--write-tree", commit, "topic"]);
                merged == Ok(repo.rev(&format!("{commit}^{{tree}}")))
            };
            repo.git(&["rev-list", "main"]).lines().any(has_files)
        };
        let is_whole = is_merged && repo.rev("topic^{tree}") == merged_files;
        match proof(&repo) {
            Some(_) => prop_assert!(is_whole || adds_nothing()),
            // What the target renamed before a squash or a rebase can't be told by its path.
            None => prop_assert!(!is_whole || [first, second, meanwhile].concat().contains("mv ")),
        }
    }
}
