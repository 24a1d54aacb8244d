//! Requests, and the argv of each.

use branchme_git::{BranchName, Code, Error, Result, secrets};

/// This flag comes first, because `gt` would expand a user's alias in the first argument.
pub(crate) const UNATTENDED: &str = "--no-interactive";

/// A change to a stack.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
#[non_exhaustive]
pub enum Request {
    /// Switches a clean checkout to `branch`.
    Checkout { branch: BranchName },
    /// Commits what is staged to a new branch. `gt` may alter the `name`.
    Create { name: BranchName, message: Message },
    /// Commits what is staged to this branch, and restacks those above it.
    ModifyCommit { message: Message },
    /// Amends this branch's last commit with what is staged, and restacks those above it.
    ModifyAmend,
    /// Squashes this branch's commits into one.
    Squash { message: Message },
    /// Merges this branch into its parent.
    Fold,
    /// Renames this branch. `gt` may alter the `name`.
    Rename { name: BranchName },
    /// Rebases `source`, with those above it, onto another parent.
    Move { source: BranchName, onto: BranchName },
    /// Rebases `branch`, and those below and above it, each onto its parent.
    Restack { branch: BranchName },
    /// Deletes `branch`, and takes its commits out of those above it.
    Delete { branch: BranchName },
    /// Goes on after a conflict has been resolved and staged.
    Continue,
    /// Aborts the command that halted at a conflict, and reverts all its steps.
    Abort,
}

/// A commit message: a subject of 1 to 500 characters on one line, and a body of 1 to 20,000.
#[derive(Clone, Debug)]
pub struct Message {
    subject: String,
    body: String,
}

impl Message {
    /// Checks both parts, also for secrets.
    pub fn new(subject: impl Into<String>, body: impl Into<String>) -> Result<Self> {
        let (subject, body) = (subject.into(), body.into());
        let is_text = |text: &str, limit| {
            !text.trim().is_empty() && !text.contains('\0') && text.chars().nth(limit).is_none()
        };
        if !is_text(&subject, 500) || subject.contains(['\r', '\n']) {
            return Err(Error::invalid("the subject must be one line of 1 to 500 characters"));
        }
        if !is_text(&body, 20_000) {
            return Err(Error::invalid("the body must have 1 to 20,000 characters, and no NUL"));
        }
        if let Some(kind) =
            secrets::unpublishable(&subject).or_else(|| secrets::unpublishable(&body))
        {
            let why = format_args!("the message holds what looks like a secret: {kind}");
            return Err(Error::new(Code::InvalidMessage, why)
                .with_hint("Take it out, or write a placeholder such as <token> in its place."));
        }
        Ok(Self { subject, body })
    }

    /// Without the newline, `gt` would strip the quote marks from `"a" and "b"`. Git trims it.
    fn argv(&self) -> Vec<String> {
        [&self.subject, &self.body].map(|part| format!("--message={part}\n")).into()
    }
}

impl Request {
    /// The arguments after `gt`.
    pub fn argv(&self) -> Vec<String> {
        let (subcommand, arguments) = match self {
            Self::Checkout { branch } => ("checkout", vec![branch.to_string()]),
            Self::Create { name, message } => {
                ("create", [vec![name.to_string()], message.argv()].concat())
            }
            Self::ModifyCommit { message } => {
                ("modify", [vec!["--commit".into()], message.argv()].concat())
            }
            Self::ModifyAmend => ("modify", Vec::new()),
            Self::Squash { message } => ("squash", message.argv()),
            Self::Fold => ("fold", Vec::new()),
            Self::Rename { name } => ("rename", vec![name.to_string()]),
            Self::Move { source, onto } => {
                ("move", vec![format!("--source={source}"), format!("--onto={onto}")])
            }
            Self::Restack { branch } => ("restack", vec![format!("--branch={branch}")]),
            Self::Delete { branch } => ("delete", vec![branch.to_string(), "--force".into()]),
            Self::Continue => ("continue", Vec::new()),
            Self::Abort => ("abort", vec!["--force".into()]),
        };
        [vec![UNATTENDED.to_owned(), subcommand.to_owned()], arguments].concat()
    }

    /// The branches that it names.
    pub(crate) fn branches(&self) -> Vec<&BranchName> {
        match self {
            Self::Checkout { branch } | Self::Restack { branch } | Self::Delete { branch } => {
                vec![branch]
            }
            Self::Create { name, .. } | Self::Rename { name } => vec![name],
            Self::Move { source, onto } => vec![source, onto],
            _ => Vec::new(),
        }
    }

    /// Whether it makes a commit of what is staged.
    pub(crate) fn commits(&self) -> bool {
        matches!(self, Self::Create { .. } | Self::ModifyCommit { .. } | Self::ModifyAmend)
    }

    /// Whether it continues or aborts a command that halted at a conflict.
    pub(crate) fn resumes(&self) -> bool {
        matches!(self, Self::Continue | Self::Abort)
    }
}
