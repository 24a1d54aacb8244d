//! Credentials and proxies, as Git and curl have them.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener};
use std::sync::mpsc;
use std::thread;

use branchme_core::{Cancel, Effect, Policy};
use branchme_tests::github::{OUTSIDER_TOKEN, OWNER, TOKEN};
use branchme_tests::{Dir, Outcome, json};

use super::Scene;

fn private() -> Scene {
    let scene = Scene::pushed();
    scene.github.make_private();
    scene
}

#[test]
fn a_stored_password_that_is_turned_down_does_not_block_the_token() {
    // Git erases a password that is wrong, and keeps one that is another account's.
    for (password, is_kept) in [("expired", false), (OUTSIDER_TOKEN, true)] {
        let scene = private();
        let stored = format!("http://me:{password}@{}\n", scene.github.host().replace(':', "%3a"));
        scene.repo.write("../home/.git-credentials", &stored);
        scene.repo.git(&["config", "--global", "credential.helper", "store"]);
        let head = scene.repo.commit("more.txt", "more\n");
        scene.repo.ok("push_branch", json!({}));
        assert_eq!(scene.github.bare.rev("fix"), head);
        assert_eq!(scene.repo.read("../home/.git-credentials"), if is_kept { &stored } else { "" });
    }
}

#[test]
fn the_token_serves_a_clone_and_is_not_stored() {
    let scene = private();
    let mut clone = scene.repo.sandbox.dir("").command(env!("CARGO_BIN_EXE_branchme-under-test"));
    let url = scene.github.clone_url(OWNER);
    let output = clone.args(["clone", "--bare-layout", &url, "project"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(scene.repo.read("../project/main/README.md"), "hello\n");
    assert!(!scene.repo.read("../project/.bare/config").contains(TOKEN));
}

/// A clone of a private repository that lacks the blob of `origin/fix`.
fn partial_clone(scene: &Scene) -> Dir {
    scene.github.bare.git(&["config", "uploadpack.allowFilter", "true"]);
    scene.repo.git(&[
        "clone",
        "--quiet",
        "--filter=blob:none",
        &scene.github.clone_url(OWNER),
        "../partial",
    ]);
    scene.github.make_private();
    scene.repo.sandbox.dir("partial")
}

#[test]
fn a_partial_clone_fetches_with_the_token_what_a_read_or_a_change_needs() {
    for (tool, arguments) in [
        ("git_show", json!({ "ref": "origin/fix", "output": "patch" })),
        (
            "git_diff",
            json!({ "mode": "range", "baseRef": "main", "targetRef": "origin/fix", "output": "patch" }),
        ),
        ("change_branch", json!({ "branchName": "local" })),
    ] {
        let scene = Scene::pushed();
        let clone = partial_clone(&scene);
        clone.git(&["branch", "local", "origin/fix"]);
        let done = clone.call(tool, arguments);
        assert!(
            done.ok()["text"].as_str().unwrap().contains("+fixed") || clone.has("fix.txt"),
            "{done:?}"
        );
    }
}

#[test]
fn a_partial_clone_names_why_it_cannot_fetch() {
    let scene = Scene::pushed();
    let clone = partial_clone(&scene);
    let (show, asked) =
        (json!({ "ref": "origin/fix", "output": "patch" }), scene.github.exchanges().len());
    let offline = clone.toolbox().with_policy(Policy::default().deny(Effect::Fetch));
    let denied =
        Outcome(json!(offline.blocking(&Cancel::default()).call("git_show", show.clone())));
    assert!(denied.error("policy_denied")["message"].as_str().unwrap().contains("partial clone"));
    assert_eq!(scene.github.exchanges().len(), asked);

    clone.sandbox.set_env("GITHUB_TOKEN", "");
    let error = clone.call("git_show", show).error("remote_unreachable");
    assert!(error["message"].as_str().unwrap().contains("partial clone"));
}

/// A SOCKS 5 proxy that connects nowhere. It gives its port, and then the host that it is asked for.
fn socks_proxy() -> (u16, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, asked)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        let read = |client: &mut dyn Read, count: u8| {
            let mut bytes = vec![0; count.into()];
            client.read_exact(&mut bytes).map(|()| bytes).unwrap()
        };
        let methods = read(&mut client, 2)[1];
        read(&mut client, methods);
        client.write_all(&[5, 0]).unwrap();
        let [5, 1, 0, 3, length] = read(&mut client, 5)[..] else { panic!("no host is named") };
        sender.send(String::from_utf8(read(&mut client, length)).unwrap()).unwrap();
        client.shutdown(Shutdown::Both).unwrap();
    });
    (address.port(), asked)
}

#[test]
fn a_socks_proxy_is_taken_from_the_environment_or_from_git() {
    for is_in_git in [false, true] {
        let (repo, (port, asked)) = (Dir::repo(), socks_proxy());
        let proxy = format!("socks5h://127.0.0.1:{port}");
        repo.git(&["remote", "add", "origin", &format!("https://localhost:{port}/acme/widgets")]);
        repo.sandbox.set_env("GH_HOST", format!("localhost:{port}"));
        repo.sandbox.set_env("GITHUB_API_URL", format!("https://localhost:{port}/api/v3"));
        repo.sandbox.set_env("GITHUB_TOKEN", TOKEN);
        match is_in_git {
            true => drop(repo.git(&["config", "http.proxy", &proxy])),
            false => repo.sandbox.set_env("ALL_PROXY", proxy),
        }
        repo.call("pull_request_status", json!({ "number": 1 })).error("github_unavailable");
        assert_eq!(asked.try_recv().unwrap(), "localhost");
    }
}
