//! `passed` means that everything has.

use branchme_tests::{Value, json};

use super::{Scene, saying};

fn checks(scene: &Scene) -> Value {
    scene.repo.ok("pull_request_checks", json!({ "number": 1 }))
}

#[test]
fn the_verdict_follows_the_newest_run_of_each_check() {
    let scene = Scene::proposed();
    assert_eq!(checks(&scene)["verdict"], "no-checks");
    for (conclusion, verdict) in [
        (None, "inspect-states"),
        (Some("success"), "passed"),
        (Some("cancelled"), "inspect-states"),
        (Some("skipped"), "passed"),
        (Some("not_yet_invented"), "inspect-states"),
    ] {
        scene.github.check_run(&scene.head, "test", conclusion);
        assert_eq!(checks(&scene)["verdict"], verdict, "{conclusion:?}");
    }
}

#[test]
fn a_namesake_in_another_workflow_hides_no_failure() {
    let scene = Scene::proposed();
    scene.github.check_run(&scene.head, "test", Some("failure"));
    let other = scene.github.check_run(&scene.head, "test", Some("success"));
    scene.github.edit_check_run(other, |run| run.workflow = Some("Docs".into()));
    assert_eq!(checks(&scene)["runs"]["entries"][0]["conclusion"], "failure");
}

#[test]
fn the_verdict_covers_every_page() {
    let scene = Scene::proposed();
    for index in 0..130 {
        scene.github.check_run(&scene.head, &format!("job {index}"), Some("success"));
        scene.github.status(&scene.head, &format!("service {index}"), "success");
    }
    let first = checks(&scene);
    assert_eq!((&first["verdict"], &first["runs"]["total"]), (&json!("passed"), &json!(130)));
    scene.github.status(&scene.head, "late", "error");
    let failed = checks(&scene);
    assert_eq!(failed["verdict"], "inspect-states");
    assert_eq!(failed["statuses"]["entries"][0]["name"], "late");

    let next = json!({ "number": 1, "after": first["next"] });
    assert_eq!(scene.repo.ok("pull_request_checks", next.clone())["page"], 2);
    scene.github.advance("fix", "more.txt", "more\n");
    scene.refuses("pull_request_checks", next, "stale_expectation", "without after");
}

#[test]
fn green_is_no_pass_beside_a_conflict_or_an_unread_source() {
    let scene = Scene::proposed();
    scene.github.status(&scene.head, "lint", "success");
    scene.github.advance("main", "fix.txt", "otherwise\n");
    let conflicting = checks(&scene);
    assert_eq!(conflicting["verdict"], "inspect-states");
    assert_eq!(conflicting["policy"]["mergeable"], "CONFLICTING");

    scene.answer("GET", "/check-runs", saying(403, "Resource not accessible"));
    let unread = checks(&scene);
    assert_eq!(unread["verdict"], "unknown");
    assert_eq!(unread["runs"]["available"], false);
}
