//! The result of a call by name. All text leaves through here, and is made safe here.

use branchme_git::journal::{OperationId, Undoable};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Code, Error, Preview, Receipt, Result, State, text};

/// The keys of `details` that hold content, such as a diff. Their tool has bounded it, and it keeps
/// its line breaks. Any other string becomes one bounded line.
const CONTENT_KEYS: &[&str] = &[
    "body",
    "cause",
    "diff",
    "logTail",
    "message",
    "output",
    "reason",
    "statusPorcelain",
    "stderr",
    "stdout",
    "targetFailure",
    "text",
];

/// What a tool answers when it succeeds.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reply<D = Value> {
    /// A short account for the model.
    pub text: String,
    /// The same for programs.
    pub details: D,
    /// What the caller should know.
    pub warnings: Vec<String>,
    /// The journal entry of a change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<OperationId>,
    /// How much of a change an undo takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undoable>,
    /// The state that a call of several steps left behind, if it could not finish them all.
    #[serde(skip)]
    pub shortfall: Option<State>,
    /// A line for the model that names the worktree and the branch on which the call acted.
    #[serde(skip)]
    pub place: Option<String>,
}

impl<D> Reply<D> {
    /// A reply with no warnings and no journal entry.
    pub fn new(text: impl Into<String>, details: D) -> Self {
        Self {
            text: text.into(),
            details,
            warnings: Vec::new(),
            operation_id: None,
            undo: None,
            shortfall: None,
            place: None,
        }
    }

    /// The same reply with other `details`.
    pub fn map<E>(self, convert: impl FnOnce(D) -> E) -> Reply<E> {
        let Self { text, details, warnings, operation_id, undo, shortfall, place } = self;
        Reply { text, details: convert(details), warnings, operation_id, undo, shortfall, place }
    }

    /// The same reply with its `details` as JSON. Those that JSON can't hold become null, with a
    /// warning, since the call itself has succeeded.
    pub fn into_json(self) -> Reply
    where
        D: Serialize,
    {
        match serde_json::to_value(&self.details) {
            Ok(json) => self.map(|_| json),
            Err(cause) => {
                self.map(|_| Value::Null).warning([format!("the details are no JSON: {cause}")])
            }
        }
    }

    /// Adds warnings.
    #[must_use]
    pub fn warning(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub(crate) fn of_receipt<T>(receipt: Receipt<T>, describe: impl FnOnce(T) -> Self) -> Self {
        let reply = describe(receipt.outcome).warning(receipt.warnings);
        let undo = receipt.operation_id.is_some().then_some(receipt.undo);
        Self { operation_id: receipt.operation_id, undo, ..reply }
    }

    /// Adds the warnings and the journal entry of `receipt`.
    pub(crate) fn with_receipt<T>(self, receipt: &Receipt<T>) -> Self {
        let undo = receipt.operation_id.is_some().then_some(receipt.undo);
        Self { operation_id: receipt.operation_id.clone(), undo, ..self }
            .warning(receipt.warnings.clone())
    }
}

impl Reply {
    pub(crate) fn of_preview(preview: Preview) -> Self {
        let details = json!({ "action": preview.tool, "dryRun": true, "plan": preview.summary, "effects": preview.effects });
        Self::new(format!("Dry run, nothing changed. Would {}.", preview.summary), details)
            .warning(preview.warnings)
    }
}

/// A [`Reply`] or an [`Error`]. It serialises to `{"ok": true, "text", …}` or `{"ok": false, "error"}`.
#[derive(Clone, Debug)]
pub struct Envelope(Result<Reply>);

impl Envelope {
    /// Redacts, escapes and bounds every string. `hide` removes the secrets that have no known shape.
    pub(crate) fn seal(result: Result<Reply>, hide: impl Fn(&str) -> String) -> Self {
        let clean = |text: &str| text::block(&hide(text), usize::MAX);
        Self(match result {
            Ok(mut reply) => {
                reply.text = clean(&reply.text);
                let lines = reply.warnings.iter_mut().chain(&mut reply.place);
                lines.for_each(|line| *line = clean(line));
                sanitise(&mut reply.details, false, &hide);
                Ok(reply)
            }
            Err(error) => {
                let sealed = Error::new(error.code(), hide(error.message()))
                    .with_state(error.state())
                    .with_hint(hide(&crate::hints::of(&error)));
                Err(error.facts().clone().into_iter().fold(sealed, |sealed, (key, mut fact)| {
                    sanitise(&mut fact, false, &hide);
                    sealed.with_fact(&key, fact)
                }))
            }
        })
    }

