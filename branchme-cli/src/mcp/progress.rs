//! Progress notifications for one request.

use std::fmt::Display;
use std::pin::pin;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use super::lifecycle::Ticket;

/// Clients give up on a silent request, and a hook or a push can be silent for minutes.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Says nothing unless the request has a progress token.
pub(super) struct Reporter<'a> {
    context: &'a RequestContext<RoleServer>,
    ticket: &'a Ticket,
    activity: String,
    /// The protocol wants a number that grows, and the total is not known.
    reports: u32,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(context: &'a RequestContext<RoleServer>, ticket: &'a Ticket) -> Self {
        Self { context, ticket, activity: "working".into(), reports: 0 }
    }

    pub(super) async fn begin(&mut self, activity: impl Display) {
        self.activity = activity.to_string();
        self.report().await;
    }

    /// Repeats the last report for as long as `work` takes.
    pub(super) async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            match tokio::time::timeout(HEARTBEAT, &mut work).await {
                Ok(output) => return output,
                Err(_) => self.report().await,
            }
        }
    }

    async fn report(&mut self) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        self.reports += 1;
        let report =
            ProgressNotificationParam::new(token, self.reports.into()).with_message(&self.activity);
        // The call goes on if the client has gone, and stops if the client has stalled.
        tokio::select! {
            _ = self.context.peer.notify_progress(report) => {}
            () = self.ticket.stopping() => {}
        }
    }
}
