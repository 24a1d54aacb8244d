use crate::tools::prelude::*;

const PUBLICATION_WARNING: &str =
    "If the old commits were pushed, push_branch will be rejected: there is no force-push.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Commit id, branch or origin/x. Default: the upstream
    base_ref: Option<Base>,
    worktree_path: Option<AbsolutePath>,
}

impl Tool for Arguments {
    const NAME: &'static str = "rebase_branch";
    const DESCRIPTION: &'static str = "Rebase the current branch, rewriting its commits. Fetch first. A conflict is listed and aborted.";
    const EFFECTS: &'static [Effect] = &[Effect::Destroy, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        call.run(&repo, &ops::RebaseBranch::onto(self.base_ref))
    }
}

impl Describe for ops::RebaseBranch {
    fn describe(&self, repo: &Repo, rebased: &Self::Outcome) -> Reply {
        let followed = rebased.upstream.as_ref();
        let onto = self
            .base
            .as_ref()
            .map(Base::to_string)
            .or_else(|| Some(followed?.short_name().to_owned()));
        let details = json!({
            "action": Arguments::NAME,
            "repoRoot": repo.location(),
            "currentBranch": rebased.branch,
            "upstream": onto,
            "remote": followed.map(|upstream| &upstream.remote),
            "remoteRef": followed.map(|upstream| &upstream.remote_ref),
            "base": rebased.base,
            "previousHead": rebased.before,
            "head": rebased.after,
            "publicationWarning": PUBLICATION_WARNING,
            "output": shapes::output(rebased.output.as_deref().unwrap_or_default()),
        });
        let (branch, onto, head) =
            (quoted(&rebased.branch), quoted(onto.unwrap_or_default()), rebased.after);
        let text = match self.base {
            _ if head == rebased.before => format!("{branch} is on {onto} already."),
            Some(_) => {
                format!("Rebased {branch} onto {onto}; it is at {head}. {PUBLICATION_WARNING}")
            }
            None => format!("Rebased {branch} onto {onto}; it is at {head}."),
        };
        Reply::new(text, details)
    }
}
