//! A typed client for the parts of GitHub's API that open, review and merge a pull request.
//!
//! Reads are retried and wait out short rate limits. A write is sent once: if its reply is lost,
//! the error says so ([`Error::may_have_written`]) and the caller must read to find out.
//! The token goes to the client's own endpoints and nowhere else. Text in replies is raw and
//! untrusted, and words such as a check's conclusion are strings, since GitHub adds new ones.
//!
//! ```
//! use branchme_github::{Client, Endpoints, Network, RemoteLocation};
//!
//! let remote = RemoteLocation::parse("git@github.com:acme/widgets.git").expect("it is a remote");
//! assert_eq!(remote.repo.to_string(), "acme/widgets");
//! let client = Client::new(Endpoints::of_host(&remote.host)?, "token".into(), &Network::default())?;
//! // Nothing is sent until this is awaited.
//! let title = async { client.pull_request(&remote.repo, 1).await.map(|pull| pull.title) };
//! # Ok::<(), branchme_github::Error>(())
//! ```

mod checks;
mod client;
mod endpoints;
mod error;
mod graphql;
mod issues;
mod pulls;
mod repository;
mod transport;

pub use checks::{CheckRun, CommitStatus};
pub use client::{Client, Network};
pub use endpoints::Endpoints;
pub use error::{Error, ErrorKind, Result};
pub use graphql::{
    Annotation, Comment, Feedback, LatestPullRequest, OpenPullRequest, OpenPullRequests, Readiness,
    Reported, RequiredCheck, Rules, Suite, Thread, ThreadHome, Wanted,
};
pub use pulls::{ChangedFile, Found, MergeMethod, NewPullRequest, PullRequest, Side};
pub use repository::{RemoteLocation, RepoId, Repository};
