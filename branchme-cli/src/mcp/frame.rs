//! From lines of bytes to messages, or to the errors that they are owed.

use std::io::{self, BufRead, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde_json::Value;

const MESSAGE_LIMIT: usize = 1 << 20;

/// What one line of input turned out to be.
pub(super) enum Frame {
    Message(Box<ClientJsonRpcMessage>),
    Refused(ErrorData, Option<RequestId>),
    /// What each element of an array is.
    Batch(Vec<Frame>),
    /// A blank line, or a faulty message of a kind that is never answered.
    Ignored,
}

#[derive(Deserialize)]
struct Identified {
    id: RequestId,
}

/// Reads a line, of which at most the limit is ever in memory. `None` is the end of input.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Frame>> {
    let mut line = Vec::new();
    if input.take(MESSAGE_LIMIT as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() > MESSAGE_LIMIT && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(invalid("the message is longer than 1 MiB", None)));
    }
    Ok(Some(parse(line.trim_ascii())))
}

fn parse(line: &[u8]) -> Frame {
    if line.is_empty() {
        return Frame::Ignored;
    }
    let json: Value = match serde_json::from_slice(line) {
        Ok(json) => json,
        Err(cause) => {
            let error = ErrorData::parse_error(format!("the message is not JSON: {cause}"), None);
            // Skipping a string asks less of it than reading it, so half an emoji hides no id.
            let id = serde_json::from_slice(line).ok().map(|Identified { id }| id);
            return Frame::Refused(error, id);
        }
    };
    match json {
        Value::Array(elements) if !elements.is_empty() => {
            Frame::Batch(elements.into_iter().map(classify).collect())
        }
        json => classify(json),
    }
}

fn classify(json: Value) -> Frame {
    let has = |key| json.get(key).is_some();
    let is_reply = !has("method") && (has("result") || has("error"));
    let is_notification = !has("id") && json["method"].is_string() && json["jsonrpc"] == "2.0";
    let id = json.get("id").and_then(|id| RequestId::deserialize(id).ok());
    if !json.is_object() {
        return invalid("a message is one JSON object", None);
    }
    match ClientJsonRpcMessage::deserialize(&json) {
        // A faulty request must not pass for something that needs no answer.
        Ok(message @ ClientJsonRpcMessage::Request(_)) => Frame::Message(message.into()),
        Ok(message) if is_reply || is_notification => Frame::Message(message.into()),
        Err(_) if is_reply || is_notification => Frame::Ignored,
        _ => invalid("the message is not a JSON-RPC 2.0 request", id),
    }
}

pub(super) fn invalid(why: &'static str, id: Option<RequestId>) -> Frame {
    Frame::Refused(ErrorData::invalid_request(why, None), id)
}
