//! What the fake knows. Words such as `success` are in REST's lower case.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;

use super::serve::Caller;
use super::{CheckRun, Requirements, Status, WorkflowRun, bare};
use crate::Dir;

pub struct Hub {
    /// The upstream repository, then its forks.
    pub repositories: Vec<Repository>,
    /// The upstream's pull requests; number 1 is first.
    pub pulls: Vec<Pull>,
    pub labels: Vec<String>,
    pub check_runs: Vec<CheckRun>,
    pub statuses: Vec<Status>,
    /// The runs of workflows that have no job yet, or will never have one.
    pub jobless_runs: Vec<WorkflowRun>,
    /// What the protection of `main` requires.
    pub protection: Option<Requirements>,
    /// Whether that lets the viewer, as an administrator, merge all the same.
    pub exempts_viewer: bool,
    /// Whether a ruleset waits for a workflow of the organization, which never runs.
    pub requires_a_workflow: bool,
    /// What a ruleset requires of it.
    pub ruleset: Option<Requirements>,
    /// Of `merge`, `squash` and `rebase`, those that the upstream allows.
    pub merge_methods: Vec<&'static str>,
    pub allows_drafts: bool,
    pub has_merge_queue: bool,
    /// GraphQL fields that this server is too old to have.
    pub missing_fields: Vec<&'static str>,
    /// GraphQL fields that the token lacks the permission for.
    pub forbidden_fields: Vec<&'static str>,
    pub(super) url: String,
    pub(super) root: Dir,
    last_id: Cell<u64>,
}

#[derive(Clone)]
pub struct Repository {
    pub id: u64,
    pub owner: String,
    pub name: String,
    /// `owner/name` before each rename; these redirect.
    pub former_names: Vec<String>,
    pub default_branch: String,
    pub private: bool,
    pub bare: Dir,
}

