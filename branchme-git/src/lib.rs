//! The foundation of BranchMe: Git operations that are checked before they run, verified after,
//! safe beside other processes, and undoable. Most users want `branchme-core`, which adds the rest.
//!
//! From the bottom up: [`process`] starts programs, [`Repo`] reads, [`journal`] keeps the records,
//! [`checkpoint`] saves uncommitted work, the [`Driver`] runs an [`Operation`] under a [`Policy`], and [`ops`] has the operations.
//!
//! ```
//! use branchme_git::ops::CreateBranch;
//! use branchme_git::{Cancel, Driver, Environment, Policy, Repo, Unattended};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let root = scratch.path().join("app");
//! # std::fs::create_dir(&root)?;
//! # let sealed = [("GIT_CONFIG_GLOBAL", "no-such-file"), ("GIT_CONFIG_NOSYSTEM", "1")];
//! # for words in ["init --initial-branch=main", "config user.name A", "config user.email a@example.com", "commit --allow-empty --message=Begin"] {
//! #     assert!(std::process::Command::new("git").args(words.split(' ')).envs(sealed).env_remove("GIT_DIR").current_dir(&root).status()?.success());
//! # }
//! let repo = Repo::discover(root, &Environment::inherited())?;
//! let (policy, cancel) = (Policy::default(), Cancel::default());
//! Driver::new(&policy, &Unattended, &cancel).run(&repo, &CreateBranch::new("fix".parse()?))?;
//! assert_eq!(repo.head()?.to_string(), "branch fix");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod checkpoint;
pub mod credentials;
mod driver;
mod environment;
mod error;
mod folders;
#[cfg(fuzzing)]
pub mod fuzzing;
mod host;
pub mod journal;
mod lock;
pub mod merge_queue;
mod name;
mod note;
pub mod ops;
mod parallel;
mod platform;
mod policy;
pub mod process;
pub mod repo;
pub mod secrets;
mod settings;
mod sharing;
pub mod text;
pub mod whereabouts;

pub use driver::{Carry, Driver, Operation, Plan, Preview, Query, Receipt, Transaction, finished};
pub use environment::{Cancel, Environment};
pub use error::{Code, Error, IoContext, NextStep, Result, State, verify_that};
pub use host::{Answer, Host, Step, Unattended};
pub use lock::Lock;
pub use name::{
    AbsolutePath, Base, BranchName, Fingerprint, LiteralPath, ObjectId, RemoteName, RepoPath,
    Revision,
};
pub use platform::{
    IS_POSIX, RunningProcess, all_processes, is_terminal_busy, processes_in, symlink,
};
pub use policy::{Effect, Policy, Toolset, matches_glob};
pub use repo::Repo;
pub use settings::Settings;
