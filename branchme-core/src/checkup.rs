//! How a folder is set up for the tools, for a person who is checking. It sends no request.

use branchme_git::checkpoint::{Limits, Timelines};
use branchme_git::journal::{Holdings, Journal};
use branchme_git::repo::git_in;
use serde::Serialize;

use crate::ops::bare::Layout;
use crate::{Code, Error, Repo, Result, Session, text};

const OLDEST_GIT: [u32; 3] = [2, 39, 0];
/// From this many tracked files on, a look at each is felt before every command.
const MANY_FILES: usize = 10_000;

/// What the tools would find here. Each failure is a [`Problem`], and its fact is `None`.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Checkup {
    /// What `git --version` says.
    pub git: Option<String>,
    /// The worktree's root.
    pub root: Option<String>,
    /// Its branch.
    pub branch: Option<String>,
    /// The GitHub repository, as `owner/name`.
    pub github_repository: Option<String>,
    /// Where the GitHub token comes from, such as `GH_TOKEN`.
    pub token_source: Option<String>,
    /// How much is held for undo.
    pub held: Option<Holdings>,
    /// Whether checkpoints are taken without anyone asking.
    pub takes_checkpoints: Option<bool>,
    /// The settings of Git that would make this large repository faster, and are not set.
    pub faster_with: Vec<&'static str>,
    /// What is wrong or left over.
    pub problems: Vec<Problem>,
}

/// Something for a person to put right.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// What it is.
    pub cause: String,
    /// What to do about it.
    pub cure: String,
}

impl Session {
    /// Checks Git, the repository, its settings, the token and what crashes have left behind.
    pub fn check_up(&self) -> Checkup {
        let environment = &self.toolbox.environment;
        let shown = |value: &str| text::line(&environment.hide_tokens(value), text::PATH_LIMIT);
        let mut found = Checkup::default();
        let version =
            git_in(std::env::temp_dir(), environment, ["--version"]).output().and_then(|git| {
                git.require_version("2.39 or newer", |version| version >= OLDEST_GIT)
                    .map(|()| git.said())
            });
        found.git = found.note(version, "Put Git 2.39 or newer first on PATH.");
        let cure = "Work in a repository that plain Git can open, or make one with git init.";
        if let Some(repo) = found.note(self.repo(), cure) {
            found.root = Some(repo.location().to_string());
            let head = found.note(repo.head(), "Run git fsck.");
            found.branch = head.and_then(|head| Some(head.branch?.to_string()));
            found.held = Some(Journal::of(&repo).holdings());
            found.check_settings(&repo);
            found.check_checkpoints(&repo);
            found.check_speed(&repo);
            found.check_trunk(&repo);
            found.check_github(&repo);
            found.check_leftovers(&repo);
        }

        let Checkup { git, root, branch, github_repository, problems, .. } = &mut found;
        let problems = problems.iter_mut().flat_map(|Problem { cause, cure }| [cause, cure]);
        for text in [git, root, branch, github_repository].into_iter().flatten().chain(problems) {
            *text = shown(text);
        }
        found
    }
}

impl Checkup {
    /// Adds a problem that only the embedding program can know of.
    pub fn report(&mut self, cause: impl ToString, cure: impl ToString) {
        self.problems.push(Problem { cause: cause.to_string(), cure: cure.to_string() });
    }

    fn note<T>(&mut self, result: Result<T>, cure: &str) -> Option<T> {
        let is_news = |error: &&Error| !matches!(error.code(), Code::NotOnGithub | Code::NoToken);
        result.as_ref().err().filter(is_news).inspect(|error| self.report(error, cure));
        result.ok()
    }

    fn check_settings(&mut self, repo: &Repo) {
        self.note(
            repo.settings(),
            "Correct it with git config, or take it out with git config --unset.",
        );
        self.note(repo.autofills_pull_requests(), "Correct that variable, or its line in .env.");
        for mistake in Layout::of(repo).into_iter().flat_map(|layout| layout.mistakes) {
            self.report(mistake, "Correct that file.");
        }
        if repo.git(["var", "GIT_COMMITTER_IDENT"]).output().is_ok_and(|git| !git.is_success()) {
            self.report(
                "Git doesn't know who commits",
                "Set user.name and user.email with git config --global.",
            );
        }
    }

