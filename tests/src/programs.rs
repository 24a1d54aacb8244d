//! Puts Herdr's stand-in and the real `gt` into a sandbox.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::json;

use crate::{Dir, npm_packages};

impl Dir {
    /// Makes this repository a Herdr pane's, with the workspace `w1`. The workspaces are in
    /// `home/herdr.json`, and each call's arguments go to `home/calls`.
    pub fn enter_herdr(&self, stand_in: &str) {
        let workspaces = json!([{ "id": "w1", "path": self.path, "label": "repo" }]);
        self.sandbox.dir("home").write("herdr.json", workspaces.to_string());
        self.sandbox.set_env("HERDR_ENV", 1);
        self.sandbox.set_env("HERDR_SOCKET_PATH", self.sandbox.path("home/herdr.json"));
        self.sandbox.install("herdr", &format!(r#"echo "$*" >> ~/calls; exec {stand_in} "$@""#));
    }

    /// Sets Graphite up in this repository, with the trunk `main`.
    ///
    /// A test that calls this must be ignored unless `cfg(has_npm_packages)`.
    pub fn init_graphite(&self) {
        static VERSION: OnceLock<String> = OnceLock::new();

        self.sandbox.set_env("GRAPHITE_DISABLE_TELEMETRY", 1);
        self.sandbox.set_env("GRAPHITE_DISABLE_UPGRADE_PROMPT", 1);
        let home = self.sandbox.dir("home");
        home.write(".config/graphite/user_config", r#"{"updateAutomatically": false}"#);
        // Each start of `gt` takes half a second, so it is asked for its version only once.
        let gt = real_gt();
        let version = VERSION.get_or_init(|| {
            String::from_utf8(self.command(&gt).arg("--version").output().unwrap().stdout).unwrap()
        });
        let (gt, version) = (gt.display(), version.trim());
        // The loader can't take a path with a space, which the checkout's may have.
        let library = home.path.join("no_background.so");
        fs::copy(concat!(env!("OUT_DIR"), "/no_background.so"), &library).unwrap();
        let run = format!(r#"LD_PRELOAD={library} exec {gt} "$@""#);
        self.sandbox.install("gt", &format!(r#"[ "$*" = --version ] || {run}; echo {version}"#));
        self.gt(&["init", "--trunk", "main"]);
    }

    /// Runs plain `gt`, which must succeed.
    #[track_caller]
    pub fn gt(&self, args: &[&str]) {
        let output = self.command("gt").arg("--no-interactive").args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

/// The native program behind the npm package's launcher.
fn real_gt() -> PathBuf {
    let packages = fs::read_dir(npm_packages().join("@withgraphite")).unwrap();
    let mut programs = packages.map(|package| package.unwrap().path().join("bin/gt"));
    programs.find(|program| program.exists()).unwrap()
}
