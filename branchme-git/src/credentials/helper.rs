//! Hands Git a token, as a credential helper that comes after the user's own.

use secrecy::ExposeSecret;

use super::{Token, secure_host};
use crate::process::{Command, Output};
use crate::{Environment, Repo, Result};

/// It replaces the user's helpers for one host, because Git would have them store our token. It
/// still asks them first, and has them erase a password of theirs that was rejected. The token
/// comes through the environment, never an argv.
const HELPER: &str = r#"!answer() {
    unset GIT_CONFIG_PARAMETERS
    case $1 in
    get) { test -z "$BRANCHME_GIT_TOKEN_FIRST" && git credential fill 2>/dev/null; } ||
        printf 'username=x-access-token\npassword=%s\n' "$BRANCHME_GIT_TOKEN" ;;
    erase) asked=$(cat)
        case $asked in *"$BRANCHME_GIT_TOKEN"*) ;; *) printf '%s\n' "$asked" | git credential reject ;; esac ;;
    esac
}; answer"#;

/// What Git says when a server turns a password down, or takes it for another account's.
const REJECTIONS: [&str; 4] =
    ["Authentication failed", "/' not found", "returned error: 401", "returned error: 403"];

/// A token, and the site that may have it.
#[derive(Clone, Debug)]
pub struct Offer {
    site: String,
    token: Token,
}

impl Offer {
    /// For `url` in `repo`. `None` unless that is a GitHub for which there is a token.
    pub(crate) fn of(repo: &Repo, url: &str) -> Result<Option<Self>> {
        Self::find(url, |host| repo.github_token(host))
    }

    /// For `url`, where there is no repository yet. `None` unless that is a GitHub with a token.
    pub fn for_clone(environment: &Environment, url: &str) -> Result<Option<Self>> {
        Self::find(url, |host| environment.github_token(host, |_| Ok(None)))
    }

    fn find(url: &str, token_for: impl Fn(&str) -> Result<Option<Token>>) -> Result<Option<Self>> {
        let Some((host, (scheme, _))) = secure_host(url).zip(url.split_once("://")) else {
            return Ok(None);
        };
        Ok(token_for(&host)?.map(|token| Self { site: format!("{scheme}://{host}"), token }))
    }

    pub(crate) fn make_to(&self, git: Command) -> Command {
        let key = format!("credential.{}.helper", self.site);
        // Each setting goes before the earlier ones, and the empty one must come first.
        let git = git.config(format!("{key}={HELPER}")).config(format!("{key}="));
        git.env("BRANCHME_GIT_TOKEN", self.token.secret.expose_secret())
    }

    /// Has `attempt` run `git`, and once more with the token alone if the server has turned down a
    /// stored password. Nothing has changed by then. The output doesn't show the token.
    pub fn attempt(
        &self,
        git: Command,
        attempt: impl Fn(Command) -> Result<Output>,
    ) -> Result<Output> {
        let git = self.make_to(git);
        let mut output = attempt(git.clone())?;
        if output.code == Some(128) && REJECTIONS.iter().any(|sign| output.said().contains(sign)) {
            output = attempt(git.env("BRANCHME_GIT_TOKEN_FIRST", "1"))?;
        }
        for said in [&mut output.stdout, &mut output.stderr] {
            *said = self.token.hide_in(&String::from_utf8_lossy(said)).into_bytes();
        }
        Ok(output)
    }
}
