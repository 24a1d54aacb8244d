//! In a partial clone, any Git command may go to the network for an object that it lacks.

use super::{Direction, Repo};
use crate::credentials::Offer;
use crate::process::Command;
use crate::{Code, Effect, Error};

/// What Git says of an object that it lacks, whichever command meets it.
const SIGNS: [&str; 6] = [
    "lazy fetching",
    "promisor",
    "unable to read",
    "bad object",
    "could not get object",
    "Cannot read blob",
];

impl Repo {
    /// The remote that promises the missing objects, if this is a partial clone.
    fn promisor(&self) -> Option<&str> {
        let promises = |(key, value): (&'_ str, &str)| {
            key.ends_with(".promisor") && super::Config::parse_bool(value) == Some(true)
        };
        let (key, _) = self.config.entries().find(|entry| promises(*entry)).unwrap_or_default();
        let named = key.strip_prefix("remote.").and_then(|key| key.strip_suffix(".promisor"));
        named.or_else(|| self.config.get("extensions.partialClone"))
    }

    /// Nobody can be asked half way through a command.
    fn may_fetch_lazily(&self) -> bool {
        self.policy.allows(Effect::Fetch) && !self.policy.wants_confirmation(&[Effect::Fetch])
    }

    /// Gives `git` the token for such a fetch, or forbids it one if the policy does.
    pub(super) fn with_lazy_fetches(&self, git: Command) -> Command {
        let Some(remote) = self.promisor() else { return git };
        if !self.policy.allows(Effect::Fetch) {
            return git.env("GIT_NO_LAZY_FETCH", "1");
        }
        let url = self.remote_urls(remote, Direction::Fetch).into_iter().next();
        match url.and_then(|url| Offer::of(self, &url).ok()?) {
            Some(offer) => offer.make_to(git),
            None => git,
        }
    }

    /// [`Self::with_lazy_fetches`] for a request that only reads, and so was never confirmed.
    pub(crate) fn reading_only(&self, git: Command) -> Command {
        if self.may_fetch_lazily() { git } else { git.env("GIT_NO_LAZY_FETCH", "1") }
    }

    /// `error` with its cause, if that is an object which this partial clone could not get.
    pub(crate) fn blame_missing_objects(&self, error: Error) -> Error {
        let is_missing =
            error.code() == Code::GitFailed && SIGNS.iter().any(|it| error.message().contains(it));
        let Some(remote) = self.promisor().filter(|_| is_missing) else { return error };
        let lack = "this partial clone lacks what that needs";
        let (code, message, hint) = match self.may_fetch_lazily() {
            true => (
                Code::RemoteUnreachable,
                format!("{lack}, and {remote} did not send it: {error}"),
                "Check the network and the token, then call again.",
            ),
            false => (
                Code::PolicyDenied,
                format!("{lack}, and the policy does not let it fetch: {error}"),
                "Ask the user to allow the effect fetch, or to fetch it with plain Git.",
            ),
        };
        error.reworded(code, message).with_hint(hint).with_fact("remote", remote)
    }
}
