//! The ownership marker, in the format that `@yefengr/pi-worktree` reads and writes.

use std::time::SystemTime;

use branchme_git::BranchName;
use camino::Utf8Path;
use jiff::Timestamp;
use serde_json::{Value, json};

/// Its name in the worktree's own Git directory.
pub(super) const FILE: &str = "pi-worktree-manager.json";

#[derive(Clone, Debug)]
pub(super) struct Marker {
    pub created_at: Timestamp,
    /// The branch that was created with the worktree, or null. Markers from `pi-worktree` lack this
    /// key.
    created_branch: Option<Value>,
}

impl Marker {
    pub(super) fn text(now: SystemTime, created_branch: Option<&BranchName>) -> String {
        let now = format!("{:.3}", Timestamp::try_from(now).unwrap_or_default());
        format!(
            "{}\n",
            json!({ "schemaVersion": 1, "createdAt": now, "createdBranch": created_branch })
        )
    }

    /// `None` for anything but a valid marker.
    pub(super) fn read(git_dir: &Utf8Path) -> Option<Self> {
        let marker: Value =
            serde_json::from_slice(&std::fs::read(git_dir.join(FILE)).ok()?).ok()?;
        let time =
            marker["createdAt"].as_str().filter(|time| is_full_timestamp(time.as_bytes()))?;
        let (created_at, created_branch) =
            (time.parse().ok()?, marker.get("createdBranch").cloned());
        (marker["schemaVersion"].as_f64() == Some(1.0))
            .then_some(Self { created_at, created_branch })
    }

    /// Whether `branch` is deleted with the worktree. If the marker names no created branch at all,
    /// any branch is.
    pub(super) fn owns(&self, branch: &BranchName) -> bool {
        self.created_branch.as_ref().is_none_or(|created| created == branch.as_str())
    }
}

/// Whether it has the `T`, the seconds and the whole offset, which ISO 8601 could leave out.
fn is_full_timestamp(time: &[u8]) -> bool {
    time.get(10) == Some(&b'T')
        && time.get(16) == Some(&b':')
        && matches!(time, [.., b'Z'] | [.., b'+' | b'-', _, _, b':', _, _])
}
