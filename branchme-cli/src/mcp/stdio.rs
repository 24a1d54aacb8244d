//! The transport. Each stream has a thread, so that a stalled client holds up no exit.

use std::io::{self, Write};
use std::thread;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, oneshot};

use super::batch::{Batches, Line};
use super::frame::{self, Frame};
use super::lifecycle::Lifecycle;
use super::order::Usher;

/// Stdin and stdout. Every request that it yields has a ticket in its extensions, and a
/// reservation if it must wait for its turn.
pub(super) struct Stdio {
    input: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Output,
    lifecycle: Lifecycle,
    usher: Usher,
    has_sent_request: bool,
}

impl Stdio {
    pub(super) fn open(lifecycle: Lifecycle, usher: Usher) -> io::Result<Self> {
        let output = Output::open()?;
        let (messages, input) = mpsc::channel(1);
        let refusals = output.clone();
        thread::Builder::new().name("stdin".into()).spawn(move || read(&messages, &refusals))?;
        Ok(Self { input, output, lifecycle, usher, has_sent_request: false })
    }

    async fn next(&mut self) -> Option<ClientJsonRpcMessage> {
        let ticket = self.lifecycle.ticket();
        loop {
            let mut message = tokio::select! {
                biased;
                () = ticket.draining() => return None,
                message = self.input.recv() => message?,
            };
            match &mut message {
                JsonRpcMessage::Request(call) => {
                    if let Some(reservation) = self.usher.reserve(&call.request) {
                        call.request.extensions_mut().insert(reservation);
                    }
                    call.request.extensions_mut().insert(ticket);
                }
                JsonRpcMessage::Notification(_) => {}
                // Before the handshake, a stray reply would end rmcp's session.
                _ if !self.has_sent_request => continue,
                _ => {}
            }
            return Some(message);
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_sent_request |= matches!(message, JsonRpcMessage::Request(_));
        let written = self.output.batches.gather(message).map(|line| self.output.write(line));
        async {
            let Some(written) = written else { return Ok(()) };
            written.await.map_err(io::Error::other)?
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.next().await;
        if message.is_none() {
            self.lifecycle.drain();
            self.lifecycle.settled().await;
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read(messages: &mpsc::Sender<ClientJsonRpcMessage>, output: &Output) {
    // Waiting keeps a flood of bad lines from piling up as errors.
    let answer = |line| drop(output.write(line).blocking_recv());
    let mut stdin = io::stdin().lock();
    while let Ok(Some(frame)) = frame::read(&mut stdin) {
        let frame = match frame {
            Frame::Batch(_) if !output.batches.are_allowed() => {
                frame::invalid("only protocol 2025-03-26 has batches", None)
            }
            frame => frame,
        };
        let (received, line) = match frame {
            Frame::Message(message) => (vec![*message], None),
            Frame::Batch(frames) => output.batches.open(frames),
            Frame::Refused(error, id) => {
                (Vec::new(), Some(Line::One(JsonRpcMessage::error(error, id).into())))
            }
            Frame::Ignored => continue,
        };
        line.into_iter().for_each(answer);
        for message in received {
            output.batches.hear(&message).into_iter().for_each(answer);
            if messages.blocking_send(message).is_err() {
                return;
            }
        }
    }
}

/// The only way to stdout: whole lines, in order.
#[derive(Clone)]
struct Output {
    lines: mpsc::UnboundedSender<(Line, oneshot::Sender<io::Result<()>>)>,
    batches: Batches,
}

impl Output {
    fn open() -> io::Result<Self> {
        let (lines, mut queue) = mpsc::unbounded_channel();
        let output = Self { lines, batches: Batches::default() };
        thread::Builder::new().name("stdout".into()).spawn(move || {
            while let Some((line, written)) = queue.blocking_recv() {
                let _ = written.send(write(&line));
            }
        })?;
        Ok(output)
    }

    /// The line is written whether or not anybody waits for the result.
    fn write(&self, line: Line) -> oneshot::Receiver<io::Result<()>> {
        let (written, result) = oneshot::channel();
        let _ = self.lines.send((line, written));
        result
    }
}

fn write(line: &Line) -> io::Result<()> {
    let mut line = serde_json::to_vec(line)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}
