//! Keeps an overview between the calls that read its pages.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use camino::Utf8PathBuf;

use super::Overview;
use crate::Repo;

/// After this, the next page comes from a new overview.
const LIFETIME: Duration = Duration::from_secs(60);

/// The overview whose next page has not been asked for yet, if there is one.
#[derive(Clone, Default)]
pub(crate) struct PagedOverview(Arc<Mutex<Option<Kept>>>);

struct Kept {
    overview: Overview,
    read_at: SystemTime,
    git_dir: Utf8PathBuf,
    cursor: String,
}

impl PagedOverview {
    /// The overview that gave out `cursor` in `repo`, and when it was read.
    pub(crate) fn take(&self, repo: &Repo, cursor: &str) -> Option<(Overview, SystemTime)> {
        let kept = self.0.lock().ok()?.take()?;
        let age = repo.environment().now().duration_since(kept.read_at).ok()?;
        (kept.cursor == cursor && kept.git_dir == repo.git_dir() && age < LIFETIME)
            .then_some((kept.overview, kept.read_at))
    }

    pub(crate) fn keep(&self, repo: &Repo, cursor: &str, overview: Overview, read_at: SystemTime) {
        if let Ok(mut kept) = self.0.lock() {
            let (git_dir, cursor) = (repo.git_dir().to_owned(), cursor.to_owned());
            *kept = Some(Kept { overview, read_at, git_dir, cursor });
        }
    }
}
