use std::path::Path;

use camino::Utf8PathBuf;

use crate::journal::{Change, Files};
use crate::repo::{Head, git_in};
use crate::{
    AbsolutePath, BranchName, Code, Driver, Effect, Environment, Error, IoContext, Lock, Operation,
    Plan, Preview, Receipt, Repo, Result, State, Transaction, verify_that,
};

/// Makes a repository, with no commit and no template, in a folder that is in none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InitRepository {
    /// The branch that the first commit will be on.
    pub initial_branch: BranchName,
}

/// A new repository.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Initialised {
    /// Its root.
    pub root: Utf8PathBuf,
    /// Its Git directory.
    pub git_dir: Utf8PathBuf,
}

const NAME: &str = "init_repository";

impl InitRepository {
    /// A repository that starts on `initial_branch`.
    pub fn new(initial_branch: BranchName) -> Self {
        Self { initial_branch }
    }

    /// Says what [`Self::run`] would do, or why it would be refused.
    pub fn preview(
        &self,
        driver: Driver<'_>,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Preview> {
        let (_, preview) = self.plan(folder, environment)?;
        driver.permit(&preview, crate::Toolset::Git, true).map(|()| preview)
    }

    /// Makes the repository in `folder`. It is no [`Operation`], as those need one to begin with.
    pub fn run(
        &self,
        driver: Driver<'_>,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Receipt<Initialised>> {
        let (root, preview) = self.plan(folder, environment)?;
        driver.permit(&preview, crate::Toolset::Git, false)?;
        let init = git_in(&root, environment, ["init", "--quiet", "--template="]);
        let made =
            init.arg(format!("--initial-branch={}", self.initial_branch)).run_to_the_end(None);
        let recorded = made
            .and_then(|output| output.success())
            .and_then(|_| Repo::discover(&root, environment))
            .and_then(|repo| {
                driver.run_permitted(
                    &repo,
                    &Adopt { request: self, root: &root, summary: &preview.summary },
                )
            });
        recorded.map_err(|error| {
            if root.join(".git").exists() { error.with_state(State::Uncertain) } else { error }
        })
    }

    fn plan(&self, folder: &Path, environment: &Environment) -> Result<(Utf8PathBuf, Preview)> {
        let root =
            AbsolutePath::new(dunce::canonicalize(folder).doing("enter", folder)?)?.to_path_buf();
        if root.parent().is_none() {
            return Err(Error::new(
                Code::InvalidDestination,
                "the root of the file system can't be a repository",
            )
            .with_hint("Call from the project's own folder."));
        }
        let marked = root.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok());
        let existing = match (marked, Repo::discover(&root, environment)) {
            (Some(folder), _) => Some(folder.to_owned()),
            (None, Ok(repo)) => Some(repo.location().to_owned()),
            (None, Err(error)) if error.code() == Code::NotARepository => None,
            (None, Err(error)) => return Err(error),
        };
        if let Some(existing) = existing {
            let message = format_args!("{existing} is a Git repository already");
            return Err(
                Error::new(Code::AlreadyARepository, message).with_fact("repoRoot", &existing)
            );
        }
        let summary = format!("make a repository in {root} on branch {}", self.initial_branch);
        Ok((root, Preview::new(NAME, summary, vec![Effect::Change])))
    }
}

/// Verifies the new repository and gives it its first journal entry.
struct Adopt<'a> {
    request: &'a InitRepository,
    root: &'a Utf8PathBuf,
    summary: &'a str,
}

impl Operation for Adopt<'_> {
    const NAME: &'static str = NAME;
    type Work = ();
    type Outcome = Initialised;

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::Worktree(self.root.clone())])
    }

    fn plan(&self, _: &Repo) -> Result<Plan<()>> {
        Ok(Plan::new(self.summary, ()).touching([Change::Repository { files: Files::new() }]))
    }

    fn apply(&self, _: &mut Transaction<'_>, (): &mut ()) -> Result<()> {
        Ok(())
    }

    fn verify(&self, repo: &Repo, (): &()) -> Result<Initialised> {
        let (root, branch) = (self.root, &self.request.initial_branch);
        verify_that(
            repo.root()? == root && repo.git_dir() == root.join(".git"),
            format_args!("{root} is a repository"),
        )?;
        verify_that(
            repo.head()? == Head::on(branch, None),
            format_args!("it is on {branch} with no commit"),
        )?;
        Ok(Initialised { root: root.clone(), git_dir: repo.git_dir().to_owned() })
    }
}
