//! JSON-RPC batches, which protocol 2025-03-26 requires and the others forbid.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, ProtocolVersion,
    RequestId, ServerJsonRpcMessage,
};

use super::frame::Frame;

/// The batches whose replies are being gathered. The reader and the writer share it.
#[derive(Clone, Default)]
pub(super) struct Batches(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    are_allowed: bool,
    open: Vec<Batch>,
}

#[derive(Default)]
struct Batch {
    awaited: Vec<RequestId>,
    replies: Vec<ServerJsonRpcMessage>,
}

/// One line of output.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub(super) enum Line {
    One(Box<ServerJsonRpcMessage>),
    Batch(Vec<ServerJsonRpcMessage>),
}

impl Batches {
    pub(super) fn are_allowed(&self) -> bool {
        self.state().are_allowed
    }

    /// Begins a batch, and returns its messages. There is a line at once if it awaits no reply.
    pub(super) fn open(&self, frames: Vec<Frame>) -> (Vec<ClientJsonRpcMessage>, Option<Line>) {
        let (mut batch, mut messages) = (Batch::default(), Vec::new());
        for frame in frames {
            match frame {
                Frame::Message(message) => {
                    if let JsonRpcMessage::Request(request) = &*message
                        && !batch.awaited.contains(&request.id)
                    {
                        batch.awaited.push(request.id.clone());
                    }
                    messages.push(*message);
                }
                Frame::Refused(error, id) => batch.replies.push(JsonRpcMessage::error(error, id)),
                Frame::Batch(_) | Frame::Ignored => {}
            }
        }
        let mut state = self.state();
        state.open.push(batch);
        (messages, state.take_whole())
    }

    /// Hears a message from the client. A cancelled request gets no reply, which may end its batch.
    pub(super) fn hear(&self, message: &ClientJsonRpcMessage) -> Option<Line> {
        let mut state = self.state();
        match message {
            JsonRpcMessage::Request(call)
                if let ClientRequest::InitializeRequest(hello) = &call.request =>
            {
                state.are_allowed = hello.params.protocol_version == ProtocolVersion::V_2025_03_26;
            }
            JsonRpcMessage::Notification(note)
                if let ClientNotification::CancelledNotification(cancelled) =
                    &note.notification =>
            {
                let is_awaited = |id: &RequestId| Some(id) != cancelled.params.request_id.as_ref();
                state.open.iter_mut().for_each(|batch| batch.awaited.retain(is_awaited));
            }
            _ => {}
        }
        state.take_whole()
    }

    /// What to write for `message`: itself, its whole batch, or nothing yet.
    pub(super) fn gather(&self, message: ServerJsonRpcMessage) -> Option<Line> {
        let id = match &message {
            JsonRpcMessage::Response(reply) => Some(reply.id.clone()),
            JsonRpcMessage::Error(reply) => reply.id.clone(),
            _ => None,
        };
        let mut state = self.state();
        let awaits = |batch: &&mut Batch| id.as_ref().is_some_and(|id| batch.awaited.contains(id));
        let Some(batch) = state.open.iter_mut().find(awaits) else {
            return Some(Line::One(message.into()));
        };
        batch.awaited.retain(|awaited| Some(awaited) != id.as_ref());
        batch.replies.push(message);
        state.take_whole()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// A batch of notifications alone gets no line.
    fn take_whole(&mut self) -> Option<Line> {
        let whole = self.open.extract_if(.., |batch| batch.awaited.is_empty()).next()?;
        (!whole.replies.is_empty()).then_some(Line::Batch(whole.replies))
    }
}
