//! A request's place in the queue. The transport takes it as the request arrives, because each
//! handler is a task of its own, and tasks may begin in any order.

use std::sync::{Arc, Mutex};

use branchme_core::Toolbox;
use branchme_core::queue::{Lane, Queue, Turn};
use rmcp::model::ClientRequest;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

/// Gives places to the one client's requests.
pub(super) struct Usher {
    toolbox: Toolbox,
    queue: Queue,
}

/// Carries a [`Turn`] in a request's extensions, which must be cloneable.
#[derive(Clone)]
pub(super) struct Reservation(Arc<Mutex<Option<Turn>>>);

impl Usher {
    pub(super) fn new(toolbox: Toolbox) -> Self {
        Self { toolbox, queue: Queue::default() }
    }

    /// `None` for a request that doesn't touch the repository.
    pub(super) fn reserve(&self, request: &ClientRequest) -> Option<Reservation> {
        let lane = match request {
            ClientRequest::CallToolRequest(call) => {
                let arguments = call.params.arguments.as_ref();
                self.toolbox
                    .lane(&call.params.name, arguments.and_then(|all| all.get("worktreePath")))
            }
            ClientRequest::ListToolsRequest(_) | ClientRequest::ReadResourceRequest(_) => {
                Lane::Read
            }
            _ => return None,
        };
        Some(Reservation(Arc::new(Some(self.queue.join(lane)).into())))
    }
}

/// Takes the place that was reserved for a request.
pub(super) fn turn(context: &RequestContext<RoleServer>) -> Result<Turn, ErrorData> {
    let reservation = context.extensions.get::<Reservation>();
    let turn = reservation.and_then(|reservation| reservation.0.lock().ok()?.take());
    turn.ok_or_else(|| ErrorData::internal_error("the transport reserved no turn", None))
}
