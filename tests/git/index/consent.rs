//! What `commit_changes` asks of its host.

use std::sync::{Arc, Mutex};

use branchme_core::{Answer, Cancel, Host, Preview};
use branchme_tests::Outcome;

use super::*;

struct Scripted {
    answer: Answer,
    drafts: Mutex<Vec<&'static str>>,
    /// Where another agent works while the host is busy, which needs the worktree's lock.
    meddles: Option<Dir>,
}

impl Scripted {
    fn new(answer: Answer, drafts: &[&'static str]) -> Self {
        Self { answer, drafts: Mutex::new(drafts.to_vec()), meddles: None }
    }

    fn meddle(&self) {
        if let Some(repo) = &self.meddles {
            repo.ok("unstage_changes", files(repo, &["README.md"]));
            repo.write("a", repo.read("a") + "more");
        }
    }

    fn commit(self, repo: &Dir, arguments: Value) -> Outcome {
        self.call(repo, "commit_changes", arguments)
    }

    fn call(self, repo: &Dir, tool: &str, arguments: Value) -> Outcome {
        let session = repo.toolbox().with_host(Arc::new(self)).blocking(&Cancel::default());
        Outcome(json!(session.call(tool, arguments)))
    }
}

impl Host for Scripted {
    fn confirm(&self, _: &Preview) -> Answer {
        self.meddle();
        self.answer
    }

    fn draft(&self, _: &str) -> Option<String> {
        self.meddle();
        Some(self.drafts.lock().unwrap().remove(0).to_owned())
    }
}

#[test]
fn what_looks_secret_needs_a_yes_but_its_deletion_does_not() {
    let repo = Dir::repo();
    // The token lies across the seam of two pieces that are read.
    let token = format!("{}ghp_{}", " ".repeat((64 << 10) - 10), "a1".repeat(18));
    repo.write("k/id_rsa", "1").write("credentials.json", "1").write("token.txt", token);
    repo.write(".env.example", "KEY=AKIAIOSFODNN7EXAMPLE").write("secretary.rs", "1");
    let error = repo.refuses("unsafe_files", "commit_changes", committing());
    assert_eq!(error["facts"]["paths"], json!(["credentials.json", "k/id_rsa", "token.txt"]));
    Scripted::new(Answer::No, &[]).commit(&repo, committing()).error("not_confirmed");
    Scripted::new(Answer::Yes, &[]).commit(&repo, committing()).ok();
    std::fs::remove_file(repo.path.join("k/id_rsa")).unwrap();
    repo.ok("commit_changes", committing());
}

#[test]
fn a_secret_in_a_resolution_needs_a_yes() {
    let (repo, token) = (paused_merge(), branchme_tests::secrets::token(1));
    repo.write("README.md", &token);
    let conclude = |answer| {
        Scripted::new(answer, &[]).call(&repo, "conclude_merge", json!({ "action": "conclude" }))
    };
    let declined = conclude(Answer::No).error("not_confirmed");
    assert!(declined.to_string().contains("README.md (an npm token on line 1)"), "{declined}");
    conclude(Answer::Yes).ok();
    assert_eq!(repo.git(&["show", "HEAD:README.md"]), token);
}

#[test]
fn a_yes_or_a_draft_covers_only_what_was_seen() {
    let repo = Dir::repo();
    let confirming = || with(committing(), "confirm", true);
    repo.write("a", "1").refuses("not_confirmed", "commit_changes", confirming());
    let host =
        || Scripted { meddles: Some(repo.clone()), ..Scripted::new(Answer::Yes, &["fix: a"]) };
    host().commit(&repo, confirming()).error("concurrent_change");
    host().commit(&repo, json!({ "action": "commit" })).error("stale_expectation");
    assert_eq!(status(&repo), "?? a");
}

#[test]
fn a_draft_in_a_free_style_is_reduced_to_its_subject() {
    let repo = Dir::repo();
    let answer = "Here is the subject:\n```\n\"Add a\"\n\nIt was missing.\n```";
    Scripted::new(Answer::No, &[answer])
        .commit(repo.write("a", "1"), json!({ "action": "commit" }))
        .ok();
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), "Add a");
}

#[test]
fn a_bad_draft_gets_one_more_chance() {
    let repo = Dir::repo();
    repo.git(&["config", "branchme.commitStyle", "conventional"]);
    let drafting = || json!({ "action": "commit" });
    repo.write("a", "1").refuses("invalid_message", "commit_changes", drafting());
    Scripted::new(Answer::No, &["no", "no", "fix: a"])
        .commit(&repo, drafting())
        .error("invalid_message");
    for (first, purpose) in [("", "retry"), ("Added a.", "repair")] {
        let done = Scripted::new(Answer::No, &[first, "fix: a"])
            .commit(repo.write("a", purpose), drafting());
        assert_eq!(done.ok()["details"]["draft"][1]["purpose"], purpose);
        assert_eq!(repo.git(&["log", "-1", "--format=%s"]), "fix: a");
    }
}
