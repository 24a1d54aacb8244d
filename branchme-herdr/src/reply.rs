//! What Herdr answers. Its text is untrusted.

use branchme_git::{Code, Error, Result, State, text};
use camino::Utf8PathBuf;
use serde::Deserialize;

/// A successful call's result.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type")]
#[non_exhaustive]
pub enum Reply {
    /// From `list`.
    #[serde(rename = "worktree_list")]
    Listed(Listing),
    /// From `create`.
    #[serde(rename = "worktree_created")]
    Created(Opened),
    /// From `open`.
    #[serde(rename = "worktree_opened")]
    Opened(Opened),
    /// From `remove`.
    #[serde(rename = "worktree_removed")]
    Removed {
        /// The workspace that was closed.
        workspace_id: String,
    },
}

/// A repository's worktrees, as Herdr sees them.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// The repository.
    pub source: Source,
    /// Its worktrees.
    pub worktrees: Vec<Checkout>,
}

/// The repository that Herdr answered about.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// Its common Git directory.
    pub repo_key: Utf8PathBuf,
    /// Its main checkout, or itself if it is bare.
    pub repo_root: Utf8PathBuf,
}

/// One worktree.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Checkout {
    /// Its root. Symlinks may be unresolved.
    pub path: Utf8PathBuf,
    /// Its branch.
    pub branch: Option<String>,
    /// Whether it is a bare repository.
    pub is_bare: bool,
    /// Whether it is on no branch.
    pub is_detached: bool,
    /// Whether its folder is gone.
    pub is_prunable: bool,
    /// Whether it is a linked worktree, and not the main one.
    pub is_linked_worktree: bool,
    /// The workspace that has it open.
    pub open_workspace_id: Option<String>,
}

/// A worktree with its workspace.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Opened {
    /// The workspace.
    pub workspace: Workspace,
    /// Its first pane.
    pub root_pane: Pane,
    /// The worktree.
    pub worktree: Checkout,
    /// Whether the workspace was there before.
    #[serde(default)]
    pub already_open: bool,
}

/// A workspace.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Workspace {
    /// Its id.
    pub workspace_id: String,
    /// Its name.
    pub label: String,
}

/// A pane.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Pane {
    /// Its id, such as `w2:p1`.
    pub pane_id: String,
}

#[derive(Deserialize)]
struct Success {
    result: Reply,
}

#[derive(Deserialize)]
struct Failure {
    error: Cause,
}

#[derive(Deserialize)]
struct Cause {
    code: String,
    message: String,
}

impl Reply {
    /// Parses the output of a call. If that doesn't say whether Herdr acted, the error's state is
    /// uncertain.
    pub fn parse(exit_code: Option<i32>, stdout: &[u8], stderr: &[u8]) -> Result<Self> {
        let shown = |bytes| text::quoted(String::from_utf8_lossy(bytes).trim());
        match (exit_code, last_line(stdout), last_line(stderr)) {
            (Some(0), Some(Success { result }), _) => Ok(result),
            (Some(0), ..) => Err(unexpected(shown(stdout))),
            (_, _, Some(Failure { error })) => Err(error.into_error()),
            (Some(2), ..) => Err(Error::new(
                Code::UnsupportedVersion,
                format_args!("herdr did not take the arguments: {}", shown(stderr)),
            )),
            _ => {
                Err(Error::new(Code::HerdrFailed, format_args!("herdr failed: {}", shown(stderr)))
                    .with_state(State::Uncertain))
            }
        }
    }
}

fn last_line<T: serde::de::DeserializeOwned>(output: &[u8]) -> Option<T> {
    serde_json::from_slice(output.trim_ascii().rsplit(|byte| *byte == b'\n').next()?).ok()
}

pub(crate) fn unexpected(what: impl std::fmt::Display) -> Error {
    Error::new(Code::UnexpectedOutput, format_args!("herdr answered something unexpected: {what}"))
        .with_state(State::Uncertain)
}

impl Cause {
    fn into_error(self) -> Error {
        let Self { code: name, message } = self;
        let (code, hint) = match name.as_str() {
            "server_not_running" => (Code::HerdrUnavailable, None),
            "protocol_mismatch" => (
                Code::HerdrUnavailable,
                Some("Ask the user to restart Herdr, so that its server and command match."),
            ),
            "workspace_not_found" => (Code::WorkspaceNotFound, None),
            "not_linked_worktree" => (
                Code::WorkspaceNotFound,
                Some(
                    "The workspace only sits in that folder. Call open with the path, then remove again.",
                ),
            ),
            "dirty_worktree_requires_force" => (Code::DirtyWorktree, None),
            "worktree_operation_in_progress" => (Code::Busy, None),
            _ => (Code::HerdrFailed, None),
        };
        let error = Error::new(code, format_args!("herdr refused ({name}): {message}"))
            .with_fact("herdrCode", name);
        match hint {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }
}
