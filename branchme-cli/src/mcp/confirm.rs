//! The user's confirmation, through elicitation.
//!
//! Up to protocol 2025-11-25 the server sends the client a request. Later ones answer the call
//! with the question, and the client calls again. The first call is then [`Parked`] and not
//! started over, so that the answer holds for exactly the plan that the user saw.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use branchme_core::queue::Turn;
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
/// The form's one field.
const FIELD: &str = "allow";

pub(super) const NO_ANSWER: Answer =
    Answer::Unanswered("the client gave no answer to the question");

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

/// Asks by a request. The client has offered to ask, so anything but a yes refuses the change.
pub(super) async fn ask(
    context: &RequestContext<RoleServer>,
    ticket: &Ticket,
    change: &Preview,
) -> Answer {
    let request = ServerRequest::ElicitRequest(elicitation(change));
    let sent = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options());
    let Ok(pending) = sent.await else { return NO_ANSWER };
    let withdrawal = CancelledNotificationParam::new(Some(pending.id.clone()), None);
    tokio::select! {
        reply = pending.await_response() => return match reply {
            Ok(ClientResult::ElicitResult(reply)) => answer(&reply),
            _ => NO_ANSWER,
        },
        () = context.ct.cancelled() => {}
        () = given_up(ticket) => {}
    }
    let peer = context.peer.clone();
    tokio::spawn(async move { peer.notify_cancelled(withdrawal).await });
    Answer::Unanswered("no answer came before the question expired or the client left")
}

/// The calls that wait for their client to come back with an answer.
#[derive(Clone, Default)]
pub(super) struct Parked(Arc<Mutex<HashMap<String, Waiting>>>);

struct Waiting {
    request: CallToolRequestParams,
    call: Call,
    question: Question,
}

/// What a client's second call leads to.
pub(super) enum Resumed {
    Answered(Call),
    /// It came without the answer, so the protocol has us ask again.
    Unanswered(Call, Question),
}

impl Parked {
    /// The call gives up its turn, since the client has a result and may never come back.
    pub(super) fn park(
        &self,
        request: CallToolRequestParams,
        call: Call,
        mut question: Question,
        ticket: Ticket,
    ) -> InputRequiredResult {
        question.turn = None;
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
        turn: Turn,
    ) -> Result<Resumed, ErrorData> {
        let waiting = self.calls().remove(state).filter(|Waiting { request, .. }| {
            request.name == retry.name && request.arguments == retry.arguments
        });
        let Waiting { call, mut question, .. } = waiting.ok_or_else(|| {
            let why = "the question has expired or was about another call; call again afresh";
            ErrorData::invalid_params(why, None)
        })?;
        let reply = retry.input_responses.as_ref().and_then(|replies| replies.get(INPUT_KEY));
        if reply.is_none() && !question.is_repeated {
            question.is_repeated = true;
            return Ok(Resumed::Unanswered(call, question));
        }
        let reply = reply.and_then(|reply| ElicitResult::deserialize(reply).ok());
        question.turn = Some(turn);
        question.answer(reply.as_ref().map_or(NO_ANSWER, answer));
        Ok(Resumed::Answered(call))
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<String, Waiting>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn given_up(ticket: &Ticket) {
    let _ = tokio::time::timeout(PATIENCE, ticket.draining()).await;
}

/// The field is required and has no default, because Codex accepts an empty form unasked.
fn elicitation(change: &Preview) -> ElicitRequest {
    let mut message = format!("Allow BranchMe to {}?", change.summary);
    message.extend(change.warnings.iter().map(|warning| format!("\nWarning: {warning}")));
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: text::block(&message, text::SUMMARY_LIMIT),
        requested_schema: ElicitationSchema::builder()
            .required_bool_with(FIELD, |field| field.title("Allow this change"))
            .build_unchecked(),
    })
}

/// Only the field shows what a user chose. A client can decline or cancel on its own.
fn answer(reply: &ElicitResult) -> Answer {
    let field = reply.content.as_ref().and_then(|form| form.get(FIELD)?.as_bool());
    match (&reply.action, field) {
        (ElicitationAction::Accept, Some(true)) => Answer::Yes,
        (ElicitationAction::Accept, Some(false)) => Answer::No,
        (ElicitationAction::Accept, None) => {
            Answer::Unanswered("the client accepted the form without filling it in")
        }
        (ElicitationAction::Decline, _) => {
            Answer::Unanswered("the client declined the question, with or without showing it")
        }
        _ => Answer::Unanswered("the client dismissed the question"),
    }
}
