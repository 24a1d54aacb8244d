mod add;
mod list;
mod set_upstream;

pub use add::{AddRemote, RemoteUrl};
pub use list::{ListRemotes, Remote, RemotePage};
pub use set_upstream::with_upstream;
pub use set_upstream::{SetUpstream, UpstreamSet};
