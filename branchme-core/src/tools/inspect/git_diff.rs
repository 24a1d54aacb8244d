use super::parts::{self, MOST_PATHS};
use crate::ops::{DiffFormat, DiffScope, Difference, GitDiff};
use crate::tools::prelude::*;

const MOST_CONTEXT: u8 = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Arguments {
    mode: Option<Mode>,
    base_ref: Option<Revision>,
    target_ref: Option<Revision>,
    merge_base: Option<bool>,
    output: Option<Output>,
    #[schemars(length(min = 1, max = MOST_PATHS))]
    paths: Option<Vec<LiteralPath>>,
    #[schemars(range(max = MOST_CONTEXT))]
    context_lines: Option<u8>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    #[default]
    Unstaged,
    Staged,
    Range,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Output {
    #[default]
    Patch,
    Stat,
    NameStatus,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    mode: Mode,
    output: Output,
    path_filters: Vec<String>,
    has_differences: bool,
    diff: String,
    truncated: bool,
    total_bytes: u64,
    total_lines: u64,
    /// Only for a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    base_head: ObjectId,
    target_head: ObjectId,
    diff_base_head: ObjectId,
}

pub(super) struct GitDiffTool;

impl Tool for GitDiffTool {
    const NAME: &'static str = "git_diff";
    const DESCRIPTION: &'static str = "Diff tracked files: unstaged (default), staged, or a range from baseRef (its merge base with mergeBase) to targetRef (default HEAD). Cut at 1000 lines or 32 KiB.";
    const EFFECTS: &'static [Effect] = GitDiff::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        parts::require_within("contextLines", arguments.context_lines, 0..=MOST_CONTEXT)?;
        let (mode, output) =
            (arguments.mode.unwrap_or_default(), arguments.output.unwrap_or_default());
        let mut query = GitDiff::new(
            match (mode, arguments.base_ref, arguments.target_ref, arguments.merge_base) {
                (Mode::Unstaged, None, None, None) => DiffScope::Unstaged,
                (Mode::Staged, None, None, None) => DiffScope::Staged,
                (Mode::Range, Some(base), target, merge_base) => DiffScope::Range {
                    base,
                    target: target.unwrap_or_else(Revision::head),
                    from_merge_base: merge_base.unwrap_or(false),
                },
                (Mode::Range, ..) => return Err(Error::invalid("mode \"range\" needs baseRef")),
                _ => {
                    return Err(Error::invalid(
                        "baseRef, targetRef and mergeBase need mode \"range\"",
                    ));
                }
            },
        );
        query.paths = parts::filters(arguments.paths)?;
        query.format = match (output, arguments.context_lines) {
            (Output::Patch, Some(context)) => DiffFormat::Patch { context },
            (Output::Patch, None) => DiffFormat::default(),
            (Output::Stat, _) => DiffFormat::Stat,
            (Output::NameStatus, _) => DiffFormat::NameStatus,
        };
        let repo = call.select(arguments.worktree_path.as_ref())?;
        call.read(&repo, &query, |Difference { comparison, diff, unmatched, .. }| {
            let heading = match (comparison, mode) {
                (Some(range), _) => format!("Diff from {} to {}", range.from, range.target),
                (None, Mode::Staged) => "Staged diff".to_owned(),
                (None, _) => "Unstaged diff of tracked files".to_owned(),
            };
            let filter = |path: &LiteralPath| {
                text::line(&repo.environment().hide_tokens(&path.to_string()), 128)
            };
            let details = Details {
                action: Self::NAME,
                repo_root: repo.location().to_string(),
                mode,
                output,
                path_filters: query.paths.iter().map(filter).collect(),
                has_differences: diff.total_bytes > 0,
                diff: diff.text.clone(),
                truncated: diff.is_truncated(),
                total_bytes: diff.total_bytes,
                total_lines: diff.total_lines,
                comparison: comparison.map(|range| Comparison {
                    base_head: range.base,
                    target_head: range.target,
                    diff_base_head: range.from,
                }),
            };
            let mut said = parts::section(heading, &diff, "; narrow it with paths");
            if !unmatched.is_empty() {
                let paths =
                    text::enumerate(unmatched.iter().map(filter).map(quoted), unmatched.len());
                said += &format!("\nUntracked or unknown, and so not compared: {paths}.");
            }
            Reply::new(said, details)
        })
    }
}
