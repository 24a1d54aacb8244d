//! Worktrees for BranchMe: one way to create them, one way to remove them, and one check of
//! what a removal would lose. Run the operations through `branchme-core`.
//!
//! ```
//! use branchme_git::{Cancel, Driver, Environment, Policy, Repo, Unattended};
//! use branchme_worktree::{CreateWorktree, RemoveWorktree, default_path};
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
//! let driver = Driver::new(&policy, &Unattended, &cancel);
//! let path = default_path(&repo, &"fix".parse()?)?;
//! driver.run(&repo, &CreateWorktree::new_branch(path.clone(), "fix".parse()?))?;
//!
//! std::fs::write(path.join("notes.txt"), "not committed yet")?;
//! assert!(driver.run(&repo, &RemoveWorktree::new(path)).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent_dir;
pub mod bare;
mod create;
mod destination;
mod layout;
mod list;
mod loss;
pub mod managed;
mod nested;
mod provision;
mod removal;
mod remove;

pub use create::{Checkout, CreateWorktree, Created};
pub use destination::{default_path, require_free, require_vacant};
pub use list::{ListWorktrees, WorktreePage};
pub use loss::Loss;
pub use provision::{Links, Provisioned, provision_merge_queue};
pub use removal::{Removal, RemoveWorktreeAndBranch, RemovedWithBranch};
pub use remove::{RemoveWorktree, Removed};