#[derive(Clone, Debug, Default)]
pub struct Pull {
    pub id: u64,
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: Option<String>,
    pub draft: bool,
    pub closed: bool,
    pub merged: Option<Merged>,
    /// Whether it waits in the merge queue.
    pub queued: bool,
    /// The moment of the last change, from [`Hub::next_id`].
    pub updated: u64,
    /// The id of the head's repository, which may be gone.
    pub head_repository: u64,
    pub head_owner: String,
    pub head: String,
    pub head_sha: String,
    pub base: String,
    pub base_sha: String,
    /// What a merge would give; `None` for a conflict.
    pub test_merge: Option<String>,
    /// While set, `head_sha` doesn't follow pushes.
    pub lagging: bool,
    /// While set, it is unknown whether it can be merged.
    pub computing: bool,
    /// Replaces the merge state that follows from the rest, with `blocked` or `behind`, say.
    pub forced_state: Option<&'static str>,
    pub labels: Vec<String>,
    pub reviews: Vec<Review>,
    pub threads: Vec<Thread>,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub struct Merged {
    pub commit: String,
    pub at: u64,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    /// `None` for a deleted account.
    pub author: Option<String>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Review {
    /// `approved`, `changes_requested`, `commented`, `dismissed` or `pending`.
    pub state: String,
    pub comment: Comment,
}

#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// The node id.
    pub id: String,
    pub path: String,
    pub line: Option<u32>,
    pub resolved: bool,
    pub outdated: bool,
    pub comments: Vec<Comment>,
}

/// GitHub's ids no longer fit in 32 bits.
const FIRST_ID: u64 = 5_000_000_000;

/// The time at which an id was given out. Ids are the fake's clock, so newer is always later.
pub(super) fn time(id: u64) -> String {
    let seconds = 1_767_323_045 + id.saturating_sub(FIRST_ID);
    jiff::Timestamp::from_second(seconds.try_into().unwrap()).unwrap().to_string()
}

impl Hub {
    pub(super) fn new(root: Dir) -> Self {
        fs::create_dir_all(&root.path).unwrap();
        Self {
            repositories: Vec::new(),
            pulls: Vec::new(),
            labels: Vec::new(),
            check_runs: Vec::new(),
            statuses: Vec::new(),
            jobless_runs: Vec::new(),
            protection: None,
            exempts_viewer: false,
            requires_a_workflow: false,
            ruleset: None,
            merge_methods: vec!["merge", "squash", "rebase"],
            allows_drafts: true,
            has_merge_queue: false,
            missing_fields: Vec::new(),
            forbidden_fields: Vec::new(),
            url: String::new(),
            root,
            last_id: Cell::new(FIRST_ID),
        }
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    pub fn upstream(&self) -> &Repository {
        &self.repositories[0]
    }

    #[track_caller]
    pub fn pull(&mut self, number: u64) -> &mut Pull {
        self.pulls.iter_mut().find(|pull| pull.number == number).expect("no such pull request")
    }

    pub fn comment(&self, author: &str, body: &str) -> Comment {
        Comment { id: self.next_id(), author: Some(author.into()), body: body.into() }
    }

    /// Makes a repository with the `main` of `source`.
    pub fn create_repository(&mut self, owner: &str, name: &str, source: &Dir) -> &Repository {
        let id = self.next_id();
        let bare = Dir { path: self.root.path.join(format!("{id}.git")), ..self.root.clone() };
        let options = ["--quiet", "--bare", "--template=", "--single-branch", "--branch=main"];
        source.git(&[&["clone"], &options[..], &[".", bare.path.as_str()]].concat());
        bare.git(&["config", "receive.hideRefs", "refs/pull"]);
        self.repositories.push(Repository {
            id,
            owner: owner.into(),
            name: name.into(),
            former_names: Vec::new(),
            default_branch: "main".into(),
            private: false,
            bare,
        });
        self.repositories.last().unwrap()
    }

    /// The repository that has or had this name, if `caller` can see it.
    pub(super) fn find(&self, owner: &str, name: &str, caller: Caller) -> Option<&Repository> {
        let wanted = format!("{owner}/{name}");
        self.repositories.iter().filter(|found| found.shows_to(caller)).find(|found| {
            let is_wanted = |name: &String| name.eq_ignore_ascii_case(&wanted);
            is_wanted(&found.full_name()) || found.former_names.iter().any(is_wanted)
        })
    }

    pub(super) fn repository(&self, id: u64) -> Option<&Repository> {
        self.repositories.iter().find(|repository| repository.id == id)
    }

    pub(super) fn pull_url(&self, pull: &Pull) -> String {
        format!("{}/{}/pull/{}", self.url, self.upstream().full_name(), pull.number)
    }

    /// Numbers a pull request whose branches exist, and returns the number.
    pub(super) fn open(&mut self, pull: Pull) -> u64 {
        let (id, number) = (self.next_id(), self.pulls.len() as u64 + 1);
        self.pulls.push(Pull { id, number, updated: id, ..pull });
        self.notice_pushes();
        number
    }

    /// Brings open pull requests, and their refs, up to date with their branches.
    pub(super) fn notice_pushes(&mut self) {
        if self.pulls.iter().all(|pull| pull.closed) {
            return;
        }
        let tips: HashMap<_, _> =
            self.repositories.iter().map(|found| (found.id, bare::tips(&found.bare))).collect();
        let upstream = self.upstream().clone();
        for index in 0..self.pulls.len() {
            let pull = &self.pulls[index];
            let tip = |repository, branch: &str| tips.get(&repository)?.get(branch).cloned();
            let head = tip(pull.head_repository, &pull.head).filter(|_| !pull.lagging);
            let head = head.unwrap_or_else(|| pull.head_sha.clone());
            let base = tip(upstream.id, &pull.base).unwrap_or_else(|| pull.base_sha.clone());
            if pull.closed || (&head, &base) == (&pull.head_sha, &pull.base_sha) {
                continue;
            }
            if head != pull.head_sha {
                let source = &self.repository(pull.head_repository).unwrap().bare.path;
                let refspec = format!("+{head}:refs/pull/{}/head", pull.number);
                upstream.bare.git(&["fetch", "--quiet", source.as_str(), &refspec]);
                self.pulls[index].updated = self.next_id();
            }
            let pull = &mut self.pulls[index];
            pull.test_merge = bare::merge(&upstream.bare, &base, &head, "Test merge");
            (pull.head_sha, pull.base_sha) = (head, base);
        }
    }

    pub(super) fn merge_state(&self, pull: &Pull) -> &'static str {
        match pull.forced_state {
            Some(state) => state,
            None if pull.mergeable().is_none() => "unknown",
            None if pull.mergeable() == Some(false) => "dirty",
            None if pull.draft => "draft",
            None if pull.review_decision() == Some("changes_requested") => "blocked",
            None if !self.meets_requirements(pull) => "blocked",
            None if self.rollup(&pull.head_sha).is_some_and(|all| all != "success") => "unstable",
            None => "clean",
        }
    }
}

impl Repository {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }

    pub(super) fn shows_to(&self, caller: Caller) -> bool {
        !self.private || caller == Caller::Viewer
    }
}

impl Pull {
    pub(super) fn mergeable(&self) -> Option<bool> {
        (!self.computing && !self.closed).then_some(self.test_merge.is_some())
    }

    /// Each reviewer's last review that was more than a comment.
    pub(super) fn verdicts(&self) -> Vec<&Review> {
        let verdicts = self.reviews.iter();
        let verdicts = verdicts.filter(|review| !matches!(&*review.state, "commented" | "pending"));
        newest(verdicts, |review| &review.comment.author)
    }

    pub(super) fn review_decision(&self) -> Option<&'static str> {
        ["changes_requested", "approved"]
            .into_iter()
            .find(|state| self.verdicts().iter().any(|review| review.state == *state))
    }
}

/// The last item with each key.
pub(super) fn newest<'a, T, K: PartialEq>(
    items: impl Iterator<Item = &'a T>,
    key: impl Fn(&'a T) -> K,
) -> Vec<&'a T> {
    let mut kept = Vec::new();
    for item in items {
        kept.retain(|older| key(*older) != key(item));
        kept.push(item);
    }
    kept
}
