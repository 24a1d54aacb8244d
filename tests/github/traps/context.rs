//! The related pull request in the context.

use super::{Scene, saying};

fn related(scene: &Scene) -> String {
    let context = scene.repo.session().context();
    context.lines().find_map(|line| line.strip_prefix("- Related PR: ")).unwrap().to_owned()
}

#[test]
fn a_repeat_is_conditional_and_never_stale() {
    let scene = Scene::pushed();
    assert_eq!([related(&scene), related(&scene)], ["none", "none"]);
    scene.github.open_pull("fix", "main");
    let found = related(&scene);
    assert!(found.starts_with("#1 "), "{found}");
    assert_eq!(related(&scene), found);
    let statuses = scene.github.exchanges().into_iter().map(|it| it.response.unwrap().status);
    assert_eq!(Vec::from_iter(statuses), [200, 304, 200, 304]);

    scene.answer("GET", "/pulls", saying(404, "Not Found"));
    assert!(related(&scene).starts_with("unavailable"));
}

#[test]
fn nothing_is_asked_without_a_token() {
    let scene = Scene::proposed();
    scene.repo.sandbox.set_env("GITHUB_TOKEN", "");
    assert!(related(&scene).contains("no GitHub token"));
    assert_eq!(scene.github.exchanges().len(), 0);
}

#[test]
fn a_stalled_github_is_given_up_on() {
    let scene = Scene::proposed();
    let stall = scene.github.stall();
    scene.github.intercept(move |_, _| Some(stall()));
    assert!(related(&scene).starts_with("unavailable"));
}
