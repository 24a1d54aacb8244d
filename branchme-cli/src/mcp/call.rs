//! One tool call, running on a blocking thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use branchme_core::queue::Turn;
use branchme_core::{
    Answer, Caller, Cancel, Code, Envelope, Error, Host, Preview, State, Step, Toolbox,
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::lifecycle::Ticket;

/// What a call has to say.
pub(super) enum Event {
    Step(Step),
    /// The call waits, holding no lock, until this is answered or dropped.
    Question(Question),
    Done(Envelope),
}

/// A change that the user is to confirm. Dropping it refuses the change.
pub(super) struct Question {
    pub change: Preview,
    /// The call's place in the queue, which goes back to the call with the answer.
    pub turn: Option<Turn>,
    /// Whether the client has come back without an answer before.
    pub is_repeated: bool,
    reply: oneshot::Sender<(Answer, Option<Turn>)>,
}

impl Question {
    pub(super) fn answer(self, answer: Answer) {
        let _ = self.reply.send((answer, self.turn));
    }
}

/// Dropping it cancels the call, whose ticket is kept until verification and the journal are done.
pub(super) struct Call {
    events: mpsc::UnboundedReceiver<Event>,
    cancel: Cancel,
}

impl Call {
    /// The call keeps `turn` until its thread ends, also after a cancellation.
    pub(super) fn start(
        toolbox: Toolbox,
        caller: Caller,
        tool: String,
        arguments: Value,
        ticket: Ticket,
        turn: Turn,
    ) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let call = Self { events, cancel: Cancel::default() };
        let cancel = call.cancel.clone();
        let relay = Relay { events: sender.clone(), turn: Some(turn).into() };
        let session = toolbox.with_host(Arc::new(relay)).blocking(&cancel);
        let mut work =
            tokio::task::spawn_blocking(move || session.call_from(&caller, &tool, arguments));
        tokio::spawn(async move {
            let result = tokio::select! {
                result = &mut work => result,
                () = ticket.stopping() => {
                    cancel.cancel();
                    work.await
                }
            };
            let _ = sender.send(Event::Done(result.unwrap_or_else(|_| lost())));
        });
        call
    }

    pub(super) async fn next(&mut self) -> Event {
        self.events.recv().await.unwrap_or_else(|| Event::Done(lost()))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

fn lost() -> Envelope {
    Error::new(Code::Internal, "the call ended without a result")
        .with_state(State::Uncertain)
        .into()
}

struct Relay {
    events: mpsc::UnboundedSender<Event>,
    turn: Mutex<Option<Turn>>,
}

impl Relay {
    fn turn(&self) -> MutexGuard<'_, Option<Turn>> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Relay {
    fn confirm(&self, change: &Preview) -> Answer {
        let (reply, answer) = oneshot::channel();
        let turn = self.turn().take();
        let question = Question { change: change.clone(), turn, is_repeated: false, reply };
        let _ = self.events.send(Event::Question(question));
        let (answer, turn) = answer.blocking_recv().unwrap_or((super::confirm::NO_ANSWER, None));
        *self.turn() = turn;
        answer
    }

    fn progress(&self, _tool: &str, step: Step) {
        let _ = self.events.send(Event::Step(step));
    }
}
