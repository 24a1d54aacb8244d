mod code;
mod next_step;

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

pub use code::Code;
pub use next_step::NextStep;

use crate::text;

/// A result whose error is ours.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a failed call left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// Nothing changed.
    Unchanged,
    /// Something changed; the facts say what.
    Partial,
    /// The result could not be established. Inspect before going on.
    Uncertain,
}

/// A refusal or failure: a stable code, what it left behind, and the next step.
///
/// It serialises to the `error` member of the envelope.
#[derive(Clone, Debug, Serialize)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug, Serialize)]
struct Inner {
    code: Code,
    state: State,
    message: String,
    /// The words for `next_steps`.
    hint: String,
    #[serde(skip)]
    next_steps: Vec<NextStep>,
    facts: Map<String, Value>,
    #[serde(skip)]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

const PATHS_IN_MESSAGE: usize = 5;
const PATHS_IN_FACTS: usize = 100;

impl Error {
    /// An error that changed nothing, with the code's usual hint.
    pub fn new(code: Code, message: impl Display) -> Self {
        Self(Box::new(Inner {
            code,
            state: State::Unchanged,
            message: text::block(&message.to_string(), text::SUMMARY_LIMIT),
            hint: code.hint().to_owned(),
            next_steps: vec![NextStep::Usual(code)],
            facts: Map::new(),
            source: None,
        }))
    }

    /// An error about some paths: a few in the message, more in `facts.paths`.
    pub fn about_paths<P: Display>(
        code: Code,
        message: impl Display,
        paths: impl IntoIterator<Item = P>,
    ) -> Self {
        let mut paths = paths.into_iter();
        let named: Vec<String> =
            paths.by_ref().take(PATHS_IN_FACTS).map(|path| path.to_string()).collect();
        let total = named.len() + paths.count();
        let list = text::enumerate(named.iter().take(PATHS_IN_MESSAGE), total);
        Self::new(code, format_args!("{message}: {list}"))
            .with_fact("paths", named)
            .with_fact("pathCount", total)
    }

    /// Shorthand for [`Code::InvalidArguments`].
    pub fn invalid(message: impl Display) -> Self {
        Self::new(Code::InvalidArguments, message)
    }

    /// Replaces the next step with one in words.
    #[must_use]
    pub fn with_hint(self, hint: impl Display) -> Self {
        let words = text::block(&hint.to_string(), text::SUMMARY_LIMIT);
        self.with_next_step(NextStep::Words(words))
    }

    /// Replaces the next step.
    #[must_use]
    pub fn with_next_step(mut self, step: NextStep) -> Self {
        self.0.next_steps.clear();
        self.or_next_step(step)
    }

    /// Adds another step that the caller may take.
    #[must_use]
    pub fn or_next_step(mut self, step: NextStep) -> Self {
        self.0.next_steps.push(step);
        self.0.hint = self.join_steps(NextStep::to_string);
        self
    }

    /// Replaces the next steps with what `word` says for each.
    #[must_use]
    pub fn word_hint(self, word: impl Fn(&NextStep) -> String) -> Self {
        let hint = self.join_steps(word);
        self.with_hint(hint)
    }

    fn join_steps(&self, word: impl Fn(&NextStep) -> String) -> String {
        let words = Vec::from_iter(self.0.next_steps.iter().map(word));
        text::block(&words.join(" "), text::SUMMARY_LIMIT)
    }

    /// Adds a machine-readable fact.
    #[must_use]
    pub fn with_fact(mut self, key: &str, value: impl Serialize) -> Self {
        self.0.facts.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Says what the call left behind.
    #[must_use]
    pub fn with_state(mut self, state: State) -> Self {
        self.0.state = state;
        self
    }

    /// Keeps the error that caused this one, for [`source`](std::error::Error::source). The
    /// message should name the cause too, since the JSON form has no source.
    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// Gives the error another code and message, and that code's usual hint if the code differs.
    #[must_use]
    pub(crate) fn reworded(mut self, code: Code, message: impl Display) -> Self {
        if code != self.0.code {
            self.0.code = code;
            self = self.with_next_step(NextStep::Usual(code));
        }
        self.0.message = text::block(&message.to_string(), text::SUMMARY_LIMIT);
        self
    }

    /// Passes the message, the hint and every string in the facts through `edit`. The source
    /// stays as it is. The hint is plain words afterwards, so call [`Self::word_hint`] first.
    #[must_use]
    pub fn map_text(mut self, edit: impl Fn(&str) -> String) -> Self {
        self.0.message = text::block(&edit(&self.0.message), text::SUMMARY_LIMIT);
        self.0.facts.values_mut().for_each(|fact| map_strings(fact, &edit));
        let hint = edit(&self.0.hint);
        self.with_hint(hint)
    }

    /// The stable cause.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What the call left behind.
    pub fn state(&self) -> State {
        self.0.state
    }

    /// The cause in words, redacted and bounded.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The next step in words. It names tools once the error has come through a toolbox.
    pub fn hint(&self) -> &str {
        &self.0.hint
    }

    /// The particulars, such as `branch`, `worktreePath`, `paths` or `operationId`.
    pub fn facts(&self) -> &Map<String, Value> {
        &self.0.facts
    }
}

fn map_strings(value: &mut Value, edit: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| map_strings(item, edit)),
        Value::Object(members) => members.values_mut().for_each(|it| map_strings(it, edit)),
        _ => {}
    }
}

/// Names the file in an I/O error.
pub trait IoContext<T> {
    /// Turns the error into "can't `verb` `path`: cause", and keeps it as the source.
    fn doing(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn doing(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            let (path, cause) = (path.as_ref().display(), cause.into());
            Error::new(Code::Io, format_args!("can't {verb} {path}: {cause}")).with_source(cause)
        })
    }
}

/// Fails with [`Code::VerificationFailed`] unless a change had the `expected` result.
pub fn verify_that(holds: bool, expected: impl Display) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::new(
        Code::VerificationFailed,
        format_args!("the change ran, but it is not true that {expected}"),
    ))
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use serde_json::json;

    use super::*;

    #[test]
    fn edited_text_keeps_its_source_and_the_json_has_none() {
        let failed: io::Result<()> = Err(io::ErrorKind::NotFound.into());
        let error = failed.doing("read", "abc").unwrap_err().with_hint("Find abc.");
        let error = error.with_fact("found", json!([{ "path": "abc" }, 1]));
        let error = error.map_text(|text| text.replace("abc", "xyz")).clone();

        let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(source.kind(), io::ErrorKind::NotFound);
        let expected = json!({
            "code": "io_error",
            "state": "unchanged",
            "message": format!("can't read xyz: {source}"),
            "hint": "Find xyz.",
            "facts": { "found": [{ "path": "xyz" }, 1] },
        });
        assert_eq!(json!(error), expected);
    }
}
