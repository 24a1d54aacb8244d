//! Describes a worktree's state in short phrases, which hold no text from the repository. The
//! command and the tools both show them.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::{BranchPullRequest, History, Standing, Trunk};
use crate::BranchName;
use crate::repo::{Divergence, MergeProof};

fn distance(Divergence { ahead, behind, .. }: Divergence) -> String {
    match (ahead, behind) {
        (0, 0) => "up to date".to_owned(),
        (_, 0) => format!("{ahead} ahead"),
        (0, _) => format!("{behind} behind"),
        _ => format!("{ahead} ahead, {behind} behind"),
    }
}

impl Standing {
    /// Describes the checkout, for example as "3 changed, rebase paused, in use".
    pub fn state_in_words(&self) -> String {
        let Self { worktree, changes, processes, .. } = self;
        let mut words = vec![match changes.as_ref().map(|changes| changes.status.entries.len()) {
            _ if worktree.is_bare => "bare".to_owned(),
            _ if worktree.is_missing && !worktree.path.exists() => "folder missing".to_owned(),
            Err(_) => "unreadable".to_owned(),
            Ok(0) => "clean".to_owned(),
            Ok(count) => format!("{count} changed"),
        }];
        words.extend(changes.iter().flat_map(|it| &it.paused).map(|it| format!("{it} paused")));
        words.extend(worktree.lock.as_ref().map(|_| "locked".to_owned()));
        words.extend(processes.iter().flatten().next().map(|_| "in use".to_owned()));
        words.join(", ")
    }

    /// Compares the branch with its base, or else the default branch, for example as "2 ahead,
    /// 1 behind" or "merged by squash".
    pub fn progress_in_words(&self) -> String {
        let Ok(History { merged, from_trunk, from_base, long_lived, .. }) = &self.history else {
            return "unreadable".to_owned();
        };
        let is_dirty = self.changes.as_ref().is_ok_and(|it| !it.status.entries.is_empty());
        match (merged.as_ref().map(|merged| merged.proof), from_base.or(*from_trunk)) {
            // It is never finished, however much of it the default branch has.
            (Some(MergeProof::Ancestry), Some(by)) if long_lived.is_some() => distance(by),
            (_, Some(by)) if by == Divergence::default() => distance(by),
            // Its work may just have begun, with no commit yet.
            (Some(MergeProof::Ancestry), Some(by)) if is_dirty => distance(by),
            (Some(MergeProof::Ancestry), _) => "merged".to_owned(),
            (Some(proof), _) => format!("merged by {proof}"),
            (None, by) => by.map(distance).unwrap_or_default(),
        }
    }

    /// The branch's base, unless that is the default branch. Unlike the phrases, it is a name.
    pub fn other_base(&self, trunk: Option<&Trunk>) -> Option<&BranchName> {
        let base = self.history.as_ref().ok()?.base.as_ref()?;
        trunk.is_none_or(|trunk| trunk.name != base.name).then_some(&base.name)
    }

    /// Compares the branch with its upstream, if it has one, for example as "1 ahead" or "gone".
    pub fn upstream_in_words(&self) -> Option<String> {
        let history = self.history.as_ref().ok().filter(|history| history.upstream.is_some())?;
        Some(history.from_upstream.map_or_else(|| "gone".to_owned(), distance))
    }

    /// Names the last agent, for example as "claude, 5 minutes ago". The name is the host's own word.
    pub fn agent_in_words(&self, now: SystemTime) -> Option<String> {
        let (agent, time) = self.last_agent.as_ref()?;
        let since = now.duration_since((*time).try_into().ok()?).unwrap_or_default();
        Some(format!("{}, {}", agent.host.as_ref()?, crate::text::ago(since)))
    }

    /// How long before `now` it was last active.
    pub fn idle_for(&self, now: SystemTime) -> Option<Duration> {
        Some(now.duration_since(self.last_active?.try_into().ok()?).unwrap_or_default())
    }
}

/// Writes, for example, "#12 open, checks passed".
impl fmt::Display for BranchPullRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {}", self.number, self.state)?;
        match (self.state, self.checks) {
            ("merged" | "closed", _) => Ok(()),
            (_, "no-checks") => f.write_str(", no checks"),
            (_, checks) => write!(f, ", checks {checks}"),
        }
    }
}
