use branchme_git::{Plan, Transaction, verify_that};
use branchme_github::PullRequest;

use super::hub::{Hub, github_write, plan_write, uncertain};
use crate::{Code, Error, Operation, Repo, Result, State, secrets, text};

const TITLE_LIMIT: usize = 512;
const BODY_LIMIT: usize = 60_000;

/// Changes the title, the body or the draft state of an open pull request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EditPullRequest {
    /// The pull request.
    pub number: u64,
    /// Its new title.
    pub title: Option<String>,
    /// Its new body; an empty one clears it.
    pub body: Option<String>,
    /// Whether it is to be a draft.
    pub is_draft: Option<bool>,
}

/// A pull request that has been read back with the requested changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The pull request.
    pub pull_request: PullRequest,
    /// Whether GitHub's reply was lost, and a later read showed that the edit had been made.
    pub was_reconciled: bool,
}

/// Refuses text that is too long for GitHub, or that would publish a secret or hide something.
pub(super) fn require_publishable(
    repo: &Repo,
    title: Option<&str>,
    body: Option<&str>,
) -> Result<()> {
    if title.is_some_and(|title| title.trim().is_empty()) {
        return Err(Error::invalid("the title is blank"));
    }
    // The zero-width joiners are allowed, because many emoji and Persian spelling need them.
    let fields = [
        ("title", title, TITLE_LIMIT, &['\u{200c}', '\u{200d}'][..]),
        ("body", body, BODY_LIMIT, &['\u{200c}', '\u{200d}', '\n', '\r', '\t']),
    ];
    for (name, value, limit, allowed) in fields {
        let Some(value) = value else { continue };
        if value.chars().nth(limit).is_some() {
            return Err(Error::invalid(format_args!(
                "the {name} is longer than {limit} characters"
            )));
        }
        if text::escape(value, allowed) != value {
            return Err(Error::invalid(format_args!("the {name} holds a control character")));
        }
        require_no_secret(repo, name, value)?;
    }
    Ok(())
}

/// Refuses to send GitHub a `value` with a secret in it. `name` says which field that is.
pub(super) fn require_no_secret(repo: &Repo, name: &str, value: &str) -> Result<()> {
    let has_own_token = repo.environment().hide_tokens(value) != value;
    let found = secrets::unpublishable(value).or(has_own_token.then_some("your GitHub token"));
    found.map_or(Ok(()), |kind| {
        Err(Error::invalid(format_args!("the {name} holds what looks like a secret: {kind}"))
            .with_hint("Take it out, or write a placeholder such as <token> in its place."))
    })
}

impl EditPullRequest {
    /// An edit of pull request `number` that changes nothing yet.
    pub fn new(number: u64) -> Self {
        Self { number, title: None, body: None, is_draft: None }
    }

    /// Whether the title and body are as requested. GitHub trims both, and may change line endings.
    fn has_text(&self, pull: &PullRequest) -> bool {
        let is_as = |wanted: &Option<String>, found: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.trim().lines().eq(found.trim().lines()))
        };
        is_as(&self.title, &pull.title)
            && is_as(&self.body, pull.body.as_deref().unwrap_or_default())
    }
}

impl Operation for EditPullRequest {
    github_write!("edit_pull_request", PullRequest => Edited);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let number = self.number;
        if self.title.is_none() && self.body.is_none() && self.is_draft.is_none() {
            return Err(Error::invalid("give a title, a body or draft"));
        }
        require_publishable(repo, self.title.as_deref(), self.body.as_deref())?;
        let hub = Hub::connect(repo)?;
        let before = hub.pull_request(number)?;
        if !before.is_open() {
            return Err(Error::new(
                Code::PullRequestMismatch,
                format_args!("#{number} is not open"),
            ));
        }
        Ok(plan_write(
            format!("edit pull request #{number} on {}", hub.repository()),
            (hub, before, None),
        ))
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, before, outcome): &mut Self::Work,
    ) -> Result<()> {
        let number = self.number;
        let edits_text = !self.has_text(before);
        let mut was_reconciled = false;
        if edits_text {
            let edit = hub.client.edit_pull_request(
                hub.repository(),
                number,
                self.title.as_deref().map(str::trim),
                self.body.as_deref(),
            );
            was_reconciled |= hub
                .write(edit, || Ok(Some(hub.reread(number)?).filter(|now| self.has_text(now))))?
                .1;
        }
        if let Some(is_draft) = self.is_draft.filter(|is_draft| *is_draft != before.draft) {
            let set = hub.write(hub.client.set_draft(&before.node_id, is_draft), || {
                Ok((hub.reread(number)?.draft == is_draft).then_some(()))
            });
            let after_the_text = |error: Error| match error.state() {
                State::Unchanged if edits_text => {
                    error.with_state(State::Partial).with_fact("textEdited", true)
                }
                _ => error,
            };
            was_reconciled |= set.map_err(after_the_text)?.1;
        }

        let now = hub.reread(number)?;
        let is_as_asked = self.has_text(&now) && now.draft == self.is_draft.unwrap_or(before.draft);
        let is_the_same = now.is_open()
            && now.head.sha == before.head.sha
            && now.base.branch == before.base.branch;
        verify_that(
            is_as_asked && is_the_same,
            format_args!("#{number} reads as asked, with the head and base that it had"),
        )
        .map_err(uncertain)?;
        *outcome = Some(Edited { pull_request: now, was_reconciled });
        Ok(())
    }
}
