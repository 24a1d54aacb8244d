//! The catalog as an MCP server on stdin and stdout.

mod batch;
mod call;
mod confirm;
mod frame;
mod lifecycle;
mod order;
mod progress;
mod server;
mod stdio;
mod tool_list;
mod wire;

use std::io;

use branchme_core::Toolbox;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use lifecycle::Lifecycle;
use order::Usher;
use server::Server;
use stdio::Stdio;
pub(crate) use wire::Results;

/// Serves until stdin closes or a signal comes, and every call in flight has settled.
pub(crate) fn serve(toolbox: Toolbox, results: Results) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let lifecycle = Lifecycle::new();
    #[cfg(unix)]
    lifecycle.stop_on_signals()?;
    let transport = Stdio::open(lifecycle.clone(), Usher::new(toolbox.clone()))?;

    runtime.block_on(async {
        let result = match Server::new(toolbox, results).serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(io::Error::other(cause)),
        };
        // Had the service failed, it would have left its calls running.
        lifecycle.stop();
        lifecycle.settled().await;
        result
    })
}
