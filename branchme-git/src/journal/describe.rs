//! Changes in words.

use std::collections::BTreeSet;
use std::fmt;

use camino::Utf8Path;

use super::Change;
use super::snapshot::{differing, differing_for_git};
use crate::repo::Head;
use crate::{ObjectId, RepoPath, text};

/// What the change does, in the imperative.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths = || text::enumerate(self.paths().iter().take(5), self.paths().len());
        match self {
            Self::Ref { name, span } => {
                let name = name
                    .strip_prefix("refs/heads/")
                    .map_or(name.clone(), |name| format!("branch {name}"));
                match (span.before, span.after) {
                    (_, None) => write!(f, "delete {name}"),
                    (None, Some(to)) => write!(f, "create {name} at {}", to.short()),
                    (Some(from), Some(to)) => {
                        write!(f, "move {name} from {} to {}", from.short(), to.short())
                    }
                }
            }
            Self::Config { section, span } if span.after.is_empty() => {
                write!(f, "drop the configuration under {section}")
            }
            Self::Config { section, .. } => write!(f, "set the configuration under {section}"),
            Self::Head { worktree, span, .. } if let Some(open) = &span.after.sequence => {
                write!(f, "leave a {} open in {worktree}", open.kind)
            }
            Self::Head { worktree, span, .. } if let Some(open) = &span.before.sequence => {
                write!(f, "end the {} in {worktree}", open.kind)
            }
            Self::Head { worktree, span, .. } => {
                match (span.before.merge.is_empty(), span.after.merge.is_empty()) {
                    (true, false) => write!(f, "leave a merge open in {worktree}"),
                    (false, true) => write!(f, "end the merge in {worktree}"),
                    _ if span.before.head.branch == span.after.head.branch => {
                        write!(f, "keep {worktree} on {}", span.after.head)
                    }
                    _ => write!(f, "switch {worktree} to {}", span.after.head),
                }
            }
            Self::Checkout { worktree, .. } if self.paths().is_empty() => {
                write!(f, "update the files in {worktree}")
            }
            Self::Checkout { worktree, .. }
            | Self::Files { worktree, .. }
            | Self::Edits { worktree, .. } => {
                write!(f, "rewrite {} in {worktree}", paths())
            }
            Self::Index { worktree, .. } => write!(f, "restage {} in {worktree}", paths()),
            Self::Worktree { worktree, span } => match (&span.before, &span.after) {
                (None, Some(state)) => write!(f, "add worktree {worktree} on {}", state.head),
                (_, None) => write!(f, "remove worktree {worktree}"),
                _ => write!(f, "change the files of worktree {worktree}"),
            },
            Self::WorktreeFor { head } => write!(f, "add a worktree on {head}"),
            Self::Repository { .. } => f.write_str("make the repository"),
            Self::External { what } => f.write_str(what),
        }
    }
}

impl Change {
    /// Says how `now`, a [reread](Self::reread) of this change, differs from what it left.
    pub fn moved_since(&self, now: &Self) -> Option<String> {
        let at = |commit: Option<ObjectId>| {
            commit.map_or("gone".to_owned(), |id| format!("at {}", id.short()))
        };
        let changed = |worktree: &Utf8Path, paths: Vec<String>| {
            let list = text::enumerate(paths.iter().take(5), paths.len());
            (!paths.is_empty()).then(|| format!("{list} changed in {worktree}"))
        };
        let names = |paths: BTreeSet<&RepoPath>| paths.iter().map(ToString::to_string).collect();
        let head_moved = |worktree: &Utf8Path, left: &Head, now: &Head| {
            (left != now).then(|| {
                format!(
                    "{worktree} is on {now}, {}, and was left on {left}, {}",
                    at(now.commit),
                    at(left.commit)
                )
            })
        };
        match (self, now) {
            (Self::Ref { name, span }, Self::Ref { span: now, .. }) => (span.after != now.after)
                .then(|| format!("{name} is {} and was left {}", at(now.after), at(span.after))),
            (Self::Config { section, span }, Self::Config { span: now, .. }) => (span.after
                != now.after)
                .then(|| format!("the configuration under {section} changed")),
            (Self::Head { worktree, span, .. }, Self::Head { span: now, .. }) => {
                head_moved(worktree, &span.after.head, &now.after.head).or_else(|| {
                    let is_same_merge = span.after.commits().eq(now.after.commits());
                    let is_same = is_same_merge && span.after.sequence == now.after.sequence;
                    (!is_same)
                        .then(|| format!("a merge or rebase began, went on or ended in {worktree}"))
                })
            }
            (Self::Checkout { worktree, span, .. }, Self::Checkout { span: now, .. }) => changed(
                worktree,
                names(differing_for_git(&span.after.uncommitted, &now.after.uncommitted)),
            ),
            (Self::Index { worktree, span }, Self::Index { span: now, .. }) => {
                changed(worktree, names(differing(&span.after, &now.after)))
            }
            (Self::Files { worktree, span }, Self::Files { span: now, .. }) => {
                changed(worktree, names(differing(&span.after, &now.after)))
            }
            (Self::Worktree { worktree, span }, Self::Worktree { span: now, .. }) => {
                match (&span.after, &now.after) {
                    // Its folder came back whole, so there are no files to compare.
                    (Some(left), Some(now)) if left.kept.is_some() => {
                        head_moved(worktree, &left.head, &now.head)
                    }
                    (Some(left), Some(now)) => head_moved(worktree, &left.head, &now.head)
                        .or_else(|| changed(worktree, now.new_since(left))),
                    (Some(_), None) => Some(format!("worktree {worktree} is gone")),
                    (None, Some(_)) => Some(format!("there is a worktree at {worktree} again")),
                    (None, None) => None,
                }
            }
            (Self::Repository { files }, Self::Repository { files: now }) => {
                changed(".git".into(), names(differing(files, now)))
            }
            _ => None,
        }
    }
}
