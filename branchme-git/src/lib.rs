//! The foundation of BranchMe: Git operations that are checked before they run, verified after,
//! safe beside other processes, and undoable. Most users want `branchme-core`, which adds the rest.
//!
//! ```no_run
//! use branchme_git::ops::CreateBranch;
//! use branchme_git::{Cancel, Driver, Environment, Policy, Repo, Unattended};
//!
//! let repo = Repo::discover(".", &Environment::inherited())?;
//! let (policy, cancel) = (Policy::default(), Cancel::default());
//! let receipt = Driver::new(&policy, &Unattended, &cancel).run(&repo, &CreateBranch::new("fix/login".parse()?))?;
//! println!("now on {}", receipt.outcome.to);
//! # Ok::<(), branchme_git::Error>(())
//! ```

pub mod credentials;
mod driver;
mod environment;
mod error;
mod host;
pub mod journal;
mod lock;
mod name;
pub mod ops;
mod parallel;
mod platform;
mod policy;
pub mod process;
pub mod repo;
mod settings;
pub mod text;

pub use driver::{Driver, Operation, Plan, Preview, Query, Receipt, Transaction, finished};
pub use environment::{Cancel, Environment};
pub use error::{Code, Error, IoContext, Result, State, verify_that};
pub use host::{Answer, Host, Step, Unattended};
pub use lock::Lock;
pub use name::{
    AbsolutePath, Base, BranchName, Fingerprint, LiteralPath, ObjectId, RemoteName, RepoPath,
    Revision,
};
pub use platform::{Resident, all_residents, residents, symlink};
pub use policy::{Effect, Policy, Toolset};
pub use repo::Repo;
pub use settings::Settings;
