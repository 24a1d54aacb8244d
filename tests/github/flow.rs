//! A branch's whole life: push, pull request, review, checks, merge and landing.

use branchme_tests::github::{Annotation, GitHub, Requirements, VIEWER};
use branchme_tests::{Dir, json};

/// It needs encoding in a path and in a query.
const BRANCH: &str = "feature/a+b#1";

pub struct Flow {
    pub repo: Dir,
    pub github: GitHub,
    /// The worktree of the branch.
    tree: Dir,
    /// The bare repository that the branch is pushed to.
    pushed_to: Dir,
}

impl Flow {
    pub fn start(from_fork: bool) -> Self {
        let repo = Dir::repo();
        let github = GitHub::of(&repo);
        github.make_private();
        github.hub().protection = Some(Requirements { checks: vec![], resolved_threads: true });
        github.hub().ruleset =
            Some(Requirements { checks: vec!["spell"], resolved_threads: false });
        let pushed_to = if from_fork { github.fork(&repo) } else { github.bare.clone() };
        let tree = repo.sandbox.dir("task");
        repo.ok(
            "create_worktree",
            json!({ "worktreePath": tree.path, "branchName": BRANCH, "branchMode": "new" }),
        );
        Self { repo, github, tree, pushed_to }
    }

    /// Calls every GitHub tool, and returns the commit that `main` had before the merge.
    pub fn carry(&self, method: &str) -> String {
        self.propose();
        self.fail_review();
        self.answer_review();
        self.finish_draft();
        let base = self.github.advance("main", "other.txt", "a colleague's work\n");
        self.merge(method);
        self.land();
        base
    }

    /// Has a second pull request wait in a merge queue.
    pub fn enqueue_another(&self) {
        let Self { repo, github, .. } = self;
        github.hub().has_merge_queue = true;
        let head = github.advance("next", "next.txt", "next\n");
        let number = github.open_pull("next", "main");
        github.check_run(&head, "spell", Some("success"));
        let merge = json!({ "number": number, "expectedHead": head, "mergeMethod": "merge" });
        assert_eq!(repo.ok("merge_pull_request", merge)["outcome"], "enqueued");
    }

    fn commit_and_push(&self, content: &str) -> String {
        let head = self.tree.commit("widget.txt", content);
        self.tree.ok("push_branch", json!({}));
        assert_eq!(self.pushed_to.rev(BRANCH), head);
        head
    }

    fn head(&self) -> String {
        self.pushed_to.rev(BRANCH)
    }

    fn verdict(&self) -> serde_json::Value {
        self.tree.ok("pull_request_checks", json!({ "number": 1 }))["verdict"].take()
    }

    fn propose(&self) {
        let Self { tree, github, .. } = self;
        let head = self.commit_and_push("frist\n");
        assert_eq!(tree.ok("pull_request_status", json!({}))["pullRequest"], json!(null));

        let proposal = json!({
            "headBranch": BRANCH, "baseBranch": "main", "title": "Widget", "body": "", "draft": false,
        });
        assert_eq!(tree.ok("pull_request", proposal.clone())["outcome"], "created");
        assert_eq!(tree.ok("pull_request", proposal)["outcome"], "existing");
        assert_eq!(github.requests("POST", "/pulls").len(), 1);
        assert_eq!(github.bare.rev("refs/pull/1/head"), head);

        let found = &tree.ok("pull_request_status", json!({}))["pullRequest"];
        assert_eq!((&found["headSha"], &found["mergeCommitSha"]), (&json!(head), &json!(null)));
        assert_eq!(tree.ok("list_pull_requests", json!({}))["pullRequests"][0]["head"], BRANCH);
        assert_eq!(
            tree.ok("pull_request_files", json!({ "number": 1 }))["files"],
            json!([{ "path": "widget.txt", "change": "added", "additions": 1, "deletions": 0 }])
        );
        assert_eq!(
            tree.ok("worktree_overview", json!({}))["worktrees"][1]["pullRequest"]["number"],
            1
        );
        assert_eq!(self.verdict(), "no-checks");
    }

    fn fail_review(&self) {
        let Self { tree, github, .. } = self;
        github.review(1, "reviewer", "changes_requested", "One typo.");
        github.thread(1, "reviewer", "widget.txt", 1, "first?");
        github.comment(1, "bystander", "Nice.");
        github.status(&self.head(), "deploy", "success");
        github.edit_check_run(github.check_run(&self.head(), "spell", Some("failure")), |run| {
            run.log = Some("2026-01-02T03:04:05.0000000Z ##[error]frist is no word\n".into());
            run.annotations.push(Annotation {
                path: "widget.txt".into(),
                line: 1,
                level: "failure".into(),
                message: "misspelt".into(),
            });
        });

        assert_eq!(self.verdict(), "inspect-states");
        let merge = json!({ "number": 1, "expectedHead": self.head(), "mergeMethod": "merge" });
        assert!(!tree.call("merge_pull_request", merge).is_ok());
        assert!(github.requests("PUT", "/merge").is_empty());
    }

