//! The open pull requests into a branch that has landed. Merged as they are, they would go nowhere.

use branchme_git::Transaction;

use super::LandBranch;
use crate::{BranchName, Result};

/// An open pull request that had the landed branch for its base.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct StackedPullRequest {
    /// Its number.
    pub number: u64,
    /// Its own branch.
    pub head: String,
    /// Whether it now goes into the target.
    pub retargeted: bool,
}

impl LandBranch {
    #[cfg(not(feature = "github"))]
    pub(super) fn mind_stacked_pull_requests(
        &self,
        _: &mut Transaction<'_>,
        _: &BranchName,
    ) -> Result<Vec<StackedPullRequest>> {
        Ok(Vec::new())
    }

    /// The landing needs no GitHub, so whatever fails there is only a warning.
    #[cfg(feature = "github")]
    pub(super) fn mind_stacked_pull_requests(
        &self,
        tx: &mut Transaction<'_>,
        target: &BranchName,
    ) -> Result<Vec<StackedPullRequest>> {
        use branchme_git::journal::Change;

        use crate::github::Hub;
        use crate::{Code, Toolset};

        let found = tx.require_toolset(Toolset::Github).and_then(|()| {
            let hub = Hub::connect(tx.repo())?;
            let (home, name) = hub.site.head_of(tx.repo(), &self.source);
            // A fork's branch can be the base of no pull request here.
            let is_here =
                home == *hub.repository() && tx.repo().pull_request_of(&self.source).is_none();
            let request = hub.client.pull_requests_into(hub.repository(), name.as_str());
            let open = is_here.then(|| hub.read_briefly(request)).transpose()?;
            Ok((open.unwrap_or_default(), hub))
        });
        let (open, hub) = match found {
            Ok(found) => found,
            Err(error) => {
                let is_usual =
                    matches!(error.code(), Code::NotOnGithub | Code::NoToken | Code::PolicyDenied);
                if self.retarget || !is_usual {
                    tx.warn(format_args!(
                        "pull requests into {} were not looked for: {error}",
                        self.source
                    ));
                }
                return Ok(Vec::new());
            }
        };
        let mut stacked = Vec::new();
        for pull in open {
            let (number, mut retargeted) = (pull.number, false);
            if self.retarget {
                tx.record(vec![Change::External {
                    what: format!("have #{number} go into {target}"),
                }])?;
                let look =
                    || Ok(Some(hub.reread(number)?).filter(|it| it.base.branch == target.as_str()));
                match hub
                    .write(hub.client.set_base(hub.repository(), number, target.as_str()), look)
                {
                    Ok((now, _)) => retargeted = now.base.branch == target.as_str(),
                    Err(error) => tx.warn(format_args!("#{number} keeps its base: {error}")),
                }
            }
            stacked.push(StackedPullRequest { number, head: pull.head.branch, retargeted });
        }
        Ok(stacked)
    }
}
