mod add;
mod list;
mod set_upstream;

pub use add::{AddRemote, RemoteUrl};
pub use list::{ListRemotes, Remote, RemotePage};
pub(crate) use set_upstream::with_chosen_upstream;
pub use set_upstream::{SetUpstream, UpstreamSet, with_upstream};
