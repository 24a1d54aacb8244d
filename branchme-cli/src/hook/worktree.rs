//! Claude Code's own worktrees, made and removed through our operations.

use branchme_core::ops::{BranchDeletion, FinishWork, RetireBranch, StartWork};
use branchme_core::{AbsolutePath, Result, Session};
use camino::Utf8PathBuf;

use crate::ui;

/// As Claude Code names the branches itself.
const PREFIX: &str = "worktree-";

/// A name that was used before gets its worktree, or at least its branch, again.
pub(super) fn create(session: &Session, name: &str) -> Result<Utf8PathBuf> {
    let mut request = StartWork::new(format!("{PREFIX}{name}").parse()?);
    request.resume = true;
    let receipt = session.run(&request)?;
    receipt.warnings.iter().for_each(ui::warn);
    Ok(receipt.outcome.path)
}

/// Nobody is there to consent, so a worktree that holds anything of its own stays.
pub(super) fn remove(session: &Session, path: AbsolutePath) -> Result<()> {
    let mut request = FinishWork::at(path);
    request.deletion = BranchDeletion::IfMergedAndPrefixed(PREFIX.to_owned());
    request.from_inside = true;
    match session.run(&request)?.outcome.retired {
        Some(Err(failure)) if !RetireBranch::is_kept(&failure) => Err(failure),
        _ => Ok(()),
    }
}
