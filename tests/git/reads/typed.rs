//! Typed requests are as careful as calls by name.

use branchme_core::extend::Query;
use branchme_core::ops::{CommitWork, PushBranch};
use branchme_core::{Code, Repo, Result};
use branchme_tests::{Dir, Origin};

/// It has no provider's prefix, so only the environment tells that it is a secret.
const TOKEN: &str = "made-up-and-shapeless";

fn with_telling_hook(name: &str, exit: u8) -> Dir {
    let repo = Dir::repo();
    Origin::of(&repo);
    repo.commit("ahead.txt", "ahead\n");
    repo.write("notes.txt", "notes\n");
    repo.sandbox.set_env("GH_TOKEN", TOKEN);
    repo.hook(
        name,
        &format!("echo \"using $GH_TOKEN at https://me:k8Zq2vLp@x.test\"; exit {exit}"),
    );
    repo
}

#[test]
fn outcomes_and_errors_hide_what_a_hook_prints_of_secrets() {
    let commit = CommitWork::new("feat: add notes".parse().unwrap());
    for exit in [0, 1] {
        let committed = with_telling_hook("pre-commit", exit).session().run(&commit);
        let pushed = with_telling_hook("pre-push", exit).session().run(&PushBranch::default());
        assert_eq!([committed.is_ok(), pushed.is_ok()], [exit == 0; 2]);
        for shown in [format!("{committed:?}"), format!("{pushed:?}")] {
            assert!(shown.contains("using [REDACTED] at"), "{shown}");
            assert!(!shown.contains(TOKEN) && !shown.contains("k8Zq2vLp"), "{shown}");
        }
    }
}

#[test]
fn a_panic_in_a_blocking_call_is_an_error() {
    struct Broken;

    impl Query for Broken {
        const NAME: &'static str = "broken";
        type Answer = ();

        fn read(&self, _: &Repo) -> Result<()> {
            panic!("a fault of the embedder's")
        }
    }

    assert_eq!(Dir::repo().session().read(&Broken).unwrap_err().code(), Code::Internal);
}
