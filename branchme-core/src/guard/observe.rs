//! One event of an agent: the guard's answer, and a checkpoint of each worktree that it reaches.

use std::fmt::Display;
use std::rc::Rc;

use branchme_git::checkpoint::{Timeline, Timelines};
use branchme_git::whereabouts::{Visit, Whereabouts};
use serde::Serialize;
use serde_json::{Value, json};

use super::owner::Owners;
use super::{Decision, Rules, edit, walk};
use crate::checkpoint::{Cause, CheckpointId, Destroyed, Event, Limits, Stay, Taken};
use crate::session::contain_panic;
use crate::text::{self, quoted};
use crate::{RepoPath, Result, Session, Toolbox};

/// The most paths that a notice's call names.
const NAMED_PATHS: usize = 40;

/// What came of an agent's event.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observed {
    /// Whether the command or edit may go ahead. Any other event is allowed.
    #[serde(flatten)]
    pub decision: Decision,
    /// The checkpoint that holds each worktree as it is now, beginning with the agent's own.
    pub checkpoints: Vec<CheckpointId>,
    /// After a command that has destroyed uncommitted work, a line for the model with the call that
    /// restores it.
    pub notice: Option<String>,
    /// Why a checkpoint could not be taken. That is no reason to stop the agent.
    pub failures: Vec<String>,
}

impl Observed {
    fn of(decision: Decision) -> Self {
        Self { decision, checkpoints: Vec::new(), notice: None, failures: Vec::new() }
    }
}

impl Toolbox {
    /// Does all that a host must do at an event of its agent. It judges a command or an edit that is
    /// about to run. Unless that is denied, it takes a checkpoint of the working directory's worktree
    /// and of any other that the event reaches, where `branchme.checkpoints` isn't false.
    pub async fn observe(&self, event: Event, rules: Rules) -> Observed {
        let observed = self.spawn(move |session| Ok(session.observe(&event, rules))).await;
        observed.unwrap_or_else(|error| Observed::of(Decision::unchecked(error)))
    }
}

impl Session {
    /// See [`Toolbox::observe`].
    pub fn observe(&self, event: &Event, rules: Rules) -> Observed {
        let has_ended = matches!(event.cause, Cause::CommandEnded { .. });
        let owners = Owners::new(&self.toolbox, Some(rules).filter(|_| !has_ended));
        let decision = self.decide(&owners, |owners| match &event.cause {
            Cause::Command { command } => walk::judge(command, owners),
            Cause::CommandEnded { command } => walk::judge(command, owners).or(Ok(())),
            Cause::Edit { paths } => paths.iter().try_for_each(|path| edit(owners, path.as_ref())),
            _ => Ok(()),
        });
        let mut observed = Observed::of(decision);
        let is_allowed = observed.decision == Decision::Allow;
        let saved = contain_panic(|| {
            if is_allowed {
                self.take_checkpoints(&owners, event, &mut observed);
            }
            note_whereabouts(&owners, event, is_allowed)
        });
        observed.failures.extend(saved.err().map(|error| self.one_safe_line(error.message())));
        observed
    }

    fn take_checkpoints(&self, owners: &Owners, event: &Event, observed: &mut Observed) {
        let (at_risk, mut notices) = (owners.destroyed(), Vec::new());
        for owner in owners.reached() {
            if !Limits::of(owner.repo.config()).is_automatic {
                continue;
            }
            if event.cause == Cause::Prompt {
                self.take_in_submodules(&owner.repo, event, observed);
            }
            let first = at_risk.iter().find(|(it, _)| Rc::ptr_eq(it, &owner));
            let first = first.map(|(_, paths)| &paths[..]).unwrap_or_default();
            if let Some(taken) = self.take_one(&owner.repo, event, first, observed) {
                observed.checkpoints.push(taken.id);
                notices.extend(taken.destroyed.map(|it| notice(&it, owners.is_own(&owner))));
            }
        }
        let own = owners.of(owners.start());
        let own = own.filter(|own| Limits::of(own.repo.config()).is_automatic);
        for there in own.iter().flat_map(|own| Timelines::edited_elsewhere(&own.repo, event)) {
            self.take_one(&there, event, &[], observed);
        }
        observed.notice = (!notices.is_empty()).then(|| self.one_safe_line(&notices.join(" ")));
    }

