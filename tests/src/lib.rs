//! Support for the end-to-end suites: real Git in sealed temporary repositories.
//!
//! `BRANCHME_TEST_GIT` names the folder of the `git` to test with; the default is the one on `PATH`.

mod dir;
pub mod http;
mod remote;
mod sandbox;
mod state;

pub use dir::{Dir, Outcome};
pub use remote::Origin;
pub use sandbox::{Sandbox, git_version, wait_until};
pub use serde_json::{Value, json};
pub use state::State;
