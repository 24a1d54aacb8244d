//! How a folder is set up for the tools, for a person who is checking.

use branchme_core::github::Site;
use branchme_core::{Code, Environment, Repo, Result, Session, text};
use branchme_git::credentials::{gh_host, secure_host};
use serde::Serialize;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Setup {
    root: Option<String>,
    branch: Option<String>,
    github_repository: Option<String>,
    token_source: Option<String>,
    warnings: Vec<String>,
}

impl Setup {
    /// Sends no request, and turns each failure into a warning.
    pub(crate) fn read(session: &Session) -> Self {
        let mut setup = Self::default();
        let Some(repo) = setup.note(session.repo()) else { return setup };
        let shown = |value: &str| text::line(value, text::PATH_LIMIT);

        setup.root = Some(shown(repo.location().as_str()));
        let branch = setup.note(repo.head()).and_then(|head| head.branch);
        setup.branch = branch.map(|branch| shown(branch.as_str()));
        let site = setup.note(Site::of(&repo));
        setup.github_repository = site.map(|site| shown(&site.repository().to_string()));
        setup.token_source = setup.note(token_source(&repo)).flatten();
        setup.note(repo.settings());
        setup.note(repo.autofills_pull_requests());
        for warning in &mut setup.warnings {
            *warning = repo.environment().hide_tokens(warning);
        }
        setup
    }

    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(found) => return Some(found),
            Err(error) if error.code() == Code::NotOnGithub => {}
            Err(error) => self.warnings.push(text::line(error.message(), text::PATH_LIMIT)),
        }
        None
    }
}

fn token_source(repo: &Repo) -> Result<Option<String>> {
    let host = named_host(repo.environment());
    Ok(repo.github_token(host.as_deref().unwrap_or("github.com"))?.map(|token| token.source))
}

fn named_host(environment: &Environment) -> Option<String> {
    let host_in = |variable| secure_host(environment.get(variable)?);
    host_in("GITHUB_SERVER_URL")
        .or_else(|| gh_host(environment))
        .or_else(|| host_in("GITHUB_API_URL"))
}