    /// A script may write into them unseen, so each has at least the state at the user's prompt.
    fn take_in_submodules(&self, repo: &crate::Repo, event: &Event, observed: &mut Observed) {
        let root = repo.location();
        let index = root.join(".gitmodules").exists().then(|| repo.index().unwrap_or_default());
        let gitlinks =
            index.into_iter().flatten().filter(|(_, it)| it.iter().any(|it| it.is_submodule()));
        for folder in
            gitlinks.map(|(path, _)| path.under(root)).filter(|it| it.join(".git").exists())
        {
            let found = crate::Repo::discover(&folder, repo.environment());
            let Some(inner) = found.ok().filter(|it| it.location() == folder) else { continue };
            self.take_one(&inner, event, &[], observed);
            self.take_in_submodules(&inner, event, observed);
        }
    }

    /// Takes a checkpoint `there`, or notes in `observed` why it couldn't.
    fn take_one(
        &self,
        there: &crate::Repo,
        event: &Event,
        first: &[RepoPath],
        observed: &mut Observed,
    ) -> Option<Taken> {
        let note = |error: &crate::Error| {
            let failure = format!("no checkpoint of {}: {error}", there.location());
            observed.failures.push(self.one_safe_line(&failure));
        };
        Timeline::take(there, event, first).inspect_err(note).ok()
    }
}

/// A denied command writes nothing, but still shows where the agent is.
fn note_whereabouts(owners: &Owners, event: &Event, is_allowed: bool) -> Result<()> {
    let own = event.stay.and_then(|_| owners.of(owners.start()));
    let Some(own) = own.filter(|own| Whereabouts::matter_in(&own.repo)) else { return Ok(()) };
    let last = owners.last_visited().or_else(|| (!is_allowed).then(|| own.clone()));
    let last = last.map(|owner| owner.repo.location().to_owned());
    let reached = owners.reached().into_iter().filter(|owner| owners.is_own(owner));
    let mut visits = Vec::from_iter(reached.map(|owner| Visit {
        root: owner.repo.location().to_owned(),
        is_written: is_allowed && owner.is_written.get(),
    }));
    // A prompt, or a command that only passes through, says nothing of where the work is.
    visits.retain(|it| {
        it.is_written || Some(&it.root) == last.as_ref() || it.root != own.repo.location()
    });
    visits.sort_by_key(|visit| Some(&visit.root) == last.as_ref());
    let home = (event.stay == Some(Stay::Lasting)).then(|| own.repo.location());
    Whereabouts::note(&own.repo, &event.agent, home, visits)
}

/// The tools act only in the agent's own repository, so for another it names the command.
fn notice(
    Destroyed { worktree, checkpoint, files, paths, .. }: &Destroyed,
    is_own: bool,
) -> String {
    // A restore touches no other repository, and the command may have made one there.
    let is_repository = |folder: RepoPath| folder.under(worktree).join(".git").exists();
    let is_restorable = |path: &RepoPath| path.is_exact() && !path.folders().any(is_repository);
    let can_name = paths.len() <= NAMED_PATHS && paths.iter().all(is_restorable);
    // Without paths a restore would take back all else that has happened since.
    let copy = format!("{worktree}.saved-{checkpoint}");
    let word = |word: &dyn Display| format!(" '{}'", word.to_string().replace('\'', r"'\''"));
    let command = format!("run: branchme -C{} rewind --at {checkpoint}", word(worktree));
    let tool = |call: Value| format!("call restore_checkpoint {call}");
    let cure = match (is_own, can_name) {
        (true, true) => {
            tool(json!({ "checkpointId": checkpoint, "paths": paths, "worktreePath": worktree }))
        }
        (true, false) => tool(json!({ "checkpointId": checkpoint, "into": copy })),
        (false, true) => {
            format!("{command} --{}", String::from_iter(paths.iter().map(|it| word(it))))
        }
        (false, false) => format!("{command} --into{}", word(&copy)),
    };
    let files = text::enumerate(files.iter().take(5).map(quoted), files.len());
    format!(
        "That command deleted or emptied uncommitted work that was there before this turn: {files}. If that was not meant, {cure}"
    )
}
