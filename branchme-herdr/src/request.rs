//! Requests, and the argv of each. Herdr takes no `--flag=value`, so no value may start with a dash.

use std::fmt;
use std::str::FromStr;

use branchme_git::{AbsolutePath, BranchName, Error, ObjectId, Result, text};

/// One call of `herdr worktree`. `cwd` is always given, since Herdr would otherwise take the
/// workspace that the user is looking at.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
#[non_exhaustive]
pub enum Request {
    /// Lists the worktrees of the repository at `cwd`.
    List { cwd: AbsolutePath },
    /// Adds a worktree on a new `branch` at `base`. `cwd` is the main checkout.
    Create {
        cwd: AbsolutePath,
        branch: BranchName,
        base: ObjectId,
        path: Option<AbsolutePath>,
        view: View,
    },
    /// Opens a worktree as a workspace. `cwd` is the main checkout.
    Open { cwd: AbsolutePath, target: Target, view: View },
    /// Deletes a workspace's worktree.
    Remove { workspace: WorkspaceId, force: bool },
}

/// Which worktree to open.
#[derive(Clone, Debug)]
pub enum Target {
    /// The one at this root.
    Path(AbsolutePath),
    /// The one that has this branch.
    Branch(BranchName),
}

/// How the user sees a workspace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// Its name.
    pub label: Option<Label>,
    /// Whether the user's view moves to it.
    pub focus: bool,
}

impl View {
    /// A view with these settings.
    pub fn new(label: Option<Label>, focus: bool) -> Self {
        Self { label, focus }
    }

    fn argv(&self) -> Vec<String> {
        let focus = if self.focus { "--focus" } else { "--no-focus" };
        [option("--label", self.label.as_ref()), vec![focus.to_owned()]].concat()
    }
}

fn option(flag: &str, value: Option<impl fmt::Display>) -> Vec<String> {
    value.map_or_else(Vec::new, |value| vec![flag.to_owned(), value.to_string()])
}

impl Request {
    /// The arguments after `herdr`.
    pub fn argv(&self) -> Vec<String> {
        let (operation, options) = match self {
            Self::List { cwd } => ("list", vec![option("--cwd", Some(cwd))]),
            Self::Create { cwd, branch, base, path, view } => (
                "create",
                vec![
                    option("--cwd", Some(cwd)),
                    option("--branch", Some(branch)),
                    option("--base", Some(base)),
                    option("--path", path.as_ref()),
                    view.argv(),
                ],
            ),
            Self::Open { cwd, target, view } => {
                let target = match target {
                    Target::Path(path) => option("--path", Some(path)),
                    Target::Branch(branch) => option("--branch", Some(branch)),
                };
                ("open", vec![option("--cwd", Some(cwd)), target, view.argv()])
            }
            Self::Remove { workspace, force } => {
                let force = Vec::from_iter(force.then(|| "--force".to_owned()));
                ("remove", vec![option("--workspace", Some(workspace)), force])
            }
        };
        [vec!["worktree".to_owned(), operation.to_owned()], options.concat()].concat()
    }
}

/// A workspace's name: one line of 1 to 200 characters, with no leading dash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label(String);

impl FromStr for Label {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        if label.trim().is_empty() || label.starts_with('-') || !text::is_exact(label, 200) {
            return Err(Error::invalid(
                "a label is one line of 1 to 200 characters, with no leading dash, control character or secret",
            ));
        }
        Ok(Self(label.to_owned()))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A workspace's id, such as `w2`. It is never a bare number, which Herdr takes for a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkspaceId(String);

impl FromStr for WorkspaceId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        match id.as_bytes() {
            [b'w', rest @ ..]
                if matches!(rest.len(), 1..=16) && rest.iter().all(u8::is_ascii_alphanumeric) =>
            {
                Ok(Self(id.to_owned()))
            }
            _ => Err(Error::invalid(format_args!(
                "{} is not a workspace id such as w2",
                text::quoted_within(id, 80)
            ))
            .with_hint("Pick one from the operation list.")),
        }
    }
}

impl fmt::Display for WorkspaceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
