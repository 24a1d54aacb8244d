//! The check for secrets, in `commit_changes` and `conclude_merge`.

use branchme_tests::secrets::{armored, key_body, samples, token};

use super::*;

#[track_caller]
fn suspects(repo: &Dir) -> Value {
    repo.refuses("unsafe_files", "commit_changes", committing())["facts"]["paths"].take()
}

#[track_caller]
fn commits(repo: &Dir) {
    repo.ok("commit_changes", committing());
    assert_eq!(status(repo), "");
}

#[test]
fn every_kind_stops_a_commit_and_the_refusal_repeats_none() {
    let (repo, samples) = (Dir::repo(), samples());
    for sample in &samples {
        repo.write(sample.name, format!("first\n{}", sample.text));
    }
    let error = repo.refuses("unsafe_files", "commit_changes", committing());
    let mut names = Vec::from_iter(samples.iter().map(|sample| sample.name));
    names.sort_unstable();
    assert_eq!(error["facts"]["paths"], json!(names));
    assert_eq!(
        error["facts"]["reasons"][1],
        json!({ "path": "aws-id", "reason": "an AWS access key on line 2" })
    );
    assert!(samples.iter().all(|sample| !error.to_string().contains(&sample.telltale)));
}

#[test]
fn settings_are_judged_by_their_values() {
    let repo = Dir::repo();
    repo.write(".env.production", ["DATABASE_URL=postgres:/", "/app:PW@db/x\n"].concat());
    repo.write("deploy/prod.env", "DB_PASSWORD=opensesame\n");
    repo.write(".env.example", "DB_PASSWORD=ask-the-team\n").write(".env.staging", "PORT=80\n");
    assert_eq!(suspects(&repo), json!([".env.production", "deploy/prod.env"]));
}

#[test]
fn a_name_counts_only_for_a_new_file_of_credentials() {
    let repo = Dir::repo();
    let tracked = ["credentials.ts", ".npmrc", ".env", "credentials.json"];
    for name in tracked {
        repo.commit(name, "one\n");
    }
    for name in tracked.into_iter().chain(["tests/test_secret_key.py", "docs/secrets.md", ".envrc"])
    {
        repo.write(name, "two\n");
    }
    repo.write("ca.pem", armored("CERTIFICATE", &key_body(1)));
    commits(&repo);
    repo.write("api/credentials.json", "{}").write("id_ed25519", "x").write(".env.local", "A=1");
    repo.git(&["mv", "docs/secrets.md", ".netrc"]);
    assert_eq!(
        suspects(&repo),
        json!([".env.local", ".netrc", "api/credentials.json", "id_ed25519"])
    );
}

#[test]
fn only_what_a_commit_adds_is_judged() {
    let repo = Dir::repo();
    let old = format!("{}\n{}", token(1), armored("PRIVATE KEY", &key_body(1)));
    repo.commit("fixture", &old);
    commits(repo.write("fixture", format!("above\n{old}below\n")));
    repo.sh("mv fixture moved");
    commits(&repo);
    repo.git(&["mv", "moved", "fixture"]);
    commits(&repo);

    // A new key has the armor of the old one.
    for new in [old.clone() + &token(2), armored("PRIVATE KEY", &key_body(2))] {
        assert_eq!(suspects(repo.write("fixture", new)), json!(["fixture"]));
    }
    assert_eq!(suspects(repo.write("fixture", &old).write("copy", &old)), json!(["copy"]));
}

#[test]
fn allow_secret_takes_globs() {
    let repo = Dir::repo();
    for path in
        ["a/b/x.snap", "fixtures/deep/id_rsa", "fixtures/live", "src/fixtures/x", "t/x", "t/u/x"]
    {
        repo.write(path, token(1));
    }
    for glob in ["*.snap", "/fixtures/", "!fixtures/live", "t/x*"] {
        repo.git(&["config", "--add", "branchme.allowSecret", glob]);
    }
    assert_eq!(suspects(&repo), json!(["fixtures/live", "src/fixtures/x", "t/u/x"]));
    repo.git(&["config", "--add", "branchme.allowSecret", "**"]);
    commits(&repo);
}

#[test]
fn a_file_that_is_encrypted_as_it_is_staged_needs_no_consent() {
    let repo = Dir::repo();
    repo.commit(".gitattributes", "vault filter=git-crypt\n");
    assert_eq!(suspects(repo.write("vault", token(1))), json!(["vault"]));
    repo.git(&["config", "filter.git-crypt.clean", "tr a-z b-za"]);
    commits(&repo);
    assert!(!repo.git(&["show", "HEAD:vault"]).contains(&token(1)));
}

#[test]
fn a_merge_is_checked_for_what_neither_side_had() {
    let repo = Dir::repo();
    let theirs = repo.worktree("topic");
    theirs.write("id_rsa", "theirs").commit("README.md", token(1));
    repo.commit("README.md", token(2));
    repo.try_git(&["merge", "topic"]).unwrap_err();
    let conclude = || json!({ "action": "conclude" });

    repo.write("README.md", token(3)).write("staged", token(4)).git(&["add", "staged"]);
    let error = repo.refuses("unsafe_files", "conclude_merge", conclude());
    assert_eq!(error["facts"]["paths"], json!(["README.md", "staged"]));
    repo.write("README.md", format!("{}\n{}\n", token(1), token(2)))
        .git(&["rm", "--force", "staged"]);
    repo.write(".git/MERGE_MSG", token(5)).refuses("invalid_message", "conclude_merge", conclude());
    repo.write(".git/MERGE_MSG", "Merge").ok("conclude_merge", conclude());
    assert_eq!(repo.rev("HEAD^2"), theirs.rev("HEAD"));
}
