use serde::Serialize;

use super::{Gathered, Subject};
use crate::{Code, Error, Host, Result, text};

/// A subject that the host's model wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drafted {
    /// The subject.
    pub subject: Subject,
    /// The one or two answers that it took.
    pub attempts: Vec<DraftAttempt>,
}

/// One answer of the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DraftAttempt {
    /// Why it was asked for.
    pub purpose: DraftPurpose,
    /// What it said, redacted and bounded.
    pub response: String,
    /// Why that is no subject.
    pub flaw: Option<String>,
}

/// Why the model is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DraftPurpose {
    /// For the first time.
    Draft,
    /// It said nothing.
    Retry,
    /// What it said is no subject.
    Repair,
}

impl Gathered {
    /// Has `host` draft a subject, and gives it one more chance after a bad answer.
    pub fn draft(&self, host: &dyn Host) -> Result<Drafted> {
        let (mut prompt, mut purpose) = (self.prompt.text.clone(), DraftPurpose::Draft);
        let mut attempts = Vec::new();
        loop {
            let answer = host.draft(&prompt).ok_or_else(|| {
                Error::new(Code::InvalidMessage, "there is no message, and no model to draft one")
            })?;
            let (parsed, response) =
                (Subject::reduce(&answer, self.style), text::block(&answer, text::VALUE_LIMIT));
            let flaw = parsed.as_ref().err().map(Error::to_string);
            attempts.push(DraftAttempt { purpose, response, flaw });
            match parsed {
                Ok(subject) => return Ok(Drafted { subject, attempts }),
                Err(flaw) if purpose != DraftPurpose::Draft => {
                    let message = format_args!("the model drafted twice, and {flaw}");
                    return Err(Error::new(Code::InvalidMessage, message));
                }
                Err(_) if answer.trim().is_empty() => purpose = DraftPurpose::Retry,
                Err(flaw) => {
                    let answer = text::quoted(&answer);
                    prompt = format!("You answered {answer}, but {flaw}. Try again.\n{prompt}");
                    purpose = DraftPurpose::Repair;
                }
            }
        }
    }
}
