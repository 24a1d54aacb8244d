//! The ways in which GitHub's API misleads or fails a client.

mod checks;
mod context;
mod failures;
mod gh;
mod locating;
mod overview;
mod paging;
mod readiness;
mod refusals;
mod secrets;
mod transport;
mod waiting;
mod writes;

use branchme_tests::github::GitHub;
use branchme_tests::http::Response;
use branchme_tests::{Dir, Value, json};

/// A checkout on `fix`, which is pushed.
struct Scene {
    repo: Dir,
    github: GitHub,
    head: String,
}

impl Scene {
    fn pushed() -> Self {
        let repo = Dir::repo();
        let github = GitHub::of(&repo);
        repo.sandbox.set_env("BRANCHME_PR_AUTOFILL", "true");
        repo.git(&["switch", "--quiet", "--create", "fix"]);
        let head = repo.commit("fix.txt", "fixed\n");
        github.push(&repo, "fix");
        Self { repo, github, head }
    }

    /// With pull request 1.
    fn proposed() -> Self {
        let scene = Self::pushed();
        scene.github.open_pull("fix", "main");
        scene
    }

    /// From now on, these requests get `response` and are not carried out.
    fn answer(&self, method: &'static str, path_end: &'static str, response: Response) {
        self.github
            .intercept(move |request, _| request.is(method, path_end).then(|| response.clone()));
    }

    /// The checkout's pull request.
    #[track_caller]
    fn status(&self) -> Value {
        self.repo.ok("pull_request_status", json!({}))["pullRequest"].take()
    }

    fn merging(&self) -> Value {
        json!({ "number": 1, "expectedHead": self.head, "mergeMethod": "squash" })
    }

    /// Calls a tool that must fail with `code`, and `words` in its message or hint.
    #[track_caller]
    fn fails(&self, tool: &str, arguments: Value, code: &str, words: &str) -> Value {
        let error = self.repo.call(tool, arguments).error(code);
        assert!(format!("{} {}", error["message"], error["hint"]).contains(words), "{error:#}");
        assert_ne!(error["hint"], "");
        error
    }

    /// As [`Self::fails`], with nothing changed.
    #[track_caller]
    fn refuses(&self, tool: &str, arguments: Value, code: &str, words: &str) {
        assert_eq!(self.fails(tool, arguments, code, words)["state"], "unchanged");
    }
}

fn saying(status: u16, message: &str) -> Response {
    Response::with_json(status, json!({ "message": message }))
}
