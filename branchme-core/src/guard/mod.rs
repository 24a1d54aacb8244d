//! Judges an agent's shell commands and edits before they run.
//!
//! The guard parses a shell command, works out what it would do to which path, and asks the
//! repository that holds the path. It prevents accidents, but it is not a sandbox: it can't see
//! what an arbitrary program does. It opens a repository only if a command would change something.

// Each module uses only those that come after it in this list:
//
// - `walk` follows the control flow of a script.
// - `run` and `git` judge one command, `words` expands its words, and `shell` holds the state.
// - `push`, `lost_work` and `protection` are the rules.
// - `git_call`, `programs` and `owner` say what a command does, and to which worktree.
// - `syntax`, `lift` and `options` parse text. `paths`, `rules` and `denial` use no other module.

mod denial;
mod git;
mod git_call;
mod lift;
mod lost_work;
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
use owner::Owners;
pub use rules::Rules;

use crate::session::contain_panic;
use crate::{Session, text};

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

impl Session {
    /// Judges a shell command that would start in the working directory.
    pub fn guard(&self, command: &str, rules: Rules) -> Decision {
        self.decide(|| walk::judge(command, &Owners::new(&self.toolbox, rules)))
    }

    /// Judges an edit or write of the file at `path`, which may be relative to the working directory.
    pub fn guard_write(&self, path: impl AsRef<Path>, rules: Rules) -> Decision {
        self.decide(|| {
            let owners = Owners::new(&self.toolbox, rules);
            protection::write(&owners, &paths::resolve(owners.start(), path.as_ref(), true))
        })
    }

    fn decide(&self, judge: impl FnOnce() -> Judged) -> Decision {
        match contain_panic(|| Ok(judge())) {
            Ok(Err(Denial(reason))) => Decision::Deny {
                reason: text::line(
                    &self.toolbox.environment.hide_tokens(&reason),
                    text::SUMMARY_LIMIT,
                ),
            },
            // A bug in the guard must not block every command.
            _ => Decision::Allow,
        }
    }
}
