//! Support for the end-to-end suites: real Git in sealed temporary repositories.
//!
//! `BRANCHME_TEST_GIT` names the folder of the `git` to test with; the default is the one on `PATH`.
//! `BRANCHME_TEST_NPM` names the `node_modules` that `scripts/test` installs.

// GitHub's larger objects are written out in `json!`.
#![recursion_limit = "256"]

mod dir;
pub mod github;
pub mod http;
mod node;
mod programs;
mod remote;
mod sandbox;
mod schema;
pub mod secrets;
mod state;

pub use dir::{Dir, Outcome};
pub use node::{node, npm_packages};
pub use remote::Origin;
pub use sandbox::{Sandbox, git_version, wait_until};
pub use schema::assert_details_conform;
pub use serde_json::{Value, json};
pub use state::State;

/// Seeded, with `cases` unless `BRANCHME_TEST_CASES` asks for more.
pub fn property_config(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: std::env::var("BRANCHME_TEST_CASES").map_or(cases, |cases| cases.parse().unwrap()),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..Default::default()
    }
}
