//! One tool call, running on a blocking thread.

use std::sync::Arc;

use branchme_core::{Answer, Cancel, Code, Envelope, Error, Host, Preview, State, Step, Toolbox};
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

/// A change that the user is to confirm. Dropping it says no.
pub(super) struct Question {
    pub change: Preview,
    reply: oneshot::Sender<Answer>,
}

impl Question {
    pub(super) fn answer(self, answer: Answer) {
        let _ = self.reply.send(answer);
    }
}

/// Dropping it cancels the call, whose ticket is kept until verification and the journal are done.
pub(super) struct Call {
    events: mpsc::UnboundedReceiver<Event>,
    cancel: Cancel,
}

impl Call {
    pub(super) fn start(toolbox: Toolbox, tool: String, arguments: Value, ticket: Ticket) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let call = Self { events, cancel: Cancel::default() };
        let cancel = call.cancel.clone();
        let session = toolbox.with_host(Arc::new(Relay(sender.clone()))).blocking(&cancel);
        let mut work = tokio::task::spawn_blocking(move || session.call(&tool, arguments));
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

struct Relay(mpsc::UnboundedSender<Event>);

impl Host for Relay {
    fn confirm(&self, change: &Preview) -> Answer {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send(Event::Question(Question { change: change.clone(), reply }));
        answer.blocking_recv().unwrap_or(Answer::No)
    }

    fn progress(&self, _tool: &str, step: Step) {
        let _ = self.0.send(Event::Step(step));
    }
}
