use std::collections::BTreeSet;
use std::fmt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::{BranchName, Code, Error, NextStep, Result};

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)* })
            }
        }

        impl std::str::FromStr for $name {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(Error::invalid(format_args!("{word:?} is not one of {}", [$($word),*].join(", ")))),
                }
            }
        }
    };
}

words! {
    /// What a request can do to the world.
    Effect {
        /// Looks at something.
        Read = "read",
        /// Changes the local repository.
        Change = "change",
        /// Deletes work or rewrites history.
        Destroy = "destroy",
        /// Reads from the network.
        Fetch = "fetch",
        /// Writes to a remote or to GitHub.
        Publish = "publish",
    }
}

words! {
    /// A family of tools that apply in the same places.
    Toolset {
        /// Any Git repository.
        Git = "git",
        /// Pull requests.
        Github = "github",
        /// Worktrees under a root that we manage.
        Managed = "managed",
        /// The `.bare` layout.
        Bare = "bare",
        /// Herdr workspaces.
        Herdr = "herdr",
        /// Graphite stacks.
        Graphite = "graphite",
    }
}

/// What calls may do. The default allows everything, and each method can only tighten it.
///
/// ```
/// use branchme_git::{Effect, Policy};
///
/// let policy = Policy::default().protect("release/*").deny(Effect::Publish).confirm(Effect::Destroy);
/// assert!(policy.protects(&"release/2.0".parse()?));
/// assert!(!policy.allows(Effect::Publish));
/// # Ok::<(), branchme_git::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Policy {
    denied: BTreeSet<Effect>,
    confirmed: BTreeSet<Effect>,
    hidden: BTreeSet<Toolset>,
    named: BTreeSet<Toolset>,
    denied_tools: BTreeSet<String>,
    protected: Vec<String>,
    pins_branches: bool,
}

impl Policy {
    /// Forbids every change, local or remote. Reading from the network stays allowed.
    pub fn read_only(self) -> Self {
        self.deny(Effect::Change).deny(Effect::Destroy).deny(Effect::Publish)
    }

    /// Forbids requests that have `effect`.
    pub fn deny(mut self, effect: Effect) -> Self {
        self.denied.insert(effect);
        self
    }

    /// Forbids the tool called `name`, both by name and as a typed request. Another tool may
    /// still take the same step as part of its own work; deny an [`Effect`] to rule that out.
    pub fn deny_tool(mut self, name: impl Into<String>) -> Self {
        self.denied_tools.insert(name.into());
        self
    }

    /// Has the [`Host`](crate::Host) ask the user before a change that has `effect`.
    /// Where it can't ask, the change is refused.
    pub fn confirm(mut self, effect: Effect) -> Self {
        self.confirmed.insert(effect);
        self
    }

    /// Forbids all toolsets but these.
    pub fn only_toolsets(mut self, allowed: &[Toolset]) -> Self {
        self.hidden.extend(Toolset::ALL.iter().filter(|toolset| !allowed.contains(toolset)));
        self.named.extend(allowed);
        self
    }

    /// Forbids moving, pushing or deleting the branches that match `glob`, in which `*` crosses `/`.
    pub fn protect(mut self, glob: impl Into<String>) -> Self {
        self.protected.push(glob.into());
        self
    }

    /// Keeps each worktree on its branch, as in a bare layout. An undo may still switch one
    /// back, and a detached `HEAD` may go to a branch.
    pub fn pin_branches(mut self) -> Self {
        self.pins_branches = true;
        self
    }

    /// Everything that either policy forbids or asks about.
    pub fn and(mut self, other: &Policy) -> Self {
        self.denied.extend(&other.denied);
        self.confirmed.extend(&other.confirmed);
        self.hidden.extend(&other.hidden);
        self.named.extend(&other.named);
        self.denied_tools.extend(other.denied_tools.iter().cloned());
        self.protected.extend_from_slice(&other.protected);
        self.pins_branches |= other.pins_branches;
        self
    }

    /// Whether requests may have `effect`.
    pub fn allows(&self, effect: Effect) -> bool {
        !self.denied.contains(&effect)
    }

    /// Whether the tool called `name` is not [denied](Self::deny_tool).
    pub fn allows_tool(&self, name: &str) -> bool {
        !self.denied_tools.contains(name)
    }

    /// Whether each worktree must [keep its branch](Self::pin_branches).
    pub fn pins_branches(&self) -> bool {
        self.pins_branches
    }

    /// Whether `toolset` may be used.
    pub fn offers(&self, toolset: Toolset) -> bool {
        !self.hidden.contains(&toolset)
    }

    /// Whether `toolset` was [asked for by name](Self::only_toolsets).
    pub fn names(&self, toolset: Toolset) -> bool {
        self.named.contains(&toolset)
    }

    /// Whether `branch` is protected.
    pub fn protects(&self, branch: &BranchName) -> bool {
        self.protected.iter().any(|glob| matches_glob(glob, branch.as_str()))
    }

    /// Whether the user must be [asked](Self::confirm) before a change with these `effects`.
    pub fn wants_confirmation(&self, effects: &[Effect]) -> bool {
        effects.iter().any(|effect| self.confirmed.contains(effect))
    }

    /// Refuses, with `policy_denied`, unless `tool` of `toolset` may have all these `effects`.
    pub fn judge(&self, tool: &str, toolset: Toolset, effects: &[Effect]) -> Result<()> {
        if !self.allows_tool(tool) {
            return Err(refusal(tool, format_args!("forbids this tool")).with_fact("tool", tool));
        }
        if !self.offers(toolset) {
            return Err(refusal(tool, format_args!("leaves out the {toolset} tools"))
                .with_fact("toolset", toolset));
        }
        self.judge_effects(tool, effects)
    }

    pub(crate) fn judge_effects(&self, tool: &str, effects: &[Effect]) -> Result<()> {
        match effects.iter().find(|effect| !self.allows(**effect)) {
            Some(effect) => Err(refusal(tool, format_args!("forbids the effect \"{effect}\""))
                .with_fact("effect", effect)),
            None => Ok(()),
        }
    }

    /// Refuses if any of `branches` is protected.
    pub fn judge_moves(&self, branches: &[BranchName]) -> Result<()> {
        match branches.iter().find(|branch| self.protects(branch)) {
            Some(branch) => {
                Err(Error::new(Code::ProtectedBranch, format_args!("branch {branch} is protected"))
                    .with_fact("branch", branch))
            }
            None => Ok(()),
        }
    }

    /// Judges a move of `worktree`'s `HEAD`, where `None` stands for a detached one.
    pub(crate) fn judge_switch(
        &self,
        worktree: &Utf8Path,
        from: Option<&BranchName>,
        to: Option<&BranchName>,
    ) -> Result<()> {
        let Some(kept) = from.filter(|_| self.pins_branches && from != to) else { return Ok(()) };
        let message =
            format_args!("each worktree keeps its branch here, so {worktree} stays on {kept}");
        Err(Error::new(Code::PolicyDenied, message)
            .with_next_step(NextStep::UseOwnWorktree { branch: to.cloned() })
            .with_fact("worktreePath", worktree)
            .with_fact("branch", kept))
    }
}

fn refusal(tool: &str, why: fmt::Arguments<'_>) -> Error {
    Error::new(Code::PolicyDenied, format_args!("{tool} is refused: the policy {why}"))
}

/// Matches as `git branch --list` does: the whole name, and `*` crosses `/`.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    gix::glob::wildmatch(glob.into(), name.into(), gix::glob::wildmatch::Mode::empty())
}
