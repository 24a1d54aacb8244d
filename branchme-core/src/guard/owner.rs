//! Finds the worktree that a path belongs to, and the rules that apply in it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use branchme_git::repo::git_in;

use super::ignored::IgnoredPaths;
use super::paths::resolve;
use super::rules::Rules;
use crate::ops::PushBranch;
use crate::ops::bare::Layout;
use crate::repo::Config;
use crate::{BranchName, Environment, Operation, Policy, Repo, RepoPath, Toolbox};

const GUARD_KEY: &str = "branchme.guard";

/// The repositories that one judgement has looked at.
pub(super) struct Owners {
    toolbox: Toolbox,
    /// `None` for a script that is only followed, to see where it goes.
    rules: Option<Rules>,
    cwd: PathBuf,
    start: OnceCell<PathBuf>,
    known: RefCell<HashMap<PathBuf, Option<Rc<Owner>>>>,
    /// The folders that earlier commands of the script would make.
    expected_folders: RefCell<HashSet<PathBuf>>,
    /// What earlier commands would move, and where to.
    moves: RefCell<Vec<(PathBuf, PathBuf)>>,
    /// The paths of which earlier commands ask whether they exist.
    tested: RefCell<HashSet<PathBuf>>,
    /// The folders whose removal has been judged.
    removed: RefCell<HashSet<PathBuf>>,
    /// The files and folders whose present content the script would destroy.
    destroyed: RefCell<BTreeSet<PathBuf>>,
    /// The folders in which the script would run a program or edit a file, ending with the last.
    run_in: RefCell<Vec<PathBuf>>,
    /// How many folder entries the searches for repositories have read.
    pub entries_read: Cell<usize>,
}

/// A worktree, or the root of a bare layout.
pub(super) struct Owner {
    pub repo: Repo,
    policy: Policy,
    /// Whether the repository is a bare layout whose rules are turned on.
    pub is_bare_layout: bool,
    /// See [`Toolbox::with_way_into_worktrees`].
    pub way_in: Option<&'static str>,
    /// Whether the rules against lost work apply.
    pub guards_work: bool,
    /// The branches that the worktree may be on at this point of the script: its current one, and
    /// those that the script has switched to.
    branches: RefCell<Vec<BranchName>>,
    /// Whether the script visibly changes its files.
    pub is_written: Cell<bool>,
    pub earlier: RefCell<EarlierCommands>,
    pub ignored: RefCell<IgnoredPaths>,
}

/// What the script's earlier Git commands would have done by now.
#[derive(Default)]
pub(super) struct EarlierCommands {
    pub may_have_saved: bool,
    /// Files that are untracked now may be in the index.
    pub has_added: bool,
    /// The changes that are in the files now may be in the stash alone.
    pub has_stashed: bool,
    /// Every change to a tracked file is in the stash.
    pub has_stashed_edits: bool,
    /// Every untracked file is in the stash.
    pub has_stashed_untracked: bool,
    /// What is staged now is only in the files.
    pub has_unstaged: bool,
    /// The stash's entries may have other numbers than they have now.
    pub has_touched_the_stash: bool,
    /// The remote-tracking branches may be newer than they are now.
    pub has_fetched: bool,
    /// The branches that have been deleted, and so no longer keep their commits reachable.
    pub deleted: Vec<BranchName>,
}

