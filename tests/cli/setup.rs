use branchme_tests::{Dir, Value, json};

use crate::support::{BRANCHME, Cli};

fn parsed(dir: &Dir, file: &str) -> Value {
    serde_json::from_str(&dir.read(file)).unwrap()
}

#[test]
fn claude_gets_our_entries_once_and_keeps_its_own() {
    let repo = Dir::repo();
    let theirs = json!({
        "permissions": { "deny": ["Read(.env)"] },
        "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint hook" }] }] },
    });
    let theirs = format!("\u{feff}{theirs:#}").replace("  ", "\t").replace('\n', "\r\n");
    repo.write(".claude/settings.json", &theirs);
    let setup =
        |more: &[&str]| repo.branchme(&[&["setup", "claude", "--shared"], more].concat()).exits(0);
    let before = repo.state();
    let shown = setup(&["--dry-run"]).stdout;
    assert!(shown.contains("SessionStart") && !shown.contains("permissions"), "{shown}");
    before.assert_same(&repo.state());

    setup(&[]);
    let text = repo.read(".claude/settings.json");
    let mut lines = text.split("\r\n").map(|line| line.trim_end_matches(','));
    assert!(theirs.split("\r\n").all(|old| lines.any(|new| new == old.trim_end_matches(','))));
    assert!(!text.replace("\r\n", "").contains('\n') && !text.contains("  "), "{text}");
    let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
    assert_eq!(
        settings["hooks"]["PreToolUse"][1]["hooks"][0]["command"],
        format!("{BRANCHME} hook")
    );
    assert_eq!(
        parsed(&repo, ".mcp.json"),
        json!({ "mcpServers": { "branchme": { "command": BRANCHME, "args": ["mcp"] } } })
    );
    let installed = repo.state();
    assert_eq!(setup(&[]).stderr, "Nothing to change\n");
    installed.assert_same(&repo.state());

    setup(&["--remove"]);
    assert!(repo.read(".claude/settings.json") == theirs && !repo.has(".mcp.json"));
}

#[test]
fn an_earlier_set_up_loses_the_worktree_hooks_and_nothing_is_left_to_commit() {
    let repo = Dir::repo();
    let ours = json!([{ "hooks": [{ "type": "command", "command": "branchme hook" }] }]);
    let hooks = json!({ "SessionStart": ours, "WorktreeCreate": ours, "WorktreeRemove": ours });
    repo.commit(".claude/settings.json", json!({ "hooks": hooks }).to_string());
    assert!(repo.branchme(&["doctor"]).exits(1).to_string().contains("out of date"));

    repo.branchme(&["setup", "claude"]).exits(0);
    assert!(!repo.read(".claude/settings.json").contains("WorktreeCreate"));
    assert!(!repo.read(".claude/settings.json").contains("WorktreeRemove"));
    assert_eq!(repo.git(&["status", "--porcelain"]), " M .claude/settings.json");
    repo.branchme(&["doctor"]).exits(0);
}

#[test]
fn the_plugin_has_the_hooks_that_setup_writes() {
    let repo = Dir::repo();
    repo.branchme(&["setup", "claude"]).exits(0);
    let written = repo.read(".claude/settings.local.json").replace(BRANCHME, "branchme");
    let [written, packaged] = [&written, include_str!("../../plugin/hooks/hooks.json")]
        .map(|text| serde_json::from_str::<Value>(text).unwrap()["hooks"].take());
    assert_eq!(written, packaged);
    let manifest = include_str!("../../plugin/.claude-plugin/plugin.json");
    let version = repo.branchme(&["--version"]).stdout.replace("branchme ", "");
    assert_eq!(serde_json::from_str::<Value>(manifest).unwrap()["version"], version.trim());
}

