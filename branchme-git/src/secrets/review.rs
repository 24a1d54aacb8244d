//! The files of one commit that need the user's consent, and how that is asked for.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Check, Content, ProvisionedFiles, Reason};
use crate::repo::{Status, StatusEntry};
use crate::{Code, Error, Fingerprint, ObjectId, Plan, Repo, RepoPath, Result, text};

const NAMED_IN_QUESTION: usize = 20;
const NAMED_IN_ERROR: usize = 5;
const NAMED_IN_FACTS: usize = 100;

/// What the check for secrets has found in a commit that is about to be made.
#[derive(Debug)]
pub struct Review {
    suspects: Vec<(RepoPath, Reason)>,
    /// Of the content that was checked, which is all that a yes covers.
    content: Fingerprint,
}

impl Review {
    pub(crate) fn new(suspects: Vec<(RepoPath, Reason)>, content: Fingerprint) -> Self {
        Self { suspects, content }
    }

    /// Checks a commit on `parents` of what is staged, with the unmerged files as they are on disk.
    /// It refuses a file that was provisioned.
    pub fn of_staged(repo: &Repo, status: &Status, parents: [Option<ObjectId>; 2]) -> Result<Self> {
        let is_committed = |entry: &&StatusEntry| entry.index != '.' && entry.submodule.is_none();
        let entries = Vec::from_iter(status.tracked_changes().filter(is_committed));
        let check = Check::new(repo, parents.into_iter().flatten(), &entries);
        let (root, index, provisioned) = (repo.root()?, repo.index()?, ProvisionedFiles::of(repo)?);
        let (mut suspects, mut new, mut hash) = (Vec::new(), Vec::new(), Sha256::new());
        for entry in entries {
            let path = &entry.path;
            let versions = check.versions(path)?;
            let staged = match index.get(path).and_then(|stages| stages.first()) {
                _ if entry.is_conflict() => match path.under(root).symlink_metadata() {
                    Ok(found) if !found.is_dir() => None,
                    _ => continue,
                },
                Some(staged) if !versions.contains(&staged.id) => Some(staged.id),
                _ => continue,
            };
            new.extend(versions.is_empty().then_some(path));
            hash.update(RepoPath::join_nul([path]));
            let content = Content::read(repo, path, staged, |piece| hash.update(piece))?;
            suspects.extend(check.judge(entry, content)?.map(|reason| (path.clone(), reason)));
        }
        provisioned.refuse(new)?;
        Ok(Self::new(suspects, Fingerprint::of_stream(hash)))
    }

    /// Has `plan` name the suspects, and go ahead only if the user agrees to them as they are.
    pub fn ask<W>(&self, plan: Plan<W>, hint: &str) -> Plan<W> {
        let Some(refusal) = self.refusal(hint) else { return plan };
        plan.and([format_args!("include what may be secret: {}", self.list(NAMED_IN_QUESTION))])
            .unless_confirmed(Some(refusal))
            .resting_on(self.content)
    }

    /// The error for a commit that has no consent. `hint` says how to do without the suspects.
    fn refusal(&self, hint: &str) -> Option<Error> {
        if self.suspects.is_empty() {
            return None;
        }
        let named = || self.suspects.iter().take(NAMED_IN_FACTS);
        let reasons = named().map(|(path, why)| json!({ "path": path, "reason": why.to_string() }));
        let list = self.list(NAMED_IN_ERROR);
        let message = format_args!("these may hold secrets, and need the user's consent: {list}");
        Some(
            Error::new(Code::UnsafeFiles, message)
                .with_hint(format_args!(
                    "{hint} If they are harmless, ask the user to name them in branchme.allowSecret."
                ))
                .with_fact("paths", Vec::from_iter(named().map(|(path, _)| path)))
                .with_fact("pathCount", self.suspects.len())
                .with_fact("reasons", reasons.collect::<Value>()),
        )
    }

    fn list(&self, most: usize) -> String {
        let named = self.suspects.iter().take(most).map(|(path, why)| format!("{path} ({why})"));
        text::enumerate(named, self.suspects.len())
    }
}
