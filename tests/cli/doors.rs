//! The same request in the same repository gets the same answer through every door.

use branchme_core::ops::bare::CloneLayout;
use branchme_core::ops::{CommitWork, PushBranch};
use branchme_tests::{Dir, Origin, Outcome, Value, json, node};

use crate::mcp::Server;
use crate::support::Cli;

const SUBJECT: &str = "feat: add notes";

#[derive(Clone, Copy, Debug)]
enum Request {
    Commit,
    Push,
}

impl Request {
    fn by_name(self) -> (&'static str, Value) {
        match self {
            Self::Commit => ("commit_changes", json!({ "action": "commit", "message": SUBJECT })),
            Self::Push => ("push_branch", json!({})),
        }
    }
}

type Door = fn(&Dir, Request) -> Outcome;

const DOORS: [(&str, Door); 5] =
    [("Rust", typed), ("call", call), ("command", command), ("MCP", mcp), ("Node", addon)];

fn typed(repo: &Dir, request: Request) -> Outcome {
    let session = repo.session();
    let result = match request {
        Request::Commit => session.run(&CommitWork::new(SUBJECT.parse().unwrap())).map(drop),
        Request::Push => session.run(&PushBranch::default()).map(drop),
    };
    Outcome(match result {
        Ok(()) => json!({ "ok": true }),
        Err(error) => json!({
            "ok": false,
            "error": { "code": error.code(), "state": error.state(), "message": error.message() },
        }),
    })
}

fn call(repo: &Dir, request: Request) -> Outcome {
    let (tool, arguments) = request.by_name();
    repo.branchme(&["call", tool, &arguments.to_string()]).envelope()
}

fn command(repo: &Dir, request: Request) -> Outcome {
    match request {
        Request::Commit => repo.branchme(&["--json", "commit", "-m", SUBJECT]).envelope(),
        Request::Push => repo.branchme(&["--json", "push"]).envelope(),
    }
}

fn mcp(repo: &Dir, request: Request) -> Outcome {
    let (tool, arguments) = request.by_name();
    Server::ready(repo, &[]).call(tool, arguments)
}

fn addon(repo: &Dir, request: Request) -> Outcome {
    let (tool, arguments) = request.by_name();
    let mut node = node("cli/doors.mjs");
    node.envs(repo.sandbox.variables()).current_dir(&repo.path);
    let output = node.args([tool, &arguments.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Outcome(serde_json::from_slice(&output.stdout).unwrap())
}

/// A clone that is a commit ahead of its remote, with `key` set to `value`.
fn configured(key: &str, value: &str) -> Dir {
    let repo = Dir::repo();
    Origin::of(&repo);
    repo.commit("ahead.txt", "ahead\n");
    repo.git(&["config", key, value]);
    repo
}

fn layout_main() -> Dir {
    let seed = Dir::repo();
    let root = seed.sandbox.path("layout").as_str().parse().unwrap();
    seed.session().clone_layout(&CloneLayout::new(seed.path.as_str(), root)).unwrap();
    seed.sandbox.dir("layout/main")
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs the Node addon: run scripts/test")]
fn every_door_gives_the_same_answer() {
    use Request::{Commit, Push};
    type Scenario = (&'static str, fn() -> Dir, Request, Option<&'static str>);

    let protected = || configured("branchme.protected", "main");
    let read_only = || configured("branchme.readOnly", "true");
    let no_publish = || configured("branchme.deny", "publish");
    let scenarios: [Scenario; 9] = [
        ("a layout's main", layout_main, Commit, Some("protected_branch")),
        ("a layout's task", || layout_main().worktree("task"), Commit, None),
        ("protected", protected, Commit, Some("protected_branch")),
        ("protected", protected, Push, Some("protected_branch")),
        ("read-only", read_only, Commit, Some("policy_denied")),
        ("read-only", read_only, Push, Some("policy_denied")),
        ("no publishing", no_publish, Push, Some("policy_denied")),
        ("no publishing", no_publish, Commit, None),
        ("no destroying", || configured("branchme.deny", "destroy"), Push, None),
    ];
    for (name, prepare, request, code) in scenarios {
        let answers = DOORS.map(|(door, send)| {
            let (repo, case) = (prepare(), format!("{name}, {request:?}, through {door}"));
            repo.write("notes.txt", "notes\n");
            let before = repo.state();
            let Outcome(answer) = send(&repo, request);
            let error = &answer["error"];
            assert_eq!(error["code"].as_str(), code, "{case}: {answer:#}");
            assert_eq!(before == repo.state(), code.is_some(), "{case}");
            repo.sandbox.scrub(&json!([answer["ok"], error["state"], error["message"]]).to_string())
        });
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{name}: {answers:#?}");
    }
}
