//! Spares one call from parsing the same configuration over and over.
//!
//! A change opens its repository anew at each step, since a hook or another process may have
//! altered it. What was opened before is used again only if every file that it came from still
//! has the same bytes, so the answer is never stale.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Config, Repo};

/// A change works in a few worktrees at most.
const MOST_KEPT: usize = 4;

/// Shared by a repository and all that are opened from it.
#[derive(Clone, Default)]
pub(super) struct Memo(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    opened: Vec<Opened>,
    own_config: Option<(Vec<u8>, Config)>,
}

struct Opened {
    sources: Sources,
    folders: (Utf8PathBuf, Utf8PathBuf, Option<Utf8PathBuf>),
    config: Config,
    gix: gix::Repository,
}

/// Files, each with its content if it has any.
pub(super) struct Sources(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Sources {
    pub(super) fn read(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().map(|file| (file.clone(), fs::read(file).ok())).collect())
    }

    fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(file, content)| fs::read(file).ok() == *content)
    }
}

impl Memo {
    /// Keeps `repo`, whose `sources` were read before it was opened.
    pub(super) fn keep(&self, repo: &Repo, sources: Sources) {
        let has_other_sources = repo.config.has_key_under("include");
        let knows = |file: Utf8PathBuf| sources.0.iter().any(|(known, _)| *known == file);
        let has_all =
            knows(repo.common_dir.join("config")) && knows(repo.git_dir.join("config.worktree"));
        if let (Some(gix), false, true, Ok(mut kept)) =
            (&repo.gix, has_other_sources, has_all, self.0.lock())
        {
            let folders = (repo.git_dir.clone(), repo.common_dir.clone(), repo.root.clone());
            kept.opened.retain(|opened| opened.folders != folders);
            kept.opened.insert(
                0,
                Opened { sources, folders, config: repo.config.clone(), gix: gix.clone() },
            );
            kept.opened.truncate(MOST_KEPT);
        }
    }

    /// The repository at `location`, with nothing read yet, if opening it would give the same.
    pub(super) fn recall(&self, location: &Utf8Path, from: &Repo) -> Option<Repo> {
        let kept = self.0.lock().ok()?;
        let is_there =
            |opened: &&Opened| opened.folders.2.as_ref().unwrap_or(&opened.folders.0) == location;
        let Opened { sources, folders, config, gix } = kept.opened.iter().find(is_there)?;
        (folders.0.join("HEAD").is_file() && sources.are_unchanged()).then(|| {
            let repo = Repo::new(folders.clone(), &from.environment, config.clone());
            let repo = Repo { gix: Some(gix.clone()), memo: self.clone(), ..repo };
            repo.forget();
            repo
        })
    }

    /// What `parse` makes of `bytes`, the repository's own configuration file.
    pub(super) fn own_config(
        &self,
        bytes: Vec<u8>,
        parse: impl FnOnce(&[u8]) -> Option<Config>,
    ) -> Option<Config> {
        let known = &mut self.0.lock().ok()?.own_config;
        if known.as_ref().is_none_or(|(known, _)| *known != bytes) {
            *known = parse(&bytes).map(|config| (bytes, config));
        }
        known.as_ref().map(|(_, config)| config.clone())
    }
}
