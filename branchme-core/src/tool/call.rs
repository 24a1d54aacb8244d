use std::cell::RefCell;

use branchme_git::Driver;
use branchme_git::ops::{InitRepository, Initialised};

use camino::Utf8PathBuf;

use crate::session::Place;
use crate::{
    AbsolutePath, Effect, Host, Operation, Preview, Query, Reply, Repo, Result, Session, Toolset,
    text,
};

/// What a tool answers. [`Call`]'s methods make one, and so does `reply.into()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Response<D> {
    /// The tool has done its work.
    Done(Reply<D>),
    /// A dry run has stopped at this plan.
    Planned(Preview),
}

impl<D> From<Reply<D>> for Response<D> {
    fn from(reply: Reply<D>) -> Self {
        Self::Done(reply)
    }
}

impl<D: serde::Serialize> Response<D> {
    pub(super) fn into_reply(self) -> Reply {
        match self {
            Self::Done(reply) => reply.into_json(),
            Self::Planned(preview) => Reply::of_preview(preview),
        }
    }
}

/// One call by name, through which a tool makes its requests.
#[derive(Debug)]
pub struct Call<'a> {
    tool: &'static str,
    toolset: Toolset,
    session: &'a Session,
    is_dry_run: bool,
    /// The worktree that was selected, and whether anyone named it.
    selected: RefCell<Option<(Utf8PathBuf, bool)>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(tool: &dyn super::Listing, session: &'a Session, is_dry_run: bool) -> Self {
        Self {
            tool: tool.name(),
            toolset: tool.toolset(),
            session,
            is_dry_run,
            selected: None.into(),
        }
    }

    /// Has `reply` say where the call acted, since its agent may have believed itself elsewhere.
    pub(crate) fn name_the_place(&self, reply: Reply) -> Reply {
        let is_worth_saying =
            |(_, is_named): &(_, bool)| *is_named || self.session.toolbox.can_change(self.tool);
        let place = self.selected.take().filter(is_worth_saying).map(|(root, _)| {
            let there = Repo::discover(&root, &self.session.toolbox.environment);
            let head = match there.and_then(|there| there.head()).map(|head| head.branch) {
                Ok(Some(branch)) => format!(", on branch {}", text::quoted(branch)),
                Ok(None) => ", on no branch".to_owned(),
                Err(_) => String::new(),
            };
            format!("Worktree: {}{head}", text::quoted_within(root, text::PATH_LIMIT))
        });
        Reply { place, ..reply }
    }

    /// The session that the call runs in. Its methods make real changes even in a dry run.
    pub fn session(&self) -> &Session {
        self.session
    }

    /// Whether the caller only wants to know what would change.
    pub fn is_dry_run(&self) -> bool {
        self.is_dry_run
    }

    /// The caller's own worktree.
    pub fn here(&self) -> Result<Place> {
        self.session.place(None)
    }

    /// The worktree that a `worktreePath` selector names, or else the caller's own.
    pub fn select(&self, worktree_path: Option<&AbsolutePath>) -> Result<Place> {
        let place = self.session.place(worktree_path)?;
        self.selected
            .replace(place.root().ok().map(|root| (root.to_owned(), worktree_path.is_some())));
        Ok(place)
    }

    /// The repository that `folder` is in, which need not be the caller's.
    pub(crate) fn elsewhere(&self, folder: &std::path::Path) -> Result<Place> {
        let toolbox = &self.session.toolbox;
        Ok(Place::own(crate::Repo::discover(toolbox.cwd.join(folder), &toolbox.environment)?))
    }

    /// Answers `query`, and has `describe` word the answer.
    pub fn read<Q: Query, D>(
        &self,
        place: &Place,
        query: &Q,
        describe: impl FnOnce(Q::Answer) -> Reply<D>,
    ) -> Result<Response<D>> {
        Ok(describe(self.session.read_at(place, query)?).warning(place.take_warnings()).into())
    }

    /// The answer to `query`, for a tool that goes on to act on it.
    pub fn answer<Q: Query>(&self, place: &Place, query: &Q) -> Result<Q::Answer> {
        self.session.read_at(place, query)
    }

    /// The embedding program, for asking the user or a model.
    pub fn host(&self) -> &dyn Host {
        &*self.session.toolbox.host
    }

    /// Runs `operation` and has `describe` word the outcome. A dry run only plans it.
    pub fn change<O: Operation, D>(
        &self,
        place: &Place,
        operation: &O,
        describe: impl FnOnce(O::Outcome) -> Reply<D>,
    ) -> Result<Response<D>> {
        if self.is_dry_run {
            return self.session.preview_at(place, operation).map(Response::Planned);
        }
        Ok(Reply::of_receipt(self.session.run_at(place, operation)?, describe).into())
    }

    /// Makes a change that is no [`Operation`], such as one to another system. The policy judges
    /// `effects`, the user confirms `summary` where the policy asks for it, and a dry run skips
    /// `work`. There are no locks, no journal entry and no undo.
    pub fn act<D>(
        &self,
        summary: impl Into<String>,
        effects: &[Effect],
        work: impl FnOnce() -> Result<Reply<D>>,
    ) -> Result<Response<D>> {
        let preview = Preview::new(self.tool, summary.into(), effects.to_vec());
        let repo = self.session.repo().ok();
        // A mistyped setting may have been meant to forbid this.
        repo.as_ref().map(crate::Repo::settings).transpose()?;
        let policy = self.session.policy(repo.as_ref());
        Driver::new(&policy, self.host(), &self.session.cancel).permit(
            &preview,
            self.toolset,
            self.is_dry_run,
        )?;
        if self.is_dry_run { Ok(Response::Planned(preview)) } else { work().map(Response::Done) }
    }

    pub(crate) fn init<D>(
        &self,
        request: &InitRepository,
        describe: impl FnOnce(Initialised) -> Reply<D>,
    ) -> Result<Response<D>> {
        if self.is_dry_run {
            let toolbox = &self.session.toolbox;
            return request
                .preview(
                    self.session.driver_without_repository(),
                    &toolbox.cwd,
                    &toolbox.environment,
                )
                .map(Response::Planned);
        }
        Ok(Reply::of_receipt(self.session.init(request)?, describe).into())
    }
}
