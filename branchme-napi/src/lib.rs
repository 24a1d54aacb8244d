//! The native half of the npm package `branchme`.
//!
//! JSON text crosses the boundary in both directions, and `lib/native.ts` gives it its types.
//! Promises, signals and the user's callbacks stay on the JavaScript side.

mod job;
mod options;
mod request;

use branchme_core::queue::Queue;
use branchme_core::{Code, Effect, Toolbox, Toolset};
use napi_derive::napi;
use serde::de::DeserializeOwned;
use serde_json::json;

pub use job::{Job, Listener};

use options::Options;
use request::Request;

/// A [`Toolbox`] that JavaScript holds.
#[napi]
pub struct NativeToolbox {
    toolbox: Toolbox,
    queue: Queue,
}

#[napi]
impl NativeToolbox {
    /// Checks the options, and touches no repository.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> napi::Result<Self> {
        Ok(Self { toolbox: parse::<Options>(&options)?.into(), queue: Queue::default() })
    }

    /// Begins `request` in its turn, on a thread of its own, which reports to `listener`.
    /// One that is cancelled already must not get ahead of [`Job::cancel`], hence the flag.
    /// A nested one comes from a running call's callback, so it must not wait for that call.
    #[napi(catch_unwind)]
    pub fn start(
        &self,
        request: String,
        is_cancelled: bool,
        is_nested: bool,
        listener: Listener,
    ) -> napi::Result<Job> {
        let request: Request = parse(&request)?;
        let turn = (!is_nested).then(|| self.queue.join(request.lane(&self.toolbox)));
        Ok(Job::start(self.toolbox.clone(), request, turn, is_cancelled, listener))
    }
}

/// Every tool, and the words from which the TypeScript types are generated.
#[napi(catch_unwind)]
pub fn describe() -> String {
    json!({
        "tools": branchme_core::catalog(),
        "effects": Effect::ALL,
        "toolsets": Toolset::ALL,
        "codes": Code::ALL,
    })
    .to_string()
}

/// The schema of each tool's `details`. It is apart from [`describe`], which runs at start-up.
#[napi(catch_unwind)]
pub fn describe_details() -> String {
    let tools = branchme_core::catalog();
    serde_json::Value::from_iter(tools.iter().map(|tool| (tool.name, tool.details_schema())))
        .to_string()
}

fn parse<T: DeserializeOwned>(json: &str) -> napi::Result<T> {
    // By way of a value, so that no message points into text that the caller never saw.
    serde_json::from_str(json)
        .and_then(serde_json::from_value)
        .map_err(|error| napi::Error::new(napi::Status::InvalidArg, error.to_string()))
}
