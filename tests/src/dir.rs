use std::ffi::OsStr;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use branchme_core::{Cancel, Session, Toolbox};
use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::{Sandbox, State};

/// A folder in a sandbox, usually a worktree.
#[derive(Clone)]
pub struct Dir {
    pub sandbox: Sandbox,
    pub path: Utf8PathBuf,
}

impl Dir {
    /// The usual start: [`Sandbox::repo`] in a sandbox of its own.
    pub fn repo() -> Self {
        Sandbox::new().repo("repo", &[])
    }

    /// `program`, to be run here with the sandbox's environment alone.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let (program, variables) = (program.as_ref(), self.sandbox.variables());
        // To search another `PATH` than its own, Rust would fork this large process, which is slow.
        let file = variables.get("PATH").and_then(|path| find_program(program, path));
        let mut command = Command::new(file.as_deref().map_or(program, Path::as_os_str));
        command.arg0(program).current_dir(&self.path).env_clear().envs(variables);
        command.stdin(Stdio::null());
        command
    }

    /// Runs plain Git, which must succeed, and returns its output without the last newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        match self.try_git(args) {
            Ok(stdout) => stdout,
            Err(stderr) => panic!("git {args:?} failed in {}: {stderr}", self.path),
        }
    }

    pub fn try_git(&self, args: &[&str]) -> Result<String, String> {
        let output = self.command("git").args(args).output().map_err(|cause| cause.to_string())?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    #[track_caller]
    pub fn rev(&self, revision: &str) -> String {
        self.git(&["rev-parse", "--verify", revision])
    }

    /// Runs a shell script that builds a state.
    #[track_caller]
    pub fn sh(&self, script: &str) {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    }

    /// How often `work` starts Git in this sandbox.
    pub fn count_gits(&self, work: impl FnOnce()) -> usize {
        self.write("../gits", "");
        let record = self.path.join("../gits");
        self.sandbox
            .install("git", &format!(r#"echo >> '{record}'; PATH=${{PATH#*:}} exec git "$@""#));
        work();
        self.read("../gits").lines().count()
    }

    /// Has a process work here for as long as the result lives.
    pub fn occupy(&self) -> Occupant {
        Occupant(self.command("sleep").arg("600").spawn().unwrap())
    }

    pub fn has_branch(&self, branch: &str) -> bool {
        self.try_git(&["show-ref", "--verify", &format!("refs/heads/{branch}")]).is_ok()
    }

    /// Writes a file, and makes its folders.
    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_script(&self, file: &str, body: &str) -> Utf8PathBuf {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // A file that this process had open for writing can be "busy" in a sibling test's child.
        let write = self
            .command("sh")
            .args(["-c", r##"printf '#!/bin/sh\n%s\n' "$1" > "$0""##, path.as_str(), body])
            .status();
        assert!(write.unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path.join(file)).unwrap()
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).symlink_metadata().is_ok()
    }

    /// Writes a file, even an ignored one, commits it with all other changes, and returns the commit.
    #[track_caller]
    pub fn commit(&self, file: &str, content: impl AsRef<[u8]>) -> String {
        self.write(file, content);
        self.git(&["add", "--all"]);
        self.git(&["add", "--force", "--", file]);
        self.git(&["commit", "--quiet", "--message", &format!("Write {file}")]);
        self.rev("HEAD")
    }

    /// Adds, with plain Git, a worktree at `trees/<branch>` on that new branch.
    #[track_caller]
    pub fn worktree(&self, branch: &str) -> Dir {
        let tree = self.sandbox.dir(&format!("trees/{branch}"));
        self.git(&["worktree", "add", "--quiet", "-b", branch, tree.path.as_str()]);
        tree
    }

    pub fn common_dir(&self) -> Utf8PathBuf {
        self.git(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).into()
    }

    /// Installs a hook for all worktrees, and returns its file.
    pub fn hook(&self, name: &str, body: &str) -> Utf8PathBuf {
        self.write_script(self.common_dir().join("hooks").join(name).as_str(), body)
    }

    /// Everything that a user could lose, in all worktrees.
    pub fn state(&self) -> State {
        State::of(self)
    }

    pub fn toolbox(&self) -> Toolbox {
        Toolbox::new(&self.path).with_environment(self.sandbox.environment())
    }

    pub fn session(&self) -> Session {
        self.toolbox().blocking(&Cancel::default())
    }

    /// Calls a tool by name, in process.
    pub fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let envelope = self.session().call(tool, arguments);
        if let Ok(reply) = envelope.as_result() {
            crate::assert_details_conform(tool, &reply.details);
        }
        Outcome(json!(envelope))
    }

    /// Calls a tool that must succeed, and returns its `details`.
    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).ok()["details"].clone()
    }

    /// Calls a tool that must refuse with `code` and change nothing, and returns its `error`.
    #[track_caller]
    pub fn refuses(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let before = self.state();
        let error = self.call(tool, arguments).error(code);
        assert_eq!(error["state"], "unchanged", "{error:#}");
        before.assert_same(&self.state());
        error
    }

    /// Undoes a call's change, which must work.
    #[track_caller]
    pub fn undo(&self, done: &Outcome) -> Outcome {
        let undone = self.call("undo_operation", json!({ "operationId": done.operation_id() }));
        undone.ok();
        undone
    }
}

/// The file that a search of `path` would run, unless that depends on the current folder.
fn find_program(program: &OsStr, path: &str) -> Option<PathBuf> {
    if program.as_encoded_bytes().contains(&b'/') {
        return None;
    }
    env::split_paths(path)
        .take_while(|folder| folder.is_absolute())
        .map(|folder| folder.join(program))
        .find(|file| file.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0))
}

/// A process that ends when this is dropped.
pub struct Occupant(pub std::process::Child);

impl Drop for Occupant {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// An envelope.
#[derive(Clone, Debug)]
pub struct Outcome(pub Value);

impl Outcome {
    pub fn is_ok(&self) -> bool {
        self.0["ok"] == true
    }

    /// The envelope, which must be a success.
    #[track_caller]
    pub fn ok(&self) -> &Value {
        assert!(self.is_ok(), "expected success: {:#}", self.0);
        &self.0
    }

    /// The `error`, which must have `code`.
    #[track_caller]
    pub fn error(&self, code: &str) -> Value {
        assert_eq!(self.0["error"]["code"], code, "{:#}", self.0);
        self.0["error"].clone()
    }

    /// The journal entry that the call made or names.
    #[track_caller]
    pub fn operation_id(&self) -> &str {
        let id =
            self.0["operationId"].as_str().or(self.0["error"]["facts"]["operationId"].as_str());
        match id {
            Some(id) => id,
            None => panic!("expected an operation id: {:#}", self.0),
        }
    }
}