#[test]
fn gemini_keeps_its_comments_and_a_foreign_plugin_is_not_overwritten() {
    let repo = Dir::repo();
    let theirs = "{\n  // Mine.\n  \"theme\": \"dark\"\n}\n";
    repo.write(".gemini/settings.json", theirs).write(".opencode/plugins/branchme.ts", "mine");
    repo.branchme(&["setup", "gemini"]).exits(0);
    assert!(repo.read(".gemini/settings.json").contains("// Mine."));
    assert!(repo.branchme(&["doctor"]).stdout.contains("has the MCP server and the hooks"));
    repo.branchme(&["setup", "gemini", "--remove"]).exits(0);
    assert_eq!(repo.read(".gemini/settings.json"), theirs);
    assert!(repo.branchme(&["setup", "opencode"]).exits(1).stderr.contains("move it away"));
    assert_eq!(repo.read(".opencode/plugins/branchme.ts"), "mine");
}

#[test]
fn doctor_does_not_fault_an_env_file_that_is_a_pipe() {
    let repo = Dir::repo();
    repo.git(&["remote", "add", "origin", "https://github.com/example/app.git"]);
    assert!(repo.command("mkfifo").arg(".env").status().unwrap().success());
    assert!(!repo.branchme(&["doctor"]).to_string().contains("regular file"));
    repo.branchme(&["call", "pull_request_status"]).exits(1).envelope().error("no_token");
}

#[test]
fn codex_keeps_its_comments_and_a_linked_file_stays_a_link() {
    let home = Dir::repo().sandbox.dir("home");
    let theirs = "# mine\nmodel = \"m\" # why\n\n[mcp_servers.other]\ncommand = \"other\"\n";
    home.write("dotfiles/codex.toml", theirs).write(".codex/hooks.json", "");
    std::os::unix::fs::symlink("../dotfiles/codex.toml", home.path.join(".codex/config.toml"))
        .unwrap();
    for _ in 0..2 {
        home.branchme(&["setup", "codex", "--user"]).exits(0);
    }
    let added = home
        .read("dotfiles/codex.toml")
        .strip_prefix(theirs)
        .unwrap()
        .replace(BRANCHME, "branchme");
    insta::assert_snapshot!(added.trim(), @r#"
    [mcp_servers.branchme]
    command = "branchme"
    args = ["mcp"]
    env_vars = ["GITHUB_TOKEN", "GH_TOKEN", "GH_HOST", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "SSH_AUTH_SOCK"]
    default_tools_approval_mode = "writes"
    "#);
    assert_eq!(
        parsed(&home, ".codex/hooks.json")["hooks"]["PreToolUse"][0]["matcher"],
        "Bash|apply_patch"
    );
    home.branchme(&["setup", "codex", "--user", "--remove"]).exits(0);
    assert_eq!(home.read(".codex/config.toml"), theirs);
}

#[test]
fn a_mistake_in_one_file_is_named_and_no_file_changes() {
    for (host, file, content, cause) in [
        ("claude", ".claude/settings.local.json", "{\n\"a\": 1,\n}", "line 3"),
        (
            "claude",
            ".claude/settings.local.json",
            r#"{"hooks": {"SessionStart": 1}}"#,
            "hooks.SessionStart",
        ),
        ("codex", ".codex/config.toml", "a = 1\nkey = s3cret\n", "line 2"),
    ] {
        let repo = Dir::repo();
        let before = repo.write(file, content).state();
        let said = repo.branchme(&["setup", host]).exits(1).stderr;
        assert!(said.contains(file) && said.contains(cause) && !said.contains("s3cret"), "{said}");
        before.assert_same(&repo.state());
    }
}

#[test]
fn doctor_suggests_gits_caches_on_a_large_repository() {
    let repo = Dir::repo();
    let suggests =
        || repo.branchme(&["doctor"]).stdout.contains("git config core.untrackedCache true");
    assert!(!suggests());
    repo.sh(r#"printf "100644 $(git rev-parse HEAD:README.md)\t%s\n" $(seq 10000) | git update-index --index-info"#);
    assert!(suggests());
    repo.git(&["config", "core.untrackedCache", "false"]);
    assert!(!suggests());
}
