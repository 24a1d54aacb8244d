//! Remotes, fetching, pushing, rebasing and credentials.

mod credentials;
mod dotenv;
mod fetch;
mod push;
mod rebase;
mod setup;
mod update;

use branchme_tests::{Dir, Origin};

fn with_origin() -> (Dir, Origin) {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    (repo, origin)
}

/// [`with_origin`], on a branch `topic` that has one commit of its own and no upstream.
fn on_topic() -> (Dir, Origin) {
    let (repo, origin) = with_origin();
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.commit("topic.txt", "topic\n");
    (repo, origin)
}

fn upstream(repo: &Dir) -> Option<String> {
    repo.try_git(&["rev-parse", "--abbrev-ref", "@{upstream}"]).ok()
}
