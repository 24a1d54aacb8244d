//! Tests that are told as a user's session in a shell.

use branchme_tests::{Dir, Origin};

use crate::support::BRANCHME;

/// A clone, with its remote and a colleague.
pub fn clone() -> Dir {
    let repo = Dir::repo();
    Origin::of(&repo);
    repo.sandbox.set_env("BRANCHME", BRANCHME);
    repo.sandbox.set_env("ROOT", repo.sandbox.path(""));
    repo
}

/// Runs `script` in the words of `prelude.sh`. A failure shows each line up to the one that failed.
#[track_caller]
pub fn play(dir: &Dir, script: &str) {
    dir.sh(&format!("{}\nset -x\n{script}", include_str!("prelude.sh")));
}

/// Makes a test of each script, which begins in a [`clone`].
macro_rules! stories {
    ($($name:ident: $script:literal)*) => {$(
        #[test]
        fn $name() {
            crate::story::play(&crate::story::clone(), $script);
        }
    )*};
}
pub(crate) use stories;
