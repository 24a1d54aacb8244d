//! Fetch and push against `git http-backend`, which wants a token.

use std::fs;
use std::sync::{Arc, Mutex};

use branchme_tests::http::{Response, Server, git_backend};
use branchme_tests::{Dir, Origin, json};

use super::on_topic;

/// It has no known form, so only knowing its value can hide it.
const TOKEN: &str = "opaque-Secret-9";
/// `x-access-token:` and the token, in Base64.
const WITH_TOKEN: &str = "Basic eC1hY2Nlc3MtdG9rZW46b3BhcXVlLVNlY3JldC05";
/// `me:mine`.
const WITH_OWN_PASSWORD: &str = "Basic bWU6bWluZQ==";

struct Hosted {
    repo: Dir,
    origin: Origin,
    server: Server,
    /// The credentials that reached the server.
    offered: Arc<Mutex<Vec<String>>>,
}

fn hosted() -> Hosted {
    let (repo, origin) = on_topic();
    let offered = Arc::<Mutex<Vec<String>>>::default();
    let (root, seen) = (repo.sandbox.dir(""), offered.clone());
    let server = Server::start(move |request| {
        seen.lock().unwrap().extend(request.header("Authorization").map(str::to_owned));
        match request.header("Authorization") {
            Some(WITH_TOKEN | WITH_OWN_PASSWORD) => git_backend(&root, request),
            _ => Response::new(401, "").header("WWW-Authenticate", "Basic realm=\"Git\""),
        }
    });
    repo.sandbox.set_env("GIT_ALLOW_PROTOCOL", "file:http");
    repo.git(&["remote", "set-url", "origin", &format!("{}/origin.git", server.url())]);
    Hosted { repo, origin, server, offered }
}

#[test]
fn a_token_alone_is_enough_and_shows_nowhere() {
    for in_dotenv in [false, true] {
        let Hosted { repo, origin, server, .. } = hosted();
        let base = origin.advance("main", "m", "1");
        repo.sandbox.set_env("GH_HOST", &server.host);
        if in_dotenv {
            repo.write(".env", format!("GH_TOKEN={TOKEN}\n"));
        } else {
            repo.sandbox.set_env("GITHUB_TOKEN", TOKEN);
        }
        // Git's trace has the argv of all that it starts, and this helper would store the token.
        repo.sandbox.set_env("GIT_TRACE", repo.sandbox.path("trace"));
        repo.git(&["config", "--global", "credential.helper", "store"]);
        repo.hook("pre-push", r#"echo "careless hook: $BRANCHME_GIT_TOKEN" >&2"#);

        for (tool, arguments) in
            [("update_from_base", json!({ "baseBranch": "main" })), ("push_branch", json!({}))]
        {
            assert!(!repo.call(tool, arguments).ok().to_string().contains(TOKEN));
        }
        assert_eq!(origin.bare.rev("topic^2"), base);
        assert!(repo.read("../trace").contains("BRANCHME_GIT_TOKEN"));
        for file in walkdir::WalkDir::new(repo.sandbox.path("")).into_iter().flatten() {
            let content = fs::read(file.path()).unwrap_or_default();
            let content = String::from_utf8_lossy(&content);
            // The journal's private store has a copy of `.env`, in case a hook erases it.
            let is_dotenv = in_dotenv && content == repo.read(".env");
            assert!(is_dotenv || !content.contains(TOKEN), "{file:?}");
        }
    }
}

#[test]
fn a_host_that_only_the_remote_names_gets_no_token_and_nobody_is_asked() {
    let Hosted { repo, offered, server: _server, .. } = hosted();
    repo.sandbox.set_env("GITHUB_TOKEN", TOKEN);
    repo.sandbox.set_env("GH_ENTERPRISE_TOKEN", TOKEN);
    repo.write(".env", "GH_HOST=ignored\n");
    let asked = repo.sandbox.path("asked");
    repo.sandbox.set_env("GIT_ASKPASS", repo.write_script("../askpass", &format!("touch {asked}")));
    repo.refuses("authentication_failed", "fetch_remote", json!({}));
    repo.refuses("authentication_failed", "push_branch", json!({}));
    assert!(offered.lock().unwrap().is_empty() && !asked.exists());
}

#[test]
fn the_users_own_helper_comes_first() {
    let Hosted { repo, offered, server, .. } = hosted();
    repo.sandbox.set_env("GITHUB_API_URL", server.url());
    repo.sandbox.set_env("GITHUB_TOKEN", TOKEN);
    repo.git(&["config", "credential.helper", "!printf 'username=me\\npassword=mine\\n' #"]);
    repo.ok("push_branch", json!({}));
    assert_eq!(offered.lock().unwrap()[0], WITH_OWN_PASSWORD);
}

#[test]
fn a_broken_env_file_is_named_and_stops_nothing_that_needs_no_token() {
    let Hosted { repo, server, .. } = hosted();
    repo.sandbox.set_env("GH_HOST", &server.host);
    repo.write(".env", "GITHUB_TOKEN=\"unclosed\n");
    let error = repo.refuses("authentication_failed", "fetch_remote", json!({}));
    assert!(error["message"].as_str().unwrap().contains(".env line 1"), "{error}");
    repo.git(&["config", "credential.helper", "!printf 'username=me\\npassword=mine\\n' #"]);
    repo.ok("fetch_remote", json!({}));
    repo.ok("branch_status", json!({}));
}
