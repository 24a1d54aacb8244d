use crate::ops::{CommitChanges, Committed, DraftAttempt, GatherChanges, Gathered, Subject};
use crate::session::Place;
use crate::{Fingerprint, LiteralPath, Receipt, Request, Result, Session};

/// Commits changes. Without a subject, the [`Host`](crate::Host)'s model drafts one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CommitWork {
    /// The subject; `None` to have one drafted.
    pub subject: Option<Subject>,
    /// What the model should know when it drafts.
    pub steering: Option<String>,
    /// The files and folders to take; `None` for every change.
    pub paths: Option<Vec<LiteralPath>>,
    /// The fingerprint of the changes as the caller has seen them.
    pub expected: Option<Fingerprint>,
    /// Whether the user must agree, even if no file looks like a secret.
    pub confirm: bool,
}

/// A commit that was made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommittedWork {
    /// The request, with its subject.
    pub request: CommitChanges,
    /// The commit.
    pub committed: Committed,
    /// The model's answers, if it drafted the subject.
    pub attempts: Vec<DraftAttempt>,
}

impl CommitWork {
    /// Commits every change as `subject`.
    pub fn new(subject: Subject) -> Self {
        Self { subject: Some(subject), ..Self::default() }
    }

    pub(crate) fn gathering(&self) -> GatherChanges {
        GatherChanges::new(self.paths.clone()).steered(self.steering.clone())
    }

    pub(crate) fn with_subject(&self, subject: Subject) -> CommitChanges {
        CommitChanges::new(subject)
            .only(self.paths.clone())
            .expecting(self.expected)
            .confirming(self.confirm)
    }

    /// Has the host draft a subject for what was `found`, and ties the commit to those changes.
    pub(crate) fn draft(
        &self,
        session: &Session,
        place: &Place,
        found: &Gathered,
    ) -> Result<(CommitChanges, Vec<DraftAttempt>)> {
        // No model is paid to word a commit that would be refused.
        session.preview_at(place, &self.with_subject("chore: preview".parse()?))?;
        let drafted = found.draft(&*session.toolbox.host)?;
        let request = self.with_subject(drafted.subject).expecting(found.pending.fingerprint);
        Ok((request, drafted.attempts))
    }
}

impl Request for CommitWork {
    type Outcome = CommittedWork;

    fn run_in(&self, session: &Session) -> Result<Receipt<CommittedWork>> {
        let place = session.place(None)?;
        let (request, attempts) = match self.subject.clone() {
            Some(subject) => (self.with_subject(subject), Vec::new()),
            None => self.draft(session, &place, &session.read_at(&place, &self.gathering())?)?,
        };
        let receipt = session.run_at(&place, &request)?;
        Ok(receipt.map(|committed| CommittedWork { request, committed, attempts }))
    }
}
