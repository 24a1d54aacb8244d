//! No secret is sent to GitHub.

use branchme_tests::json;
use branchme_tests::secrets::{samples, token};

use super::Scene;

#[test]
fn no_kind_goes_out_in_any_field() {
    let scene = Scene::proposed();
    let refuses = |tool, arguments| scene.refuses(tool, arguments, "invalid_arguments", "secret");
    for sample in samples() {
        let body = format!("See:\n```\n{}```", sample.text);
        refuses("pull_request", json!({ "body": body }));
        refuses("edit_pull_request", json!({ "number": 1, "body": body }));
        refuses("reply_pull_request_feedback", json!({ "number": 1, "body": body }));
    }
    refuses("pull_request", json!({ "title": token(1) }));
    refuses("edit_pull_request", json!({ "number": 1, "title": token(1) }));
    refuses("label_pull_request", json!({ "number": 1, "labels": [token(1)] }));
    assert!(["GET", "POST", "PATCH"].iter().all(|it| scene.github.requests(it, "").is_empty()));

    let manual = ["Set it to postgres:/", "/user:password@localhost/db"].concat();
    scene.repo.ok("edit_pull_request", json!({ "number": 1, "body": manual }));
    assert!(format!("{:?}", scene.github.pull(1)).contains(&manual));
}

#[test]
fn autofill_hides_every_kind() {
    // A body lists 20 subjects.
    for samples in samples().chunks(15) {
        let scene = Scene::pushed();
        for sample in samples {
            scene.repo.git(&[
                "commit",
                "--allow-empty",
                "--message",
                &format!("Use {}", sample.text),
            ]);
        }
        scene.github.push(&scene.repo, "fix");
        scene.repo.ok("pull_request", json!({}));
        let published = format!("{:?}", scene.github.pull(1));
        assert_eq!(published.matches("- Use ").count(), samples.len(), "{published}");
        assert!(samples.iter().all(|sample| !published.contains(&sample.telltale)), "{published}");
    }
}
