//! The user's confirmation, through elicitation.
//!
//! Up to protocol 2025-11-25 the server sends the client a request. Later ones answer the call
//! with the question, and the client calls again. The first call is then [`Parked`] and not
//! started over, so that the answer holds for exactly the plan that the user saw.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use branchme_core::{Answer, Preview, text};
use rmcp::model::{
    CallToolRequestParams, CancelledNotificationParam, ClientResult, ElicitRequest,
    ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema, InputRequest,
    InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;

use super::call::{Call, Question};
use super::lifecycle::Ticket;

/// How long the user has to answer.
const PATIENCE: Duration = Duration::from_secs(600);
const INPUT_KEY: &str = "confirm";

/// How a question gets to the user.
pub(super) enum Route {
    Nowhere,
    Request,
    RoundTrip,
}

impl Route {
    pub(super) fn of(context: &RequestContext<RoleServer>) -> Self {
        let offer = context.client_capabilities().and_then(|offered| offered.elicitation);
        // An offer that names no mode is one of forms.
        if !offer.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
            Self::Nowhere
        } else if context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) {
            Self::RoundTrip
        } else {
            Self::Request
        }
    }
}

/// Asks by a request. The client has offered to ask, so anything but a yes is a no.
pub(super) async fn ask(
    context: &RequestContext<RoleServer>,
    ticket: &Ticket,
    change: &Preview,
) -> Answer {
    let request = ServerRequest::ElicitRequest(elicitation(change));
    let sent = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options());
    let Ok(pending) = sent.await else { return Answer::No };
    let withdrawal = CancelledNotificationParam::new(Some(pending.id.clone()), None);
    tokio::select! {
        reply = pending.await_response() => return match reply {
            Ok(ClientResult::ElicitResult(reply)) => answer(&reply),
            _ => Answer::No,
        },
        () = context.ct.cancelled() => {}
        () = given_up(ticket) => {}
    }
    let peer = context.peer.clone();
    tokio::spawn(async move { peer.notify_cancelled(withdrawal).await });
    Answer::No
}

/// The calls that wait for their client to come back with an answer.
#[derive(Clone, Default)]
pub(super) struct Parked(Arc<Mutex<HashMap<String, Waiting>>>);

struct Waiting {
    request: CallToolRequestParams,
    call: Call,
    question: Question,
}

impl Parked {
    pub(super) fn park(
        &self,
        request: CallToolRequestParams,
        call: Call,
        question: Question,
        ticket: Ticket,
    ) -> InputRequiredResult {
        // Random, so that an answer meant for an earlier process fits no question of this one.
        let state = format!("{:016x}", RandomState::new().hash_one(Instant::now()));
        let input = InputRequest::Elicitation(elicitation(&question.change));
        self.calls().insert(state.clone(), Waiting { request, call, question });
        let (parked, expiring) = (self.clone(), state.clone());
        tokio::spawn(async move {
            given_up(&ticket).await;
            parked.calls().remove(&expiring);
        });
        InputRequiredResult::new(Some([(INPUT_KEY.into(), input)].into()), Some(state))
    }

    /// Hands the answer in `retry` to the call that `state` names.
    pub(super) fn resume(
        &self,
        state: &str,
        retry: &CallToolRequestParams,
    ) -> Result<Call, ErrorData> {
        let waiting = self.calls().remove(state).filter(|Waiting { request, .. }| {
            request.name == retry.name && request.arguments == retry.arguments
        });
        let Waiting { call, question, .. } = waiting.ok_or_else(|| {
            let why = "the question has expired or was about another call; call again afresh";
            ErrorData::invalid_params(why, None)
        })?;
        let reply = retry.input_responses.as_ref().and_then(|replies| replies.get(INPUT_KEY));
        let reply = reply.and_then(|reply| ElicitResult::deserialize(reply).ok());
        question.answer(reply.as_ref().map_or(Answer::No, answer));
        Ok(call)
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<String, Waiting>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn given_up(ticket: &Ticket) {
    let _ = tokio::time::timeout(PATIENCE, ticket.draining()).await;
}

/// A form without fields: to accept it is to say yes.
fn elicitation(change: &Preview) -> ElicitRequest {
    let mut message = format!("Allow BranchMe to {}?", change.summary);
    message.extend(change.warnings.iter().map(|warning| format!("\nWarning: {warning}")));
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: text::block(&message, text::SUMMARY_LIMIT),
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    })
}

fn answer(reply: &ElicitResult) -> Answer {
    if reply.action == ElicitationAction::Accept { Answer::Yes } else { Answer::No }
}
