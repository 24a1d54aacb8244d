//! What other people and services do on GitHub, for a test to call.

use std::fs;

use super::{CheckRun, GitHub, Hub, Pull, Review, Status, Thread, VIEWER, WorkflowRun, bare, rest};
use crate::Dir;

impl GitHub {
    /// Force-pushes a branch of `repo` to the upstream, bypassing the server.
    pub fn push(&self, repo: &Dir, branch: &str) {
        repo.git(&["push", "--quiet", self.bare.path.as_str(), &format!("+refs/heads/{branch}")]);
    }

    /// Has a colleague commit a file to `branch`, new or not, and returns the commit.
    pub fn advance(&self, branch: &str, file: &str, content: &str) -> String {
        let start = if self.bare.has_branch(branch) { branch } else { "main" };
        let commit = bare::in_worktree(&self.bare, start, |tree| tree.commit(file, content));
        self.bare.git(&["update-ref", &format!("refs/heads/{branch}"), &commit]);
        commit
    }

    /// Opens a pull request from a pushed `branch` or `owner:branch`, and returns its number.
    #[track_caller]
    pub fn open_pull(&self, head: &str, base: &str) -> u64 {
        let mut hub = self.hub();
        let pull = hub.propose(head, base).expect("the head's owner has no repository");
        hub.open(Pull { title: format!("Merge {head}"), ..pull })
    }

    pub fn pull(&self, number: u64) -> Pull {
        self.hub().pull(number).clone()
    }

    pub fn edit_pull(&self, number: u64, edit: impl FnOnce(&mut Pull)) {
        let mut hub = self.hub();
        hub.pull(number).updated = hub.next_id();
        edit(hub.pull(number));
    }

    /// Merges as the button does, by `merge`, `squash` or `rebase`, and returns the base's new tip.
    #[track_caller]
    pub fn merge(&self, number: u64, method: &str) -> String {
        rest::merge_now(&mut self.hub(), number, method).expect("the pull request has conflicts")
    }

    /// See [`Review::state`].
    pub fn review(&self, number: u64, author: &str, state: &str, body: &str) {
        let comment = self.hub().comment(author, body);
        self.edit_pull(number, |pull| pull.reviews.push(Review { state: state.into(), comment }));
    }

    /// Starts a review thread, and returns its node id.
    pub fn thread(&self, number: u64, author: &str, path: &str, line: u32, body: &str) -> String {
        let comment = self.hub().comment(author, body);
        let id = format!("PRRT_{}", comment.id);
        let thread = Thread {
            id: id.clone(),
            path: path.into(),
            line: Some(line),
            comments: vec![comment],
            ..Thread::default()
        };
        self.edit_pull(number, |pull| pull.threads.push(thread));
        id
    }

    /// Adds to the conversation.
    pub fn comment(&self, number: u64, author: &str, body: &str) {
        let comment = self.hub().comment(author, body);
        self.edit_pull(number, |pull| pull.comments.push(comment));
    }

    /// Reports a job of the workflow `CI`, and returns its id. Without a conclusion it still runs.
    pub fn check_run(&self, sha: &str, name: &str, conclusion: Option<&str>) -> u64 {
        let mut hub = self.site.hub();
        let id = hub.next_id();
        hub.check_runs.push(CheckRun {
            id,
            sha: sha.into(),
            name: name.into(),
            conclusion: conclusion.map(Into::into),
            workflow: Some("CI".into()),
            event: "pull_request",
            ..CheckRun::default()
        });
        id
    }

    /// Reports a run of `workflow` that has no job. `None` is an app that will never report one.
    pub fn jobless_run(
        &self,
        sha: &str,
        workflow: Option<&str>,
        status: &'static str,
        conclusion: Option<&'static str>,
    ) {
        let mut hub = self.site.hub();
        let (id, sha, workflow) = (hub.next_id(), sha.into(), workflow.map(Into::into));
        let event = "pull_request";
        hub.jobless_runs.push(WorkflowRun { id, sha, workflow, event, status, conclusion });
    }

    /// For a run's annotations, log or workflow.
    #[track_caller]
    pub fn edit_check_run(&self, id: u64, edit: impl FnOnce(&mut CheckRun)) {
        edit(self.site.hub().check_runs.iter_mut().find(|run| run.id == id).expect("no such run"));
    }

    pub fn status(&self, sha: &str, context: &str, state: &str) {
        let mut hub = self.site.hub();
        let (id, sha) = (hub.next_id(), sha.into());
        hub.statuses.push(Status { id, sha, context: context.into(), state: state.into() });
    }

    /// Defines a label in the repository.
    pub fn label(&self, name: &str) {
        self.hub().labels.push(name.into());
    }

    pub fn make_private(&self) {
        self.hub().repositories[0].private = true;
    }

    /// Renames or transfers the upstream. Its old name redirects.
    pub fn rename(&self, owner: &str, name: &str) {
        let upstream = &mut self.hub().repositories[0];
        upstream.former_names.push(upstream.full_name());
        (upstream.owner, upstream.name) = (owner.into(), name.into());
    }

    /// Deletes the fork, which closes its pull requests.
    pub fn delete_fork(&self) {
        let mut hub = self.hub();
        let fork = hub.repositories.remove(1);
        fs::remove_dir_all(&fork.bare.path).unwrap();
        for pull in hub.pulls.iter_mut().filter(|pull| pull.head_repository == fork.id) {
            pull.closed = true;
        }
    }
}

impl Hub {
    /// The viewer's pull request from `branch` or `owner:branch`, not yet opened.
    pub(super) fn propose(&self, head: &str, base: &str) -> Option<Pull> {
        let (owner, head) = head.split_once(':').unwrap_or((&self.upstream().owner, head));
        let source = self.repositories.iter().find(|it| it.owner.eq_ignore_ascii_case(owner))?;
        Some(Pull {
            author: VIEWER.into(),
            head_repository: source.id,
            head_owner: source.owner.clone(),
            head: head.into(),
            base: base.into(),
            ..Pull::default()
        })
    }
}
