//! Judges an agent's shell commands and edits before they run.
//!
//! It parses the shell, works out what each command would do to which path, and asks the
//! repository that owns the path. It is a seat belt and no sandbox: it can't see what an
//! arbitrary program does. A repository is opened only once a command would change something.

mod git;
mod lift;
mod lost_work;
mod options;
mod owner;
mod programs;
mod protection;
mod push;
mod run;
mod syntax;
mod walk;
mod words;

use std::path::Path;

use serde::{Deserialize, Serialize};

use owner::Owners;

use crate::session::contain_panic;
use crate::{Session, text};

/// Which rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rules {
    /// Protected checkouts stay as they are, and nothing is done that would lose work.
    All,
    /// Protected checkouts stay as they are. Lost work counts only where `branchme.guard` is true.
    Configured,
    /// As [`Self::Configured`], but a bare layout's own rule is lifted.
    WithoutLayout,
}

/// The guard's answer. It serialises to `{"decision": "allow"}` or `{"decision": "deny", "reason"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
#[must_use]
pub enum Decision {
    /// The guard has no objection.
    Allow,
    /// It must not run.
    Deny {
        /// Why, and the safe call to make instead.
        reason: String,
    },
}

/// Ends the walk at the first objection.
struct Denial(String);

type Verdict<T = ()> = Result<T, Denial>;

impl Session {
    /// Judges a shell command that would start in the working directory.
    pub fn guard(&self, command: &str, rules: Rules) -> Decision {
        self.decide(|| walk::judge(command, &Owners::new(&self.toolbox, rules)))
    }

    /// Judges an edit or write of the file at `path`, which may be relative to the working directory.
    pub fn guard_write(&self, path: impl AsRef<Path>, rules: Rules) -> Decision {
        self.decide(|| {
            let owners = Owners::new(&self.toolbox, rules);
            protection::write(&owners, &owner::resolve(owners.start(), path.as_ref(), true))
        })
    }

    fn decide(&self, judge: impl FnOnce() -> Verdict) -> Decision {
        match contain_panic(|| Ok(judge())) {
            Ok(Err(Denial(reason))) => Decision::Deny {
                reason: text::line(
                    &self.toolbox.environment.hide_tokens(&reason),
                    text::SUMMARY_LIMIT,
                ),
            },
            // A fault of ours must not stop every command.
            _ => Decision::Allow,
        }
    }
}
