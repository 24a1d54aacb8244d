use crate::ops::{CommitChanges, Committed, DraftAttempt, GatherChanges, Gathered, Message};
use crate::session::Place;
use crate::{Fingerprint, LiteralPath, Receipt, Request, Result, Session};

/// Commits changes. Without a message, the [`Host`](crate::Host)'s model drafts a subject.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CommitWork {
    /// The message; `None` to have one drafted, or to keep that of the commit which is amended.
    pub message: Option<Message>,
    /// What the model should know when it drafts.
    pub steering: Option<String>,
    /// The files and folders to take; `None` for every change.
    pub paths: Option<Vec<LiteralPath>>,
    /// The fingerprint of the changes as the caller has seen them.
    pub expected: Option<Fingerprint>,
    /// Whether the user must agree, even if no file looks like a secret.
    pub confirm: bool,
    /// Whether to replace the last commit.
    pub amend: bool,
    /// Whether to commit the index as it is, and stage nothing.
    pub staged: bool,
    /// Whether to add the committer's `Signed-off-by` trailer.
    pub signoff: bool,
}

/// A commit that was made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommittedWork {
    /// The request, with its message.
    pub request: CommitChanges,
    /// The commit.
    pub committed: Committed,
    /// The model's answers, if it drafted the subject.
    pub attempts: Vec<DraftAttempt>,
}

impl CommitWork {
    /// Commits every change with `message`.
    pub fn new(message: Message) -> Self {
        Self { message: Some(message), ..Self::default() }
    }

    /// The query for what it would commit.
    pub fn gathering(&self) -> GatherChanges {
        let mut query = GatherChanges::new(self.paths.clone()).steered(self.steering.clone());
        query.staged = self.staged;
        query
    }

    /// The operation, unless a subject has yet to be drafted.
    pub(crate) fn as_given(&self) -> Option<CommitChanges> {
        (self.amend || self.message.is_some()).then(|| self.with_message(self.message.clone()))
    }

    fn with_message(&self, message: Option<Message>) -> CommitChanges {
        let mut request = CommitChanges::amend(message);
        (request.amend, request.staged, request.signoff) = (self.amend, self.staged, self.signoff);
        request.only(self.paths.clone()).expecting(self.expected).confirming(self.confirm)
    }

    /// Refuses what would be refused whatever the message says, before anyone writes one.
    pub fn check(&self, session: &Session) -> Result<()> {
        self.check_at(session, &session.place(None)?)
    }

    fn check_at(&self, session: &Session, place: &Place) -> Result<()> {
        session.preview_at(place, &self.with_message(Some("chore: preview".parse()?))).map(drop)
    }

    /// Has the host draft a subject for what was `found`, and ties the commit to those changes.
    pub(crate) fn draft(
        &self,
        session: &Session,
        place: &Place,
        found: &Gathered,
    ) -> Result<(CommitChanges, Vec<DraftAttempt>)> {
        self.check_at(session, place)?;
        let drafted = found.draft(&*session.toolbox.host)?;
        let request =
            self.with_message(Some(drafted.subject.into())).expecting(found.pending.fingerprint);
        Ok((request, drafted.attempts))
    }
}

impl Request for CommitWork {
    type Outcome = CommittedWork;

    fn run_in(&self, session: &Session) -> Result<Receipt<CommittedWork>> {
        let place = session.place(None)?;
        let (request, attempts) = match self.as_given() {
            Some(request) => (request, Vec::new()),
            None => self.draft(session, &place, &session.read_at(&place, &self.gathering())?)?,
        };
        let receipt = session.run_at(&place, &request)?;
        Ok(receipt.map(|committed| CommittedWork { request, committed, attempts }))
    }
}
