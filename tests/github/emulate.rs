//! The client against `emulate`, a stand-in for GitHub's REST API that others wrote.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use branchme_github::{Client, Endpoints, ErrorKind, MergeMethod, Network, NewPullRequest, RepoId};
use branchme_tests::github::TOKEN;
use branchme_tests::node;

const BRANCH: &str = "feature/x";

struct Emulator(Child);

impl Emulator {
    fn start() -> (Self, Client) {
        let mut command = node("github/node/emulate.js");
        command.env("GITHUB_TOKEN", TOKEN).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut emulator = Self(command.spawn().unwrap());
        let url = BufReader::new(emulator.0.stdout.as_mut().unwrap()).lines().next();
        let endpoints = Endpoints::new(&url.expect("the emulator failed").unwrap(), None).unwrap();
        (emulator, Client::new(endpoints, TOKEN.into(), &Network::default()).unwrap())
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.0.wait().ok();
    }
}

#[tokio::test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
async fn a_pull_request_goes_from_open_to_merged() -> branchme_github::Result<()> {
    let (_emulator, client) = Emulator::start();
    let repo: &RepoId = &"acme/widgets".parse()?;
    let find = async |only_open| {
        let found = client.find_pull_requests(repo, repo, BRANCH, only_open, None).await.unwrap();
        found.pull_requests.unwrap().iter().map(|pull| pull.number).collect::<Vec<_>>()
    };
    assert!(client.repository(repo).await?.allows(MergeMethod::Squash));
    let head = client.branch_tip(repo, BRANCH).await?;
    assert!(find(false).await.is_empty());

    let new = NewPullRequest {
        head_repo: repo.clone(),
        head: BRANCH.into(),
        base: "main".into(),
        title: "X".into(),
        body: "Why.".into(),
        draft: false,
    };
    let number = client.create_pull_request(repo, &new).await?.number;
    assert_eq!(find(true).await, [number]);

    client.edit_pull_request(repo, number, Some("Add x"), None).await?;
    client.add_labels(repo, number, &[client.label(repo, "bug").await?]).await?;
    let comment = client.comment(repo, number, "Ready.").await?;
    assert!(comment.contains("#issuecomment-"), "{comment}");
    let pull = client.pull_request(repo, number).await?;
    assert_eq!((pull.title.as_str(), pull.body.as_deref()), ("Add x", Some("Why.")));
    assert_eq!((&pull.head.sha, pull.labels()), (&head, vec!["bug".to_owned()]));

    let runs = client.check_runs(repo, &head).await?;
    assert_eq!(runs.iter().filter(|run| run.has_passed()).count(), 101);

    // The emulator does judge what it is sent.
    let missing = client.pull_request(repo, number + 1).await.unwrap_err();
    assert_eq!(missing.kind, ErrorKind::NotFound);
    let stale = client.branch_tip(repo, "main").await?;
    client.merge_pull_request(repo, number, &stale, MergeMethod::Squash).await.unwrap_err();
    assert!(client.pull_request(repo, number).await?.is_open());

    client.merge_pull_request(repo, number, &head, MergeMethod::Squash).await?;
    let merged = client.pull_request(repo, number).await?;
    assert_eq!(merged.merge_commit(), Some(client.branch_tip(repo, "main").await?.as_str()));
    assert_eq!((find(true).await, find(false).await), (vec![], vec![number]));
    Ok(())
}
