//! GitHub tokens: where they come from, and which host may have them.
//!
//! Only the process's environment names a host. A remote, a redirect or a file never does.

mod dotenv;
mod helper;

use secrecy::{ExposeSecret, SecretString};

pub use helper::Offer;

use crate::{Code, Environment, Error, Repo, Result};

const GITHUB: &str = "github.com";
const USUAL_VARIABLES: [&str; 2] = ["GITHUB_TOKEN", "GH_TOKEN"];
const ENTERPRISE_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const AUTOFILL: &str = "BRANCHME_PR_AUTOFILL";

/// A token and where it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Token {
    /// The token.
    pub secret: SecretString,
    /// The variable's name, followed by ` (.env)` if it came from that file.
    pub source: String,
}

impl Token {
    /// `None` for a blank value.
    fn new(value: &str, source: String, code: Code) -> Result<Option<Self>> {
        let value = value.trim();
        if !value.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"';,<>".contains(&byte)) {
            return Err(Error::new(
                code,
                format_args!(
                    "{source} holds a space, a quote mark or another character that no token has"
                ),
            )
            .with_hint("Ask the user to paste the token again, with nothing around it."));
        }
        Ok((!value.is_empty()).then(|| Self { secret: value.into(), source }))
    }

    /// `text` without the token's value, whatever its form.
    pub fn hide_in(&self, text: &str) -> String {
        text.replace(self.secret.expose_secret(), crate::text::REDACTED)
    }
}

/// The `host[:port]` of an HTTPS URL, or of an HTTP one on this machine, in lower case.
pub fn secure_host(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let authority = rest.split(['/', '?', '#', '\\']).next()?;
    let host = authority.rsplit('@').next()?.to_ascii_lowercase();
    match scheme.to_ascii_lowercase().as_str() {
        "https" => Some(host.strip_suffix(":443").unwrap_or(&host).to_owned()),
        "http" => is_loopback(&host).then_some(host),
        _ => None,
    }
}

/// Whether `host[:port]` is this machine.
pub fn is_loopback(host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    name == "localhost"
        || name
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// The host that `GH_HOST` names.
pub fn gh_host(environment: &Environment) -> Option<String> {
    let value = environment.get("GH_HOST")?.trim();
    secure_host(value).or_else(|| secure_host(&format!("https://{value}")))
}

impl Environment {
    /// The token for the GitHub at `host[:port]`, from the variables or else from `dotenv`.
    fn github_token(
        &self,
        host: &str,
        dotenv: impl Fn(&str) -> Result<Option<String>>,
    ) -> Result<Option<Token>> {
        let host_in = |variable| secure_host(self.get(variable)?);
        let server = host_in("GITHUB_SERVER_URL");
        let api = host_in("GITHUB_API_URL");
        let is_named_by_url = server.as_deref() == Some(host)
            || api.iter().any(|api| api == host || api.strip_prefix("api.") == Some(host));
        let is_gh_host = gh_host(self).as_deref() == Some(host);

        let is_enterprise = host != GITHUB && !host.ends_with(".ghe.com");
        if is_enterprise
            && (is_named_by_url || is_gh_host)
            && let Some(token) = self.token_in_environment(ENTERPRISE_VARIABLES)?
        {
            return Ok(Some(token));
        }
        let takes_usual_token = match host {
            // In another server's Actions, GITHUB_TOKEN is that server's.
            GITHUB => server.is_none_or(|server| server == GITHUB || is_loopback(&server)),
            _ => is_named_by_url || (is_gh_host && (!is_enterprise || is_loopback(host))),
        };
        if !takes_usual_token {
            return Ok(None);
        }
        if let Some(token) = self.token_in_environment(USUAL_VARIABLES)? {
            return Ok(Some(token));
        }
        for key in USUAL_VARIABLES {
            let value = dotenv(key)?.unwrap_or_default();
            if let Some(token) = Token::new(&value, format!("{key} (.env)"), Code::InvalidEnvFile)?
            {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    fn token_in_environment(&self, names: [&str; 2]) -> Result<Option<Token>> {
        let token = |name: &&str| {
            Token::new(self.get(name)?, name.to_string(), Code::InvalidSetting).transpose()
        };
        names.iter().find_map(token).transpose()
    }

    /// How to get a token from `gh`, if that is installed.
    pub fn token_from_gh(&self) -> Option<&'static str> {
        self.find_program("gh").ok().map(|_| "GH_TOKEN=$(gh auth token)")
    }
}

impl Repo {
    /// The token for the GitHub at `host[:port]`, from the environment or else the root's `.env`.
    /// It is also `None` unless the host is github.com or the environment names it.
    pub fn github_token(&self, host: &str) -> Result<Option<Token>> {
        self.environment().github_token(host, |key| self.dotenv(key))
    }

    /// Whether `BRANCHME_PR_AUTOFILL` is on, in the environment or else the root's `.env`.
    pub fn autofills_pull_requests(&self) -> Result<bool> {
        let in_environment =
            self.environment().get_os(AUTOFILL).map(|value| value.to_string_lossy().into_owned());
        let Some(value) =
            in_environment.map_or_else(|| self.dotenv(AUTOFILL), |value| Ok(Some(value)))?
        else {
            return Ok(false);
        };
        match value.trim().to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(Error::new(
                Code::InvalidSetting,
                format_args!("{AUTOFILL} is neither true nor false"),
            )
            .with_hint("Ask the user to set it to true or false.")),
        }
    }

    fn dotenv(&self, key: &str) -> Result<Option<String>> {
        self.root()
            .map_or(Ok(None), |root| dotenv::value(dotenv::file(root, self.common_dir()), key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_and_loopback_have_a_secure_host() {
        for (url, host) in [
            ("https://me:pw@GitHub.com:443/o/r", Some("github.com")),
            ("https://github.com@other.example/o/r", Some("other.example")),
            ("https://other.example/@github.com", Some("other.example")),
            ("http://[::1]:8080/r", Some("[::1]:8080")),
            ("http://127.0.0.1.example/r", None),
            ("http://github.com/o/r", None),
            ("git@github.com:o/r", None),
        ] {
            assert_eq!(secure_host(url).as_deref(), host, "{url}");
        }
    }
}
