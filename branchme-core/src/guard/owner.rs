//! Finds the worktree that a path belongs to, and the rules that apply in it.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::paths::resolve;
use super::rules::Rules;
use crate::ops::PushBranch;
use crate::ops::bare::Layout;
use crate::{BranchName, Environment, Operation, Policy, Repo, Toolbox};

/// The repositories that one judgement has looked at.
pub(super) struct Owners {
    toolbox: Toolbox,
    rules: Rules,
    cwd: PathBuf,
    start: OnceCell<PathBuf>,
    known: RefCell<HashMap<PathBuf, Option<Rc<Owner>>>>,
    /// The folders that earlier commands of the script would make.
    expected_folders: RefCell<HashSet<PathBuf>>,
}

/// A worktree, or the root of a bare layout.
pub(super) struct Owner {
    pub repo: Repo,
    policy: Policy,
    /// Whether the repository is a bare layout whose rules are turned on.
    pub is_bare_layout: bool,
    /// Whether the rules against lost work apply.
    pub guards_work: bool,
    /// The branches that the worktree may be on at this point of the script: its current one, and
    /// those that the script has switched to.
    branches: RefCell<Vec<BranchName>>,
    pub earlier: RefCell<EarlierCommands>,
}

/// What the script's earlier Git commands would have done by now.
#[derive(Default)]
pub(super) struct EarlierCommands {
    pub may_have_saved: bool,
    /// Files that are untracked now may be in the index.
    pub has_added: bool,
    /// The changes that are in the files now may be in the stash alone.
    pub has_stashed: bool,
    /// The stash's entries may have other numbers than they have now.
    pub has_touched_the_stash: bool,
    /// The remote-tracking branches may be newer than they are now.
    pub has_fetched: bool,
    /// The tags that have been made.
    pub tags: Vec<String>,
    /// The branches that have been deleted, and so no longer keep their commits reachable.
    pub deleted: Vec<BranchName>,
}

impl Owners {
    pub(super) fn new(toolbox: &Toolbox, rules: Rules) -> Self {
        let layout_rules = toolbox.layout_rules && rules != Rules::WithoutLayout;
        Self {
            toolbox: toolbox.clone().with_layout_rules(layout_rules),
            rules,
            cwd: toolbox
                .worktree
                .as_ref()
                .map_or_else(|| toolbox.cwd.clone(), |root| root.as_std_path().into()),
            start: OnceCell::new(),
            known: RefCell::default(),
            expected_folders: RefCell::default(),
        }
    }

    pub(super) fn environment(&self) -> &Environment {
        &self.toolbox.environment
    }

    /// The folder that the command starts in.
    pub(super) fn start(&self) -> &Path {
        self.start.get_or_init(|| {
            resolve(Path::new(""), &std::path::absolute(&self.cwd).unwrap_or_default(), true)
        })
    }

    /// Whether the rules against losing work apply everywhere, whatever `branchme.guard` says.
    pub(super) fn guards_all_work(&self) -> bool {
        self.rules == Rules::All
    }

    pub(super) fn expect_folder(&self, folder: PathBuf) {
        self.expected_folders.borrow_mut().extend(folder.ancestors().map(Path::to_owned));
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.expected_folders.borrow().contains(path)
    }

    /// The innermost worktree, or bare layout, that the real `path` is in.
    pub(super) fn of(&self, path: &Path) -> Option<Rc<Owner>> {
        let has = |folder: &Path, name| folder.join(name).symlink_metadata().is_ok();
        let is_git_dir = |folder: &Path| {
            has(folder, "HEAD") && (has(folder, "commondir") || has(folder, "objects"))
        };
        let folder = path.ancestors().find_map(|folder| match folder {
            _ if has(folder, ".git") => Some(folder.to_owned()),
            _ if has(folder, ".bare/HEAD") => Some(folder.join(".bare")),
            _ if is_git_dir(folder) => Some(worktree_of(folder)),
            _ => None,
        })?;
        self.known
            .borrow_mut()
            .entry(folder)
            .or_insert_with_key(|folder| self.open(folder).map(Rc::new))
            .clone()
    }

    fn open(&self, folder: &Path) -> Option<Owner> {
        let repo = Repo::discover(folder, self.environment()).ok()?;
        let branch = repo.root().and_then(|_| repo.head()).ok().and_then(|head| head.branch);
        let guards_work = self.guards_all_work() || repo.config().is_true("branchme.guard");
        Some(Owner {
            policy: self.toolbox.policy_for(&repo),
            is_bare_layout: self.toolbox.layout_rules && Layout::of(&repo).is_some(),
            guards_work,
            branches: Vec::from_iter(branch).into(),
            earlier: RefCell::default(),
            repo,
        })
    }
}

/// The worktree whose own Git directory this is, or the directory itself if it has none.
fn worktree_of(git_dir: &Path) -> PathBuf {
    let link = std::fs::read_to_string(git_dir.join("gitdir"))
        .map_or_else(|_| git_dir.to_owned(), |link| git_dir.join(link.trim_end()));
    link.parent().filter(|_| link.ends_with(".git")).unwrap_or(git_dir).to_owned()
}

impl Owner {
    pub(super) fn protects(&self, branch: &str) -> bool {
        BranchName::from_ref(&format!("refs/heads/{branch}"))
            .is_some_and(|branch| self.policy.protects(&branch))
    }

    /// Whether the policy lets a push replace commits without a question.
    pub(super) fn may_replace(&self) -> bool {
        let effects = PushBranch::replacing().effects();
        self.policy.judge(PushBranch::NAME, PushBranch::TOOLSET, &effects).is_ok()
            && !self.policy.wants_confirmation(&effects)
    }

    /// Whether the policy keeps every worktree on its branch.
    pub(super) fn keeps_its_branch(&self) -> bool {
        self.policy.pins_branches()
    }

    /// The branch that the worktree would be on at this point of the script.
    pub(super) fn branch(&self) -> Option<BranchName> {
        self.branches.borrow().last().cloned()
    }

    /// A protected branch that the worktree is on, or may be on at this point of the script.
    pub(super) fn protected_branch(&self) -> Option<BranchName> {
        self.branches.borrow().iter().find(|branch| self.policy.protects(branch)).cloned()
    }

    pub(super) fn note_switch(&self, branch: BranchName) {
        self.branches.borrow_mut().push(branch);
    }
}
