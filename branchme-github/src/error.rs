use std::time::Duration;

use serde_json::Value;

/// A result whose error is the client's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A URL, name or token can't be used. Nothing was sent.
    Invalid,
    /// The token is wrong or has expired.
    Unauthorized,
    /// The token lacks a permission.
    Forbidden,
    /// There is no such thing, or the token can't see it.
    NotFound,
    /// A rate limit lasts longer than the client may wait. It ends after about this long.
    RateLimited(Duration),
    /// GitHub understood the request and refused it.
    Rejected,
    /// No connection was made, so nothing was sent.
    Unreachable,
    /// No whole reply came in time.
    Timeout,
    /// The server failed, or the connection broke.
    Unavailable,
    /// The reply is too large, is not what GitHub sends, or points to another host.
    BadReply,
}

/// A failed request.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// Its kind.
    pub kind: ErrorKind,
    /// Its cause in words. It may quote GitHub, and is then untrusted text.
    pub message: String,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    /// Whether this was a write that may have taken effect.
    pub may_have_written: bool,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl std::fmt::Display) -> Self {
        Self { kind, message: message.to_string(), status: None, may_have_written: false }
    }

    pub(crate) fn bad_reply(what: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::BadReply, format_args!("GitHub's reply {what}"))
    }

    /// Notes that the failed write may have taken effect, unless the error proves that it did not.
    pub(crate) fn of_write(self) -> Self {
        let may_have_written =
            matches!(self.kind, ErrorKind::Timeout | ErrorKind::Unavailable | ErrorKind::BadReply);
        Self { may_have_written, ..self }
    }

    pub(crate) fn of_transport(error: reqwest::Error) -> Self {
        let kind = match &error {
            error if error.is_connect() => ErrorKind::Unreachable,
            error if error.is_timeout() => ErrorKind::Timeout,
            _ => ErrorKind::Unavailable,
        };
        let host = error.url().and_then(url::Url::host_str).unwrap_or("GitHub").to_owned();
        // The URL is dropped, because a log's URL carries a signature that grants access.
        let error = error.without_url();
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::new(kind, format_args!("the request to {host} failed: {cause}"))
    }
}

/// What an error's body says. It may be no JSON, and `errors` may hold strings or objects.
pub(crate) fn explain(body: &[u8]) -> String {
    let Ok(body) = serde_json::from_slice::<Value>(body) else {
        return "its page is not JSON".to_owned();
    };
    let particular = |error: &Value| match (
        error.as_str().or(error["message"].as_str()),
        error["field"].as_str(),
    ) {
        (Some(message), Some(field)) => format!("{field}: {message}"),
        (Some(message), None) => message.to_owned(),
        (None, field) => format!(
            "{} is {}",
            field.unwrap_or("a field"),
            error["code"].as_str().unwrap_or("wrong")
        ),
    };
    let particulars = body["errors"].as_array().into_iter().flatten().take(5).map(particular);
    body["message"]
        .as_str()
        .map(str::to_owned)
        .into_iter()
        .chain(particulars)
        .collect::<Vec<_>>()
        .join("; ")
}
