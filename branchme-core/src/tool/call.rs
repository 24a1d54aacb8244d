use branchme_git::ops::{InitRepository, Initialised};

use crate::session::Place;
use crate::{AbsolutePath, Host, Operation, Query, Reply, Result, Session};

/// One call by name: what a tool's file runs its request with.
pub(crate) struct Call<'a> {
    session: &'a Session,
    is_dry_run: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn new(session: &'a Session, is_dry_run: bool) -> Self {
        Self { session, is_dry_run }
    }

    pub(crate) fn session(&self) -> &Session {
        self.session
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.is_dry_run
    }

    /// The caller's own worktree.
    pub(crate) fn here(&self) -> Result<Place> {
        self.session.place(None)
    }

    /// The worktree that a `worktreePath` selector names, or else the caller's own.
    pub(crate) fn select(&self, worktree_path: Option<&AbsolutePath>) -> Result<Place> {
        self.session.place(worktree_path)
    }

    /// The repository that `folder` is in, which need not be the caller's.
    pub(crate) fn elsewhere(&self, folder: &std::path::Path) -> Result<Place> {
        let toolbox = &self.session.toolbox;
        Ok(Place::own(crate::Repo::discover(toolbox.cwd.join(folder), &toolbox.environment)?))
    }

    pub(crate) fn read<Q: Query>(
        &self,
        place: &Place,
        query: &Q,
        describe: impl FnOnce(Q::Answer) -> Reply,
    ) -> Result<Reply> {
        Ok(describe(self.session.driver().read(place, query)?).warning(place.take_warnings()))
    }

    /// The answer to `query`, for a tool that goes on to act on it.
    pub(crate) fn answer<Q: Query>(&self, place: &Place, query: &Q) -> Result<Q::Answer> {
        self.session.driver().read(place, query)
    }

    /// Refuses as `operation` would be refused, ahead of costly preparations.
    pub(crate) fn rehearse<O: Operation>(&self, place: &Place, operation: &O) -> Result<()> {
        self.session.driver().preview(place, operation).map(drop)
    }

    pub(crate) fn host(&self) -> &dyn Host {
        &*self.session.toolbox.host
    }

    /// Runs `operation`, or in a dry run only plans it.
    pub(crate) fn change<O: Operation>(
        &self,
        place: &Place,
        operation: &O,
        describe: impl FnOnce(O::Outcome) -> Reply,
    ) -> Result<Reply> {
        if self.is_dry_run {
            return self.session.driver().preview(place, operation).map(Reply::of_preview);
        }
        Ok(Reply::of_receipt(self.session.run_at(place, operation)?, describe))
    }

    /// [`Self::change`] for an operation that words its own outcome.
    pub(crate) fn run<O: super::Describe>(&self, place: &Place, operation: &O) -> Result<Reply> {
        self.change(place, operation, |outcome| operation.describe(place, &outcome))
    }

    pub(crate) fn init(
        &self,
        request: &InitRepository,
        describe: impl FnOnce(Initialised) -> Reply,
    ) -> Result<Reply> {
        if self.is_dry_run {
            let toolbox = &self.session.toolbox;
            return request
                .preview(self.session.driver(), &toolbox.cwd, &toolbox.environment)
                .map(Reply::of_preview);
        }
        Ok(Reply::of_receipt(self.session.init(request)?, describe))
    }
}