    fn check_checkpoints(&mut self, repo: &Repo) {
        let is_automatic = Limits::of(repo.config()).is_automatic;
        self.takes_checkpoints = Some(is_automatic);
        for failure in Timelines::of(repo).failures().iter().filter(|_| is_automatic) {
            self.report(
                format_args!("checkpoints are failing, so commands can't be taken back: {failure}"),
                "Mend that cause, then check by running branchme checkpoint in that worktree.",
            );
        }
    }

    fn check_speed(&mut self, repo: &Repo) {
        if repo.index().is_ok_and(|index| index.len() >= MANY_FILES) {
            let built = repo.git(["version", "--build-options"]).read().unwrap_or_default();
            let has_monitor = String::from_utf8_lossy(&built).contains("fsmonitor--daemon");
            let keys = has_monitor.then_some("core.fsmonitor").into_iter();
            let keys = keys.chain(["core.untrackedCache"]);
            self.faster_with = keys.filter(|key| repo.config().get(key).is_none()).collect();
        }
    }

    fn check_trunk(&mut self, repo: &Repo) {
        let Some(lineage) = self.note(repo.lineage(), "Run git fsck.") else { return };
        match (lineage.trunk(), repo.config().get("branchme.trunk")) {
            (Some(trunk), _) if let Some((cause, cure)) = trunk.doubt() => {
                self.report(cause, format_args!("Run: {cure}"));
            }
            (None, Some(name)) => self.report(
                format_args!(
                    "branchme.trunk is {}, and there is no such branch",
                    text::quoted(name)
                ),
                "Correct it with git config, or take it out with git config --unset.",
            ),
            _ => {}
        }
    }

    #[cfg(feature = "github")]
    fn check_github(&mut self, repo: &Repo) {
        let site = self.note(crate::github::Site::of(repo), "Correct or unset that variable.");
        self.github_repository = site.as_ref().map(|site| site.repository().to_string());
        let token = match site {
            Some(site) => site.access(repo).map(|(_, token)| Some(token)),
            None => repo.github_token("github.com"),
        };
        let token = self.note(token, "Correct that variable, or its line in .env.");
        self.token_source = token.flatten().map(|token| token.source);
    }

    #[cfg(not(feature = "github"))]
    fn check_github(&mut self, _: &Repo) {}

    fn check_leftovers(&mut self, repo: &Repo) {
        let interrupted = Journal::of(repo).abandoned();
        for entry in &interrupted {
            let cure = format!("Roll it back with branchme undo {}.", entry.id);
            self.report(format_args!("an operation was interrupted: {}", entry.summary), cure);
        }
        let worktrees = self.note(repo.worktrees(), "Run git worktree repair.").unwrap_or_default();
        for worktree in worktrees.iter().filter(|it| it.is_missing && it.lock.is_none()) {
            let path = worktree.path.as_str().replace('\'', r"'\''");
            let cure = format!(
                "If it moved, run git worktree repair there. If it is gone, run: branchme remove --discard-changes '{path}'"
            );
            self.report(format_args!("the folder of worktree {} is missing", worktree.path), cure);
        }
        // The rollback of an interrupted operation clears its own lock files.
        let folders = worktrees.iter().filter(|_| interrupted.is_empty()).map(|it| &it.git_dir);
        let names = ["index.lock", "HEAD.lock", "config.lock", "packed-refs.lock"];
        for lock in folders.flat_map(|folder| names.map(|name| folder.join(name))) {
            let made = lock.metadata().and_then(|lock| lock.modified()).ok();
            let age = made.and_then(|made| repo.environment().now().duration_since(made).ok());
            if let Some(age) = age.filter(|age| age.as_secs() >= 60) {
                let cause = format_args!("Git's lock file {lock} was made {}", text::ago(age));
                self.report(cause, "If no Git is running there, delete it.");
            }
        }
    }
}
