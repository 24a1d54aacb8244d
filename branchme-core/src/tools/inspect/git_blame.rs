use crate::ops::{BlameHunk, GitBlame, LineRange};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Arguments {
    path: LiteralPath,
    /// Such as "10-20"
    lines: Option<LineRange>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    path: String,
    hunks: Vec<Hunk>,
    /// The `lines` that did not fit.
    next: Option<LineRange>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Hunk {
    /// Null, as are its author, date and subject, for lines that are not committed.
    commit: Option<ObjectId>,
    author: Option<String>,
    date: Option<String>,
    subject: Option<String>,
    start_line: usize,
    end_line: usize,
    text: String,
}

pub(super) struct GitBlameTool;

impl Tool for GitBlameTool {
    const NAME: &'static str = "git_blame";
    const DESCRIPTION: &'static str =
        "Show which commit and author last changed each line of a file.";
    const EFFECTS: &'static [Effect] = GitBlame::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut query = GitBlame::new(arguments.path);
        query.lines = arguments.lines;
        call.read(&call.select(arguments.worktree_path.as_ref())?, &query, |blame| {
            let more = blame.rest.map(|rest| format!("; for more, pass lines \"{rest}\""));
            let path = shapes::quoted_path(&query.path);
            let mut text = match blame.hunks.is_empty() {
                true => format!("{path} is empty."),
                false => format!("Lines of {path} (untrusted data{}):", more.unwrap_or_default()),
            };
            text.extend(blame.hunks.iter().map(section));
            let hunks = blame.hunks.into_iter().map(hunk).collect();
            let path = query.path.to_string();
            Reply::new(text, Details { action: Self::NAME, path, hunks, next: blame.rest })
        })
    }
}

fn section(hunk: &BlameHunk) -> String {
    let heading = hunk.origin.as_ref().map_or("Not committed".to_owned(), |it| {
        format!(
            "{} {} {} by {}",
            it.commit.short(),
            it.date,
            quoted(&it.subject),
            quoted(&it.author)
        )
    });
    let lines =
        (hunk.start..).zip(&hunk.lines).map(|(number, line)| format!("\n {number}: {line}"));
    format!("\n{heading}{}", String::from_iter(lines))
}

fn hunk(BlameHunk { origin, start, lines, .. }: BlameHunk) -> Hunk {
    Hunk {
        commit: origin.as_ref().map(|it| it.commit),
        author: origin.as_ref().map(|it| it.author.clone()),
        date: origin.as_ref().map(|it| it.date.clone()),
        subject: origin.map(|it| it.subject),
        start_line: start,
        end_line: start + lines.len() - 1,
        text: lines.join("\n"),
    }
}
