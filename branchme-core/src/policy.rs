//! What a caller may do in a repository. The policy is put together here and nowhere else.

use crate::ops::bare::Layout;
use crate::{Policy, Repo, Toolbox};

impl Toolbox {
    /// The policy in force in `repo`. It forbids whatever one of these does: the embedder's
    /// policy, the user's `[branchme]` settings, and the rules of a bare layout.
    pub fn policy_for(&self, repo: &Repo) -> Policy {
        // A mistyped setting fails every change, but the guard must still know what is protected.
        let protected = || repo.config().all("branchme.protected");
        let configured = match repo.settings() {
            Ok(settings) => settings.policy,
            Err(_) => protected().fold(Policy::default(), Policy::protect),
        };
        let layout = self.layout_rules.then(|| Layout::of(repo)).flatten();
        configured.and(&self.policy).and(&layout.map(|it| it.policy()).unwrap_or_default())
    }
}
