use branchme_tests::{Dir, Value, json};

use super::{on_topic, upstream};

fn configuration(repo: &Dir) -> Value {
    repo.ok("list_remotes", json!({}))["configuration"].clone()
}

fn adding(repo: &Dir, name: &str, url: &str) -> Value {
    json!({ "name": name, "url": url, "expectedConfig": configuration(repo) })
}

#[test]
fn a_remote_is_added_as_git_would_add_it() {
    let (repo, twin) = (Dir::repo(), Dir::repo());
    for (name, url) in
        [("a", "git@host:o/r.git"), ("b/c", "https://host/o/r"), ("d", "ssh://git@host:22/o/r")]
    {
        let added = repo.ok("add_remote", adding(&repo, name, url));
        assert_eq!(added["configuration"], configuration(&repo));
        twin.git(&["remote", "add", name, url]);
    }
    assert_eq!(repo.read(".git/config"), twin.read(".git/config"));
}

#[test]
fn a_url_is_never_a_program_a_path_or_a_secret() {
    let repo = Dir::repo();
    let urls = [
        "ext::sh -c id",
        "fd::7",
        "/tmp/x",
        "file:///tmp/x",
        "http://host/r",
        "-oProxyCommand=x@h:p",
        "ssh://-oX=y/r",
        "git@-oX=y:r",
        "https://me:pw@host/r",
        "https://token@host/r",
        "https://host/r?x=1",
        "https://host",
        "a@b::c",
    ];
    for url in urls {
        repo.refuses("invalid_arguments", "add_remote", adding(&repo, "origin", url));
    }
    for name in ["-x", ".", "a..b", "a/", "a b", "_a", "é"] {
        repo.refuses("invalid_arguments", "add_remote", adding(&repo, name, "https://host/r"));
    }
}

#[test]
fn a_remote_is_not_added_over_a_clash_a_rewrite_or_unseen_changes() {
    let (repo, _origin) = on_topic();
    for name in ["origin", "Origin", "origin/team"] {
        repo.refuses("remote_exists", "add_remote", adding(&repo, name, "https://host/r"));
    }
    let stale = adding(&repo, "fork", "https://host/r");
    repo.git(&["config", "--global", "url.https://elsewhere/.insteadOf", "https://host/"]);
    repo.refuses("stale_expectation", "add_remote", stale);
    repo.refuses(
        "unsupported_configuration",
        "add_remote",
        adding(&repo, "fork", "https://host/r"),
    );
}

#[test]
fn remotes_are_listed_with_gits_urls_and_no_credentials() {
    let repo = Dir::repo();
    for (key, value) in [
        ("remote.a.url", "gh:o/r"),
        ("url.https://short/.insteadOf", "gh"),
        ("url.https://github.com/.insteadOf", "gh:"),
        ("url.git@github.com:.pushInsteadOf", "gh:"),
        ("remote.b.url", "https://me:hunter2@host/r"),
    ] {
        repo.git(&["config", key, value]);
    }
    (0..30).for_each(|number| {
        drop(repo.git(&["config", &format!("remote.r{number:02}.url"), "https://host/r"]))
    });
    let listed = repo.call("list_remotes", json!({}));
    assert!(!listed.0.to_string().contains("hunter2"));
    let page = &listed.ok()["details"];
    assert_eq!(page["remotes"][0]["effectiveFetch"], repo.git(&["remote", "get-url", "a"]));
    assert_eq!(
        page["remotes"][0]["effectivePush"],
        repo.git(&["remote", "get-url", "--push", "a"])
    );
    assert_eq!(
        [0, 1, 2].map(|index| page["remotes"][index]["supported"] == true),
        [false, false, true]
    );
    assert_eq!(page["omitted"], 7);
    assert_eq!(
        repo.ok("list_remotes", json!({ "after": page["next"] }))["remotes"][0]["name"],
        "r23"
    );
}

#[test]
fn an_upstream_is_set_and_unset_and_other_keys_stay() {
    let (repo, _origin) = on_topic();
    repo.git(&["config", "branch.topic.description", "mine"]);
    let call = |key: &str, value: Value| json!({ "branchName": "topic", key: value, "expectedConfig": configuration(&repo) });
    repo.ok("set_upstream", call("upstream", json!("origin/main")));
    assert_eq!(upstream(&repo).unwrap(), "origin/main");
    assert_eq!(repo.ok("set_upstream", call("unset", json!(true)))["changed"], true);
    assert_eq!(repo.ok("set_upstream", call("unset", json!(true)))["changed"], false);
    assert_eq!(
        (upstream(&repo), repo.git(&["config", "branch.topic.description"])),
        (None, "mine".into())
    );

    repo.git(&["remote", "set-head", "origin", "main"]);
    repo.refuses("invalid_arguments", "set_upstream", call("unset", json!(false)));
    repo.refuses("branch_not_found", "set_upstream", call("upstream", json!("main")));
    repo.refuses("symbolic_ref", "set_upstream", call("upstream", json!("origin/HEAD")));
    repo.git(&["config", "--global", "branch.topic.remote", "origin"]);
    repo.refuses(
        "unsupported_configuration",
        "set_upstream",
        call("upstream", json!("origin/main")),
    );
}
