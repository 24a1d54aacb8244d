//! The transport. Each stream has a thread, so that a stalled client holds up no exit.

use std::io::{self, Write};
use std::thread;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, oneshot};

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
        let written = self.output.queue(message);
        async { written.await.map_err(io::Error::other)? }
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

fn read(messages: &mpsc::Sender<ClientJsonRpcMessage>, refusals: &Output) {
    let mut stdin = io::stdin().lock();
    while let Ok(Some(frame)) = frame::read(&mut stdin) {
        match frame {
            Frame::Message(message) => {
                if messages.blocking_send(*message).is_err() {
                    return;
                }
            }
            // Waiting keeps a flood of bad lines from piling up as errors.
            Frame::Refused(error, id) => {
                let _ = refusals.queue(JsonRpcMessage::error(error, id)).blocking_recv();
            }
            Frame::Ignored => {}
        }
    }
}

/// The only way to stdout: whole messages, in order.
#[derive(Clone)]
struct Output(mpsc::UnboundedSender<(ServerJsonRpcMessage, oneshot::Sender<io::Result<()>>)>);

impl Output {
    fn open() -> io::Result<Self> {
        let (sender, mut queue) = mpsc::unbounded_channel();
        let output = Self(sender);
        thread::Builder::new().name("stdout".into()).spawn(move || {
            while let Some((message, written)) = queue.blocking_recv() {
                let _ = written.send(write(&message));
            }
        })?;
        Ok(output)
    }

    /// The message is written whether or not anybody waits for the result.
    fn queue(&self, message: ServerJsonRpcMessage) -> oneshot::Receiver<io::Result<()>> {
        let (written, result) = oneshot::channel();
        let _ = self.0.send((message, written));
        result
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}
