use std::fs;
use std::time::Duration;

use branchme_git::credentials::Offer;
use branchme_git::process::Command;
use branchme_git::repo::git_in;
use branchme_git::{
    AbsolutePath, Driver, Effect, Environment, Error, IoContext, Preview, Repo, Result, State, text,
};
use camino::{Utf8Path, Utf8PathBuf};

use super::create::CreateInLayout;
use crate::destination;
use crate::layout::{DEFAULT_SHARED_ENV, GIT_DIR, GlobalSettings, require_no_mistakes};

/// The deadline is long, because a large clone can take hours and the caller can cancel it.
const DEADLINE: Duration = Duration::from_secs(12 * 60 * 60);

/// Clones a repository into a new bare layout, with a worktree for its default branch.
///
/// It uses the user's own credential helpers and SSH keys, and for a GitHub then the token.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CloneLayout {
    /// Anything that `git clone` takes. A local path must be absolute.
    pub url: String,
    /// The layout's root, which must be empty or not exist.
    pub root: AbsolutePath,
}

/// A new layout.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cloned {
    /// Its root.
    pub root: Utf8PathBuf,
    /// The default branch's worktree; `None` if that branch has no commit.
    pub worktree: Option<Utf8PathBuf>,
    /// Warnings for the caller.
    pub warnings: Vec<String>,
}

impl CloneLayout {
    /// Clones `url` into `root`.
    pub fn new(url: impl Into<String>, root: AbsolutePath) -> Self {
        Self { url: url.into(), root }
    }

    /// Makes the layout under `driver`'s policy. `Session::clone_layout` in `branchme-core` calls this.
    ///
    /// A clone is not an [`Operation`](branchme_git::Operation), because there is no repository to
    /// lock yet. If `git clone` fails, nothing is left. If a later step fails, the clone stays and
    /// the error's state is [`State::Partial`].
    pub fn run(&self, driver: Driver<'_>, environment: &Environment) -> Result<Cloned> {
        let root = self.root.resolved()?;
        let was_there = root.read_dir().is_ok_and(|mut files| files.next().is_none());
        if !was_there {
            destination::require_nothing_at(&root)?;
        }
        require_no_mistakes(&GlobalSettings::read(environment).mistakes)?;
        let summary = format!("clone {} into {root}", text::quoted(&self.url));
        driver.permit(
            &Preview::new("clone", summary, vec![Effect::Change, Effect::Fetch]),
            branchme_git::Toolset::Git,
            false,
        )?;

        fs::create_dir_all(&root).doing("make", &root)?;
        // Git deletes a clone that fails, so only the folder that we made is left to remove.
        self.fetch(&root, environment)
            .inspect_err(|_| drop((!was_there).then(|| fs::remove_dir(&root))))?;
        set_up(self, driver, root, environment)
            .map_err(|error: Error| error.with_state(State::Partial))
    }

    /// Only the default branch becomes a local one, as in an ordinary clone.
    fn fetch(&self, root: &Utf8Path, environment: &Environment) -> Result<()> {
        let words = ["clone", "--quiet", "--bare", "--single-branch", "--origin=origin"];
        let clone = git_in(root, environment, words)
            .args(["--config=remote.origin.fetch=+refs/heads/*:refs/remotes/origin/*", "--"]);
        self.download(clone.args([&self.url, GIT_DIR]), environment)
    }

    fn download(&self, git: Command, environment: &Environment) -> Result<()> {
        let git = git.deadline(DEADLINE).cancel(environment.cancel());
        let output = match Offer::for_clone(environment, &self.url)? {
            Some(offer) => offer.attempt(git, Command::run_unlocked)?,
            None => git.run_unlocked()?,
        };
        output.success().map(drop)
    }
}

fn set_up(
    request: &CloneLayout,
    driver: Driver<'_>,
    root: Utf8PathBuf,
    environment: &Environment,
) -> Result<Cloned> {
    let (link, shared) = (root.join(".git"), root.join(DEFAULT_SHARED_ENV));
    // With this, plain Git works in the root too.
    fs::write(&link, format!("gitdir: ./{GIT_DIR}\n")).doing("write", &link)?;
    fs::create_dir(&shared).doing("make", &shared)?;
    let repo = Repo::open_git_dir(&root.join(GIT_DIR), environment)?;
    request.download(repo.git(["fetch", "--quiet", "origin"]), environment)?;
    let head = repo.head()?;
    let Some(branch) = head.branch.filter(|_| head.commit.is_some()) else {
        let warnings = vec!["its default branch has no commit, so there is no worktree".to_owned()];
        return Ok(Cloned { root, worktree: None, warnings });
    };
    let tracking = format!("refs/remotes/origin/{branch}");
    repo.git(["symbolic-ref", "refs/remotes/origin/HEAD", &tracking]).run_unlocked()?.success()?;
    let receipt = driver.run(&repo, &CreateInLayout::new(branch))?;
    Ok(Cloned { root, worktree: Some(receipt.outcome.worktree.path), warnings: receipt.warnings })
}
