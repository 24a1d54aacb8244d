//! Which worktrees an agent has been in. An agent's tools are served from where it began, so its
//! hooks note where it goes, and a call that names no worktree is held against that.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::checkpoint::Agent;
use crate::note::Note;
use crate::sharing::Sharing;
use crate::{Fingerprint, IoContext, Repo, Result, platform};

/// A session that has not moved for this long is forgotten.
const KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const WAIT: Duration = Duration::from_secs(2);
/// The most worktrees that are remembered of one agent.
const MOST_VISITS: usize = 16;

/// Where one agent has been, in one repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Whereabouts {
    /// The worktree that its session is in, if the host has said so.
    home: Option<Utf8PathBuf>,
    /// Where its commands and edits went since it came there. The latest is last.
    visits: Vec<Visit>,
}

/// A worktree that an agent has been in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    /// Its root.
    pub root: Utf8PathBuf,
    /// Whether the agent has visibly written to it.
    pub is_written: bool,
}

/// Where an agent works.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Workplace {
    /// In this worktree.
    Clear(Utf8PathBuf),
    /// In one of these, the likeliest first.
    Unclear(Vec<Utf8PathBuf>),
}

impl Whereabouts {
    /// Whether there is more than one place to be in `repo`. Until there is, nothing is noted.
    pub fn matter_in(repo: &Repo) -> bool {
        repo.common_dir().join("worktrees").is_dir()
    }

    /// `None` if no hook has noted anything of `agent`.
    pub fn read(repo: &Repo, agent: &Agent) -> Option<Self> {
        let file = file_of(repo, agent);
        file.exists().then(|| Note::lock(&file, WAIT).ok()).flatten().map(|mut note| note.read())
    }

    /// Notes that `agent` has made `visits`, ending in the last, and that its session is in `home`.
    pub fn note(
        repo: &Repo,
        agent: &Agent,
        home: Option<&Utf8Path>,
        visits: Vec<Visit>,
    ) -> Result<()> {
        let file = file_of(repo, agent);
        let is_new = !file.exists();
        if let Some(own) = file.parent().filter(|_| is_new) {
            let all = own.parent().unwrap_or(own);
            Sharing::of(repo.config()).create_folder(all.as_ref()).doing("make", all)?;
            forget_the_idle(own);
        }
        let mut note = Note::lock(&file, WAIT)?;
        let known: Self = note.read();
        let mut now = known.clone();
        home.into_iter().for_each(|home| now.move_to(home));
        for mut visit in visits {
            let earlier = now.visits.extract_if(.., |earlier| earlier.root == visit.root).next();
            visit.is_written |= earlier.is_some_and(|earlier| earlier.is_written);
            now.visits.push(visit);
        }
        now.visits.drain(..now.visits.len().saturating_sub(MOST_VISITS));
        if is_new || now != known { note.write(&now).doing("write", &file) } else { Ok(()) }
    }

    /// A session that moves has left its earlier work behind.
    fn move_to(&mut self, home: &Utf8Path) {
        if self.home.replace(home.to_owned()).is_some_and(|left| left != home) {
            self.visits.clear();
        }
    }

    /// Where the agent works, if its session is in `repo`'s worktree.
    ///
    /// That is elsewhere only if it was last in one linked worktree, and has written there and nowhere
    /// else. A look into a worktree doesn't tell whether the agent's work is there, so it casts doubt.
    pub fn workplace(mut self, repo: &Repo) -> Workplace {
        let home = repo.location();
        self.move_to(home);
        self.visits.retain(|visit| visit.root.join(".git").exists());
        let latest = self.visits.last().map(|visit| visit.root.clone());
        let is_candidate =
            |it: &&Visit| it.root != home || it.is_written || Some(&it.root) == latest.as_ref();
        let mut candidates = Vec::from_iter(self.visits.iter().rev().filter(is_candidate));
        candidates.sort_by_key(|visit| !visit.is_written);
        let written = candidates.iter().filter(|visit| visit.is_written).count();
        match candidates[..] {
            _ if candidates.iter().all(|visit| visit.root == home) => {
                Workplace::Clear(home.to_owned())
            }
            [first, ..]
                if written == 1
                    && Some(&first.root) == latest.as_ref()
                    && (first.root == home || first.root != repo.main_worktree().path) =>
            {
                Workplace::Clear(first.root.clone())
            }
            _ => {
                let mut roots = Vec::from_iter(candidates.iter().map(|visit| visit.root.clone()));
                roots.extend((!roots.iter().any(|root| root == home)).then(|| home.to_owned()));
                Workplace::Unclear(roots)
            }
        }
    }
}

/// The ids are the host's text, so the name is their hash.
fn file_of(repo: &Repo, Agent { session, subagent, .. }: &Agent) -> Utf8PathBuf {
    let name =
        Fingerprint::of([session, subagent].map(|id| id.as_deref().unwrap_or_default().as_bytes()));
    repo.state_dir().join("agents").join(platform::user_key()).join(format!("{name}.json"))
}

fn forget_the_idle(folder: &Utf8Path) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = file.metadata().and_then(|file| file.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > KEPT)) {
            let _ = fs::remove_file(file.path());
        }
    }
}
