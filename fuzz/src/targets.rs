//! Each must take any input without a panic, and what it accepts must read back the same.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use branchme_core::guard::Rules;
use branchme_core::journal::{Entry, OperationId};
use branchme_core::{BranchName, Cancel, Environment, Repo, RepoPath, Session, Toolbox, ops};
use branchme_github::{Endpoints, RemoteLocation, RepoId};

/// An empty repository with a protected branch. With no `PATH`, nothing can be started.
struct Scene {
    target: String,
    session: Session,
    repo: Repo,
    _folder: tempfile::TempDir,
}

thread_local! {
    static SCENE: Scene = Scene::new().expect("the scene can be set up");
}

impl Scene {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let git_dir = folder.path().join(".git");
        ["objects", "refs"]
            .iter()
            .try_for_each(|name| std::fs::create_dir_all(git_dir.join(name)))?;
        std::fs::write(git_dir.join("HEAD"), "ref: refs/heads/main\n")?;
        std::fs::write(git_dir.join("config"), "[branchme]\nprotected = release\n")?;
        let environment = Environment::new([("HOME", folder.path())]);
        let session =
            Toolbox::new(folder.path()).with_environment(environment).blocking(&Cancel::default());
        Ok(Self {
            target: std::env::var("BRANCHME_FUZZ")?,
            repo: session.repo()?,
            session,
            _folder: folder,
        })
    }
}

pub(crate) fn run(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    SCENE.with(|scene| match scene.target.as_str() {
        "output" => {
            branchme_git::fuzzing::git_output(&scene.repo, input);
            let path = RepoPath::from_git(input);
            assert!(path.to_string().parse().ok().is_none_or(|read: RepoPath| read == path));
        }
        "urls" => {
            let _ =
                (RemoteLocation::parse(text), Endpoints::new(text, None), Endpoints::of_host(text));
            let _ = (branchme_git::credentials::secure_host(text), text.parse::<ops::RemoteUrl>());
            reads_back::<RepoId>(text);
        }
        "cursors" => {
            reads_back::<ops::PageCursor>(text);
            reads_back::<ops::LogCursor>(text);
            reads_back::<ops::PlanId>(text);
            reads_back::<OperationId>(text);
            reads_back::<branchme_core::checkpoint::CheckpointId>(text);
            reads_back::<BranchName>(text);
        }
        "journal" => {
            if let Ok(entry) = serde_json::from_slice::<Entry>(input) {
                let _ = (
                    entry.undoable(),
                    Vec::from_iter(entry.changes.iter().map(ToString::to_string)),
                );
                let written = serde_json::json!(entry);
                let again =
                    serde_json::from_value::<Entry>(written.clone()).expect("it reads back");
                assert_eq!(serde_json::json!(again), written);
            }
        }
        "checkpoints" => branchme_git::fuzzing::checkpoints(input),
        "guard" => drop(scene.session.guard(text, Rules::All)),
        unknown => panic!("there is no target {unknown}"),
    });
}

fn reads_back<T: FromStr + Display + PartialEq + Debug>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}
