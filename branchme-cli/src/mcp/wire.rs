//! The catalog's tools and envelopes in MCP's terms.

use branchme_core::checkpoint::Agent;
use branchme_core::{Caller, Code, Effect, Envelope, ToolInfo};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

/// Whom results are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Results {
    /// A model. Some hosts would show it the envelope in place of the text, so there is none.
    Text,
    /// A program, which gets the envelope too, and its schema.
    Structured,
}

impl Results {
    pub(super) fn tool(self, info: ToolInfo) -> Tool {
        let effects = || info.effects.iter();
        let annotations = ToolAnnotations::new()
            .read_only(effects().all(|effect| matches!(effect, Effect::Read | Effect::Fetch)))
            .destructive(
                effects().any(|effect| matches!(effect, Effect::Destroy | Effect::Publish)),
            )
            .open_world(effects().any(|effect| matches!(effect, Effect::Fetch | Effect::Publish)));
        let description = Vec::from_iter([info.description].into_iter().chain(info.note)).join(" ");
        let mut tool = Tool::new(info.name, description, object(info.input_schema.clone()));
        if self == Self::Structured {
            tool.output_schema = Some(object(envelope_schema(&info)).into());
        }
        tool.with_annotations(annotations)
    }

    /// A refusal is a result, which the model gets to read. Only an unknown tool is the client's fault.
    pub(super) fn of(self, envelope: &Envelope) -> Result<CallToolResult, ErrorData> {
        if let Err(error) = envelope.as_result()
            && error.code() == Code::UnknownTool
        {
            return Err(ErrorData::invalid_params(
                error.message().to_owned(),
                Some(json!(envelope)),
            ));
        }
        let content = vec![ContentBlock::text(envelope.model_text())];
        let mut result = match envelope.exit_code() {
            0 => CallToolResult::success(content),
            _ => CallToolResult::error(content),
        };
        result.structured_content = (self == Self::Structured).then(|| json!(envelope));
        Ok(result)
    }
}

fn object(schema: Value) -> JsonObject {
    if let Value::Object(schema) = schema { schema } else { JsonObject::new() }
}

fn envelope_schema(info: &ToolInfo) -> Value {
    let text = json!({ "type": "string" });
    let error = json!({
        "type": "object",
        "properties": { "code": text, "state": text, "message": text, "hint": text, "facts": { "type": "object" } },
    });
    json!({
        "type": "object",
        "required": ["ok"],
        "properties": {
            "ok": { "type": "boolean" },
            "text": text,
            "details": info.details_schema(),
            "warnings": { "type": "array", "items": text },
            "operationId": text,
            "undo": { "enum": ["full", "partial", "none"] },
            "error": error,
        },
    })
}

/// Each host marks its calls in a way of its own.
pub(super) fn caller(meta: &JsonObject) -> Caller {
    let field = |key| meta.get(key).and_then(Value::as_str);
    match (field("sessionId"), field("threadId")) {
        (Some(session), Some(thread)) if field("callId").is_some() => {
            let subagent = Some(thread).filter(|thread| *thread != session);
            Caller::Followed(Agent::new(Some("codex"), Some(session), subagent))
        }
        _ if field("claudecode/toolUseId").is_some() => Caller::Addressing,
        _ => Caller::Unknown,
    }
}
