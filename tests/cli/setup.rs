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
    repo.write(".claude/settings.json", format!("\u{feff}{theirs:#}").replace('\n', "\r\n"));
    let before = repo.state();
    let shown = repo.branchme(&["setup", "claude", "--dry-run"]).exits(0).stdout;
    assert!(shown.contains("WorktreeCreate") && !shown.contains("permissions"), "{shown}");
    before.assert_same(&repo.state());

    repo.branchme(&["setup", "claude"]).exits(0);
    let settings = parsed(&repo, ".claude/settings.json");
    assert_eq!(
        settings["hooks"]["PreToolUse"][1]["hooks"][0]["command"],
        format!("{BRANCHME} hook")
    );
    assert_eq!(
        parsed(&repo, ".mcp.json"),
        json!({ "mcpServers": { "branchme": { "command": BRANCHME, "args": ["mcp"] } } })
    );
    let installed = repo.state();
    assert_eq!(repo.branchme(&["setup", "claude"]).exits(0).stderr, "Nothing to change\n");
    installed.assert_same(&repo.state());

    repo.branchme(&["setup", "claude", "--remove"]).exits(0);
    assert!(parsed(&repo, ".claude/settings.json") == theirs && !repo.has(".mcp.json"));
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
    "#);
    assert_eq!(
        Vec::from_iter(parsed(&home, ".codex/hooks.json")["hooks"].as_object().unwrap().keys()),
        ["PreToolUse", "SessionStart"]
    );
    home.branchme(&["setup", "codex", "--user", "--remove"]).exits(0);
    assert_eq!(home.read(".codex/config.toml"), theirs);
}

#[test]
fn a_mistake_in_one_file_is_named_and_no_file_changes() {
    for (host, file, content, cause) in [
        ("claude", ".claude/settings.json", "{\n\"a\": 1,\n}", "line 3"),
        (
            "claude",
            ".claude/settings.json",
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
