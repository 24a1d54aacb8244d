use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs};

use branchme_core::Environment;
use camino::{Utf8Path, Utf8PathBuf};

use crate::Dir;

static PATH: LazyLock<String> = LazyLock::new(|| {
    let inherited = env::var("PATH").unwrap();
    env::var("BRANCHME_TEST_GIT")
        .map_or(inherited.clone(), |folder| format!("{folder}:{inherited}"))
});

/// A temporary folder with a home and an environment of its own. It goes with its last clone.
#[derive(Clone)]
pub struct Sandbox(Arc<Inner>);

struct Inner {
    root: Utf8PathBuf,
    variables: Mutex<BTreeMap<String, String>>,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("branchme-").tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().canonicalize_utf8().unwrap();
        let home = root.join("home");
        fs::create_dir(&home).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                      [maintenance]\nauto = false\n[gc]\nauto = 0\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let variables = [
            ("PATH", PATH.as_str()),
            ("HOME", home.as_str()),
            ("USER", "tester"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_ALLOW_PROTOCOL", "file"),
            ("GIT_AUTHOR_DATE", "2026-01-02T03:04:05Z"),
            ("GIT_COMMITTER_DATE", "2026-01-02T03:04:05Z"),
        ];
        let variables =
            Mutex::new(variables.map(|(name, value)| (name.into(), value.into())).into());
        Self(Arc::new(Inner { root, variables, _folder: folder }))
    }

    /// The absolute path of `name` in the sandbox.
    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.0.root.join(name)
    }

    /// A folder in the sandbox, which need not exist.
    pub fn dir(&self, name: &str) -> Dir {
        Dir { sandbox: self.clone(), path: self.path(name) }
    }

    /// A repository on `main`, whose one commit has `README.md` and a `.gitignore`.
    pub fn repo(&self, name: &str, init_options: &[&str]) -> Dir {
        let repo = self.dir(name);
        fs::create_dir_all(&repo.path).unwrap();
        repo.git(&[&["init", "--quiet", "--template="], init_options].concat());
        repo.write(".gitignore", ".env\n*.log\nbuild/\n").commit("README.md", "hello\n");
        repo
    }

    /// Sets a variable for everything that runs in the sandbox from now on.
    pub fn set_env(&self, name: &str, value: impl ToString) {
        self.0.variables.lock().unwrap().insert(name.into(), value.to_string());
    }

    /// Puts a shell script called `name` first on `PATH`.
    pub fn install(&self, name: &str, body: &str) {
        fs::create_dir_all(self.path("bin")).unwrap();
        self.dir("bin").write_script(name, body);
        self.set_env("PATH", format!("{}:{}", self.path("bin"), *PATH));
    }

    pub fn variables(&self) -> BTreeMap<String, String> {
        self.0.variables.lock().unwrap().clone()
    }

    pub fn environment(&self) -> Environment {
        Environment::new(self.variables())
    }

    /// `text` with the sandbox's own path replaced, for snapshots.
    pub fn scrub(&self, text: &str) -> String {
        text.replace(self.0.root.as_str(), "/sandbox")
    }
}

/// The major and minor version of the Git under test.
pub fn git_version() -> (u32, u32) {
    let printed = Command::new("git").env("PATH", &*PATH).arg("--version").output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    let mut numbers = printed.split([' ', '.']).filter_map(|word| word.parse().ok());
    (numbers.next().unwrap(), numbers.next().unwrap())
}

/// Polls until `condition` holds, and fails the test after a minute.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
