//! Fills in what the caller left out of a new pull request.

use crate::{BranchName, ObjectId, Repo, Result, text};

const LISTED_COMMITS: usize = 20;
/// GitHub's limit for a title.
const SUBJECT_LIMIT: usize = 256;

/// The subjects of the newest commits that `head` has and `others` lack, newest first.
pub(super) fn subjects(repo: &Repo, others: &[ObjectId], head: ObjectId) -> Result<Vec<String>> {
    let list = repo.git([
        "rev-list",
        "--no-merges",
        "--no-commit-header",
        "--encoding=UTF-8",
        "--format=%s",
    ]);
    let printed = list
        .args([format!("--max-count={LISTED_COMMITS}"), head.to_string(), "--not".into()])
        .args(others.iter().map(ToString::to_string))
        .arg("--")
        .read_line_starts(64 << 10)?;
    let subjects = repo.environment().hide_tokens(&String::from_utf8_lossy(&printed));
    Ok(subjects
        .lines()
        .filter(|subject| !subject.trim().is_empty())
        .map(|subject| text::line(subject.trim(), SUBJECT_LIMIT))
        .collect())
}

/// The newest subject, or else the branch's last part as words.
pub(super) fn title(subjects: &[String], branch: &BranchName) -> String {
    subjects.first().cloned().unwrap_or_else(|| {
        let words = branch.as_str().rsplit('/').next().unwrap_or_default().replace(['-', '_'], " ");
        let mut letters = words.trim().chars();
        letters.next().map_or_else(
            || branch.to_string(),
            |first| first.to_uppercase().chain(letters).collect(),
        )
    })
}

pub(super) fn body(subjects: &[String]) -> String {
    if subjects.is_empty() {
        return String::new();
    }
    let bullets: String =
        subjects.iter().map(|subject| format!("- {}\n", escape_markdown(subject))).collect();
    format!("## Summary\n\n{bullets}\n_Drafted by BranchMe from the commits._")
}

fn escape_markdown(text: &str) -> String {
    text.chars()
        .flat_map(|c| "\\`*_[]<>#|~!@&".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
