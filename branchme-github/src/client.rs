use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Method, NoProxy, Proxy};
use rustls_platform_verifier::BuilderVerifierExt;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::transport::{Reply, Request};
use crate::{Endpoints, Error, ErrorKind, Result};

/// The most pages of one list that are read.
pub(crate) const MOST_PAGES: usize = 50;

/// How to reach GitHub. The client reads no environment variable itself.
#[derive(Clone)]
#[non_exhaustive]
pub struct Network {
    /// The proxy for HTTPS, as in `HTTPS_PROXY`.
    pub proxy: Option<String>,
    /// The hosts to reach without it, as in `NO_PROXY`.
    pub no_proxy: Option<String>,
    /// How long one request may take, its whole reply included.
    pub timeout: Duration,
    /// How long one read may wait for rate limits to end.
    pub patience: Duration,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            proxy: None,
            no_proxy: None,
            timeout: Duration::from_secs(15),
            patience: Duration::from_secs(30),
        }
    }
}

/// A connection to one GitHub, with one token. It trusts the system's certificate store.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) http: reqwest::Client,
    pub(crate) endpoints: Endpoints,
    /// Marked as sensitive, so `Debug` doesn't show it.
    pub(crate) authorization: HeaderValue,
    pub(crate) patience: Duration,
    /// The last reply to each read, for a client that [polls](Self::polling).
    pub(crate) replies: Option<Arc<Mutex<HashMap<Url, Reply>>>>,
}

impl Client {
    /// Makes a client. It sends no request.
    pub fn new(endpoints: Endpoints, token: SecretString, network: &Network) -> Result<Self> {
        let invalid = |why: &dyn std::fmt::Display| Error::new(ErrorKind::Invalid, why);
        let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.expose_secret()))
            .map_err(|_| invalid(&"the token holds a character that no token has"))?;
        authorization.set_sensitive(true);

        let mut http = reqwest::Client::builder()
            .user_agent(concat!("branchme/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .timeout(network.timeout)
            .tls_backend_preconfigured(
                tls(endpoints.is_secure())
                    .map_err(|cause| invalid(&format_args!("TLS can't be set up: {cause}")))?,
            )
            .no_proxy();
        if let Some(proxy) = &network.proxy {
            // The cause would quote the URL, and with it the proxy's password.
            let proxy =
                Proxy::https(proxy).map_err(|_| invalid(&"the proxy's URL is malformed"))?;
            http = http
                .proxy(proxy.no_proxy(network.no_proxy.as_deref().and_then(NoProxy::from_string)));
        }
        Ok(Self {
            http: http.build().map_err(|cause| invalid(&cause))?,
            endpoints,
            authorization,
            patience: network.patience,
            replies: None,
        })
    }

    /// The same client, for reading the same things again and again. Each repeat is a conditional
    /// request, which costs no quota while nothing has changed.
    #[must_use]
    pub fn polling(self) -> Self {
        Self { replies: Some(Arc::default()), ..self }
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.read(&Request::get(self.endpoints.url(path, &[]))).await?.json()
    }

    /// Reads every page of a list. `items` takes a page apart.
    pub(crate) async fn get_all<P: DeserializeOwned, T>(
        &self,
        path: &[&str],
        items: impl Fn(P) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let first =
            self.read(&Request::page(self.endpoints.url(path, &[("per_page", "100")]))).await?;
        self.read_on(first, items).await
    }

    /// The items of `page` and of all pages after it.
    pub(crate) async fn read_on<P: DeserializeOwned, T>(
        &self,
        mut page: Reply,
        items: impl Fn(P) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for _ in 0..MOST_PAGES {
            all.extend(items(page.json()?));
            match page.next_page()? {
                Some(next) => page = self.read(&Request::page(next)).await?,
                None => return Ok(all),
            }
        }
        Err(Error::bad_reply(format_args!("runs to more than {MOST_PAGES} pages")))
    }

    pub(crate) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: Value,
    ) -> Result<T> {
        self.send_to(method, self.endpoints.url(path, &[]), body).await
    }

    pub(crate) async fn send_to<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: Value,
    ) -> Result<T> {
        self.exchange(&Request::with_body(method, url, body))
            .await
            .and_then(|reply| reply.json())
            .map_err(Error::of_write)
    }
}

/// Builds the TLS configuration with its own crypto provider, because installing one for the
/// process would be global state.
fn tls(needs_roots: bool) -> Result<rustls::ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, and builds in seconds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?;
    let config = if needs_roots {
        config.with_platform_verifier()?
    } else {
        config.with_root_certificates(rustls::RootCertStore::empty())
    };
    Ok(config.with_no_client_auth())
}
