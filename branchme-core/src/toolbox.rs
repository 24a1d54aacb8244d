use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use branchme_git::ops::{InitRepository, Initialised};

use crate::session::contain_panic;
use crate::tool::AddedTools;
use crate::{
    AbsolutePath, Cancel, Code, Environment, Error, Host, Operation, Policy, Preview, Query,
    Receipt, Request, Result, Session, State, Unattended,
};

/// The tools, for one working directory. It holds no state of the repository, so it can live for
/// days, and clones are cheap.
///
/// The async methods need a Tokio runtime. Each runs on one of its blocking threads, and dropping
/// the future cancels the call; verification and the journal still finish.
/// [`Toolbox::blocking`] needs no runtime.
#[derive(Clone)]
pub struct Toolbox {
    pub(crate) cwd: PathBuf,
    pub(crate) worktree: Option<AbsolutePath>,
    pub(crate) environment: Environment,
    pub(crate) policy: Policy,
    pub(crate) layout_rules: bool,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) tools: AddedTools,
    #[cfg_attr(not(feature = "guard"), expect(dead_code, reason = "only a denial names it"))]
    pub(crate) way_in: Option<&'static str>,
    pub(crate) paged_overview: crate::fleet::PagedOverview,
}

impl Toolbox {
    /// Tools that act as if started in `cwd`, with the process's environment, no limits and no user.
    pub fn new(cwd: impl Into<PathBuf>) -> Self {
        Self {
            cwd: cwd.into(),
            worktree: None,
            environment: Environment::inherited(),
            policy: Policy::default(),
            layout_rules: true,
            host: Arc::new(Unattended),
            tools: AddedTools::default(),
            way_in: None,
            paged_overview: Default::default(),
        }
    }

    /// Replaces the variables and the clock that calls see.
    #[must_use]
    pub fn with_environment(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// Replaces the policy. The user's Git configuration can tighten it further.
    #[must_use]
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Says whether the rules of a bare layout apply, as they do unless this turns them off: its
    /// protected branches don't move, and each worktree keeps its branch.
    #[must_use]
    pub fn with_layout_rules(self, layout_rules: bool) -> Self {
        Self { layout_rules, ..self }
    }

    /// Says how the agent gets into a new worktree, for the guard to tell it when it denies a change
    /// to a protected checkout. `{path}` stands for the worktree's root as a JSON string.
    #[must_use]
    pub fn with_way_into_worktrees(self, way: &'static str) -> Self {
        Self { way_in: Some(way), ..self }
    }

    /// Replaces the host.
    #[must_use]
    pub fn with_host(self, host: Arc<dyn Host>) -> Self {
        Self { host, ..self }
    }

    /// The same tools, acting on another worktree of the same repository.
    #[must_use]
    pub fn in_worktree(&self, root: AbsolutePath) -> Self {
        Self { worktree: Some(root), ..self.clone() }
    }

    /// The same calls without `async`. They stop when `cancel` is raised.
    pub fn blocking(&self, cancel: &Cancel) -> Session {
        Session::new(self.clone(), cancel.clone())
    }

    /// The block that tells a model where it stands: at most 4,000 characters, and no file content.
    /// A failure is reported inside the block.
    pub async fn context(&self) -> String {
        self.spawn(|session| Ok(session.context()))
            .await
            .unwrap_or_else(|error| crate::context::unavailable(&error))
    }

    /// Answers a query.
    pub async fn read<Q: Query<Answer: Send> + Send + 'static>(
        &self,
        query: Q,
    ) -> Result<Q::Answer> {
        self.spawn(move |session| session.read(&query)).await
    }

    /// Makes a change: one operation, or a whole workflow.
    pub async fn run<R: Request<Outcome: Send> + Send + 'static>(
        &self,
        request: R,
    ) -> Result<Receipt<R::Outcome>> {
        self.spawn(move |session| session.run(&request)).await
    }

    /// Says what a change would do, or why it would be refused.
    pub async fn preview<O: Operation + Send + 'static>(&self, operation: O) -> Result<Preview> {
        self.spawn(move |session| session.preview(&operation)).await
    }

    /// Makes the working directory a repository.
    pub async fn init(&self, request: InitRepository) -> Result<Receipt<Initialised>> {
        self.spawn(move |session| session.init(&request)).await
    }

    pub(crate) async fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        struct CancelOnDrop(Cancel);

        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }

        let runtime = tokio::runtime::Handle::try_current().map_err(|_| {
            Error::new(Code::Internal, "the async methods need a Tokio runtime")
                .with_hint("Use Toolbox::blocking instead.")
        })?;
        let guard = CancelOnDrop(Cancel::default());
        let session = self.blocking(&guard.0);
        runtime.spawn_blocking(move || contain_panic(|| work(&session))).await.unwrap_or_else(
            |_| {
                Err(Error::new(Code::Cancelled, "the runtime shut down during the call")
                    .with_state(State::Uncertain))
            },
        )
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("cwd", &self.cwd)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
