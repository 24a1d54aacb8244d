use branchme_git::{Plan, Transaction, verify_that};
use branchme_github::PullRequest;

use super::edit::require_no_secret;
use super::hub::{Hub, github_write, plan_write, uncertain};
use crate::{Code, Error, Operation, Repo, Result, text};

/// Adds existing labels to a pull request. It never creates or removes one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabelPullRequest {
    /// The pull request.
    pub number: u64,
    /// The labels, in any case.
    pub labels: Vec<String>,
}

/// A pull request that has the labels.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The pull request.
    pub pull_request: PullRequest,
    /// The labels that were asked for, as the repository spells them.
    pub labels: Vec<String>,
}

impl LabelPullRequest {
    /// Adds `labels` to pull request `number`.
    pub fn new(number: u64, labels: Vec<String>) -> Self {
        Self { number, labels }
    }
}

impl Operation for LabelPullRequest {
    github_write!("label_pull_request", Vec<String> => Labelled);

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        self.labels.iter().try_for_each(|label| require_no_secret(repo, "label", label))?;
        let hub = Hub::connect(repo)?;
        // GitHub would label an issue just as well, and create a label that it doesn't know.
        hub.pull_request(self.number)?;
        let mut labels = Vec::new();
        for name in &self.labels {
            let label =
                hub.read(hub.client.label(hub.repository(), name.trim())).map_err(|error| {
                    match error.code() {
                        Code::GithubNotFound => Error::new(
                            Code::LabelNotFound,
                            format_args!(
                                "{} has no label {}",
                                hub.repository(),
                                text::quoted(name)
                            ),
                        ),
                        _ => error,
                    }
                })?;
            labels.extend((!labels.contains(&label)).then_some(label));
        }
        let summary = format!(
            "label pull request #{} with {}",
            self.number,
            text::enumerate(&labels, labels.len())
        );
        Ok(plan_write(summary, (hub, labels, None)))
    }

    fn apply(
        &self,
        _: &mut Transaction<'_>,
        (hub, labels, outcome): &mut Self::Work,
    ) -> Result<()> {
        let has_all = |pull: &PullRequest| labels.iter().all(|label| pull.labels().contains(label));
        hub.write(hub.client.add_labels(hub.repository(), self.number, labels), || {
            Ok(has_all(&hub.reread(self.number)?).then_some(()))
        })?;
        let pull_request = hub.reread(self.number)?;
        verify_that(has_all(&pull_request), format_args!("#{} has the labels", self.number))
            .map_err(uncertain)?;
        *outcome = Some(Labelled { pull_request, labels: labels.clone() });
        Ok(())
    }
}
