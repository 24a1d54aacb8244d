//! What the tools that expect a `HEAD` and an index share.

use crate::ops::{IndexSnapshot, Selection};
use crate::tools::prelude::*;

/// Null before the first commit. Unlike an `Option`, it can't be left out.
#[derive(Deserialize)]
pub(super) struct ExpectedHead(Option<Revision>);

impl ExpectedHead {
    pub(super) fn resolve(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        self.0.as_ref().map(|seen| seen.resolve_seen(repo)).transpose()
    }
}

impl JsonSchema for ExpectedHead {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ExpectedHead".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "null"] })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct IndexEdit {
    paths: Vec<RepoPath>,
    expected_head: ExpectedHead,
    expected_index: Fingerprint,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    paths: Vec<RepoPath>,
    head: Option<ObjectId>,
    /// The next call's `expectedIndex`.
    index: Fingerprint,
}

impl IndexEdit {
    /// Runs the operation that `request` makes. `done` is the reply's verb, such as "Staged".
    pub(super) fn run<O: crate::Operation<Outcome = IndexSnapshot>>(
        self,
        call: &Call<'_>,
        action: &'static str,
        request: fn(Selection, IndexSnapshot) -> O,
        done: &str,
    ) -> Result<Response<Details>> {
        let (files, repo) =
            (Selection::new(self.paths.clone())?, call.select(self.worktree_path.as_ref())?);
        let expected = IndexSnapshot::new(self.expected_head.resolve(&repo)?, self.expected_index);
        call.change(&repo, &request(files, expected), |now| {
            let paths = shapes::quoted_paths(&self.paths);
            let details = Details { action, paths: self.paths, head: now.head, index: now.index };
            Reply::new(format!("{done} {paths}. expectedIndex is now {}.", now.index), details)
        })
    }
}