    /// The reply or the error.
    pub fn as_result(&self) -> Result<&Reply, &Error> {
        self.0.as_ref()
    }

    /// The reply or the error.
    pub fn into_result(self) -> Result<Reply> {
        self.0
    }

    /// All that a model should be told: the text and warnings, or the error and the next step.
    pub fn model_text(&self) -> String {
        match &self.0 {
            Ok(reply) => {
                let warnings = reply.warnings.iter().map(|warning| format!("Warning: {warning}"));
                let undoable =
                    reply.operation_id.as_ref().filter(|_| reply.undo != Some(Undoable::None));
                let id = undoable.map(|id| format!("operationId: {id}"));
                [reply.text.clone()]
                    .into_iter()
                    .chain(reply.place.clone())
                    .chain(warnings)
                    .chain(id)
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            Err(error) => {
                let state = match error.state() {
                    State::Unchanged => "nothing changed",
                    State::Partial => "partly done",
                    _ => "outcome uncertain",
                };
                // The model sees no facts, so those that the hint refers to go in its place.
                let hint =
                    error.facts().iter().fold(error.hint().to_owned(), |hint, (key, fact)| {
                        hint.replace(&format!("facts.{key}"), &format!("{key} {fact}"))
                    });
                format!("{} ({state}): {}\nNext: {hint}", error.code(), error.message())
            }
        }
    }

    /// 0 done, 1 refused or failed with nothing changed, 2 bad arguments, 3 partial or uncertain.
    pub fn exit_code(&self) -> u8 {
        match &self.0 {
            Ok(reply) => {
                reply.shortfall.map_or(0, |state| if state == State::Unchanged { 1 } else { 3 })
            }
            Err(error) if error.state() != State::Unchanged => 3,
            Err(error) if matches!(error.code(), Code::InvalidArguments | Code::UnknownTool) => 2,
            Err(_) => 1,
        }
    }
}

fn sanitise(value: &mut Value, is_content: bool, hide: &dyn Fn(&str) -> String) {
    match value {
        Value::String(found) if is_content => *found = text::block(&hide(found), usize::MAX),
        Value::String(found) => *found = text::line(&hide(found), text::PATH_LIMIT),
        Value::Array(items) => items.iter_mut().for_each(|item| sanitise(item, is_content, hide)),
        Value::Object(members) => {
            // An embedder's map may have data for keys.
            if members.keys().any(|key| !key.bytes().all(|byte| byte.is_ascii_alphabetic())) {
                let entries = std::mem::take(members).into_iter();
                members.extend(
                    entries.map(|(key, it)| (text::line(&hide(&key), text::PATH_LIMIT), it)),
                );
            }
            members.iter_mut().for_each(|(key, member)| {
                sanitise(member, CONTENT_KEYS.contains(&key.as_str()), hide);
            });
        }
        _ => {}
    }
}

impl From<Reply> for Envelope {
    fn from(reply: Reply) -> Self {
        Self::seal(Ok(reply), str::to_owned)
    }
}

impl From<Error> for Envelope {
    fn from(error: Error) -> Self {
        Self::seal(Err(error), str::to_owned)
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            ok: bool,
            #[serde(flatten)]
            reply: Option<&'a Reply>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a Error>,
        }

        Wire { ok: self.0.is_ok(), reply: self.0.as_ref().ok(), error: self.0.as_ref().err() }
            .serialize(to)
    }
}