impl Owners {
    pub(super) fn new(toolbox: &Toolbox, rules: Option<Rules>) -> Self {
        let layout_rules = toolbox.layout_rules && rules != Some(Rules::WithoutLayout);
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
            moves: RefCell::default(),
            tested: RefCell::default(),
            removed: RefCell::default(),
            destroyed: RefCell::default(),
            run_in: RefCell::default(),
            entries_read: Cell::default(),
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

    /// Whether the rules against lost work apply to what is in no repository. It may start Git.
    pub(super) fn guards_work(&self) -> bool {
        let by_users_setting = || {
            let words = ["config", "--type=bool", "--get", GUARD_KEY];
            let setting = git_in(self.start(), self.environment(), words).read();
            !setting.is_ok_and(|value| value.starts_with(b"false"))
        };
        self.rules.is_some_and(|rules| {
            rules == Rules::All
                || self.of(self.start()).map_or_else(by_users_setting, |own| own.guards_work)
        })
    }

    /// Whether `owner` is in the repository that the command starts in, where the tools act.
    pub(super) fn is_own(&self, owner: &Owner) -> bool {
        self.of(self.start()).is_some_and(|own| own.repo.common_dir() == owner.repo.common_dir())
    }

    pub(super) fn note_move(&self, source: PathBuf, destination: PathBuf) {
        self.moves.borrow_mut().push((source, destination));
    }

    /// The present paths of what earlier commands would have moved to `path`, or below it.
    pub(super) fn moved_into(&self, path: &Path) -> Vec<PathBuf> {
        let moves = self.moves.borrow();
        let present =
            moves.iter().filter_map(|(source, destination)| match path.strip_prefix(destination) {
                Ok(inside) => Some(source.iter().chain(inside).collect()),
                Err(_) => destination.starts_with(path).then(|| source.clone()),
            });
        present.collect()
    }

    /// Notes that what is in `file` would be lost. Writing into a folder loses nothing that is known.
    pub(super) fn note_overwrite(&self, file: &Path) {
        if !file.starts_with("/dev/null") && !file.is_dir() {
            self.note_deletion(file);
        }
    }

    /// Notes that all at or below `path` would be lost.
    pub(super) fn note_deletion(&self, path: &Path) {
        let present = self.moved_into(path).into_iter().chain([path.to_owned()]);
        // A file that has been moved away by then is no longer there to lose.
        let moves = self.moves.borrow();
        let stays = |path: &PathBuf| !moves.iter().any(|(source, _)| path.starts_with(source));
        let lost = present.filter(|it| it != path || stays(it));
        self.destroyed.borrow_mut().extend(lost);
    }

    pub(super) fn note_test(&self, path: PathBuf) {
        self.tested.borrow_mut().insert(path);
    }

    /// Whether an earlier command would have deleted or moved the entry at `path`, or has asked if it
    /// is there, as one does before making it.
    pub(super) fn may_be_absent(&self, path: &Path) -> bool {
        self.destroyed.borrow().contains(path)
            || self.tested.borrow().contains(path)
            || self.moves.borrow().iter().any(|(source, _)| source == path)
    }

    pub(super) fn note_run_in(&self, folder: &Path) {
        let mut run_in = self.run_in.borrow_mut();
        run_in.retain(|earlier| earlier != folder);
        run_in.push(folder.to_owned());
    }

    /// The worktree in which the script ends its work.
    pub(super) fn last_visited(&self) -> Option<Rc<Owner>> {
        let run_in = self.run_in.borrow();
        run_in.iter().rev().filter_map(|folder| self.of(folder)).find(|owner| self.is_own(owner))
    }

    /// The worktrees that the script could change: the one that it starts in, those of the same
    /// repository in which it runs a program, and any that it visibly writes to.
    pub(super) fn reached(&self) -> Vec<Rc<Owner>> {
        let run_in = self.run_in.borrow();
        let visited =
            run_in.iter().filter_map(|folder| self.of(folder)).filter(|it| self.is_own(it));
        let mut reached = Vec::from_iter(self.of(self.start()).into_iter().chain(visited));
        reached.extend(
            self.known.borrow().values().flatten().filter(|it| it.is_written.get()).cloned(),
        );
        let mut roots = HashSet::new();
        reached.retain(|owner| owner.repo.root().is_ok_and(|root| roots.insert(root.to_owned())));
        reached
    }

    /// The worktrees in which the script would destroy something that is there now, each with those paths.
    pub(super) fn destroyed(&self) -> Vec<(Rc<Owner>, Vec<RepoPath>)> {
        let mut found = Vec::<(Rc<Owner>, Vec<RepoPath>)>::new();
        for path in self.destroyed.borrow().iter().filter(|path| path.symlink_metadata().is_ok()) {
            // The Git directory counts as part of the worktree around it.
            let in_git_dir = path.ancestors().find(|folder| folder.ends_with(".git"));
            let folder = in_git_dir.unwrap_or(path).parent();
            let Some(owner) = folder.and_then(|folder| self.of(folder)) else { continue };
            let inside = owner.repo.root().ok().and_then(|root| RepoPath::below(root, path));
            match found.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &owner)) {
                Some((_, paths)) => paths.extend(inside),
                None => found.push((owner, Vec::from_iter(inside))),
            }
        }
        found
    }

    /// Returns whether this is the first removal of `folder` to be judged.
    pub(super) fn note_removal(&self, folder: &Path) -> bool {
        self.removed.borrow_mut().insert(folder.to_owned())
    }

    /// The checked-out submodules of `owner` at or below one of `scope`, or all if that is empty.
    pub(super) fn submodules(
        &self,
        owner: &Owner,
        scope: &[PathBuf],
        is_recursive: bool,
    ) -> Vec<Rc<Owner>> {
        let index = owner.repo.index().unwrap_or_default();
        let gitlinks =
            index.iter().filter(|(_, entries)| entries.iter().any(|it| it.is_submodule()));
        let mut found = Vec::new();
        for root in gitlinks.map(|(path, _)| path.under(owner.repo.location())) {
            if (scope.is_empty() || scope.iter().any(|path| root.starts_with(path)))
                && let Some(submodule) = self.of(&root).filter(|it| it.repo.location() == root)
            {
                if is_recursive {
                    found.extend(self.submodules(&submodule, &[], true));
                }
                found.push(submodule);
            }
        }
        found
    }

    pub(super) fn expect_folder(&self, folder: PathBuf) {
        self.expected_folders.borrow_mut().extend(folder.ancestors().map(Path::to_owned));
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.expected_folders.borrow().contains(path)
    }

    /// The innermost worktree, or bare layout, that the real `path` is in.
    pub(super) fn of(&self, path: &Path) -> Option<Rc<Owner>> {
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
        let setting = repo.config().get(GUARD_KEY).and_then(Config::parse_bool);
        let guards_work =
            self.rules.is_some_and(|rules| rules == Rules::All || setting != Some(false));
        Some(Owner {
            policy: self.toolbox.policy_for(&repo),
            is_bare_layout: self.toolbox.layout_rules && Layout::of(&repo).is_some(),
            way_in: self.toolbox.way_in,
            guards_work,
            branches: Vec::from_iter(branch).into(),
            is_written: Cell::new(false),
            earlier: RefCell::default(),
            ignored: RefCell::default(),
            repo,
        })
    }
}

fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

pub(super) fn is_git_dir(folder: &Path) -> bool {
    has(folder, "HEAD") && (has(folder, "commondir") || has(folder, "objects"))
}

/// The worktree whose own Git directory this is, or the directory itself if it has none.
fn worktree_of(git_dir: &Path) -> PathBuf {
    let link = std::fs::read_to_string(git_dir.join("gitdir"))
        .map_or_else(|_| git_dir.to_owned(), |link| git_dir.join(link.trim_end()));
    link.parent().filter(|_| link.ends_with(".git")).unwrap_or(git_dir).to_owned()
}

impl Owner {
    /// Whether it is a linked worktree, as `git worktree add` makes one.
    pub(super) fn is_linked(&self) -> bool {
        self.repo.git_dir() != self.repo.common_dir()
    }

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
