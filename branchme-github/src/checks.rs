use serde::Deserialize;

use crate::{Client, RepoId, Result};

/// How much of the end of a job's log is read. A failure is reported near the end.
const LOG_TAIL: usize = 128 << 10;

/// One run of a check. Superseded ones stay listed.
#[derive(Clone, Debug, Deserialize)]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct CheckRun {
    pub id: u64,
    pub name: String,
    /// Only `completed` is final.
    pub status: String,
    pub conclusion: Option<String>,
    pub html_url: Option<String>,
    app: Option<Identified>,
    check_suite: Option<Identified>,
}

#[derive(Clone, Debug, Deserialize)]
struct Identified {
    id: u64,
    slug: Option<String>,
}

impl CheckRun {
    /// Whether the run has completed with a conclusion that doesn't block a merge.
    pub fn has_passed(&self) -> bool {
        self.status == "completed"
            && matches!(self.conclusion.as_deref(), Some("success" | "neutral" | "skipped"))
    }

    /// Whether it has completed in any other way.
    pub fn has_failed(&self) -> bool {
        self.status == "completed" && !self.has_passed()
    }

    /// The id of the app that reports it.
    pub fn app(&self) -> Option<u64> {
        self.app.as_ref().map(|app| app.id)
    }

    /// The id of its suite, which for GitHub Actions is one run of one workflow.
    pub fn suite(&self) -> Option<u64> {
        self.check_suite.as_ref().map(|suite| suite.id)
    }

    /// The id of its job, if GitHub Actions runs it.
    pub fn job_id(&self) -> Option<u64> {
        (self.app.as_ref()?.slug.as_deref()? == "github-actions").then_some(self.id)
    }
}

/// The latest status that one outside service gave a commit.
#[derive(Clone, Debug, Deserialize)]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct CommitStatus {
    pub id: u64,
    pub context: String,
    /// `success`, `pending`, `failure` or `error`.
    pub state: String,
    pub target_url: Option<String>,
}

impl Client {
    /// All check runs of a commit.
    pub async fn check_runs(&self, repo: &RepoId, sha: &str) -> Result<Vec<CheckRun>> {
        #[derive(Deserialize)]
        struct Page {
            check_runs: Vec<CheckRun>,
        }

        self.get_all(&repo.path(&["commits", sha, "check-runs"]), |page: Page| page.check_runs)
            .await
    }

    /// All statuses of a commit. The combined state is left out: with no status it says `pending`.
    pub async fn commit_statuses(&self, repo: &RepoId, sha: &str) -> Result<Vec<CommitStatus>> {
        #[derive(Deserialize)]
        struct Page {
            statuses: Vec<CommitStatus>,
        }

        self.get_all(&repo.path(&["commits", sha, "status"]), |page: Page| page.statuses).await
    }

    /// The whole lines in the last 128 KiB of an Actions job's log.
    pub async fn job_log(&self, repo: &RepoId, job: u64) -> Result<String> {
        let url =
            self.endpoints.url(&repo.path(&["actions", "jobs", &job.to_string(), "logs"]), &[]);
        let tail = self.download_tail(url, LOG_TAIL).await?;
        let log = String::from_utf8_lossy(&tail);
        // The first line is dropped if it was cut, because redaction would not recognise half a
        // secret.
        let whole = if tail.len() < LOG_TAIL {
            &log
        } else {
            log.split_once('\n').map_or("", |(_, rest)| rest)
        };
        Ok(whole.to_owned())
    }
}
