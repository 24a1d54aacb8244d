//! Where tokens come from.

use branchme_core::Code;
use branchme_tests::{Dir, json};
use secrecy::ExposeSecret;

fn token(repo: &Dir, host: &str) -> Result<Option<String>, branchme_core::Error> {
    let found = repo.session().repo().unwrap().github_token(host)?;
    Ok(found.map(|token| format!("{} from {}", token.secret.expose_secret(), token.source)))
}

#[test]
fn an_env_file_as_people_save_it_reads_as_a_clean_one() {
    let utf16: Vec<u8> =
        "\u{feff}GITHUB_TOKEN=abc\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let repo = Dir::repo();
    for content in [
        &b"GITHUB_TOKEN=abc"[..],
        b"\xef\xbb\xbfGITHUB_TOKEN=abc\r\n",
        b"A=1\rGITHUB_TOKEN=abc\rB=2\r",
        &utf16,
        b"export GITHUB_TOKEN=\"abc\" # costs $5\n",
        b"  GITHUB_TOKEN = ' abc '  \n",
        b"GITHUB_TOKEN=old\n# GITHUB_TOKEN=commented\nGITHUB_TOKEN=abc\nGITHUB_TOKEN_OLD=x\nGH_TOKEN=second\n",
        b"[section]\nNAME=it's caf\xe9\nKEY=\"line one\nline two\"\nsource other.sh\nGITHUB_TOKEN=abc\nURL=${A}/$(b)\n",
    ] {
        repo.write(".env", content);
        assert_eq!(token(&repo, "github.com").unwrap().unwrap(), "abc from GITHUB_TOKEN (.env)", "{}", content.escape_ascii());
    }
}

#[test]
fn a_mistake_is_named_without_its_secret() {
    let repo = Dir::repo();
    for (content, cause) in [
        ("A=1\nGITHUB_TOKEN='s3cret\n".to_owned(), "line 2"),
        ("GITHUB_TOKEN: s3cret".into(), "expected GITHUB_TOKEN=value"),
        ("GITHUB_TOKEN=$(gh auth token)".into(), "refers to a variable or command"),
        ("GITHUB_TOKEN=\u{201c}s3cret\u{201d}".into(), "quote mark"),
        ("#".repeat(70_000), "64 KiB"),
    ] {
        let error = token(repo.write(".env", content), "github.com").unwrap_err();
        assert!(error.code() == Code::InvalidEnvFile && error.message().contains(cause), "{error}");
        assert!(!error.message().contains("s3cret"));
    }
    std::fs::remove_file(repo.path.join(".env")).unwrap();
    repo.write("elsewhere", "GITHUB_TOKEN=s3cret");
    std::os::unix::fs::symlink("elsewhere", repo.path.join(".env")).unwrap();
    assert!(token(&repo, "github.com").unwrap().is_none());
}

#[test]
fn the_environment_wins_and_each_host_gets_only_its_own_token() {
    let repo = Dir::repo();
    repo.write(".env", "GITHUB_TOKEN=file\nBRANCHME_PR_AUTOFILL=Yes\n");
    assert_eq!(repo.ok("branch_status", json!({}))["pullRequestAutofill"], true);
    for (name, value) in [
        ("GITHUB_TOKEN", " "),
        ("GH_TOKEN", "usual\n"),
        ("GH_HOST", "git.corp.example"),
        ("BRANCHME_PR_AUTOFILL", ""),
    ] {
        repo.sandbox.set_env(name, value);
    }
    assert_eq!(repo.ok("branch_status", json!({}))["pullRequestAutofill"], json!(null));
    assert_eq!(token(&repo, "github.com").unwrap().unwrap(), "usual from GH_TOKEN");
    assert_eq!(token(&repo, "git.corp.example").unwrap(), None);
    repo.sandbox.set_env("GH_ENTERPRISE_TOKEN", "corp");
    assert_eq!(token(&repo, "git.corp.example").unwrap().unwrap(), "corp from GH_ENTERPRISE_TOKEN");
    assert_eq!(token(&repo, "other.example").unwrap(), None);

    repo.sandbox.set_env("GITHUB_SERVER_URL", "https://actions.corp.example");
    assert_eq!(token(&repo, "github.com").unwrap(), None);
}

#[test]
fn a_link_to_the_shared_env_file_is_followed() {
    let repo = Dir::repo();
    repo.write(".shared-env/.env", "GH_TOKEN=shared\n");
    let tree = repo.worktree("fix");
    std::os::unix::fs::symlink("../../repo/.shared-env/.env", tree.path.join(".env")).unwrap();
    let found = tree.session().repo().unwrap().github_token("github.com").unwrap();
    assert_eq!(found.unwrap().source, "GH_TOKEN (.env)");
}
