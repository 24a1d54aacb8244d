use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use bstr::ByteSlice;
use camino::{Utf8Path, Utf8PathBuf};

use super::{Head, Repo, paused};
use crate::{AbsolutePath, BranchName, Code, Error, IoContext, ObjectId, Result};

/// An entry of the repository's worktree registry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Worktree {
    /// Its root, with symlinks resolved.
    pub path: Utf8PathBuf,
    /// Its own Git directory.
    pub git_dir: Utf8PathBuf,
    /// What it has checked out.
    pub head: Head,
    /// Whether it is the repository's first entry, which can't be removed.
    pub is_main: bool,
    /// Whether the entry is a bare repository and has no files.
    pub is_bare: bool,
    /// The reason for its lock, which may be empty.
    pub lock: Option<String>,
    /// Whether its folder, or the link in it, is gone.
    pub is_missing: bool,
}

impl Worktree {
    /// Whether it has `branch` checked out, or is rebasing or bisecting it.
    pub fn occupies(&self, branch: &BranchName) -> bool {
        self.head.branch.as_ref() == Some(branch) || self.branches().contains(branch)
    }

    /// Each branch that it [occupies](Self::occupies).
    pub fn branches(&self) -> Vec<BranchName> {
        self.head.branch.iter().cloned().chain(paused::reserved_branches(&self.git_dir)).collect()
    }

    /// Its branch, or its path if it has none.
    pub fn name(&self) -> String {
        self.head.branch.as_ref().map_or_else(|| self.path.to_string(), ToString::to_string)
    }

    /// Whether it is on a commit and no branch.
    pub fn is_detached(&self) -> bool {
        !self.is_bare && self.head.branch.is_none()
    }

    /// Why `git worktree prune` would drop the entry.
    pub fn prune_reason(&self) -> Option<&'static str> {
        (self.is_missing && self.lock.is_none())
            .then_some("gitdir file points to non-existent location")
    }
}

