//! What every request passes: the log, the interceptors and authentication.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Hub, OUTSIDER_TOKEN, TOKEN, graphql, rest};
use crate::Dir;
use crate::http::{Request, Response, git_backend};

#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Request,
    /// `None` while the request is stalled.
    pub response: Option<Response>,
}

type Interceptor = dyn Fn(&Request, &dyn Fn() -> Response) -> Option<Response> + Send + Sync;

pub(super) struct Site {
    hub: Mutex<Hub>,
    pub interceptors: Mutex<Vec<Arc<Interceptor>>>,
    pub log: Mutex<Vec<Exchange>>,
    pub closed: Arc<OnceLock<()>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller {
    Anonymous,
    Outsider,
    Viewer,
}

impl Caller {
    /// `None` for credentials that are wrong.
    fn of(request: &Request) -> Option<Self> {
        let Some(header) = request.header("Authorization") else { return Some(Self::Anonymous) };
        let (scheme, value) = header.split_once(' ')?;
        let token = match scheme.to_lowercase().as_str() {
            "bearer" | "token" => value.to_owned(),
            "basic" => {
                let pair = String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok()?;
                pair.split_once(':')?.1.to_owned()
            }
            _ => return None,
        };
        match token.as_str() {
            TOKEN => Some(Self::Viewer),
            OUTSIDER_TOKEN => Some(Self::Outsider),
            _ => None,
        }
    }
}

impl Site {
    pub fn new(root: Dir) -> Self {
        Self {
            hub: Mutex::new(Hub::new(root)),
            interceptors: Mutex::default(),
            log: Mutex::default(),
            closed: Arc::default(),
        }
    }

    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn answer(&self, request: &Request) -> Response {
        let position = {
            let mut log = self.log.lock().unwrap();
            log.push(Exchange { request: request.clone(), response: None });
            log.len() - 1
        };
        let interceptors = self.interceptors.lock().unwrap().clone();
        let carry_out = || self.carry_out(request);
        let intercepted = interceptors.iter().rev().find_map(|next| next(request, &carry_out));
        let response = intercepted.unwrap_or_else(carry_out);
        self.log.lock().unwrap()[position].response = Some(response.clone());
        response
    }

    fn carry_out(&self, request: &Request) -> Response {
        let path = request.path();
        if let Some(job) = path.strip_prefix("/job-logs/") {
            return rest::stored_log(&self.hub(), job);
        }
        if !path.starts_with("/api/") {
            return self.git(request);
        }
        if request.header("User-Agent").is_none_or(str::is_empty) {
            return Response::new(403, "Please make sure your request has a User-Agent header.");
        }
        let Some(caller) = Caller::of(request) else { return rest::error(401, "Bad credentials") };
        if caller == Caller::Anonymous && request.method != "GET" {
            return rest::error(401, "Requires authentication");
        }
        let mut hub = self.hub();
        hub.notice_pushes();
        match (request.method.as_str(), path) {
            ("POST", "/api/graphql") => graphql::answer(&mut hub, caller, request),
            _ => rest::answer(&mut hub, caller, request),
        }
    }

    fn git(&self, request: &Request) -> Response {
        let challenge = || Response::new(401, "").header("WWW-Authenticate", "Basic realm=\"Git\"");
        let Some(caller) = Caller::of(request) else { return challenge() };
        let [_, owner, name, rest] = request.target.splitn(4, '/').collect::<Vec<_>>()[..] else {
            return Response::new(404, "Not Found");
        };
        let hub = self.hub();
        let found = hub.find(owner, name.trim_end_matches(".git"), caller);
        let forbidden = rest.contains("git-receive-pack") && caller != Caller::Viewer;
        let target = match found {
            Some(repository) if !forbidden => format!("/{}.git/{rest}", repository.id),
            _ if caller == Caller::Anonymous => return challenge(),
            Some(_) => return Response::new(403, "Write access to repository not granted."),
            None => return Response::new(404, "Repository not found."),
        };
        let root = hub.root.clone();
        drop(hub);
        git_backend(&root, &Request { target, ..request.clone() })
    }
}
