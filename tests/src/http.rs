//! HTTP servers on loopback.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::thread;

use serde_json::Value;

use crate::Dir;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query, as sent.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    /// The query's names and values, decoded.
    pub fn query(&self) -> Vec<(String, String)> {
        let (_, query) = self.target.split_once('?').unwrap_or_default();
        form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        self.query().into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Whether it has this method, and a path that ends so.
    pub fn is(&self, method: &str, path_end: &str) -> bool {
        self.method == method && self.path().ends_with(path_end)
    }

    /// The body, or null if that is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn with_json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string())
            .header("Content-Type", "application/json; charset=utf-8")
    }

    /// The body, or null if that is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The same response, with its JSON body changed.
    pub fn edit_json(mut self, edit: impl FnOnce(&mut Value)) -> Self {
        let mut body = self.json();
        edit(&mut body);
        self.body = body.to_string().into();
        self
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

/// Answers each request on a thread of its own, until it is dropped.
pub struct Server {
    /// `127.0.0.1:port`.
    pub host: String,
    server: Arc<tiny_http::Server>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (listener, answer) = (server.clone(), Arc::new(answer));
        thread::spawn(move || {
            for mut incoming in listener.incoming_requests() {
                let answer = answer.clone();
                thread::spawn(move || {
                    let mut body = Vec::new();
                    incoming.as_reader().read_to_end(&mut body)?;
                    let headers = incoming
                        .headers()
                        .iter()
                        .map(|header| (header.field.to_string(), header.value.to_string()))
                        .collect();
                    let response = answer(&Request {
                        method: incoming.method().to_string(),
                        target: incoming.url().into(),
                        headers,
                        body,
                    });
                    let mut outgoing = tiny_http::Response::from_data(response.body)
                        .with_status_code(response.status);
                    for (name, value) in response.headers {
                        outgoing.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
                    }
                    incoming.respond(outgoing)
                });
            }
        });
        Self { host: server.server_addr().to_string(), server }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.host)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Answers with `git http-backend`, which serves the repositories below `root`.
pub fn git_backend(root: &Dir, request: &Request) -> Response {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let header = |name| request.header(name).unwrap_or_default();
    let variables = [
        ("GIT_PROJECT_ROOT", root.path.as_str()),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "tester"),
        ("REQUEST_METHOD", &request.method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("Content-Type")),
        ("HTTP_CONTENT_ENCODING", header("Content-Encoding")),
        ("GIT_PROTOCOL", header("Git-Protocol")),
    ];
    let mut backend = root.command("git");
    let mut backend = backend
        .arg("http-backend")
        .envs(variables)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, body) = (backend.stdin.take().unwrap(), request.body.clone());
    thread::spawn(move || stdin.write_all(&body));
    let printed = backend.wait_with_output().unwrap().stdout;

    let end = printed.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let mut response = Response::new(200, &printed[end + 4..]);
    for (name, value) in
        str::from_utf8(&printed[..end]).unwrap().lines().filter_map(|line| line.split_once(": "))
    {
        match name {
            "Status" => response.status = value[..3].parse().unwrap(),
            _ => response = response.header(name, value),
        }
    }
    response
}
