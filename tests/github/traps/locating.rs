//! Which repository is asked, and for which head.

use branchme_tests::http::Server;
use branchme_tests::json;

use super::{Scene, saying};

fn set_origin(scene: &Scene, url: &str) {
    scene.repo.git(&["remote", "set-url", "origin", url]);
}

fn offers_the_tools(scene: &Scene) -> bool {
    scene.repo.session().tools().iter().any(|tool| tool.name == "pull_request")
}

/// The API on loopback stands in for each of these hosts.
#[test]
fn every_form_of_remote_leads_to_the_repository() {
    let scene = Scene::proposed();
    scene.repo.sandbox.dir("home").write(".ssh/config", "Host work\n  HostName github.com\n");
    scene.repo.git(&["config", "url.git@github.com:.insteadOf", "gh:"]);
    scene.repo.sandbox.set_env("GH_HOST", "git.example");
    for url in [
        "git@github.com:acme/widgets.git",
        "org-1@github.com:ACME/Widgets",
        "ssh://git@ssh.github.com:443/acme/widgets.git",
        "https://me:secret@github.com/acme/widgets/",
        "work:acme/widgets",
        "gh:acme/widgets",
        "ssh://git@git.example:2222/acme/widgets.git",
    ] {
        set_origin(&scene, url);
        assert!(offers_the_tools(&scene), "{url}");
        assert_eq!(scene.status()["number"], 1, "{url}");
    }
}

#[test]
fn github_repository_stands_in_and_cross_checks() {
    let scene = Scene::proposed();
    scene.repo.sandbox.set_env("GITHUB_REPOSITORY", "acme/gadgets");
    scene.refuses("pull_request_status", json!({}), "invalid_setting", "acme/widgets");

    set_origin(&scene, "https://git.example/acme/widgets");
    scene.repo.sandbox.set_env("GITHUB_REPOSITORY", "");
    assert!(!offers_the_tools(&scene));
    scene.refuses("pull_request_status", json!({}), "not_on_github", "GH_HOST");
    assert_eq!(scene.github.exchanges().len(), 0);

    scene.repo.sandbox.set_env("GITHUB_REPOSITORY", "acme/widgets");
    assert_eq!(scene.status()["number"], 1);
}

#[test]
fn a_server_that_only_a_remote_names_is_not_asked() {
    let scene = Scene::proposed();
    let other = Server::start(|_| saying(401, "This one was asked"));
    set_origin(&scene, &format!("{}/acme/widgets.git", other.url()));
    assert_eq!(scene.status()["number"], 1);
}

#[test]
fn a_moved_repository_is_followed() {
    for (owner, name) in [("acme", "gadgets"), ("globex", "widgets")] {
        let scene = Scene::pushed();
        scene.github.rename(owner, name);
        let opened = scene.repo.ok("pull_request", json!({}));
        assert_eq!(opened["repository"], json!({ "owner": owner, "repo": name }));
        assert_eq!(scene.repo.ok("pull_request", json!({}))["outcome"], "existing");
        for _ in 0..2 {
            assert!(scene.repo.session().context().contains("Related PR: #1"));
        }
        assert_eq!(scene.repo.ok("merge_pull_request", scene.merging())["outcome"], "merged");
    }
}

#[test]
fn a_fork_is_told_from_its_upstream_also_once_transferred_or_deleted() {
    let scene = Scene::proposed();
    scene.github.fork(&scene.repo);
    scene.repo.ok("push_branch", json!({}));
    assert!(scene.status().is_null(), "#1 is of the upstream's branch of this name");
    {
        let fork = &mut scene.github.hub().repositories[1];
        fork.former_names.push(fork.full_name());
        fork.owner = "renamed".into();
    }
    assert_eq!(scene.repo.ok("pull_request", json!({}))["number"], 2);
    assert_eq!(scene.status()["number"], 2);
    scene.github.delete_fork();
    let orphan = scene.repo.ok("pull_request_status", json!({ "number": 2 }));
    assert_eq!(orphan["pullRequest"]["state"], "closed");
}

#[test]
fn a_branch_name_survives_the_url() {
    let scene = Scene::proposed();
    let name = "fix-2/a#b%41+c&d";
    scene.repo.git(&["switch", "--quiet", "--create", name]);
    scene.github.push(&scene.repo, name);
    assert_eq!(scene.repo.ok("pull_request", json!({}))["head"], name);
    assert_eq!(scene.status()["number"], 2);
}
