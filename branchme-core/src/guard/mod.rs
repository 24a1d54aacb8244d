//! Judges an agent's shell commands and edits before they run.
//!
//! The guard parses a shell command, works out what it would do to which path, and asks the
//! repository that holds the path. It prevents accidents, but it is not a sandbox: it can't see
//! what an arbitrary program does. It opens a repository only if a command would change something.

// Each module uses only those that come after it in this list:
//
// - `observe` joins the guard and the checkpoints, for one event of an agent.
// - `walk` follows the control flow of a script.
// - `run` and `git` judge one command, `words` expands its words, and `shell` holds the state.
// - `push`, `lost_work` and `protection` are the rules.
// - `git_call`, `programs`, `owner` and `ignored` say what a command does, and to which worktree.
// - `find`, `syntax`, `lift` and `options` parse text.
// - `paths`, `rules` and `denial` use no other module.

mod denial;
mod find;
mod git;
mod git_call;
mod ignored;
mod lease;
mod lift;
mod lost_work;
mod observe;
mod options;
mod owner;
mod paths;
mod programs;
mod protection;
mod push;
mod rules;
mod run;
mod shell;
mod syntax;
mod walk;
mod words;

use std::path::Path;

use serde::Serialize;

use denial::{Denial, Judged};
pub use observe::Observed;
use owner::Owners;
pub use rules::Rules;

use crate::session::contain_panic;
use crate::{Error, Session, Toolbox, text};

/// The guard's answer. It serialises to `{"decision": "allow"}` or `{"decision": "deny", "reason"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
#[must_use]
pub enum Decision {
    /// The guard has no objection.
    Allow,
    /// The command or edit must not run.
    Deny {
        /// Why, and the safe call to make instead.
        reason: String,
    },
}

impl Toolbox {
    /// Judges a shell command that would start in the working directory. It never runs the command.
    ///
    /// If the judgement can't be started, for example without a Tokio runtime, the command is denied
    /// with that reason. A panic in the guard is contained, and allows the command.
    pub async fn guard(&self, command: &str, rules: Rules) -> Decision {
        let command = command.to_owned();
        let decided = self.spawn(move |session| Ok(session.guard(&command, rules))).await;
        decided.unwrap_or_else(Decision::unchecked)
    }

    /// Judges an edit or write of the file at `path`, which may be relative to the working
    /// directory. It handles failures as [`Self::guard`] does.
    pub async fn guard_write(&self, path: impl AsRef<Path>, rules: Rules) -> Decision {
        let path = path.as_ref().to_owned();
        let decided = self.spawn(move |session| Ok(session.guard_write(path, rules))).await;
        decided.unwrap_or_else(Decision::unchecked)
    }
}

impl Decision {
    fn unchecked(error: Error) -> Self {
        Self::Deny { reason: format!("The guard could not check this: {error}.") }
    }
}

impl Session {
    /// See [`Toolbox::guard`].
    pub fn guard(&self, command: &str, rules: Rules) -> Decision {
        self.decide(&Owners::new(&self.toolbox, Some(rules)), |owners| walk::judge(command, owners))
    }

    /// See [`Toolbox::guard_write`].
    pub fn guard_write(&self, path: impl AsRef<Path>, rules: Rules) -> Decision {
        self.decide(&Owners::new(&self.toolbox, Some(rules)), |owners| edit(owners, path.as_ref()))
    }

    fn decide(&self, owners: &Owners, judge: impl FnOnce(&Owners) -> Judged) -> Decision {
        let judged = || judge(owners).and_then(|()| lost_work::require_within_limits(owners));
        match contain_panic(|| Ok(judged())) {
            Ok(Err(Denial(reason))) => Decision::Deny { reason: self.one_safe_line(&reason) },
            // A bug in the guard must not block every command.
            Ok(Ok(())) | Err(_) => Decision::Allow,
        }
    }

    fn one_safe_line(&self, text: &str) -> String {
        text::line(&self.toolbox.environment.hide_tokens(text), text::SUMMARY_LIMIT)
    }
}

fn edit(owners: &Owners, path: &Path) -> Judged {
    let file = paths::resolve(owners.start(), path, true);
    owners.note_run_in(&file);
    run::overwrite(owners, &file)
}
