//! One exchange with GitHub: redirects, size limits, errors and the retrying of reads.

use std::time::{Duration, Instant, SystemTime};

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, IF_NONE_MATCH};
use reqwest::{Method, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::endpoints::is_private;
use crate::error::explain;
use crate::{Client, Error, ErrorKind, Result};

/// A later version drops `merge_commit_sha`, and Enterprise Server lacks it.
const API_VERSION: &str = "2022-11-28";
/// A pull request's body alone can be 256 KiB.
const LARGEST_OBJECT: usize = 2 << 20;
/// A page of files carries their patches.
const LARGEST_PAGE: usize = 32 << 20;
const MOST_REDIRECTS: usize = 5;
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
/// How long GitHub advises to wait if a rate limit gives no reset time.
pub(crate) const UNKNOWN_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Request {
    method: Method,
    url: Url,
    body: Option<Value>,
    limit: usize,
    pub etag: Option<String>,
}

impl Request {
    pub(crate) fn get(url: Url) -> Self {
        Self { method: Method::GET, url, body: None, limit: LARGEST_OBJECT, etag: None }
    }

    pub(crate) fn page(url: Url) -> Self {
        Self { limit: LARGEST_PAGE, ..Self::get(url) }
    }

    pub(crate) fn with_body(method: Method, url: Url, body: Value) -> Self {
        Self { method, body: Some(body), ..Self::page(url) }
    }
}

/// A reply with a status of success, or 304.
#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub is_unchanged: bool,
    pub was_redirected: bool,
    pub headers: HeaderMap,
    url: Url,
    body: Vec<u8>,
}

