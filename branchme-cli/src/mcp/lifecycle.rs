//! When the server may exit.
//!
//! rmcp gives up on a handler five seconds after its input ends, and a change can take longer.
//! So all work holds a [`Ticket`], and rmcp hears of the end only when none is left.

use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Serving,
    /// Nothing more comes from the client. Calls run to their end.
    Draining,
    /// Calls are cancelled too.
    Stopping,
}

/// The server's phase, which only advances.
#[derive(Clone)]
pub(super) struct Lifecycle(watch::Sender<Phase>);

impl Lifecycle {
    pub(super) fn new() -> Self {
        Self(watch::Sender::new(Phase::Serving))
    }

    #[cfg(unix)]
    pub(super) fn stop_on_signals(&self) -> std::io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
        let lifecycle = self.clone();
        let listen = move || signals.forever().for_each(|_| lifecycle.stop());
        std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
    }

    pub(super) fn drain(&self) {
        self.advance(Phase::Draining);
    }

    pub(super) fn stop(&self) {
        self.advance(Phase::Stopping);
    }

    fn advance(&self, to: Phase) {
        self.0.send_modify(|phase| *phase = to.max(*phase));
    }

    pub(super) fn ticket(&self) -> Ticket {
        Ticket(self.0.subscribe())
    }

    /// Waits until no ticket is left.
    pub(super) async fn settled(&self) {
        self.0.closed().await;
    }
}

/// Keeps the process alive, and tells its holder when to wind up.
#[derive(Clone)]
pub(super) struct Ticket(watch::Receiver<Phase>);

impl Ticket {
    /// Waits until the client can say no more.
    pub(super) async fn draining(&self) {
        self.reached(Phase::Draining).await;
    }

    /// Waits until calls are to be cancelled.
    pub(super) async fn stopping(&self) {
        self.reached(Phase::Stopping).await;
    }

    async fn reached(&self, wanted: Phase) {
        // It fails only if the server is gone, which is past every phase.
        let _ = self.0.clone().wait_for(|phase| *phase >= wanted).await;
    }
}
