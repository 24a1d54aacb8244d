//! Git commands that talk to a remote.

use crate::credentials::Offer;
use crate::process::{Command, Output};
use crate::repo::Direction;
use crate::{Code, Error, RemoteName, Result, Transaction};

/// SSH says the same of a key that it could not unlock as of one that the server turned down.
const SSH_KEY_HINT: &str = "Ask the user to set up an SSH key for this host. If the key has a \
                            passphrase, it must be loaded with ssh-add.";

/// What Git says when it fails for a known cause.
const CAUSES: &[(Code, &[&str])] = &[
    (Code::RemoteBranchNotFound, &["couldn't find remote ref"]),
    (
        Code::AuthenticationFailed,
        &[
            "Authentication failed",
            "Host key verification failed",
            "Permission denied (",
            "Repository not found",
            "/' not found",
            "could not read Password",
            "could not read Username",
            "returned error: 401",
            "returned error: 403",
        ],
    ),
    (
        Code::RemoteUnreachable,
        &[
            "Connection refused",
            "Could not resolve",
            "Couldn't connect",
            "Failed to connect",
            "Network is unreachable",
            "does not appear to be a git repository",
            "ssh: connect to host",
        ],
    ),
];

impl Transaction<'_> {
    /// Runs `git` against `remote`, with a token if it is a GitHub that has one. Only SSH may
    /// prompt, and only on a terminal that the caller offers. A failure of known cause is an
    /// error; any other is returned for the caller to judge.
    pub(crate) fn talk_to(
        &self,
        remote: &RemoteName,
        direction: Direction,
        git: Command,
    ) -> Result<Output> {
        let mut git = git.env("GIT_ASKPASS", "").env("GIT_TRACE_REDACT", "1");
        if !self.repo().environment().has_terminal() {
            git = git.env("SSH_ASKPASS", "false");
        }
        let url = self
            .repo()
            .remote_urls(remote.as_str(), direction)
            .into_iter()
            .next()
            .unwrap_or_default();
        // The remote may need no token, so a broken `.env` is only a remark.
        let offer = Offer::of(self.repo(), &url);
        let remark = offer.as_ref().err().map(|cause| format!("no token was offered: {cause}"));
        remark.iter().for_each(|remark| self.warn(remark));
        let output = match offer.ok().flatten() {
            Some(offer) => offer.attempt(git, |git| self.attempt(git))?,
            None => self.attempt(git)?,
        };
        let said = output.said();
        // A hook on either side can say anything, and has the last word only if it failed the push.
        let is_reason = |signs: &[&str]| {
            signs.iter().any(|sign| said.contains(sign)) && said.contains("fatal: ")
        };
        match CAUSES.iter().find(|(_, signs)| !output.is_success() && is_reason(signs)) {
            Some((code, _)) => {
                let remark = remark.map(|remark| format!("\n{remark}")).unwrap_or_default();
                let error = Error::new(*code, format_args!("{}{remark}", output.failure()))
                    .with_fact("remote", remote);
                let is_ssh_key = said.contains("Permission denied (");
                Err(if is_ssh_key { error.with_hint(SSH_KEY_HINT) } else { error })
            }
            None => Ok(output),
        }
    }
}
