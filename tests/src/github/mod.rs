//! A stateful GitHub on loopback: REST, GraphQL and Git, over real bare repositories.
//!
//! It keeps GitHub's awkward habits on purpose, so a client that is careless fails here too.

mod arrange;
mod bare;
mod checks;
mod graphql;
mod model;
mod rest;
mod serve;

use std::sync::{Arc, MutexGuard};

pub use checks::{Annotation, CheckRun, Requirements, Status, WorkflowRun};
pub use model::{Comment, Hub, Merged, Pull, Repository, Review, Thread};
pub use serve::Exchange;

use crate::Dir;
use crate::http::{Request, Response, Server};
use serve::Site;

/// The token of [`VIEWER`], who may do anything.
pub const TOKEN: &str = "ghp_viewer00000000000000000000000000000000";
/// A valid token that may only read, and can't see a private repository.
pub const OUTSIDER_TOKEN: &str = "ghp_outsider000000000000000000000000000000";
/// The user whom the tools act as, and the owner of the fork.
pub const VIEWER: &str = "tester";
pub const OWNER: &str = "acme";
pub const NAME: &str = "widgets";

/// Serves until it is dropped. Methods that name no repository mean the upstream one.
pub struct GitHub {
    /// The upstream repository, `acme/widgets`. It is public until a test says otherwise.
    pub bare: Dir,
    site: Arc<Site>,
    server: Server,
}

impl GitHub {
    /// Hosts `repo`'s `main`, which then follows `origin/main`, and points its sandbox at the API.
    pub fn of(repo: &Dir) -> Self {
        let site = Arc::new(Site::new(repo.sandbox.dir("github")));
        let served = site.clone();
        let server = Server::start(move |request| served.answer(request));
        site.hub().url = server.url();
        let bare = site.hub().create_repository(OWNER, NAME, repo).bare.clone();
        let github = Self { bare, site, server };

        let sandbox = &repo.sandbox;
        sandbox.set_env("GIT_ALLOW_PROTOCOL", "file:http");
        sandbox.set_env("GITHUB_TOKEN", TOKEN);
        sandbox.set_env("GITHUB_API_URL", format!("{}/api/v3", github.url()));
        sandbox.set_env("GITHUB_GRAPHQL_URL", format!("{}/api/graphql", github.url()));
        repo.git(&["remote", "add", "origin", &github.clone_url(OWNER)]);
        repo.git(&["update-ref", "refs/remotes/origin/main", "refs/heads/main"]);
        repo.git(&["remote", "set-head", "origin", "main"]);
        repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main", "main"]);
        github
    }

    /// Makes `tester/widgets`, which becomes `repo`'s remote `fork` and its `remote.pushDefault`.
    pub fn fork(&self, repo: &Dir) -> Dir {
        let bare = self.hub().create_repository(VIEWER, NAME, &self.bare).bare.clone();
        repo.git(&["remote", "add", "fork", &self.clone_url(VIEWER)]);
        repo.git(&["config", "remote.pushDefault", "fork"]);
        bare
    }

    /// `127.0.0.1:port`.
    pub fn host(&self) -> &str {
        &self.server.host
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn clone_url(&self, owner: &str) -> String {
        format!("{}/{owner}/{NAME}.git", self.url())
    }

    /// All state, to read or change. The server waits while this is held.
    pub fn hub(&self) -> MutexGuard<'_, Hub> {
        let mut hub = self.site.hub();
        hub.notice_pushes();
        hub
    }

    /// Shows `interceptor` every later request, with a function that carries the request out.
    ///
    /// `None` passes it on to older interceptors, and then to the fake.
    pub fn intercept(
        &self,
        interceptor: impl Fn(&Request, &dyn Fn() -> Response) -> Option<Response>
        + Send
        + Sync
        + 'static,
    ) {
        self.site.interceptors.lock().unwrap().push(Arc::new(interceptor));
    }

    pub fn stop_intercepting(&self) {
        self.site.interceptors.lock().unwrap().clear();
    }

    /// A function for an interceptor to call, which returns only once the fake is dropped.
    pub fn stall(&self) -> impl Fn() -> Response + Send + Sync + use<> {
        let closed = self.site.closed.clone();
        move || {
            closed.wait();
            Response::new(504, "")
        }
    }

    /// Every request so far, Git's too, in the order of arrival.
    pub fn exchanges(&self) -> Vec<Exchange> {
        self.site.log.lock().unwrap().clone()
    }

    /// The requests so far that have this method, and a path that ends so.
    pub fn requests(&self, method: &str, path_end: &str) -> Vec<Request> {
        let requests = self.exchanges().into_iter().map(|exchange| exchange.request);
        requests.filter(|request| request.is(method, path_end)).collect()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.site.closed.get_or_init(|| ());
    }
}
