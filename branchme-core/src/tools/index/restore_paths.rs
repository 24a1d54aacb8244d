use super::expected::ExpectedHead;
use crate::RepoPath;
use crate::ops::{
    IndexSnapshot, PreviewRestore, Restoration, RestorePaths, RestoredFile, Selection,
};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    paths: Vec<RepoPath>,
    expected_head: ExpectedHead,
    expected_index: Fingerprint,
    source_ref: Option<Revision>,
    preview: Option<bool>,
    discard_changes: Option<bool>,
    expected_files: Option<Vec<ExpectedFile>>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExpectedFile {
    path: RepoPath,
    fingerprint: Fingerprint,
}

impl Tool for Arguments {
    const NAME: &'static str = "restore_paths";
    const DESCRIPTION: &'static str = "Reset files to the index or sourceRef. Preview first.";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Change, Effect::Destroy];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let files = Selection::new(self.paths)?;
        let expected = IndexSnapshot::new(self.expected_head.0, self.expected_index);
        let repo = call.select(self.worktree_path.as_ref())?;
        if self.preview == Some(true) {
            let query = PreviewRestore::new(files, expected, self.source_ref);
            return call.read(&repo, &query, |found| previewed(&found, expected));
        }

        let refuse = |why: &str| {
            Error::invalid(why).with_hint("Call restore_paths with preview: true for the values.")
        };
        let (Some(true), Some(reviewed)) = (self.discard_changes, self.expected_files) else {
            return Err(refuse("restoring needs discardChanges: true and expectedFiles"));
        };
        if reviewed.len() != files.paths().len() {
            return Err(refuse("expectedFiles must have one fingerprint for each path"));
        }
        let source = self.source_ref.map(|source| source.as_str().parse::<ObjectId>()).transpose();
        let source = source.map_err(|_| refuse("restoring needs sourceRef as a full commit id"))?;
        let reviewed = reviewed.into_iter().map(|file| (file.path, file.fingerprint));
        call.change(&repo, &RestorePaths::new(files, expected, source, reviewed), |done| {
            let paths =
                done.files.iter().map(|it| json!({ "path": it.path, "operation": verb(it) }));
            let more =
                json!({ "applied": true, "paths": Value::from_iter(paths), "committed": false });
            let text = format!("Restored: {}. The index is unchanged.", steps(&done));
            Reply::new(text, details(&done, expected).merge([more]))
        })
    }
}

fn verb(file: &RestoredFile) -> &'static str {
    if file.incoming.is_some() { "replace" } else { "delete" }
}

fn steps(restoration: &Restoration) -> String {
    let step = |file| format!("{} {}", verb(file), quoted(&file.path));
    restoration.files.iter().map(step).collect::<Vec<_>>().join(", ")
}

fn details(restoration: &Restoration, at: IndexSnapshot) -> Value {
    json!({
        "action": Arguments::NAME,
        "head": at.head,
        "index": at.index,
        "sourceCommit": restoration.source,
    })
}

fn previewed(found: &Restoration, at: IndexSnapshot) -> Reply {
    let identity =
        |file: &RestoredFile| json!({ "path": file.path, "fingerprint": file.fingerprint });
    let expected_files: Value = found.files.iter().map(identity).collect();
    let preview = found.files.iter().map(|file| {
        let source = file.incoming.map(|entry| format!("{:o} blob {}", entry.mode, entry.id));
        identity(file).merge([json!({ "operation": verb(file), "source": source })])
    });
    let next = json!({ "discardChanges": true, "expectedFiles": expected_files })
        .merge(found.source.map(|commit| json!({ "sourceRef": commit })));
    let text =
        format!("Would {}. To do it, call again without preview and with {next}", steps(found));
    let more = json!({
        "applied": false,
        "expectedFiles": expected_files,
        "preview": Value::from_iter(preview),
    });
    Reply::new(text, details(found, at).merge([more]))
}
