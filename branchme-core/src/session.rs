use std::panic::{AssertUnwindSafe, catch_unwind};

use branchme_git::Driver;
use branchme_git::ops::{InitRepository, Initialised};
use camino::Utf8PathBuf;

use crate::ops::BranchStatus;
use crate::ops::bare::{
    CloneLayout, Cloned, GlobalSettings, Layout, LayoutState, Probe, ReadLayout,
};
use crate::{
    AbsolutePath, Cancel, Code, Effect, Error, Operation, Policy, Preview, Query, Receipt, Repo,
    Result, State, Toolbox, Toolset, context, text,
};

/// A [`Toolbox`]'s calls in blocking form, all under one cancel token.
#[derive(Clone, Debug)]
pub struct Session {
    pub(crate) toolbox: Toolbox,
    pub(crate) cancel: Cancel,
}

/// The repository that a call acts on, and the worktree that the caller is in.
#[derive(Debug)]
pub struct Place {
    pub(crate) repo: Repo,
    origin: Utf8PathBuf,
}

impl Place {
    pub(crate) fn own(repo: Repo) -> Self {
        Self { origin: repo.location().to_owned(), repo }
    }
}

impl std::ops::Deref for Place {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Session {
    pub(crate) fn new(mut toolbox: Toolbox, cancel: Cancel) -> Self {
        toolbox.environment = toolbox.environment.with_cancel(&cancel);
        Self { toolbox, cancel }
    }

    /// The same session, acting on another worktree of the same repository.
    #[must_use]
    pub fn in_worktree(&self, root: AbsolutePath) -> Self {
        self.toolbox.in_worktree(root).blocking(&self.cancel)
    }

    /// The same session, as if started in `folder`.
    #[must_use]
    pub fn moved_to(&self, folder: AbsolutePath) -> Self {
        Toolbox { cwd: folder.as_std_path().into(), worktree: None, ..self.toolbox.clone() }
            .blocking(&self.cancel)
    }

    /// Opens the repository, for reads that are no tool.
    pub fn repo(&self) -> Result<Repo> {
        Ok(self.place(None)?.repo)
    }

    pub(crate) fn policy(&self, repo: Option<&Repo>) -> Policy {
        let settings = repo.and_then(|repo| repo.settings().ok());
        settings.map(|settings| settings.policy).unwrap_or_default().and(&self.toolbox.policy)
    }

    /// Whether a query may look pull requests up without being refused for it.
    #[doc(hidden)]
    pub fn may_ask_github(&self, repo: &Repo) -> bool {
        let policy = self.policy(Some(repo));
        repo.settings().is_ok() && policy.allows(Effect::Fetch) && policy.offers(Toolset::Github)
    }

    pub(crate) fn fullest_status(&self, repo: &Repo) -> BranchStatus {
        BranchStatus { pull_request: self.may_ask_github(repo), ..BranchStatus::default() }
    }

    /// See [`Toolbox::context`].
    pub fn context(&self) -> String {
        let read =
            || self.repo().and_then(|repo| self.driver().read(&repo, &self.fullest_status(&repo)));
        let block = match contain_panic(read) {
            Ok(found) => found.automatic_block(),
            Err(error) => context::unavailable(&error),
        };
        text::bound(self.toolbox.environment.hide_tokens(&block), text::SUMMARY_LIMIT)
    }

    /// See [`Toolbox::read`].
    pub fn read<Q: Query>(&self, query: &Q) -> Result<Q::Answer> {
        self.driver().read(&self.repo()?, query)
    }

    /// See [`Toolbox::run`].
    pub fn run<O: Operation>(&self, operation: &O) -> Result<Receipt<O::Outcome>> {
        self.run_at(&self.place(None)?, operation)
    }

    /// See [`Toolbox::preview`].
    pub fn preview<O: Operation>(&self, operation: &O) -> Result<Preview> {
        self.driver().preview(&self.repo()?, operation)
    }

    /// See [`Toolbox::init`].
    pub fn init(&self, request: &InitRepository) -> Result<Receipt<Initialised>> {
        request.run(self.driver(), &self.toolbox.cwd, &self.toolbox.environment)
    }

    /// Clones a repository into a new bare layout.
    pub fn clone_layout(&self, request: &CloneLayout) -> Result<Cloned> {
        request.run(self.driver(), &self.toolbox.environment)
    }

    /// The bare layout that the working directory is in, if any.
    pub fn layout(&self, probe: Probe) -> Result<Option<LayoutState>> {
        let read = |place: Place| self.driver().read(&place, &ReadLayout::new(probe));
        match self.layout_place().and_then(read) {
            Err(error) if matches!(error.code(), Code::NotARepository | Code::NotBareLayout) => {
                Ok(None)
            }
            state => state.map(Some),
        }
    }

    /// The user's settings for all bare layouts.
    pub fn global_layout_settings(&self) -> GlobalSettings {
        GlobalSettings::read(&self.toolbox.environment)
    }

    pub(crate) fn driver(&self) -> Driver<'_> {
        Driver::new(&self.toolbox.policy, &*self.toolbox.host, &self.cancel)
    }

    /// Opens `selected`, or else the toolbox's own worktree.
    pub(crate) fn place(&self, selected: Option<&AbsolutePath>) -> Result<Place> {
        let Toolbox { cwd, environment, .. } = &self.toolbox;
        // The root of a bare layout need not have a `.git` file.
        let repo = Repo::discover(cwd, environment).or_else(|error| match error.code() {
            Code::NotARepository => Layout::repository_around(cwd, environment).ok_or(error),
            _ => Err(error),
        })?;
        let origin = repo.location().to_owned();
        match selected.or(self.toolbox.worktree.as_ref()) {
            Some(root) => Ok(Place { repo: repo.select(root)?, origin }),
            None => Ok(Place { repo, origin }),
        }
    }

    /// The caller's place in a bare layout, also where another repository is nearer.
    pub(crate) fn layout_place(&self) -> Result<Place> {
        let own = self.place(None);
        if own.as_ref().is_ok_and(|own| Layout::of(own).is_some()) {
            return own;
        }
        let around = Layout::repository_around(&self.toolbox.cwd, &self.toolbox.environment);
        around.map(Place::own).map_or(own, Ok)
    }

    pub(crate) fn run_at<O: Operation>(
        &self,
        place: &Place,
        operation: &O,
    ) -> Result<Receipt<O::Outcome>> {
        self.driver().called_from(&place.origin).run(place, operation)
    }
}

/// A fault of ours must not take down the program that embeds us.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::new(Code::Internal, format_args!("panic: {}", cause.unwrap_or("no message")))
            .with_state(State::Uncertain))
    })
}
