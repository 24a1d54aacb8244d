//! A connection to a repository's GitHub, for blocking callers.

use std::pin::pin;
use std::time::Duration;

use branchme_git::credentials::Token;
use branchme_git::journal::Change;
use branchme_git::{Lock, Plan};
use branchme_github::{Client, Endpoints, ErrorKind, Network, PullRequest, RepoId};
use tokio::runtime::Runtime;

use super::Site;
use crate::{BranchName, Cancel, Code, Environment, Error, Repo, Result, State};

/// How long a lookup may take when it is only one part of a status or an overview.
pub(super) const BRIEF_DEADLINE: Duration = Duration::from_secs(4);
const TICK: Duration = Duration::from_millis(25);
/// GitHub works some answers out in the background; these are the pauses before asking again.
const POLL_PAUSES: [Duration; 3] =
    [Duration::from_millis(300), Duration::from_millis(900), Duration::from_millis(1800)];

/// One call's connection.
#[derive(Debug)]
pub struct Hub {
    pub(crate) site: Site,
    pub(crate) client: Client,
    token: Token,
    cancel: Cancel,
    /// It is `None` only while the connection is being dropped.
    runtime: Option<Runtime>,
}

impl Hub {
    pub(crate) fn connect(repo: &Repo) -> Result<Self> {
        let site = Site::of(repo)?;
        let access = site.access(repo)?;
        Self::new(site, access, repo.environment(), repo.settings()?.timeout)
    }

