//! The catalog's tools and envelopes in MCP's terms.

use branchme_core::{Code, Effect, Envelope, ToolInfo};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};

pub(super) fn tool(info: ToolInfo) -> Tool {
    let effects = || info.effects.iter();
    let annotations = ToolAnnotations::new()
        .read_only(effects().all(|effect| matches!(effect, Effect::Read | Effect::Fetch)))
        .destructive(effects().any(|effect| matches!(effect, Effect::Destroy | Effect::Publish)))
        .open_world(effects().any(|effect| matches!(effect, Effect::Fetch | Effect::Publish)));
    let schema = info.input_schema.as_object().cloned().unwrap_or_default();
    Tool::new(info.name, info.description, schema).with_annotations(annotations)
}

/// A refusal is a result, which the model gets to read. Only an unknown tool is the client's fault.
pub(super) fn result(envelope: &Envelope) -> Result<CallToolResult, ErrorData> {
    let json = serde_json::to_value(envelope)
        .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?;
    if let Err(error) = envelope.as_result()
        && error.code() == Code::UnknownTool
    {
        return Err(ErrorData::invalid_params(error.message().to_owned(), Some(json)));
    }
    let content = vec![ContentBlock::text(envelope.model_text())];
    let mut result = match envelope.exit_code() {
        0 => CallToolResult::success(content),
        _ => CallToolResult::error(content),
    };
    result.structured_content = Some(json);
    Ok(result)
}
