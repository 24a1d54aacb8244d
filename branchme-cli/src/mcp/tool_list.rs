//! The tools that a client is shown. A call such as `add_remote` can make others apply.
//!
//! From protocol 2026-07-28 on the list must not change as a side effect of a request, so the first
//! one stands. Earlier protocols have the server announce a change.

use std::sync::{Mutex, MutexGuard, PoisonError};

use branchme_core::{Cancel, Session, ToolInfo, Toolbox};
use rmcp::RoleServer;
use rmcp::model::ProtocolVersion;
use rmcp::service::RequestContext;

pub(super) struct ToolList {
    session: Session,
    /// What the client was shown or told of last.
    shown: Mutex<Option<Vec<ToolInfo>>>,
}

impl ToolList {
    pub(super) fn new(toolbox: Toolbox) -> Self {
        Self { session: toolbox.blocking(&Cancel::default()), shown: Mutex::default() }
    }

    pub(super) async fn list(&self, context: &RequestContext<RoleServer>) -> Vec<ToolInfo> {
        if !must_last(context) {
            let tools = self.read(Session::tools).await;
            return self.shown().insert(tools).clone();
        }
        let tools = self.read(Session::lasting_tools).await;
        self.shown().get_or_insert(tools).clone()
    }

    /// Tells the client if its list is out of date, where the protocol has a way.
    pub(super) async fn announce_changes(&self, context: &RequestContext<RoleServer>) {
        if must_last(context) || self.shown().is_none() {
            return;
        }
        let names = |tools: &[ToolInfo]| Vec::from_iter(tools.iter().map(|tool| tool.name));
        let tools = self.read(Session::tools).await;
        let (now, before) = (names(&tools), self.shown().replace(tools).unwrap_or_default());
        if now != names(&before) {
            let _ = context.peer.notify_tool_list_changed().await;
        }
    }

    async fn read(&self, tools: fn(&Session) -> Vec<ToolInfo>) -> Vec<ToolInfo> {
        let session = self.session.clone();
        tokio::task::spawn_blocking(move || tools(&session)).await.unwrap_or_default()
    }

    fn shown(&self) -> MutexGuard<'_, Option<Vec<ToolInfo>>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn must_last(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28)
}
