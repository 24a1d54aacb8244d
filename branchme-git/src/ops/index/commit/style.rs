//! The form that a repository's commit subjects have.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::repo::records;
use crate::{Code, Error, Repo, Result};

pub(super) const TYPES: &str = "feat|fix|refactor|docs|test|chore|build|ci|perf|style|revert";
/// How the subjects begin that Git writes itself.
const GITS_OWN: [&str; 5] = ["fixup! ", "squash! ", "amend! ", "Revert ", "Reapply "];

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    let form = format!(r"^(?:{TYPES})(?:\([^()]+\))?!?: +[^ ]");
    Regex::new(&form).expect("the pattern is constant and tested")
});

/// What a commit's subject must look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommitStyle {
    /// `type(scope)!: summary` with no final period, or a subject such as `fixup! …`.
    Conventional,
    /// Anything.
    Free,
}

impl CommitStyle {
    /// The style that `branchme.commitStyle` sets, or else that of most of the last 50 subjects.
    pub fn of(repo: &Repo) -> Result<Self> {
        if let Some(set) = repo.settings()?.commit_style {
            return Ok(set);
        }
        let Some(mut subjects) = recent_subjects(repo, 50)? else { return Ok(Self::Conventional) };
        subjects.retain(|subject| !is_gits_own(subject));
        let conventional = subjects.iter().filter(|subject| has_form(subject)).count();
        Ok(if conventional * 2 > subjects.len() { Self::Conventional } else { Self::Free })
    }

    /// Refuses a `subject` that doesn't suit `repo`.
    pub(super) fn require(repo: &Repo, subject: &str) -> Result<()> {
        // A conventional subject suits every style, so the history need not be read for it.
        match conventional_flaw(subject) {
            Some(flaw) if !is_gits_own(subject) && Self::of(repo)? == Self::Conventional => {
                let message = format_args!(
                    "this repository takes Conventional Commits, and the subject {flaw}"
                );
                Err(Error::new(Code::InvalidMessage, message))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn has_form(subject: &str) -> bool {
    FORM.is_match(subject)
}

fn is_gits_own(subject: &str) -> bool {
    GITS_OWN.iter().any(|start| subject.starts_with(start))
}

/// Completes "the subject …", unless it is a Conventional Commit's.
pub(super) fn conventional_flaw(subject: &str) -> Option<String> {
    match has_form(subject) {
        true => subject.ends_with('.').then(|| "ends in a period".to_owned()),
        false => Some(format!("is not \"type(scope): summary\" with a type of {TYPES}")),
    }
}

/// The start of the newest subjects, merges aside; `None` before the repository's first commit.
pub(super) fn recent_subjects(repo: &Repo, count: usize) -> Result<Option<Vec<String>>> {
    let tip = match repo.head()?.commit {
        None => repo.lineage()?.trunk().map(|trunk| trunk.tip),
        head => head,
    };
    let Some(tip) = tip else { return Ok(None) };
    let list = repo.git(["rev-list", "--no-merges", "--no-commit-header", "--encoding=UTF-8"]);
    let list = list.args(["--format=%s", &format!("--max-count={count}"), &tip.to_string(), "--"]);
    let printed = list.read_line_starts(1024)?;
    Ok(Some(records(&printed, b'\n').map(|line| line.to_str_lossy().into_owned()).collect()))
}
