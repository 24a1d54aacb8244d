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

impl Tool for Arguments {
    const NAME: &'static str = "commit_changes";
    const DESCRIPTION: &'static str = "gather (the default) shows what would be committed. commit stages every change, or those under paths, and commits. message is one line: \"type(scope): summary\". confirm asks the user first. Never pushes.";
    const EFFECTS: &'static [Effect] = &[Effect::Read, Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.select(self.worktree_path.as_ref())?;
        let gather = GatherChanges::new(self.paths.clone()).steered(self.steering_prompt.clone());
        if self.action.unwrap_or_default() == Action::Gather {
            return call.read(&repo, &gather, |found| self.gathered(&repo, &found));
        }
        let request = |subject| {
            CommitChanges::new(subject)
                .only(self.paths.clone())
                .expecting(self.expected_status)
                .confirming(self.confirm == Some(true))
        };
        if let Some(message) = &self.message {
            let request = request(message.parse()?);
            return call.change(&repo, &request, |done| self.committed(&repo, &done, None));
        }

        let found = call.answer(&repo, &gather)?;
        if found.pending.files.is_empty() {
            return Ok(self.gathered(&repo, &found));
        }
        // No model is paid to word a commit that would be refused.
        call.rehearse(&repo, &request("chore: rehearse".parse()?))?;
        let drafted = found.draft(call.host())?;
        let attempts: Value = drafted.attempts.iter().zip(1..).map(attempt).collect();
        let more = drafting(&found).merge([json!({ "draft": attempts })]);
        let request = request(drafted.subject).expecting(found.pending.fingerprint);
        call.change(&repo, &request, |done| self.committed(&repo, &done, Some(more)))
    }
}

impl Describe for CommitChanges {
    fn describe(&self, repo: &Repo, done: &Self::Outcome) -> Reply {
        let arguments = Arguments { action: Some(Action::Commit), ..Arguments::default() };
        arguments.committed(repo, done, None)
    }
}

impl Arguments {
    fn gathered(&self, repo: &Repo, found: &Gathered) -> Reply {
        let Gathered { pending, prompt, .. } = found;
        let text = match pending.files.is_empty() {
            true => "There is nothing to commit.".to_owned(),
            false => format!(
                "Nothing is committed yet: call again with action \"commit\", a message, the same paths and expectedStatus {}.\n{}",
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
        let more = json!({ "status": pending.fingerprint, "warnings": warning.as_slice() });
        Reply::new(text, self.details(repo, pending).merge([drafting(found), more]))
            .warning(warning)
    }

    fn committed(&self, repo: &Repo, done: &Committed, more: Option<Value>) -> Reply {
        let (hash, subject) = (done.commit.short(), text::line(&done.subject, text::VALUE_LIMIT));
        let committed = json!({ "committed": {
            "commit": done.commit,
            "commitHash": hash,
            "subject": subject,
            "body": "",
            "stdout": done.stdout,
            "stderr": done.stderr,
        }});
        let details = self.details(repo, &done.changes).merge([committed]).merge(more);
        Reply::new(format!("Committed {hash}: {subject}"), details)
    }

    fn details(&self, repo: &Repo, pending: &PendingCommit) -> Value {
        let detached = pending.head.commit.map(|commit| format!("HEAD:{}", commit.short()));
        let files = || pending.files.iter().take(shapes::LISTED_PATHS);
        let porcelain =
            files().map(|file| format!("{} {}", file.status.letters(), file.status.path));
        json!({
            "action": self.action.unwrap_or_default(),
            "repositoryRoot": repo.location(),
            "branch": pending.head.branch.as_ref().map(ToString::to_string).or(detached),
            "statusPorcelain": porcelain.collect::<Vec<_>>().join("\n"),
            "hasChanges": !pending.files.is_empty(),
            "changedFiles": files().map(changed_file).collect::<Value>(),
            "changedFileCount": pending.files.len(),
            "truncation": [],
            "warnings": [],
        })
        .merge(self.steering_prompt.as_ref().map(|words| json!({ "steeringPrompt": words })))
    }
}

fn changed_file(file: &PendingFile) -> Value {
    let status = &file.status;
    json!({
        "path": status.path,
        "status": status.letters().trim(),
        "scope": if status.is_staged() { "staged" } else { "unstaged" },
        "sensitive": file.has_secret_name || file.has_secret_content,
        "generated": file.is_generated(),
        "binary": file.is_binary,
    })
    .merge(status.original_path.as_ref().map(|path| json!({ "relatedPaths": [path] })))
    .merge(file.has_secret_content.then(|| json!({ "secretContent": true })))
    .merge(file.is_unreadable.then(|| json!({ "unreadable": true })))
    .merge(shapes::altered(status.path.is_exact()))
}

fn drafting(Gathered { excerpts, prompt, .. }: &Gathered) -> Value {
    let cut = excerpts.iter().chain([prompt]).filter(|excerpt| excerpt.is_truncated);
    let truncation: Vec<_> = cut.map(truncation).collect();
    json!({
        "prompt": {
            "budgetProfile": "default",
            "maxBytes": Gathered::PROMPT_BYTES,
            "maxLines": Gathered::PROMPT_LINES,
            "systemPromptBytes": 0,
            "userPromptBytes": prompt.text.len(),
            "textBytes": prompt.text.len(),
            "truncationCount": truncation.len(),
        },
        "truncation": truncation,
    })
}

fn truncation(excerpt: &Passage) -> Value {
    json!({
        "label": excerpt.label,
        "truncated": true,
        "strategy": "head",
        "originalBytes": excerpt.original_bytes,
        "outputBytes": excerpt.text.len(),
        "originalLines": excerpt.original_lines,
        "outputLines": excerpt.text.lines().count(),
    })
}

fn attempt((attempt, number): (&DraftAttempt, u8)) -> Value {
    json!({ "attempt": number, "purpose": attempt.purpose, "response": attempt.response })
        .merge(attempt.flaw.as_ref().map(|flaw| json!({ "validationError": flaw })))
}
