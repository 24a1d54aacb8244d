use url::{Host, Url};

use crate::{Error, ErrorKind, Result};

/// Where a GitHub's APIs are. Plain HTTP is allowed on loopback only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoints {
    pub(crate) rest: Url,
    pub(crate) graphql: Url,
}

impl Endpoints {
    /// The endpoints of github.com, of a `ghe.com` tenant, or of the Enterprise Server at
    /// `host[:port]`.
    pub fn of_host(host: &str) -> Result<Self> {
        if host == "github.com" || host.ends_with(".ghe.com") {
            return Self::new(&format!("https://api.{host}"), None);
        }
        let is_local = Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url));
        Self::new(&format!("{}://{host}/api/v3", if is_local { "http" } else { "https" }), None)
    }

    /// Endpoints at these URLs. If `graphql` is `None`, it is derived from `rest`.
    pub fn new(rest: &str, graphql: Option<&str>) -> Result<Self> {
        let rest = rest.trim().trim_end_matches('/');
        let beside = format!("{}/graphql", rest.strip_suffix("/v3").unwrap_or(rest));
        Ok(Self { rest: parse(rest)?, graphql: parse(graphql.unwrap_or(&beside))? })
    }

    /// The URL of the REST API.
    pub fn rest_url(&self) -> &str {
        self.rest.as_str()
    }

    pub(crate) fn is_secure(&self) -> bool {
        [&self.rest, &self.graphql].iter().any(|url| url.scheme() == "https")
    }

    /// The REST URL of these path segments and query values, each of which is encoded.
    pub(crate) fn url(&self, segments: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.rest.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }
}

fn parse(text: &str) -> Result<Url> {
    let invalid = |why: &str| Error::new(ErrorKind::Invalid, format_args!("the API's URL {why}"));
    let url = Url::parse(text).map_err(|cause| invalid(&format!("is malformed: {cause}")))?;
    if !is_private(&url) {
        return Err(invalid("must be HTTPS, or HTTP on this machine"));
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(invalid("may have no user, password or query"));
    }
    Ok(url)
}

/// Whether nobody on the way can read a request to `url`.
pub(crate) fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_host_has_its_endpoints() {
        for (host, rest, graphql) in [
            (
                "github.com",
                "https://api.github.com/r/a%2Fb%23?h=o%3Aa%2Bb%26",
                "https://api.github.com/graphql",
            ),
            (
                "x.ghe.com",
                "https://api.x.ghe.com/r/a%2Fb%23?h=o%3Aa%2Bb%26",
                "https://api.x.ghe.com/graphql",
            ),
            (
                "git.example",
                "https://git.example/api/v3/r/a%2Fb%23?h=o%3Aa%2Bb%26",
                "https://git.example/api/graphql",
            ),
        ] {
            let endpoints = Endpoints::of_host(host).unwrap();
            assert_eq!(endpoints.url(&["r", "a/b#"], &[("h", "o:a+b&")]).as_str(), rest);
            assert_eq!(endpoints.graphql.as_str(), graphql);
        }
        assert!(Endpoints::new("http://git.example/api/v3", None).is_err());
    }
}