    /// No request, and no wait for a rate limit, takes longer than `deadline`.
    pub(crate) fn new(
        site: Site,
        (endpoints, token): (Endpoints, Token),
        environment: &Environment,
        deadline: Duration,
    ) -> Result<Self> {
        let first_of =
            |names: &[&str]| names.iter().find_map(|name| environment.get(name)).map(str::to_owned);
        let mut network = Network::default();
        let usual = || first_of(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]);
        network.proxy = site.proxy.clone().or_else(usual).filter(|proxy| !proxy.is_empty());
        network.no_proxy = first_of(&["no_proxy", "NO_PROXY"]);
        (network.timeout, network.patience) =
            (network.timeout.min(deadline), network.patience.min(deadline));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| {
            Error::new(Code::Io, format_args!("can't set up networking: {cause}"))
        })?;
        let client = Client::new(endpoints, token.secret.clone(), &network)
            .map_err(|error| translate(&error, &token))?;
        Ok(Self {
            site,
            client,
            token,
            cancel: environment.cancel().clone(),
            runtime: Some(runtime),
        })
    }

    /// The same connection, for [reading the same things](Client::polling) again and again.
    pub(crate) fn polling(mut self) -> Self {
        self.client = self.client.clone().polling();
        self
    }

    pub(crate) fn repository(&self) -> &RepoId {
        self.site.repository()
    }

    /// Waits for a read, unless the call is cancelled.
    pub(crate) fn read<T>(
        &self,
        request: impl Future<Output = branchme_github::Result<T>>,
    ) -> Result<T> {
        let mut request = pin!(request);
        loop {
            self.cancel.check()?;
            if let Ok(reply) =
                self.block_on(async { tokio::time::timeout(TICK, &mut request).await })
            {
                return reply.map_err(|error| translate(&error, &self.token));
            }
        }
    }

    /// Like [`Self::read`], but gives up after 4 s, including retries.
    pub(crate) fn read_briefly<T>(
        &self,
        request: impl Future<Output = branchme_github::Result<T>>,
    ) -> Result<T> {
        let answer = self.read(async {
            let answer = tokio::time::timeout(BRIEF_DEADLINE, request).await;
            answer.ok().transpose()
        })?;
        answer.ok_or_else(|| Error::new(Code::Timeout, "GitHub did not answer within 4 s"))
    }

    /// Waits for a write, or for the read that checks one. Neither is cancelled: its outcome matters.
    pub(crate) fn ignore_cancellation<T>(
        &self,
        request: impl Future<Output = branchme_github::Result<T>>,
    ) -> Result<T> {
        self.block_on(request).map_err(|error| translate(&error, &self.token))
    }

    /// Sends a write exactly once. If the reply is lost, `look` finds out whether the write took
    /// effect. The returned flag says whether `look` was needed.
    pub(crate) fn write<T>(
        &self,
        request: impl Future<Output = branchme_github::Result<T>>,
        look: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<(T, bool)> {
        self.cancel.check()?;
        match self.ignore_cancellation(request) {
            Ok(written) => Ok((written, false)),
            Err(lost) if lost.state() == State::Uncertain => {
                look().ok().flatten().map(|found| (found, true)).ok_or(lost)
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// Reads until the answer `is_settled`, for three seconds at most.
    pub(crate) fn settled<T>(
        &self,
        read: impl Fn() -> Result<T>,
        is_settled: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let mut answer = read()?;
        for pause in POLL_PAUSES {
            if is_settled(&answer) {
                break;
            }
            std::thread::sleep(pause);
            answer = read()?;
        }
        Ok(answer)
    }

    /// Like [`Site::head_of`], but with a fork's current name. GitHub redirects the URL of a
    /// renamed repository, but doesn't accept its old name for a head.
    pub(crate) fn head_of(&self, repo: &Repo, branch: &BranchName) -> Result<(RepoId, BranchName)> {
        let (head, name) = self.site.head_of(repo, branch);
        if head == *self.repository() {
            return Ok((head, name));
        }
        Ok((self.read(self.client.present_name(&head))?, name))
    }

    pub(crate) fn pull_request(&self, number: u64) -> Result<PullRequest> {
        self.read(self.client.pull_request(self.repository(), number))
    }

    /// Reads a pull request after a write. If this fails, the write's outcome is unknown.
    pub(crate) fn reread(&self, number: u64) -> Result<PullRequest> {
        self.ignore_cancellation(self.client.pull_request(self.repository(), number))
            .map_err(uncertain)
    }

    pub(crate) fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it is taken only on drop").block_on(work)
    }
}

impl Drop for Hub {
    /// Doesn't wait for the runtime, because a DNS lookup that hangs must not block the caller.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// The lock that makes our writes take turns, because GitHub limits writes that come close
/// together. It is a remote's lock, under a name that no remote can have.
pub(super) fn write_locks() -> Result<Vec<Lock>> {
    Ok(vec![Lock::Remote(":github".to_owned())])
}

/// The plan of a write to GitHub, which can't be undone.
pub(super) fn plan_write<W>(summary: String, work: W) -> Plan<W> {
    Plan::new(&summary, work).touching([Change::External { what: summary }])
}

pub(super) fn uncertain(error: Error) -> Error {
    error
        .with_state(State::Uncertain)
        .with_hint("The write may have arrived. Read the pull request before trying again.")
}

fn translate(error: &branchme_github::Error, token: &Token) -> Error {
    let message = token.hide_in(&error.message);
    let translated = match error.kind {
        ErrorKind::Invalid => Error::new(Code::InvalidSetting, message)
            .with_hint("Ask the user to check the token, proxy and certificate settings."),
        ErrorKind::Unauthorized => Error::new(
            Code::GithubUnauthorized,
            format_args!("{message} (the token is from {})", token.source),
        ),
        ErrorKind::Forbidden => Error::new(Code::GithubForbidden, message),
        ErrorKind::NotFound => Error::new(Code::GithubNotFound, message),
        ErrorKind::RateLimited(wait) => Error::new(Code::RateLimited, message)
            .with_hint(format_args!("Wait {} s, then call again.", wait.as_secs()))
            .with_fact("retryAfterSeconds", wait.as_secs()),
        ErrorKind::Rejected => Error::new(Code::GithubRejected, message),
        ErrorKind::Timeout => {
            Error::new(Code::Timeout, message).with_hint("Check the network, then call again.")
        }
        _ => Error::new(Code::GithubUnavailable, message),
    };
    let translated = error
        .status
        .into_iter()
        .fold(translated, |translated, status| translated.with_fact("status", status));
    if error.may_have_written { uncertain(translated) } else { translated }
}

/// Implements what every GitHub query has in common.
macro_rules! github_query {
    ($name:literal) => {
        const NAME: &'static str = $name;
        const TOOLSET: $crate::Toolset = $crate::Toolset::Github;
        const EFFECTS: &'static [$crate::Effect] = &[$crate::Effect::Read, $crate::Effect::Fetch];
    };
}

/// Implements what every GitHub write has in common. Its work is the connection, what the plan
/// found, and the outcome, which `apply` has verified by reading.
macro_rules! github_write {
    ($name:literal, $found:ty => $outcome:ty) => {
        const NAME: &'static str = $name;
        const TOOLSET: $crate::Toolset = $crate::Toolset::Github;
        const EFFECTS: &'static [$crate::Effect] =
            &[$crate::Effect::Fetch, $crate::Effect::Publish];
        type Work = ($crate::github::Hub, $found, Option<$outcome>);
        type Outcome = $outcome;

        fn locks(&self, _: &$crate::Repo) -> $crate::Result<Vec<branchme_git::Lock>> {
            $crate::github::hub::write_locks()
        }

        fn verify(&self, _: &$crate::Repo, (.., outcome): &Self::Work) -> $crate::Result<$outcome> {
            branchme_git::finished(outcome)
        }
    };
}

pub(super) use {github_query, github_write};