impl Reply {
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|cause| match cause.classify() {
            serde_json::error::Category::Data => {
                Error::bad_reply(format_args!("has an unexpected shape: {cause}"))
            }
            _ => Error::bad_reply("is not JSON; a proxy or a sign-in page may be in the way"),
        })
    }

    pub(crate) fn next_page(&self) -> Result<Option<Url>> {
        let mut links = header(&self.headers, "link")
            .unwrap_or_default()
            .split('<')
            .filter_map(|link| link.split_once('>'));
        let next = links.find(|(_, parameters)| parameters.contains("rel=\"next\""));
        next.map(|(target, _)| same_origin(&self.url, target)).transpose()
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn same_origin(from: &Url, target: &str) -> Result<Url> {
    let url = from.join(target).ok().filter(|url| url.origin() == from.origin());
    url.ok_or_else(|| Error::bad_reply("points to another host, which is not sent the token"))
}

fn redirect(response: &Response) -> Option<&str> {
    header(response.headers(), "location").filter(|_| response.status().is_redirection())
}

impl Client {
    /// An exchange that changes nothing, and so can be repeated.
    pub(crate) async fn read(&self, request: &Request) -> Result<Reply> {
        let replies = || self.replies.as_ref().filter(|_| request.etag.is_none())?.lock().ok();
        let known = replies().and_then(|replies| replies.get(&request.url).cloned());
        let etag =
            known.as_ref().and_then(|known| header(&known.headers, "etag")).map(str::to_owned);
        let conditional = Request { etag: etag.or(request.etag.clone()), ..request.clone() };
        let reply = self.retrying(|| self.exchange(&conditional)).await?;
        if let Some(known) = known.filter(|_| reply.is_unchanged) {
            return Ok(known);
        }
        if let Some(mut replies) = replies() {
            replies.insert(request.url.clone(), reply.clone());
        }
        Ok(reply)
    }

    pub(crate) async fn retrying<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let (started, mut pauses) = (Instant::now(), PAUSES.into_iter());
        loop {
            let error = match attempt().await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let wait = match (error.kind, pauses.next()) {
                (ErrorKind::RateLimited(wait), Some(pause)) => wait.max(pause),
                (ErrorKind::Unavailable | ErrorKind::Unreachable, Some(pause)) => pause,
                _ => return Err(error),
            };
            if started.elapsed().saturating_add(wait) > self.patience {
                return Err(error);
            }
            tokio::time::sleep(wait).await;
        }
    }

    /// Sends `request` once. It follows a redirect only if that means that the request was not
    /// carried out.
    pub(crate) async fn exchange(&self, request: &Request) -> Result<Reply> {
        let mut url = request.url.clone();
        for hop in 0..MOST_REDIRECTS {
            let response = self.authorised(request, url.clone()).await?;
            match redirect(&response) {
                // 303, and by custom 302, say that a write was carried out.
                Some(target)
                    if request.body.is_none()
                        || !matches!(response.status().as_u16(), 302 | 303) =>
                {
                    url = same_origin(&url, target)?
                }
                _ => return receive(response, request.limit, hop > 0).await,
            }
        }
        Err(Error::bad_reply("redirects without end"))
    }

    async fn authorised(&self, request: &Request, url: Url) -> Result<Response> {
        let mut builder = self
            .http
            .request(request.method.clone(), url)
            .header(AUTHORIZATION, self.authorization.clone())
            .header(ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", API_VERSION);
        if let Some(etag) = &request.etag {
            builder = builder.header(IF_NONE_MATCH, etag);
        }
        if let Some(body) = &request.body {
            builder = builder.header(CONTENT_TYPE, "application/json").body(body.to_string());
        }
        builder.send().await.map_err(Error::of_transport)
    }

    /// The last `limit` bytes of a download. GitHub sends us on to a signed URL, which gets no token.
    pub(crate) async fn download_tail(&self, mut url: Url, limit: usize) -> Result<Vec<u8>> {
        let home = url.origin();
        for _ in 0..MOST_REDIRECTS {
            let mut response = if url.origin() == home {
                self.authorised(&Request::get(url.clone()), url.clone()).await?
            } else {
                self.http.get(url.clone()).send().await.map_err(Error::of_transport)?
            };
            if let Some(target) = redirect(&response) {
                url = url
                    .join(target)
                    .ok()
                    .filter(is_private)
                    .ok_or_else(|| Error::bad_reply("points to an insecure URL"))?;
                continue;
            }
            if !response.status().is_success() {
                return Err(failure(response.status(), response.headers(), b"{}"));
            }
            let mut tail = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(Error::of_transport)? {
                tail.extend_from_slice(&chunk);
                tail.drain(..tail.len().saturating_sub(limit));
            }
            return Ok(tail);
        }
        Err(Error::bad_reply("redirects without end"))
    }
}

async fn receive(mut response: Response, limit: usize, was_redirected: bool) -> Result<Reply> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Error::of_transport)? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(Error::bad_reply(format_args!("is larger than {} MiB", limit >> 20)));
        }
    }
    let (status, headers) = (response.status(), response.headers().clone());
    let is_unchanged = status == StatusCode::NOT_MODIFIED;
    if !status.is_success() && !is_unchanged {
        return Err(failure(status, &headers, &body));
    }
    Ok(Reply { is_unchanged, was_redirected, headers, url: response.url().clone(), body })
}

fn failure(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Error {
    let mut said = explain(body);
    let kind = match (status.as_u16(), rate_limit_wait(headers)) {
        (401, _) => ErrorKind::Unauthorized,
        (403 | 429, Some(wait)) => ErrorKind::RateLimited(wait),
        (429, None) => ErrorKind::RateLimited(UNKNOWN_WAIT),
        (403, None) if said.contains("rate limit") => ErrorKind::RateLimited(UNKNOWN_WAIT),
        (403, None) => ErrorKind::Forbidden,
        (404 | 410, _) => ErrorKind::NotFound,
        (400..=499, _) => ErrorKind::Rejected,
        (500.., _) => ErrorKind::Unavailable,
        _ => ErrorKind::BadReply,
    };
    if let Some(needed) =
        header(headers, "x-accepted-github-permissions").filter(|_| kind == ErrorKind::Forbidden)
    {
        said += &format!(" (the token needs {needed})");
    }
    let error = Error::new(kind, format_args!("GitHub answered {status}: {said}"));
    Error { status: Some(status.as_u16()), ..error }
}

pub(crate) fn rate_limit_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.trim().parse::<u64>().ok();
    let until_reset = || {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
        (number("x-ratelimit-remaining")? == 0).then(|| {
            number("x-ratelimit-reset")
                .map_or(UNKNOWN_WAIT.as_secs(), |reset| reset.saturating_sub(now).saturating_add(1))
        })
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}
