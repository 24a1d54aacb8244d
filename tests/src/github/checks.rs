//! What the fake knows of checks, and of the rules that require them.

use super::model::newest;
use super::{Hub, Pull};

#[derive(Clone, Debug, Default)]
pub struct CheckRun {
    /// Also the id of its Actions job.
    pub id: u64,
    pub sha: String,
    pub name: String,
    /// `None` while it runs.
    pub conclusion: Option<String>,
    /// `None` for an app other than Actions.
    pub workflow: Option<String>,
    /// What started its workflow.
    pub event: &'static str,
    pub annotations: Vec<Annotation>,
    /// `None` once it has expired.
    pub log: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub path: String,
    pub line: u32,
    /// `notice`, `warning` or `failure`.
    pub level: String,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub id: u64,
    pub sha: String,
    pub context: String,
    pub state: String,
}

/// A check suite.
#[derive(Clone, Debug)]
pub struct WorkflowRun {
    pub id: u64,
    pub sha: String,
    /// `None` for an app other than Actions.
    pub workflow: Option<String>,
    pub event: &'static str,
    pub status: &'static str,
    pub conclusion: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub checks: Vec<&'static str>,
    pub resolved_threads: bool,
}

impl Hub {
    pub(super) fn runs_of<'a>(&'a self, sha: &'a str) -> impl Iterator<Item = &'a CheckRun> {
        self.check_runs.iter().filter(move |run| run.sha == sha)
    }

    fn newest_runs_of<'a>(&'a self, sha: &'a str) -> Vec<&'a CheckRun> {
        let counted = self.runs_of(sha).filter(|run| run.event != "workflow_dispatch");
        newest(counted, |run| (&run.workflow, run.event, &run.name))
    }

    /// The newest status of each context.
    pub(super) fn statuses_of(&self, sha: &str) -> Vec<&Status> {
        let all = self.statuses.iter().filter(|status| status.sha == sha);
        newest(all, |status| &status.context)
    }

    /// The runs of one workflow on one event share a suite.
    pub(super) fn suite_of(&self, run: &CheckRun) -> WorkflowRun {
        let is_in_it = |it: &&CheckRun| (&it.workflow, it.event) == (&run.workflow, run.event);
        let jobs = self.newest_runs_of(&run.sha).into_iter().filter(is_in_it);
        let states = Vec::from_iter(jobs.map(CheckRun::state));
        let conclusion = match combine(states.iter().copied()) {
            _ if states.contains(&"pending") => None,
            _ if states.contains(&"cancelled") => Some("cancelled"),
            worst => worst,
        };
        WorkflowRun {
            id: self.runs_of(&run.sha).find(is_in_it).unwrap().id,
            sha: run.sha.clone(),
            workflow: run.workflow.clone(),
            event: run.event,
            status: if conclusion.is_some() { "completed" } else { "in_progress" },
            conclusion,
        }
    }

    pub(super) fn suites_of(&self, sha: &str) -> Vec<WorkflowRun> {
        let with_jobs = newest(self.runs_of(sha), |run| (&run.workflow, run.event));
        let jobless = self.jobless_runs.iter().filter(|run| run.sha == sha).cloned();
        with_jobs.into_iter().map(|run| self.suite_of(run)).chain(jobless).collect()
    }

    /// The state of all checks together; `None` if there are none.
    pub(super) fn rollup(&self, sha: &str) -> Option<&'static str> {
        let runs = self.newest_runs_of(sha).into_iter().map(CheckRun::state);
        combine(runs.chain(self.statuses_of(sha).iter().map(|status| status.state.as_str())))
    }

    pub(super) fn meets_requirements(&self, pull: &Pull) -> bool {
        let (runs, statuses) =
            (self.newest_runs_of(&pull.head_sha), self.statuses_of(&pull.head_sha));
        let has_passed = |name: &&str| {
            let runs = runs.iter().filter(|run| run.name == *name).map(|run| run.state());
            let statuses = statuses.iter().filter(|status| status.context == *name);
            combine(runs.chain(statuses.map(|status| status.state.as_str()))) == Some("success")
        };
        !self.requires_a_workflow
            && self.protection.iter().chain(&self.ruleset).all(|required| {
                required.checks.iter().all(has_passed)
                    && (!required.resolved_threads || pull.threads.iter().all(|it| it.resolved))
            })
    }
}

impl CheckRun {
    pub(super) fn status(&self) -> &'static str {
        if self.conclusion.is_some() { "completed" } else { "in_progress" }
    }

    pub(super) fn state(&self) -> &str {
        self.conclusion.as_deref().unwrap_or("pending")
    }
}

impl WorkflowRun {
    /// The id and the slug of the app that reported it.
    pub(super) fn app(&self) -> (u64, &'static str) {
        if self.workflow.is_some() { (15368, "github-actions") } else { (7, "other-ci") }
    }
}

/// The worst of the states of some checks.
pub(super) fn combine<'a>(states: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    let rank = |state| match state {
        "success" | "neutral" | "skipped" => 0,
        "pending" => 1,
        _ => 2,
    };
    states.map(rank).max().map(|worst| ["success", "pending", "failure"][worst])
}
