use std::num::NonZeroU8;

use super::parts;
use crate::ops::{DiffFormat, GitShow, ShowTarget, Shown, ShownCommit};
use crate::tools::prelude::*;

const LAST_PARENT: u8 = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Arguments {
    /// Default: HEAD
    r#ref: Option<Revision>,
    output: Option<Output>,
    path: Option<LiteralPath>,
    /// Which parent to compare with; a merge needs it
    #[schemars(range(min = 1, max = LAST_PARENT))]
    parent: Option<u8>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Output {
    #[default]
    Summary,
    Patch,
    File,
}

impl Tool for Arguments {
    const NAME: &'static str = "git_show";
    const DESCRIPTION: &'static str = "Show a commit's message with its changed paths (summary, the default), its patch, or the file at path as it has it.";
    const EFFECTS: &'static [Effect] = &[Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        parts::require_within("parent", self.parent, 1..=LAST_PARENT)?;
        let output = self.output.unwrap_or_default();
        let target = match (output, self.path, self.parent.and_then(NonZeroU8::new)) {
            (Output::Summary, path, parent) => {
                ShowTarget::Changes { format: DiffFormat::NameStatus, parent, path }
            }
            (Output::Patch, path, parent) => {
                ShowTarget::Changes { format: DiffFormat::default(), parent, path }
            }
            (Output::File, Some(path), None) => ShowTarget::File(path),
            (Output::File, ..) => {
                return Err(Error::invalid("output \"file\" needs path, and takes no parent"));
            }
        };
        let query = GitShow::new(self.r#ref.unwrap_or_else(Revision::head), target);
        let repo = call.select(self.worktree_path.as_ref())?;
        call.read(&repo, &query, |ShownCommit { commit, message, shown, .. }| {
            let (content, particulars) = describe(&shown);
            let said =
                json!({ "message": message.text, "messageTruncated": message.is_truncated() });
            let details = json!({
                "action": Self::NAME,
                "commit": parts::commit(&commit).merge([said]),
                "output": output,
            });
            let message = parts::section("Message", &message, "");
            let text = format!("Commit {}, {}.\n{message}\n\n{content}", commit.id, commit.date);
            Reply::new(text, details.merge([particulars]))
        })
    }
}

fn describe(shown: &Shown) -> (String, Value) {
    match shown {
        Shown::Changes { base, diff, .. } => {
            let heading = base.map_or("Changes of this root commit".to_owned(), |base| {
                format!("Changes since {base}")
            });
            let details = json!({ "comparisonBase": base, "text": diff.text, "truncated": diff.is_truncated() });
            (parts::section(heading, diff, "; narrow it with path"), details)
        }
        Shown::File { path, entry, preview, .. } => {
            let heading = format!("File {}, mode {:06o}", shapes::quoted_path(path), entry.mode);
            let details =
                json!({ "path": path }).merge([parts::mode_and_blob(entry), parts::blob(preview)]);
            (parts::blob_section(heading, preview), details)
        }
    }
}
