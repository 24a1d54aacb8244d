//! Each worktree's own port, so that their servers can run side by side.
//!
//! A port is a hash of the worktree's name, or the next free one. Making a worktree records them
//! all, so that they stay. One that plain Git has made since is worked out in the same way.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};

use super::{Repo, Worktree};
use crate::Result;

/// Above the usual servers' ports, and below those that the system hands out.
const PORTS: Range<u16> = 20_000..30_000;
/// It is in the worktree's own Git directory, so it moves and goes with the worktree.
const RECORD: &str = "branchme-port";

impl Repo {
    /// The port of each worktree, by its own Git directory. No two are the same.
    pub fn ports(&self) -> HashMap<Utf8PathBuf, u16> {
        let registry = self.common_dir.join("worktrees").read_dir_utf8();
        let linked = registry.into_iter().flatten().flatten().map(|entry| entry.into_path());
        let mut all = Vec::from_iter(linked.chain([self.common_dir.clone()]).map(|git_dir| {
            let made = fs::metadata(git_dir.join("commondir")).and_then(|it| it.modified()).ok();
            (recorded(&git_dir), made, git_dir)
        }));
        // Those with a record choose first, and then the older ones.
        all.sort_by_key(|(record, made, git_dir)| (record.is_none(), *made, git_dir.clone()));

        let (main, mut taken) = (self.main_worktree().path, HashSet::new());
        let project = main.iter().rev().find(|name| !name.starts_with('.')).unwrap_or_default();
        let choose = |(record, _, git_dir): (Option<u16>, _, Utf8PathBuf)| {
            let name = git_dir.file_name().filter(|_| git_dir != self.common_dir);
            let hash = Sha256::digest(format!("{project}/{}", name.unwrap_or_default()));
            let start = usize::from(u16::from_be_bytes([hash[0], hash[1]])) % PORTS.len();
            let usual = PORTS.cycle().skip(start).take(PORTS.len());
            let port = record.into_iter().chain(usual).find(|port| taken.insert(*port))?;
            Some((git_dir, port))
        };
        all.into_iter().filter_map(choose).collect()
    }

    /// This worktree's port.
    pub fn port(&self) -> Option<u16> {
        self.ports().remove(&self.git_dir)
    }

    /// Makes the ports last. It needs the repository's lock.
    pub(crate) fn record_ports(&self) {
        for (git_dir, port) in self.ports() {
            if recorded(&git_dir) != Some(port) {
                // Without its record, a port is still worked out as before.
                let _ = fs::write(git_dir.join(RECORD), format!("{port}\n"));
            }
        }
    }

    /// What a command that works in this worktree is told about it: `BRANCHME_PORT`,
    /// `BRANCHME_BRANCH`, and `BRANCHME_MAIN`, which in a bare repository is the trunk's worktree.
    pub fn variables(&self) -> Result<[(&'static str, String); 3]> {
        let main = self.main_worktree();
        let trunk = main.is_bare.then(|| self.default_branch()).transpose()?.flatten();
        let holder = trunk.map(|trunk| self.worktree_with(&trunk)).transpose()?.flatten();
        let Worktree { path, .. } = holder.unwrap_or(main);
        Ok([
            ("BRANCHME_PORT", self.port().map(|port| port.to_string()).unwrap_or_default()),
            ("BRANCHME_BRANCH", self.head()?.branch.map(|it| it.to_string()).unwrap_or_default()),
            ("BRANCHME_MAIN", path.into()),
        ])
    }
}

fn recorded(git_dir: &Utf8Path) -> Option<u16> {
    fs::read_to_string(git_dir.join(RECORD)).ok()?.trim().parse().ok()
}
