//! The outcomes of workflows as envelopes: each is that of the tool which did the main work.

use serde_json::json;

use crate::ops::{
    AbortMerge, AbortSequence, BranchWork, CommittedWork, ConcludeMerge, ContinueSequence,
    EndedMerge, Finished, Footing, LandedWork, MergedWork, PrunePlan, Pruned, Started,
};
use crate::workflows::Made;
use crate::{AbsolutePath, Describe, Envelope, Receipt, Reply, Repo, Result, Session};

/// The outcome of a workflow, which can be worded as a tool's reply.
pub trait Report {
    /// Its `text` and `details`. `session` is the one that ran the workflow.
    fn reply(&self, session: &Session) -> Result<Reply>;
}

impl Session {
    /// [`Self::report`] for a workflow.
    pub fn report_work<T: Report>(&self, receipt: &Receipt<T>) -> Envelope {
        // The change was made, so it must not be reported as a failure.
        let reply = receipt.outcome.reply(self).unwrap_or_else(|error| {
            let warning = format!("the repository could not be read afterwards: {error}");
            Reply::new("It is done.", json!({})).warning([warning])
        });
        self.seal(Ok(match receipt.operation_id {
            Some(_) => reply.with_receipt(receipt),
            // A prune of one worktree has named that removal's entry already.
            None => reply.warning(receipt.warnings.clone()),
        }))
    }
}

fn repo_at(session: &Session, root: &camino::Utf8Path) -> Result<Repo> {
    session.moved_to(AbsolutePath::new(root)?).repo()
}

impl Report for Started {
    fn reply(&self, session: &Session) -> Result<Reply> {
        Ok(match &self.made {
            Made::Plain(made) => made.0.describe(&session.repo()?, &made.1),
            Made::InLayout(made) => made.0.describe(&session.repo()?, &made.1),
        })
    }
}

impl Report for Finished {
    fn reply(&self, session: &Session) -> Result<Reply> {
        let repo = session.repo()?;
        let retirement = self.retired.as_ref().and_then(|retired| match retired {
            Ok(retired) => Some(Ok(self.request.branch.as_ref()?.describe(&repo, retired))),
            Err(refusal) => Some(Err(refusal.clone())),
        });
        let Some((request, removed)) = self.request.worktree.as_ref().zip(self.removed.as_ref())
        else {
            return retirement.unwrap_or_else(|| Ok(Reply::new("Nothing was named.", json!({}))));
        };
        let mut reply = request.describe(&repo, removed);
        if let Some(Ok(retired)) = &retirement {
            reply.text = format!("{}\n{}", super::shapes::removal(removed), retired.text);
            // The removal's own summary says that the branch remains.
            reply.details["handoff"]["summary"] = json!(reply.text.replace('\n', " "));
        }
        reply.details["retirement"] = json!(retirement.map(|it| session.seal(it)));
        Ok(reply)
    }
}

impl Report for Footing {
    fn reply(&self, _: &Session) -> Result<Reply> {
        Ok(super::branch::footing::reply(self).into_json())
    }
}

impl Report for BranchWork {
    fn reply(&self, _: &Session) -> Result<Reply> {
        let Self { head, base, from, commits, diff, .. } = self;
        let text =
            format!("{head} has {} since {from}.", crate::text::count(commits.len(), "commit"));
        let details = json!({ "branch": head.branch, "base": base, "from": from, "commits": commits, "text": diff });
        Ok(Reply::new(text, details))
    }
}

impl Report for MergedWork {
    fn reply(&self, session: &Session) -> Result<Reply> {
        Ok(self.request.describe(&repo_at(session, &self.root)?, &self.merged))
    }
}

impl Report for EndedMerge {
    fn reply(&self, session: &Session) -> Result<Reply> {
        Ok(match self {
            Self::Concluded(root, done) => {
                ConcludeMerge::default().describe(&repo_at(session, root)?, done)
            }
            Self::Aborted(root, done) => {
                AbortMerge::default().describe(&repo_at(session, root)?, done)
            }
            Self::Continued(root, done) => {
                ContinueSequence::default().describe(&repo_at(session, root)?, done)
            }
            Self::SequenceAborted(root, done) => {
                AbortSequence::default().describe(&repo_at(session, root)?, done)
            }
        })
    }
}

impl Report for LandedWork {
    fn reply(&self, session: &Session) -> Result<Reply> {
        Ok(self.request.describe(&repo_at(session, &self.landed.root)?, &self.landed))
    }
}

impl Report for CommittedWork {
    fn reply(&self, session: &Session) -> Result<Reply> {
        Ok(self.request.describe(&session.repo()?, &self.committed))
    }
}

impl Report for PrunePlan {
    fn reply(&self, _: &Session) -> Result<Reply> {
        Ok(super::prune_plan_reply(self))
    }
}

impl Report for Pruned {
    fn reply(&self, _: &Session) -> Result<Reply> {
        Ok(super::pruned_reply(self))
    }
}

#[cfg(feature = "github")]
impl Report for crate::ops::PullRequestReport {
    fn reply(&self, _: &Session) -> Result<Reply> {
        let mut reply = super::pull_request_status_reply(Some(&self.pull_request));
        let checks = self.checks.as_ref().map(super::checks_reply);
        let review = self.feedback.as_ref().map(|found| super::feedback_reply(found.as_ref()));
        for (key, part) in [("checks", checks), ("review", review)] {
            if let Ok(part) = part {
                reply.details[key] = part.details;
                let is_new = |warning: &String| !reply.warnings.contains(warning);
                let new = Vec::from_iter(part.warnings.into_iter().filter(is_new));
                reply.warnings.extend(new);
            }
        }
        Ok(reply)
    }
}