    fn answer_review(&self) {
        let Self { tree, github, .. } = self;
        let feedback = &tree.ok("pull_request_feedback", json!({}))["feedback"];
        let (thread, check) = (&feedback["unresolvedThreads"][0], &feedback["failingChecks"][0]);
        assert_eq!(thread["comments"][0]["body"], "first?");
        assert_eq!(feedback["reviews"][0]["state"], "CHANGES_REQUESTED");
        assert_eq!(feedback["comments"][0]["author"], "bystander");
        assert_eq!(check["annotations"][0]["message"], "misspelt");
        assert!(check["logTail"].to_string().contains("frist is no word"), "{check:#}");

        self.commit_and_push("first\n");
        let reply =
            json!({ "number": 1, "threadId": thread["id"], "body": "Fixed.", "resolve": true });
        tree.ok("reply_pull_request_feedback", reply);
        tree.ok("reply_pull_request_feedback", json!({ "number": 1, "body": "Thanks." }));
        let pull = github.pull(1);
        assert!(pull.threads[0].resolved);
        for (comments, body) in [(&pull.threads[0].comments, "Fixed."), (&pull.comments, "Thanks.")]
        {
            let [_, ours] = &comments[..] else { panic!("expected one reply: {comments:#?}") };
            assert_eq!((ours.author.as_deref(), ours.body.as_str()), (Some(VIEWER), body));
        }
    }

    fn finish_draft(&self) {
        let Self { tree, github, .. } = self;
        let edit = json!({ "number": 1, "title": "Add a widget", "body": "Why.", "draft": true });
        tree.ok("edit_pull_request", edit);
        assert!(github.pull(1).draft);
        github.label("good idea");
        tree.ok("label_pull_request", json!({ "number": 1, "labels": ["good idea"] }));
        tree.ok("edit_pull_request", json!({ "number": 1, "draft": false }));

        let pull = github.pull(1);
        assert_eq!((pull.title.as_str(), pull.body.as_deref()), ("Add a widget", Some("Why.")));
        assert_eq!((pull.draft, pull.labels), (false, vec!["good idea".to_owned()]));
    }

    fn merge(&self, method: &str) {
        let Self { tree, github, .. } = self;
        github.review(1, "reviewer", "approved", "");
        github.status(&self.head(), "deploy", "success");
        let run = github.check_run(&self.head(), "spell", None);
        assert_eq!(self.verdict(), "inspect-states");
        github.edit_check_run(run, |run| run.conclusion = Some("success".into()));
        assert_eq!(self.verdict(), "passed");

        let before = self.repo.state();
        let merge = json!({ "number": 1, "expectedHead": self.head(), "mergeMethod": method });
        let merged = tree.ok("merge_pull_request", merge.clone());
        assert_eq!(merged["pullRequest"]["mergeCommitSha"], github.bare.rev("main"));
        assert_eq!(tree.ok("merge_pull_request", merge)["outcome"], "already-merged");
        assert_eq!(github.requests("PUT", "/merge").len(), 1);
        before.assert_same(&self.repo.state());
    }

    fn land(&self) {
        let Self { repo, tree, github, .. } = self;
        let head = repo.rev(BRANCH);
        tree.write(".env", "KEEP=me\n");
        let land =
            json!({ "sourceBranch": BRANCH, "targetBranch": "main", "pullRequestNumber": 1 });
        let landed = repo.call("land_branch", land.clone());
        assert_eq!(landed.ok()["details"]["mergeProof"], "pull-request");
        assert!(!tree.path.exists() && !repo.has_branch(BRANCH));

        repo.undo(&landed);
        assert_eq!((tree.rev("HEAD"), tree.read(".env")), (head.clone(), "KEEP=me\n".into()));

        assert_eq!(repo.ok("land_branch", land)["complete"], true);
        assert!(!tree.path.exists() && !repo.has_branch(BRANCH));
        assert_eq!(repo.rev("HEAD"), github.bare.rev("main"));
        assert_eq!(repo.read("widget.txt"), "first\n");
        assert!(repo.has("other.txt"));
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        assert_eq!(self.head(), head, "landing leaves the remote's branch alone");
    }

    /// The subjects on `main` since `base`, newest first.
    fn subjects_since(&self, base: &str) -> String {
        self.repo.git(&["log", "--first-parent", "--format=%s", &format!("{base}..main")])
    }
}

#[test]
fn by_merge_commit() {
    let flow = Flow::start(false);
    let base = flow.carry("merge");
    assert_eq!([flow.repo.rev("main^1"), flow.repo.rev("main^2")], [base, flow.head()]);
}

#[test]
fn by_squash() {
    let flow = Flow::start(false);
    let base = flow.carry("squash");
    assert_eq!(flow.subjects_since(&base), "Add a widget (#1)");
}

#[test]
fn by_rebase() {
    let flow = Flow::start(false);
    let base = flow.carry("rebase");
    assert_eq!(flow.subjects_since(&base), "Write widget.txt\nWrite widget.txt");
    assert_eq!(flow.repo.rev("main~2"), base);
}

#[test]
fn from_a_fork() {
    let flow = Flow::start(true);
    let fork_main = flow.pushed_to.rev("main");
    let base = flow.carry("squash");
    assert_eq!(flow.subjects_since(&base), "Add a widget (#1)");
    assert_eq!(flow.github.pull(1).head_owner, VIEWER);
    assert!(!flow.github.bare.has_branch(BRANCH));
    assert_eq!(flow.pushed_to.rev("main"), fork_main);
}
