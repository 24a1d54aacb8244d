//! Open pull requests into the branch that has landed.

use branchme_tests::json;

use super::Scene;

#[test]
fn they_are_named_and_get_a_new_base_only_on_request() {
    for (arguments, base) in [(json!({}), "fix"), (json!({ "retarget": true }), "main")] {
        let scene = Scene::proposed();
        scene.github.bare.git(&["branch", "next", "fix"]);
        scene.github.advance("next", "next.txt", "next\n");
        scene.github.open_pull("next", "fix");
        scene.github.merge(1, "merge");
        let landed = scene.land(arguments);
        assert_eq!(
            landed.ok()["details"]["stackedPullRequests"],
            json!([{ "number": 2, "head": "next", "retargeted": base == "main" }])
        );
        assert!(landed.ok()["text"].as_str().unwrap().contains("#2"), "{landed:?}");
        assert_eq!(scene.github.pull(2).base, base);
    }
}
