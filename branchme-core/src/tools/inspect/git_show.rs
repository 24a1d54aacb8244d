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

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Details {
    Changes {
        #[serde(flatten)]
        header: Header,
        /// Null for a root commit.
        comparison_base: Option<ObjectId>,
        text: String,
        truncated: bool,
    },
    File {
        #[serde(flatten)]
        header: Header,
        path: String,
        #[serde(flatten)]
        entry: parts::ModeAndBlob,
        #[serde(flatten)]
        content: parts::Blob,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    action: &'static str,
    commit: Commit,
    output: Output,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Commit {
    #[serde(flatten)]
    summary: parts::Commit,
    message: String,
    message_truncated: bool,
}

pub(super) struct GitShowTool;

impl Tool for GitShowTool {
    const NAME: &'static str = "git_show";
    const DESCRIPTION: &'static str = "Show a commit's message with its changed paths (summary, the default), its patch, or the file at path as it has it.";
    const EFFECTS: &'static [Effect] = GitShow::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        parts::require_within("parent", arguments.parent, 1..=LAST_PARENT)?;
        let output = arguments.output.unwrap_or_default();
        let target = match (output, arguments.path, arguments.parent.and_then(NonZeroU8::new)) {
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
        let query = GitShow::new(arguments.r#ref.unwrap_or_else(Revision::head), target);
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.read(&repo, &query, |ShownCommit { commit, message, shown, .. }| {
            let header = Header {
                action: Self::NAME,
                commit: Commit {
                    summary: parts::commit(&commit),
                    message: message.text.clone(),
                    message_truncated: message.is_truncated(),
                },
                output,
            };
            let (content, details) = describe(header, &shown);
            let message = parts::section("Message", &message, "");
            let author = quoted(format_args!("{} <{}>", commit.author, commit.author_email));
            let text = format!(
                "Commit {}, {}, by {author}.\n{message}\n\n{content}",
                commit.id, commit.date
            );
            Reply::new(text, details)
        })
    }
}

fn describe(header: Header, shown: &Shown) -> (String, Details) {
    match shown {
        Shown::Changes { base, diff, .. } => {
            let heading = base.map_or("Changes of this root commit".to_owned(), |base| {
                format!("Changes since {base}")
            });
            let details = Details::Changes {
                header,
                comparison_base: *base,
                text: diff.text.clone(),
                truncated: diff.is_truncated(),
            };
            (parts::section(heading, diff, "; narrow it with path"), details)
        }
        Shown::File { path, entry, preview, .. } => {
            let heading = format!("File {}, mode {:06o}", shapes::quoted_path(path), entry.mode);
            let details = Details::File {
                header,
                path: path.to_string(),
                entry: parts::mode_and_blob(entry),
                content: parts::blob(preview),
            };
            (parts::blob_section(heading, preview), details)
        }
    }
}
