//! Random fleets, judged by plain Git and the check itself.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// `bad` fails, as do both halves of a pair, and `user` without `library`.
const RULES: &str = "! ls bad* && ! { ls left* && ls right*; } && ! { ls up* && ls down*; } && { ! ls user* || ls library*; }";
const FILES: [&str; 12] =
    ["bad", "left", "right", "up", "down", "user", "library", "own", "own", "own", "=one", "=two"];

/// Whether the check passes on what `source` merges to on `commit`; `None` for a conflict.
fn passes(judge: &Dir, commit: &str, source: &str) -> Option<bool> {
    judge.git(&["reset", "--quiet", "--hard", commit]);
    judge.try_git(&["merge", "--quiet", "--no-edit", source]).ok()?;
    Some(judge.command("sh").args(["-c", RULES]).output().unwrap().status.success())
}

proptest! {
    #![proptest_config(branchme_tests::property_config(16))]

    #[test]
    fn the_target_never_fails_and_nothing_more_could_land(
        fleet in vec(vec(proptest::sample::select(&FILES[..]), 1..3), 2..8),
        squash in any::<bool>(),
    ) {
        let repo = Dir::repo();
        repo.git(&["config", "branchme.check", RULES]);
        let names = Vec::from_iter((0..fleet.len()).map(|number| format!("b{number}")));
        for (name, files) in names.iter().zip(&fleet) {
            // Branches that write the same file conflict.
            let files = files.iter().map(|it| it.strip_prefix('=').map_or(format!("{it}-{name}"), str::to_owned));
            let files = Vec::from_iter(files.chain([format!("mark-{name}")]));
            branch(&repo, name, &Vec::from_iter(files.iter().map(String::as_str)));
        }
        let tips = repo.git(&["for-each-ref", "refs/heads/b*"]);
        let details = repo.ok("integrate_branches", json!({ "sourceBranches": names, "squash": squash }));

        let judge = repo.worktree("judge");
        for commit in repo.git(&["reflog", "--format=%H", "main"]).lines() {
            prop_assert_eq!(passes(&judge, commit, commit), Some(true));
        }
        for (name, status) in names.iter().zip(statuses(&details)) {
            let expected = match repo.has(&format!("mark-{name}")) {
                true => "merged",
                false => match passes(&judge, "main", name) {
                    None => "conflict",
                    Some(false) => "check_failed",
                    Some(true) => "it could have landed",
                },
            };
            prop_assert_eq!(status, expected, "{} in {}", name, details);
        }
        prop_assert_eq!(repo.git(&["for-each-ref", "refs/heads/b*"]), tips);
    }
}
