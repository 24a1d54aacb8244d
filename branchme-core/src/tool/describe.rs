//! From a typed outcome to the reply of its tool.

use serde_json::json;

use crate::{Envelope, Operation, Preview, Receipt, Reply, Repo, Session};

/// An operation whose outcome can be worded as its tool words it.
pub trait Describe: Operation {
    /// The `text` and `details` of `outcome`. `repo` is the repository that the request ran in.
    fn describe(&self, repo: &Repo, outcome: &Self::Outcome) -> Reply;
}

impl Session {
    /// What a call by name would have answered, for a `request` that this session has run.
    pub fn report<O: Describe>(&self, request: &O, receipt: &Receipt<O::Outcome>) -> Envelope {
        let reply = match self.repo() {
            Ok(repo) => request.describe(&repo, &receipt.outcome),
            // The change was made, so it must not be reported as a failure.
            Err(error) => Reply::new(format!("{} is done.", O::NAME), json!({ "action": O::NAME }))
                .warning([format!("the repository could not be read afterwards: {error}")]),
        };
        self.seal(Ok(reply.with_receipt(receipt)))
    }

    /// What a dry run by name would have answered, for a `plan` that this session has made.
    pub fn report_plan(&self, plan: Preview) -> Envelope {
        self.seal(Ok(Reply::of_preview(plan)))
    }

    /// Makes a result safe to show, and hides this session's tokens in it.
    pub(crate) fn seal(&self, result: crate::Result<Reply>) -> Envelope {
        Envelope::seal(result, |text| self.toolbox.environment.hide_tokens(text))
    }
}
