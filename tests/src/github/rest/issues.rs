//! Labels, comments and replies.

use serde_json::{Value, json};

use super::{Reply, error, invalid, not_found, ok, required, shapes};
use crate::github::{Hub, VIEWER};
use crate::http::Response;

fn defined(hub: &Hub, name: &str) -> Option<String> {
    hub.labels.iter().find(|label| label.to_lowercase() == name.to_lowercase()).cloned()
}

pub(super) fn label(hub: &Hub, name: &str) -> Reply {
    ok(shapes::label(hub, &defined(hub, name).ok_or_else(not_found)?))
}

/// As on GitHub, a label that is unknown is created.
pub(super) fn add_labels(hub: &mut Hub, number: u64, input: &Value) -> Reply {
    let names = input["labels"].as_array().ok_or_else(|| error(422, "Invalid request."))?;
    for name in names.iter().filter_map(Value::as_str) {
        let label = defined(hub, name).unwrap_or_else(|| {
            hub.labels.push(name.into());
            name.into()
        });
        if !hub.pull(number).labels.contains(&label) {
            hub.pull(number).labels.push(label);
        }
    }
    hub.pull(number).updated = hub.next_id();
    ok(hub.pull(number).labels.clone().iter().map(|name| shapes::label(hub, name)).collect())
}

pub(super) fn comment(hub: &mut Hub, number: u64, input: &Value) -> Reply {
    let comment = hub.comment(VIEWER, required(input, "body")?);
    let pull = hub.pull(number);
    pull.updated = comment.id;
    pull.comments.push(comment.clone());
    let pull = pull.clone();
    Ok(Response::with_json(201, shapes::comment(hub, &pull, &comment)))
}

/// `to` must be the first comment of a thread.
pub(super) fn reply(hub: &mut Hub, number: u64, to: &str, input: &Value) -> Reply {
    let comment = hub.comment(VIEWER, required(input, "body")?);
    let pull = hub.pull(number);
    let thread = pull.threads.iter().position(|thread| thread.comments[0].id.to_string() == to);
    let thread = thread.ok_or_else(not_found)?;
    let mut own = pull.reviews.iter().filter(|review| review.comment.author == comment.author);
    if own.any(|review| review.state == "pending") {
        return Err(invalid(json!({
            "resource": "PullRequestReview",
            "code": "custom",
            "field": "user_id",
            "message": "user_id can only have one pending review per pull request",
        })));
    }
    pull.updated = comment.id;
    pull.threads[thread].comments.push(comment.clone());
    let pull = pull.clone();
    Ok(Response::with_json(201, shapes::reply(hub, &pull, &pull.threads[thread], &comment)))
}
