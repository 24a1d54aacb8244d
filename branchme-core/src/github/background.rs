//! Asks GitHub on another thread, while the caller goes on with its local reads.

use branchme_git::credentials::Token;
use branchme_github::Endpoints;

use super::hub::{BRIEF_DEADLINE, Hub};
use super::locate::Site;
use crate::{Code, Error, Repo, Result};

/// Starts `look_up` on its own thread, and returns a function that waits for its answer.
pub(crate) fn start<T: Send + 'static, F: FnOnce(&Hub) -> Result<T> + Send + 'static>(
    repo: &Repo,
    site: Site,
    access: (Endpoints, Token),
    look_up: F,
) -> Result<impl FnOnce() -> Result<T> + use<T, F>> {
    let environment = repo.environment().clone();
    let thread = std::thread::Builder::new()
        .spawn(move || look_up(&Hub::new(site, access, &environment, BRIEF_DEADLINE)?))
        .map_err(|cause| Error::new(Code::Io, cause))?;
    Ok(|| thread.join().unwrap_or_else(|_| Err(Error::new(Code::Internal, "the lookup panicked"))))
}
