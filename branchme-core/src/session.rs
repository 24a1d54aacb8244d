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

/// What [`Toolbox::run`] takes: any [`Operation`], or a workflow that runs some.
pub trait Request {
    /// What it reports.
    type Outcome;

    /// Does the work through `session`. Callers use [`Session::run`] instead.
    fn run_in(&self, session: &Session) -> Result<Receipt<Self::Outcome>>;
}

impl<O: Operation> Request for O {
    type Outcome = O::Outcome;

    fn run_in(&self, session: &Session) -> Result<Receipt<O::Outcome>> {
        session.run_at(&session.place(None)?, self)
    }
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
        self.contain(|| Ok(self.place(None)?.repo))
    }

    /// The policy in force: in `repo`, or where there is none the embedder's alone.
    pub(crate) fn policy(&self, repo: Option<&Repo>) -> Policy {
        repo.map_or_else(|| self.toolbox.policy.clone(), |repo| self.toolbox.policy_for(repo))
    }

    /// Whether a query may look pull requests up without being refused for it.
    pub fn may_ask_github(&self, repo: &Repo) -> bool {
        let policy = self.toolbox.policy_for(repo);
        repo.settings().is_ok() && policy.allows(Effect::Fetch) && policy.offers(Toolset::Github)
    }

    pub(crate) fn fullest_status(&self, repo: &Repo) -> BranchStatus {
        BranchStatus { pull_request: self.may_ask_github(repo), ..BranchStatus::default() }
    }

    /// See [`Toolbox::context`].
    pub fn context(&self) -> String {
        let read = || self.repo().and_then(|repo| self.read_at(&repo, &self.fullest_status(&repo)));
        let block = match contain_panic(read) {
            Ok(found) => found.automatic_block(),
            Err(error) => context::unavailable(&error),
        };
        text::bound(self.toolbox.environment.hide_tokens(&block), text::SUMMARY_LIMIT)
    }

    /// See [`Toolbox::read`].
    pub fn read<Q: Query>(&self, query: &Q) -> Result<Q::Answer> {
        self.contain(|| self.read_at(&self.repo()?, query))
    }

    /// See [`Toolbox::run`].
    pub fn run<R: Request>(&self, request: &R) -> Result<Receipt<R::Outcome>> {
        let mut receipt = self.contain(|| request.run_in(self))?;
        self.hide_tokens_in(&mut receipt.warnings);
        Ok(receipt)
    }

    /// See [`Toolbox::preview`].
    pub fn preview<O: Operation>(&self, operation: &O) -> Result<Preview> {
        let mut preview = self.contain(|| self.preview_at(&self.repo()?, operation))?;
        self.hide_tokens_in(preview.warnings.iter_mut().chain([&mut preview.summary]));
        Ok(preview)
    }

    /// See [`Toolbox::init`].
    pub fn init(&self, request: &InitRepository) -> Result<Receipt<Initialised>> {
        let Toolbox { cwd, environment, .. } = &self.toolbox;
        self.contain(|| request.run(self.driver_without_repository(), cwd, environment))
    }

    /// Clones a repository into a new bare layout.
    pub fn clone_layout(&self, request: &CloneLayout) -> Result<Cloned> {
        let environment = &self.toolbox.environment;
        let mut cloned =
            self.contain(|| request.run(self.driver_without_repository(), environment))?;
        self.hide_tokens_in(&mut cloned.warnings);
        Ok(cloned)
    }

    /// The bare layout that the working directory is in, if any.
    pub fn layout(&self, probe: Probe) -> Result<Option<LayoutState>> {
        let read = |place: Place| self.read_at(&place, &ReadLayout::new(probe));
        match self.contain(|| self.layout_place().and_then(read)) {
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

    /// Runs a typed call. A panic becomes an error. An error's hint names tools, and it shows
    /// none of the caller's tokens.
    pub(crate) fn contain<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let environment = &self.toolbox.environment;
        contain_panic(call).map_err(|error| {
            crate::hints::worded(error).map_text(|text| environment.hide_tokens(text))
        })
    }

    fn hide_tokens_in<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        texts.into_iter().for_each(|text| *text = self.toolbox.environment.hide_tokens(text));
    }

    fn driver<'a>(&'a self, policy: &'a Policy) -> Driver<'a> {
        Driver::new(policy, &*self.toolbox.host, &self.cancel)
            .provisioning_with(branchme_worktree::provision_merge_queue)
    }

    pub(crate) fn driver_without_repository(&self) -> Driver<'_> {
        self.driver(&self.toolbox.policy)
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
        self.driver(&self.toolbox.policy_for(place))
            .called_from(&place.origin)
            .run(place, operation)
    }

    pub(crate) fn read_at<Q: Query>(&self, repo: &Repo, query: &Q) -> Result<Q::Answer> {
        self.driver(&self.toolbox.policy_for(repo)).read(repo, query)
    }

    pub(crate) fn preview_at<O: Operation>(&self, repo: &Repo, operation: &O) -> Result<Preview> {
        self.driver(&self.toolbox.policy_for(repo)).preview(repo, operation)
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
