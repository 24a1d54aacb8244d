//! What lies beyond a first page is not lost.

use branchme_tests::github::{Comment, Thread};
use branchme_tests::json;

use super::Scene;

#[test]
fn files_go_on_where_the_page_ended() {
    let scene = Scene::proposed();
    for index in 0..100 {
        scene.repo.write(&format!("many/{index}"), index.to_string());
    }
    scene.repo.commit("z.txt", "last\n");
    scene.github.push(&scene.repo, "fix");
    let first = scene.repo.ok("pull_request_files", json!({ "number": 1 }));
    assert_eq!(first["omitted"], 2);
    let last = scene.repo.ok("pull_request_files", json!({ "number": 1, "after": first["next"] }));
    assert_eq!(last["files"][1]["path"], "z.txt");
    assert!(last["next"].is_null());
}

#[test]
fn an_open_thread_is_found_behind_a_hundred_resolved_ones() {
    let scene = Scene::proposed();
    let thread = |id: u64| Thread {
        id: format!("PRRT_{id}"),
        path: "fix.txt".into(),
        resolved: id < 100,
        comments: vec![Comment { id: 6_000_000_000 + id, author: None, body: "Why?".into() }],
        ..Thread::default()
    };
    scene.github.edit_pull(1, |pull| pull.threads.extend((0..=100).map(thread)));
    let feedback = &scene.repo.ok("pull_request_feedback", json!({}))["feedback"];
    assert_eq!(feedback["resolvedThreadCount"], 100);
    let open = &feedback["unresolvedThreads"][0];
    assert_eq!((&open["id"], &open["line"]), (&json!("PRRT_100"), &json!(null)));
    assert_eq!(open["comments"][0]["author"], "ghost");
}