impl Repo {
    /// Every worktree but the merge queue's: the main one, then the linked ones by path.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let mut all = self.worktrees_where(|_| true)?;
        all.retain(|worktree| !worktree.is_the_merge_queues());
        Ok(all)
    }

    /// The folder in which new worktrees go unless the caller names a place.
    pub fn worktrees_folder(&self) -> Utf8PathBuf {
        let main = self.main_worktree();
        let name = main.path.file_name().unwrap_or("repository");
        match main.path.parent() {
            _ if main.is_bare && main.path != self.common_dir => main.path.clone(),
            Some(parent) if main.is_bare && name.starts_with('.') => parent.to_owned(),
            _ => main
                .path
                .with_file_name(format!("{}.worktrees", name.strip_suffix(".git").unwrap_or(name))),
        }
    }

    /// The worktrees whose root `is_wanted`. Less is read of the others.
    pub fn worktrees_where(&self, is_wanted: impl Fn(&Utf8Path) -> bool) -> Result<Vec<Worktree>> {
        let registry = self.common_dir.join("worktrees");
        let (mut worktrees, mut parents) = (vec![self.main_worktree()], HashMap::new());
        match registry.read_dir_utf8() {
            Ok(entries) => worktrees.extend(
                entries.flatten().filter_map(|entry| linked_worktree(entry.path(), &mut parents)),
            ),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            Err(cause) => return Err(cause).doing("list", &registry),
        }
        worktrees[1..].sort_by(|a, b| a.path.as_str().cmp(b.path.as_str()));
        worktrees.retain(|worktree| is_wanted(&worktree.path));

        for linked in worktrees.iter_mut().filter(|worktree| !worktree.is_main) {
            let reason = fs::read(linked.git_dir.join("locked")).ok();
            linked.lock = reason.map(|reason| reason.trim_ascii().to_str_lossy().into_owned());
            linked.is_missing = !linked.path.join(".git").exists();
        }
        if self.gix.is_some() {
            for worktree in worktrees.iter_mut().filter(|worktree| !worktree.is_bare) {
                worktree.head = self.head_from_file(&worktree.git_dir)?;
            }
        } else {
            self.ask_git_for_heads(&mut worktrees)?;
        }
        Ok(worktrees)
    }

    /// The worktree whose root is `path`, which must be resolved already.
    pub fn find_worktree(&self, path: &Utf8Path) -> Result<Option<Worktree>> {
        Ok(self.worktrees_where(|root| root == path)?.into_iter().next())
    }

    /// [`Self::find_worktree`], with a refusal where there is none.
    pub fn worktree_at(&self, path: &Utf8Path) -> Result<Worktree> {
        self.find_worktree(path)?.ok_or_else(|| {
            let message = format_args!("{path} is not the root of a worktree of this repository");
            Error::new(Code::WorktreeNotFound, message).with_fact("worktreePath", path)
        })
    }

    /// The worktree that [occupies](Worktree::occupies) `branch`.
    pub fn worktree_with(&self, branch: &BranchName) -> Result<Option<Worktree>> {
        Ok(self.worktrees()?.into_iter().find(|worktree| worktree.occupies(branch)))
    }

    /// Whether the repository is bare. It may still have linked worktrees.
    pub fn is_bare(&self) -> bool {
        let is_main = self.git_dir == self.common_dir;
        if is_main && self.config.get("core.bare").is_none() {
            return self.root.is_none();
        }
        if is_main || !self.config.is_true("extensions.worktreeConfig") {
            return self.config.is_true("core.bare");
        }
        // The key may have moved to the main worktree's own configuration.
        Self::open_git_dir(&self.common_dir, &self.environment).is_ok_and(|main| main.is_bare())
    }

    /// The main worktree's place. Its `head` is not filled in.
    pub fn main_worktree(&self) -> Worktree {
        let configured = || {
            Some(AbsolutePath::resolve_or_keep(
                &self.common_dir.join(self.config.get("core.worktree")?),
            ))
        };
        let path = match (&self.root, self.common_dir.parent()) {
            (Some(root), _) if self.git_dir == self.common_dir => root.clone(),
            (_, Some(parent)) if self.common_dir.ends_with(".git") => parent.to_owned(),
            _ => configured().unwrap_or_else(|| self.common_dir.clone()),
        };
        Worktree {
            path,
            git_dir: self.common_dir.clone(),
            head: Head::default(),
            is_main: true,
            is_bare: self.is_bare(),
            lock: None,
            is_missing: false,
        }
    }

    fn head_from_file(&self, git_dir: &Utf8Path) -> Result<Head> {
        let file = git_dir.join("HEAD");
        // `core.preferSymlinkRefs` may have been set when it was written.
        let link = file.read_link_utf8().ok().filter(|target| target.starts_with("refs"));
        let content = link
            .map_or_else(|| fs::read(file).unwrap_or_default(), |it| format!("ref:{it}").into());
        let Some(name) = content.strip_prefix(b"ref:") else {
            return Ok(Head {
                branch: None,
                commit: ObjectId::from_git(&content).ok().and_then(ObjectId::non_null),
            });
        };
        let name = name.trim_ascii().to_str_lossy();
        let found = self.find_ref(&name)?;
        let name = found.as_ref().and_then(|found| found.alias_of.as_deref()).unwrap_or(&name);
        Ok(Head {
            branch: BranchName::from_ref(name),
            commit: found.as_ref().map(|found| found.target),
        })
    }

    fn ask_git_for_heads(&self, worktrees: &mut [Worktree]) -> Result<()> {
        let list = || self.git(["worktree", "list", "--porcelain", "-z"]).output();
        let mut output = list()?;
        for _ in 0..20 {
            if !output.met_a_half_made_worktree() {
                break;
            }
            std::thread::sleep(Duration::from_millis(25));
            output = list()?;
        }
        let listing = output.success()?.stdout;
        for (position, record) in listing.to_str_lossy().split_terminator("\0\0").enumerate() {
            let field = |name: &str| record.split('\0').find_map(|line| line.strip_prefix(name));
            let path =
                AbsolutePath::resolve_or_keep(field("worktree ").unwrap_or_default().as_ref());
            let is_this = |worktree: &&mut Worktree| {
                if position == 0 { worktree.is_main } else { worktree.path == path }
            };
            if let Some(worktree) = worktrees.iter_mut().find(is_this) {
                worktree.head = Head {
                    branch: field("branch ").and_then(BranchName::from_ref),
                    commit: field("HEAD ")
                        .and_then(|id| id.parse().ok())
                        .and_then(ObjectId::non_null),
                };
            }
        }
        Ok(())
    }
}

/// `None` for an entry that is being written or deleted, which Git skips too.
/// Most worktrees lie side by side, so each of their `parents` is resolved only once.
fn linked_worktree(
    git_dir: &Utf8Path,
    parents: &mut HashMap<Utf8PathBuf, Utf8PathBuf>,
) -> Option<Worktree> {
    let link = fs::read(git_dir.join("gitdir")).ok()?;
    let link = link.trim_ascii_end().to_str_lossy();
    if link.is_empty() {
        return None;
    }
    let link = git_dir.join(&*link);
    let root = link.parent()?;
    let path = match root.parent().zip(root.file_name()) {
        Some((parent, name)) if !crate::platform::MAY_FOLD_NAMES && !root.is_symlink() => parents
            .entry(parent.to_owned())
            .or_insert_with(|| AbsolutePath::resolve_or_keep(parent))
            .join(name),
        _ => AbsolutePath::resolve_or_keep(root),
    };
    let (git_dir, head) = (git_dir.to_owned(), Head::default());
    Some(Worktree {
        path,
        git_dir,
        head,
        is_main: false,
        is_bare: false,
        lock: None,
        is_missing: false,
    })
}
