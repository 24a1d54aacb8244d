use super::expected::ExpectedHead;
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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    head: Option<ObjectId>,
    index: Fingerprint,
    source_commit: Option<ObjectId>,
    applied: bool,
    /// Only if it was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    paths: Option<Vec<Restored>>,
    /// Only in a preview, as is `preview`.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_files: Option<Vec<ExpectedFile>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview: Option<Vec<Previewed>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Restored {
    path: RepoPath,
    operation: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Previewed {
    path: RepoPath,
    fingerprint: Fingerprint,
    operation: &'static str,
    source: Option<String>,
}

pub(super) struct RestorePathsTool;

impl Tool for RestorePathsTool {
    const NAME: &'static str = "restore_paths";
    const DESCRIPTION: &'static str = "Reset files to the index or sourceRef. Preview first.";
    const EFFECTS: &'static [Effect] = effects![PreviewRestore, RestorePaths];
    const REQUIRED_EFFECTS: &'static [Effect] = PreviewRestore::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let files = Selection::new(arguments.paths)?;
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let head = arguments.expected_head.resolve(&repo)?;
        let expected = IndexSnapshot::new(head, arguments.expected_index);
        if arguments.preview == Some(true) {
            let query = PreviewRestore::new(files, expected, arguments.source_ref);
            return call.read(&repo, &query, |found| previewed(&found, expected));
        }

        let refuse = |why: &str| {
            Error::invalid(why).with_hint("Call restore_paths with preview: true for the values.")
        };
        let (Some(true), Some(reviewed)) = (arguments.discard_changes, arguments.expected_files)
        else {
            return Err(refuse("restoring needs discardChanges: true and expectedFiles"));
        };
        if reviewed.len() != files.paths().len() {
            return Err(refuse("expectedFiles must have one fingerprint for each path"));
        }
        let source = arguments.source_ref.map(|source| source.resolve_seen(&repo)).transpose();
        let source = source.map_err(|error| refuse(error.message()))?;
        let reviewed = reviewed.into_iter().map(|file| (file.path, file.fingerprint));
        call.change(&repo, &RestorePaths::new(files, expected, source, reviewed), |done| {
            let paths =
                done.files.iter().map(|it| Restored { path: it.path.clone(), operation: verb(it) });
            let details =
                Details { applied: true, paths: Some(paths.collect()), ..details(&done, expected) };
            let text = format!("Restored: {}. The index is unchanged.", steps(&done));
            Reply::new(text, details)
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

fn details(restoration: &Restoration, at: IndexSnapshot) -> Details {
    Details {
        action: RestorePathsTool::NAME,
        head: at.head,
        index: at.index,
        source_commit: restoration.source,
        applied: false,
        paths: None,
        expected_files: None,
        preview: None,
    }
}

fn previewed(found: &Restoration, at: IndexSnapshot) -> Reply<Details> {
    let expected_files = Vec::from_iter(
        found
            .files
            .iter()
            .map(|file| ExpectedFile { path: file.path.clone(), fingerprint: file.fingerprint }),
    );
    let preview = found.files.iter().map(|file| Previewed {
        path: file.path.clone(),
        fingerprint: file.fingerprint,
        operation: verb(file),
        source: file.incoming.map(|entry| format!("{:o} blob {}", entry.mode, entry.id)),
    });
    let mut next = json!({ "discardChanges": true, "expectedFiles": expected_files });
    if let Some(commit) = found.source {
        next["sourceRef"] = json!(commit);
    }
    let text =
        format!("Would {}. To do it, call again without preview and with {next}", steps(found));
    Reply::new(
        text,
        Details {
            expected_files: Some(expected_files),
            preview: Some(preview.collect()),
            ..details(found, at)
        },
    )
}
