//! All that it takes to write an operation of your own.
//!
//! An [`Operation`] says which [`Lock`]s it needs, and its [`Plan`] declares each [`Change`] that
//! it will make. In return it is judged by the policy, waits for other agents, is recorded in the
//! journal, is recovered after a crash and can be undone. It writes no code for any of that.
//!
//! | Method | Runs | Must |
//! |---|---|---|
//! | [`locks`](Operation::locks) | Before the locks are taken, and again under them | Name all that it changes |
//! | [`plan`](Operation::plan) | Under the locks, or without them for a preview | Only read, and refuse or declare |
//! | [`apply`](Operation::apply) | Once, after the plan is recorded | Change things through the [`Transaction`] |
//! | [`verify`](Operation::verify) | After `apply`, even a failed one | Read the result back |
//!
//! ```
//! use branchme_core::extend::{Change, Lock, Operation, Plan, Transaction, verify_that};
//! use branchme_core::ops::UndoOperation;
//! use branchme_core::{BranchName, Cancel, Code, Error, ObjectId, Repo, Result, Toolbox};
//!
//! /// Makes a branch at the current commit, without switching to it.
//! struct BackUp(BranchName);
//!
//! impl Operation for BackUp {
//!     const NAME: &'static str = "back_up";
//!     type Work = ObjectId;
//!     type Outcome = ObjectId;
//!
//!     fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
//!         Ok(vec![Lock::branch(&self.0)])
//!     }
//!
//!     fn plan(&self, repo: &Repo) -> Result<Plan<ObjectId>> {
//!         repo.require_new_branch_name(&self.0)?;
//!         let unborn = || Error::new(Code::UnbornHead, "there is no commit to back up");
//!         let commit = repo.head()?.commit.ok_or_else(unborn)?;
//!         Ok(Plan::new(format_args!("create branch {} at {commit}", self.0), commit)
//!             .touching([Change::set_ref(self.0.full_ref(), None, Some(commit))]))
//!     }
//!
//!     fn apply(&self, tx: &mut Transaction<'_>, commit: &mut ObjectId) -> Result<()> {
//!         tx.set_refs(&[(&self.0.full_ref(), None, Some(*commit))])
//!     }
//!
//!     fn verify(&self, repo: &Repo, commit: &ObjectId) -> Result<ObjectId> {
//!         verify_that(repo.find_branch(&self.0)?.is_some(), "the branch exists")?;
//!         Ok(*commit)
//!     }
//! }
//!
//! # let scratch = tempfile::tempdir()?;
//! # let root = scratch.path().join("app");
//! # std::fs::create_dir(&root)?;
//! # let sealed = [("GIT_CONFIG_GLOBAL", "no-such-file"), ("GIT_CONFIG_NOSYSTEM", "1")];
//! # for words in ["init --initial-branch=main", "config user.name A", "config user.email a@example.com", "commit --allow-empty --message=Begin"] {
//! #     assert!(std::process::Command::new("git").args(words.split(' ')).envs(sealed).env_remove("GIT_DIR").current_dir(&root).status()?.success());
//! # }
//! let git = Toolbox::new(root).blocking(&Cancel::default());
//! let backup: BranchName = "backup".parse()?;
//! let id = git.run(&BackUp(backup.clone()))?.operation_id.ok_or("nothing changed")?;
//! git.run(&UndoOperation::new(id))?;
//! assert!(git.repo()?.find_branch(&backup)?.is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A plan that moves or deletes a branch also names it in [`Plan::moving`], so that protection
//! applies, and names in [`Plan::pinning`] the commits that may lose their last ref. To run an
//! existing operation as a step, announce it with [`Plan::with_step`] and call
//! [`Transaction::compose`]; one undo then takes all the steps back. A request that only reads is
//! a [`Query`].

pub use branchme_git::journal::{Change, Span};
pub use branchme_git::process::{Command, Output};
pub use branchme_git::secrets::Review;
pub use branchme_git::{
    Driver, IoContext, Lock, NextStep, Operation, Plan, Query, Transaction, finished, verify_that,
};
