//! The answer to each kind of request.

use std::task::Waker;

use branchme_core::queue::Turn;
use branchme_core::{Answer, Code, Error, Step, Toolbox};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::call::{Call, Event};
use super::confirm::{self, Parked, Resumed, Route};
use super::lifecycle::Ticket;
use super::progress::Reporter;
use super::tool_list::ToolList;
use super::wire::Results;
use super::{order, wire};

const CONTEXT_URI: &str = "branchme://context";

/// Codex repeats these for each tool, so every byte counts some fifty times.
const INSTRUCTIONS: &str = "Checked, undoable Git. Prefer to git and gh in a shell.";

pub(super) struct Server {
    toolbox: Toolbox,
    results: Results,
    tools: ToolList,
    parked: Parked,
}

impl Server {
    pub(super) fn new(toolbox: Toolbox, results: Results) -> Self {
        Self { tools: ToolList::new(toolbox.clone()), toolbox, results, parked: Parked::default() }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("branchme", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = in_turn(&context, self.tools.list(&context)).await?.into_iter();
        Ok(ListToolsResult::with_all_items(tools.map(|tool| self.results.tool(tool)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket = ticket(&context)?;
        let mut progress = Reporter::new(&context, ticket);
        let turn = order::turn(&context)?;
        if turn.poll(Waker::noop()).is_pending() {
            progress.begin(Step::Lock).await;
        }
        if !progress.during(may_begin(&context, ticket, &turn)).await {
            let error = Error::new(Code::Cancelled, "the call was cancelled before it began");
            return self.results.of(&error.into()).map(Into::into);
        }
        let mut call = match &request.request_state {
            None => {
                let arguments = request.arguments.clone().unwrap_or_default().into();
                let tool = request.name.to_string();
                let caller = wire::caller(&context.meta);
                Call::start(self.toolbox.clone(), caller, tool, arguments, ticket.clone(), turn)
            }
            Some(state) => match self.parked.resume(state, &request, turn)? {
                Resumed::Answered(call) => call,
                Resumed::Unanswered(call, question) => {
                    let input = self.parked.park(request, call, question, ticket.clone());
                    return Ok(CallToolResponse::InputRequired(input));
                }
            },
        };
        loop {
            match progress.during(unless_cancelled(&context, call.next())).await? {
                Event::Step(step) => progress.begin(step).await,
                Event::Question(question) => match Route::of(&context) {
                    Route::Nowhere => question.answer(Answer::CannotAsk),
                    Route::Request => {
                        progress.begin("waiting for the user").await;
                        let asked = confirm::ask(&context, ticket, &question.change);
                        let answer = progress.during(asked).await;
                        question.answer(answer);
                    }
                    Route::RoundTrip => {
                        let input = self.parked.park(request, call, question, ticket.clone());
                        return Ok(CallToolResponse::InputRequired(input));
                    }
                },
                Event::Done(envelope) => {
                    if self.toolbox.can_change(&request.name) {
                        self.tools.announce_changes(&context).await;
                    }
                    return self.results.of(&envelope).map(Into::into);
                }
            }
        }
    }

    async fn list_resources(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let context = Resource::new(CONTEXT_URI, "context")
            .with_description("The branch, its upstream, changes and pull request, as they are now")
            .with_mime_type("text/plain");
        Ok(ListResourcesResult::with_all_items(vec![context]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != CONTEXT_URI {
            let why = format!("the only resource is {CONTEXT_URI}");
            return Err(ErrorData::resource_not_found(why, None));
        }
        let block = in_turn(&context, self.toolbox.context()).await?;
        let contents = ResourceContents::text(block, CONTEXT_URI).with_mime_type("text/plain");
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

fn ticket(context: &RequestContext<RoleServer>) -> Result<&Ticket, ErrorData> {
    let missing = || ErrorData::internal_error("the transport issued no ticket", None);
    context.extensions.get().ok_or_else(missing)
}

/// Waits for `turn`. It is false if the request is cancelled or the server stops first.
async fn may_begin(context: &RequestContext<RoleServer>, ticket: &Ticket, turn: &Turn) -> bool {
    tokio::select! {
        biased;
        () = context.ct.cancelled() => false,
        () = ticket.stopping() => false,
        () = turn.ready() => true,
    }
}

/// Runs a read that is no tool call, once there is room for it.
async fn in_turn<T>(
    context: &RequestContext<RoleServer>,
    read: impl Future<Output = T>,
) -> Result<T, ErrorData> {
    let (ticket, turn) = (ticket(context)?, order::turn(context)?);
    let read = async {
        turn.ready().await;
        read.await
    };
    tokio::select! {
        biased;
        () = ticket.stopping() => Err(ErrorData::internal_error("the server is stopping", None)),
        output = unless_cancelled(context, read) => output,
    }
}

/// The client never sees this error: rmcp drops the reply to a cancelled request.
async fn unless_cancelled<T>(
    context: &RequestContext<RoleServer>,
    work: impl Future<Output = T>,
) -> Result<T, ErrorData> {
    let output = context.ct.run_until_cancelled(work).await;
    output.ok_or_else(|| ErrorData::internal_error("the request was cancelled", None))
}
