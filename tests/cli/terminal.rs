//! Programs that ask for a passphrase: a command lets them, and other doors fail at once.
//!
//! `script` from util-linux supplies the terminal.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};

use branchme_tests::{Dir, Origin, Outcome, Value, json, wait_until};

use crate::support::{BRANCHME, Cli};

/// A shell script on a terminal of its own, in which `$BM` is the binary.
struct Terminal {
    child: Child,
    repo: Dir,
}

impl Terminal {
    fn run(repo: &Dir, script: &str) -> Self {
        let screen = fs::File::create(repo.sandbox.path("screen")).unwrap();
        let script = format!("export GPG_TTY=$(tty); {script}; echo \"exit $?.\"");
        let mut command = repo.command("script");
        command.args(["--quiet", "--flush", "--command", &script, "/dev/null"]);
        command.envs([("BM", BRANCHME), ("SHELL", "/bin/sh"), ("TERM", "xterm")]);
        Self {
            child: command.stdin(Stdio::piped()).stdout(screen).spawn().unwrap(),
            repo: repo.clone(),
        }
    }

    fn screen(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.repo.sandbox.path("screen")).unwrap()).into()
    }

    #[track_caller]
    fn shows(&self, words: &str) {
        wait_until(words, || self.screen().contains(words) || self.screen().contains("exit "));
        assert!(self.screen().contains(words), "{}", self.screen());
    }

    fn types(&mut self, keys: &str) {
        self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Types again and again, since a prompt drops what was typed before it turned the echo off.
    fn types_until_the_exit(&mut self, keys: &str) {
        wait_until("the command exits", || {
            let _ = self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes());
            std::thread::sleep(std::time::Duration::from_millis(300));
            self.screen().contains("exit ")
        });
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The error of one call to an MCP server that shares its client's terminal.
fn mcp_error(repo: &Dir, code: &str, tool: &str, arguments: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    repo.write("../request", format!("{request}\n"));
    let terminal = Terminal::run(repo, r#""$BM" mcp --structured < ../request > ../reply"#);
    terminal.shows("exit 0.");
    assert_eq!(terminal.screen().trim(), "exit 0.");
    let mut reply: Value = serde_json::from_str(&repo.read("../reply")).unwrap();
    Outcome(reply["result"]["structuredContent"].take()).error(code)
}

fn commit() -> Value {
    json!({ "action": "commit", "message": "feat: sign it" })
}

fn signing_with_ssh() -> Dir {
    let repo = Dir::repo();
    repo.sh("ssh-keygen -q -t ed25519 -a 1 -N sesame -f ~/key
        git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgSign true
        echo new > new.txt");
    repo
}

#[test]
#[cfg_attr(not(all(has_script, has_ssh_keygen)), ignore = "it needs script and ssh-keygen")]
fn a_command_prompts_for_the_ssh_signing_key_and_takes_the_terminal_back() {
    // In a command substitution Bash has the terminal's signals ignored.
    for ignoring in ["", "trap '' TTIN TTOU;"] {
        let repo = signing_with_ssh();
        let script = format!(r#"{ignoring} "$BM" commit -m 'feat: sign it' && read -r line"#);
        let mut terminal = Terminal::run(&repo, &script);
        terminal.shows("Enter passphrase");
        terminal.types_until_the_exit("sesame\n");
        terminal.shows("exit 0.");
        assert!(repo.git(&["cat-file", "commit", "HEAD"]).contains("BEGIN SSH SIGNATURE"));
    }
}

#[test]
#[cfg_attr(not(all(has_script, has_ssh_keygen)), ignore = "it needs script and ssh-keygen")]
fn other_doors_name_the_ssh_passphrase_at_once() {
    let repo = signing_with_ssh();
    let before = repo.state();
    let piped = repo.branchme(&["call", "commit_changes", &commit().to_string()]).exits(1);
    let served = mcp_error(&repo, "git_failed", "commit_changes", commit());
    for error in [piped.envelope().error("git_failed"), served] {
        assert!(error["message"].to_string().contains("key needs its passphrase"), "{error}");
        assert!(error["hint"].to_string().contains("ssh-add"), "{error}");
    }
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(all(has_script, has_gpg, has_pinentry_curses)), ignore = "it needs GnuPG")]
fn a_gpg_passphrase_is_asked_for_only_by_a_command() {
    struct Agent(Dir);

    impl Drop for Agent {
        fn drop(&mut self) {
            let _ = self.0.command("gpgconf").args(["--kill", "gpg-agent"]).status();
        }
    }

    let repo = Dir::repo();
    let _agent = Agent(repo.clone());
    repo.sh(r#"mkdir -m 700 ~/.gnupg
        printf 'pinentry-program %s\ns2k-count 65536\n' "$(command -v pinentry-curses)" > ~/.gnupg/gpg-agent.conf
        gpg --batch --pinentry-mode loopback --passphrase sesame --quick-gen-key 'Test <test@example.com>' ed25519 sign
        gpgconf --reload gpg-agent
        git config commit.gpgSign true; echo new > new.txt"#);
    let error = mcp_error(&repo, "git_failed", "commit_changes", commit());
    assert!(error["message"].to_string().contains("needs its passphrase"), "{error}");

    let mut terminal = Terminal::run(&repo, r#""$BM" commit -m 'feat: sign it'"#);
    terminal.shows("Passphrase");
    terminal.types_until_the_exit("sesame\r");
    terminal.shows("exit 0.");
    assert!(repo.git(&["cat-file", "commit", "HEAD"]).contains("BEGIN PGP SIGNATURE"));
}

#[test]
#[cfg_attr(not(all(has_script, has_ssh_keygen)), ignore = "it needs script and ssh-keygen")]
fn the_key_of_an_ssh_remote_is_asked_for_only_by_a_command() {
    let repo = Dir::repo();
    let origin = Origin::of(&repo);
    // This `ssh` unlocks the key with OpenSSH's own prompt, and runs the remote's command here.
    repo.sandbox.install(
        "ssh",
        r#"ssh-keygen -y -f ~/key > /dev/null < /dev/null || { echo 'Permission denied (publickey).' >&2; exit 255; }
        for last; do :; done; exec sh -c "git ${last#git-}""#,
    );
    repo.sandbox.set_env("GIT_ALLOW_PROTOCOL", "ssh");
    repo.sh("ssh-keygen -q -t ed25519 -a 1 -N sesame -f ~/key; git switch --quiet --create fix");
    repo.git(&["remote", "set-url", "origin", &format!("localhost:{}", origin.bare.path)]);
    let error = mcp_error(&repo, "authentication_failed", "push_branch", json!({}));
    assert!(error["hint"].to_string().contains("ssh-add"), "{error}");

    let mut terminal = Terminal::run(&repo, r#""$BM" push"#);
    terminal.shows("Enter passphrase");
    terminal.types_until_the_exit("sesame\n");
    terminal.shows("exit 0.");
    assert!(origin.bare.has_branch("fix"));
}

#[test]
#[cfg_attr(not(has_script), ignore = "it needs script")]
fn a_hook_that_reads_the_terminal_gets_it_from_a_command_and_ctrl_c_cancels() {
    let repo = Dir::repo();
    let before = repo.write("new.txt", "new\n").state();
    repo.hook(
        "pre-commit",
        "trap 'sleep 1; touch ../cleaned; exit 1' INT; read -r line < /dev/tty; echo heard > /dev/tty; read -r line < /dev/tty",
    );
    let error = mcp_error(&repo, "timeout", "commit_changes", commit());
    assert!(error["message"].to_string().contains("asks for input on the terminal"), "{error}");
    fs::remove_file(repo.sandbox.path("cleaned")).unwrap();

    let mut terminal = Terminal::run(&repo, r#""$BM" commit -m 'feat: add it'"#);
    terminal.types("hello\n");
    terminal.shows("heard");
    terminal.types("\x03");
    terminal.shows("the call was cancelled");
    assert!(repo.has("../cleaned"));
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(has_script), ignore = "it needs script")]
fn ctrl_c_ends_a_question() {
    let repo = Dir::repo();
    let before = repo.write("new.txt", "new\n").state();
    let arguments = json!({ "action": "commit", "message": "feat: add it", "confirm": true });
    let script = format!(r#"trap : INT; "$BM" call commit_changes '{arguments}'"#);
    let mut terminal = Terminal::run(&repo, &script);
    terminal.shows("[y/N]");
    terminal.types("\x03");
    terminal.shows(r#""code":"cancelled""#);
    before.assert_same(&repo.state());
}

#[test]
#[cfg_attr(not(has_script), ignore = "needs script from util-linux")]
fn list_watches_until_ctrl_c() {
    let repo = Dir::repo();
    let mut terminal = Terminal::run(&repo, r#"trap : INT; "$BM" list --watch"#);
    terminal.shows("No conflicts are forecast");
    repo.worktree("newcomer");
    terminal.shows("newcomer");
    terminal.types("\x03");
    terminal.shows("exit 130.");
}
