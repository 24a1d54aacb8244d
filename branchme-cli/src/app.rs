//! What every command works with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use branchme_core::{
    AbsolutePath, Envelope, Environment, Error, LiteralPath, Preview, Receipt, Report, Request,
    Result, Session, Toolbox,
};
use serde_json::Value;

use crate::failure::Outcome;
use crate::shell::CommandLine;
use crate::spinner::Spinner;
use crate::{signals, ui};

/// One run of the program.
pub(crate) struct App {
    /// For reads. Changes go through [`Self::change`].
    pub session: Session,
    /// Whether stdout is to carry JSON and nothing else.
    pub wants_json: bool,
    directory: Option<PathBuf>,
    spinner: Arc<Spinner>,
}

impl App {
    pub(crate) fn new(directory: Option<PathBuf>, wants_json: bool) -> Self {
        let spinner = Arc::<Spinner>::default();
        let mut toolbox = toolbox(directory.as_deref()).with_host(spinner.clone());
        if ui::can_ask() {
            toolbox = toolbox.with_environment(Environment::inherited().with_terminal());
        }
        Self { session: toolbox.blocking(&signals::cancel()), wants_json, directory, spinner }
    }

    /// The tools without the terminal, for a command that brings its own host and cancellation.
    pub(crate) fn toolbox(&self) -> Toolbox {
        toolbox(self.directory.as_deref())
    }

    /// Runs `work`, which may change something. From here on Ctrl-C and SIGTERM cancel instead of
    /// killing, so that what happened is read back and reported. Read all input before this.
    pub(crate) fn change<T>(&self, work: impl FnOnce(&Session) -> T) -> T {
        signals::begin_change();
        self.spinner.during(|| work(&self.session))
    }

    /// Makes the one request of a command that changes something.
    pub(crate) fn run<R: Request>(&self, request: &R) -> Result<Receipt<R::Outcome>> {
        self.change(|session| session.run(request))
    }

    /// Answers with the envelope of a tool that only reads.
    pub(crate) fn relay(&self, tool: &str, arguments: Value) -> Outcome {
        self.show(self.session.call(tool, arguments), || ())
    }

    /// [`Self::show`] for the outcome of a workflow.
    pub(crate) fn present(
        &self,
        receipt: &Receipt<impl Report>,
        narrate: impl FnOnce(),
    ) -> Outcome {
        self.show(self.session.report_work(receipt), narrate)
    }

    /// Prints `envelope`, or for a person its warnings and whatever `narrate` says.
    pub(crate) fn show(&self, envelope: Envelope, narrate: impl FnOnce()) -> Outcome {
        let (code, reply) = (envelope.exit_code(), envelope.into_result()?);
        if self.wants_json {
            ui::answer_ok(&reply);
        } else {
            reply.warnings.iter().for_each(ui::warn);
            narrate();
        }
        Ok(code.into())
    }

    /// A path that the user typed, which may be relative to `-C`.
    pub(crate) fn absolute(&self, path: impl AsRef<Path>) -> Result<AbsolutePath> {
        let path = self.directory.clone().unwrap_or_default().join(path);
        AbsolutePath::new(std::path::absolute(path).map_err(Error::invalid)?)
    }

    /// Paths that the user typed, as seen from the root of their worktree, and the session there.
    /// They need not exist. They start in `worktree` if that is named, and else in the current folder.
    pub(crate) fn paths_in(
        &self,
        worktree: Option<&AbsolutePath>,
        paths: &[PathBuf],
    ) -> Result<(Session, Vec<LiteralPath>)> {
        let Some(first) = paths.first() else { return Ok((self.session.clone(), Vec::new())) };
        let start =
            worktree.map_or_else(|| self.absolute(".")?.resolved(), AbsolutePath::resolved)?;
        let (session, root) = match worktree {
            Some(_) => (self.session.clone(), start.clone()),
            None => {
                // It may be in a submodule, or in another worktree.
                let place = start.as_std_path().join(first);
                let folder = place.ancestors().find(|it| it.is_dir() && !it.is_symlink());
                let there =
                    folder.map(|it| AbsolutePath::new(it).map(|it| self.session.moved_to(it)));
                let session = there.transpose()?.filter(|there| there.repo().is_ok());
                let session = session.unwrap_or_else(|| self.session.clone());
                let root = session.repo()?.location().to_owned();
                (session, root)
            }
        };
        let paths = paths.iter().map(|path| LiteralPath::typed(&root, &start, path));
        Ok((session, paths.collect::<Result<_>>()?))
    }

    /// Says what a dry run has found.
    pub(crate) fn show_plan(&self, plan: Preview) -> Outcome {
        let summary = plan.summary.clone();
        self.show(self.session.report_plan(plan), || ui::answer(format_args!("Would {summary}")))
    }

    /// The start of a `branchme` command that acts where this one does.
    pub(crate) fn branchme<const N: usize>(&self, words: [&str; N]) -> CommandLine {
        CommandLine::new("branchme").within(self.directory.as_deref()).args(words)
    }

    /// The start of a `git` command that acts where this one does.
    pub(crate) fn git<const N: usize>(&self, words: [&str; N]) -> CommandLine {
        CommandLine::new("git").within(self.directory.as_deref()).args(words)
    }
}

fn toolbox(directory: Option<&Path>) -> Toolbox {
    Toolbox::new(directory.unwrap_or(Path::new(".")))
}
