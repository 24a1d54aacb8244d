use crate::ops::{
    CommitChanges, Committed, DraftAttempt, GatherChanges, Gathered, Passage, PendingCommit,
    PendingFile,
};
use crate::tools::prelude::*;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    action: Option<Action>,
    message: Option<String>,
    steering_prompt: Option<String>,
    paths: Option<Vec<LiteralPath>>,
    amend: Option<bool>,
    staged: Option<bool>,
    signoff: Option<bool>,
    confirm: Option<bool>,
    expected_status: Option<Fingerprint>,
    worktree_path: Option<AbsolutePath>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Action {
    #[default]
    Gather,
    Commit,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: Action,
    repository_root: String,
    branch: Option<String>,
    status_porcelain: String,
    has_changes: bool,
    changed_files: Vec<ChangedFile>,
    changed_file_count: usize,
    /// The parts of the prompt that were cut.
    truncation: Vec<Truncation>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steering_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed: Option<Commit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<Prompt>,
    /// After a gather, what to pass as `expectedStatus`.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Fingerprint>,
    /// The model's attempts, if it drafted the subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    draft: Option<Vec<Attempt>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChangedFile {
    path: RepoPath,
    status: String,
    scope: Scope,
    sensitive: bool,
    generated: bool,
    binary: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    related_paths: Option<[RepoPath; 1]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    secret_content: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unreadable: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    altered: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scope {
    Staged,
    Unstaged,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Commit {
    commit: ObjectId,
    commit_hash: String,
    subject: String,
    stdout: String,
    stderr: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Prompt {
    user_prompt_bytes: usize,
    text_bytes: usize,
    truncation_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Truncation {
    label: String,
    original_bytes: usize,
    output_bytes: usize,
    original_lines: usize,
    output_lines: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Attempt {
    attempt: u8,
    purpose: ops::DraftPurpose,
    response: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation_error: Option<String>,
}

pub(super) struct CommitChangesTool;

impl Tool for CommitChangesTool {
    const NAME: &'static str = "commit_changes";
    const DESCRIPTION: &'static str = "gather (the default) shows what would be committed. commit stages all changes, or those under paths, and commits the whole message; staged takes just the index. confirm asks the user.";
    const EFFECTS: &'static [Effect] = effects![GatherChanges, CommitChanges];
    const REQUIRED_EFFECTS: &'static [Effect] = GatherChanges::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.select(arguments.worktree_path.as_ref())?;
        let mut work = ops::CommitWork {
            message: None,
            steering: arguments.steering_prompt.clone(),
            paths: arguments.paths.clone(),
            expected: arguments.expected_status,
            confirm: arguments.confirm == Some(true),
            amend: arguments.amend == Some(true),
            staged: arguments.staged == Some(true),
            signoff: arguments.signoff == Some(true),
        };
        let gather = work.gathering();
        if arguments.action.unwrap_or_default() == Action::Gather {
            return call.read(&repo, &gather, |found| arguments.gathered(&repo, &found));
        }
        work.message = arguments.message.as_deref().map(str::parse).transpose()?;
        if let Some(request) = work.as_given() {
            return call.change(&repo, &request, |done| arguments.committed(&repo, &done, None));
        }

        let found = call.answer(&repo, &gather)?;
        if found.pending.files.is_empty() && !work.staged {
            return Ok(arguments.gathered(&repo, &found).into());
        }
        let (request, attempts) = work.draft(call.session(), &repo, &found)?;
        call.change(&repo, &request, |done| {
            arguments.committed(&repo, &done, Some((&found, &attempts)))
        })
    }
}

impl Describe for CommitChanges {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        let arguments = Arguments {
            action: Some(Action::Commit),
            amend: Some(self.amend),
            ..Arguments::default()
        };
        arguments.committed(repo, done, None).into_json()
    }
}

impl Arguments {
    fn gathered(&self, repo: &Repo, found: &Gathered) -> Reply<Details> {
        let Gathered { pending, prompt, .. } = found;
        let text = match pending.files.is_empty() {
            true if self.amend == Some(true) => {
                "No file has changed. To reword the commit, call again with action \"commit\"."
                    .to_owned()
            }
            true => "There is nothing to commit.".to_owned(),
            false => format!(
                "Nothing is committed yet: call again with action \"commit\", a message, the same options and expectedStatus {}.\n{}",
                pending.fingerprint, prompt.text
            ),
        };
        let suspects = pending.paths_where(PendingFile::is_unsafe);
        let warning = (!suspects.is_empty()).then(|| {
            format!(
                "committing these needs the user's consent: {}",
                shapes::quoted_paths(&suspects)
            )
        });
        let warnings = Vec::from_iter(
            warning.into_iter().chain(pending.staging_warning(self.paths.is_some())),
        );
        let details = Details {
            status: Some(pending.fingerprint),
            warnings: warnings.clone(),
            ..self.details(repo, pending).with_prompt(found)
        };
        Reply::new(text, details).warning(warnings)
    }

    /// `draft` is what the model was shown and what it answered, if it drafted the subject.
    fn committed(
        &self,
        repo: &Repo,
        done: &Committed,
        draft: Option<(&Gathered, &[DraftAttempt])>,
    ) -> Reply<Details> {
        let (hash, subject) = (done.commit.short(), text::line(&done.subject, text::VALUE_LIMIT));
        let verb = if self.amend == Some(true) { "Amended as" } else { "Committed" };
        let text = format!("{verb} {hash}: {subject}");
        let mut details = self.details(repo, &done.changes);
        details.committed = Some(Commit {
            commit: done.commit,
            commit_hash: hash,
            subject,
            stdout: done.stdout.clone(),
            stderr: done.stderr.clone(),
        });
        if let Some((shown, attempts)) = draft {
            details = details.with_prompt(shown);
            details.draft = Some(attempts.iter().zip(1..).map(attempt).collect());
        }
        Reply::new(text, details)
    }

    fn details(&self, repo: &Repo, pending: &PendingCommit) -> Details {
        let detached = pending.head.commit.map(|commit| format!("HEAD:{}", commit.short()));
        let files = || pending.files.iter().take(shapes::LISTED_PATHS);
        let porcelain =
            files().map(|file| format!("{} {}", file.status.letters(), file.status.path));
        Details {
            action: self.action.unwrap_or_default(),
            repository_root: repo.location().to_string(),
            branch: pending.head.branch.as_ref().map(ToString::to_string).or(detached),
            status_porcelain: porcelain.collect::<Vec<_>>().join("\n"),
            has_changes: !pending.files.is_empty(),
            changed_files: files().map(changed_file).collect(),
            changed_file_count: pending.files.len(),
            truncation: Vec::new(),
            warnings: Vec::new(),
            steering_prompt: self.steering_prompt.clone(),
            committed: None,
            prompt: None,
            status: None,
            draft: None,
        }
    }
}

impl Details {
    fn with_prompt(self, Gathered { excerpts, prompt, .. }: &Gathered) -> Self {
        let cut = excerpts.iter().chain([prompt]).filter(|excerpt| excerpt.is_truncated);
        let truncation = Vec::from_iter(cut.map(truncation));
        let bytes = prompt.text.len();
        let prompt = Prompt {
            user_prompt_bytes: bytes,
            text_bytes: bytes,
            truncation_count: truncation.len(),
        };
        Self { prompt: Some(prompt), truncation, ..self }
    }
}

fn changed_file(file: &PendingFile) -> ChangedFile {
    let status = &file.status;
    ChangedFile {
        path: status.path.clone(),
        status: status.letters().trim().to_owned(),
        scope: if status.is_staged() { Scope::Staged } else { Scope::Unstaged },
        sensitive: file.has_secret_name || file.has_secret_content,
        generated: file.is_generated(),
        binary: file.is_binary,
        related_paths: status.original_path.clone().map(|path| [path]),
        secret_content: file.has_secret_content,
        unreadable: file.is_unreadable,
        altered: !status.path.is_exact(),
    }
}

fn truncation(excerpt: &Passage) -> Truncation {
    Truncation {
        label: excerpt.label.clone(),
        original_bytes: excerpt.original_bytes,
        output_bytes: excerpt.text.len(),
        original_lines: excerpt.original_lines,
        output_lines: excerpt.text.lines().count(),
    }
}

fn attempt((attempt, number): (&DraftAttempt, u8)) -> Attempt {
    Attempt {
        attempt: number,
        purpose: attempt.purpose,
        response: attempt.response.clone(),
        validation_error: attempt.flaw.clone(),
    }
}
