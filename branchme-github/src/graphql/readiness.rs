//! What GitHub requires of a pull request, and how far it is from that.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{nodes, passes, take};
use crate::{CheckRun, Client, CommitStatus, ErrorKind, RepoId, Result};

/// `state` is asked apart from `contexts`, beside which it would count superseded runs too.
const STATE: &str = "statusCheckRollup { state }";
const CONTEXTS: &str = "statusCheckRollup { contexts(first: 100) {
  totalCount
  nodes {
    __typename
    ... on CheckRun { databaseId name status conclusion checkSuite { databaseId app { databaseId slug } } }
    ... on StatusContext { context state }
  }
} }";
const PROTECTION: &str = "requiredStatusCheckContexts requiresConversationResolution";
/// An older Enterprise Server lacks these, and rejects any query that names them.
const QUEUE: &str = "isMergeQueueEnabled isInMergeQueue";
const RULESETS: &str = "rules(first: 100) { nodes { type parameters {
  __typename
  ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
  ... on PullRequestParameters { requiredReviewThreadResolution }
} } }";
/// Each needs a permission of its own.
const OPTIONAL: [&str; 3] = ["baseRef", "commits", "reviewThreads"];
/// The rules that wait for a check without naming it.
const UNNAMED_CHECKS: [&str; 5] = [
    "WORKFLOWS",
    "REQUIRED_WORKFLOW_STATUS_CHECKS",
    "CODE_SCANNING",
    "CODE_QUALITY",
    "REQUIRED_DEPLOYMENTS",
];
const PULL_REQUESTS_PER_REQUEST: usize = 25;

const ENQUEUE: &str = "mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { mergeQueueEntry { position } }
}";

/// GitHub's own judgement of whether a pull request can be merged, in its upper-case words, and the
/// rules behind that.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct Readiness {
    pub state: String,
    pub is_draft: bool,
    pub head_ref_oid: String,
    pub base_ref_oid: String,
    /// `UNKNOWN` while GitHub is still working it out.
    pub mergeable: String,
    pub merge_state_status: String,
    pub review_decision: Option<String>,
    #[serde(default)]
    pub is_merge_queue_enabled: bool,
    #[serde(default)]
    pub is_in_merge_queue: bool,
    /// The state of all checks together; `None` if there are none.
    #[serde(skip)]
    pub rollup: Option<String>,
    /// What its base requires.
    #[serde(skip)]
    pub rules: Rules,
    /// The workflow runs of its head, which exist before any of their jobs does. `None` if the
    /// token may not see them.
    #[serde(skip)]
    pub suites: Option<Vec<Suite>>,
    /// How many of its last 100 threads are unresolved.
    #[serde(skip)]
    pub unresolved_threads: usize,
}

/// What a branch's protection and its rulesets require together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rules {
    /// The checks that must pass.
    pub checks: Vec<RequiredCheck>,
    /// Whether every thread must be resolved.
    pub resolved_threads: bool,
    /// Whether more checks may be required than are named here.
    pub are_incomplete: bool,
}

/// A check that must report and pass.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct RequiredCheck {
    /// Its name.
    #[serde(rename = "context")]
    pub name: String,
    /// The app that must report it, if only one may.
    #[serde(rename = "integrationId")]
    pub app: Option<u64>,
}

/// One run of a workflow of GitHub Actions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suite {
    /// The id that its check runs name it by.
    pub id: u64,
    /// Its workflow's name and its event; `None` without the permission for Actions.
    pub workflow: Option<(String, String)>,
    /// Only `COMPLETED` is final. A run that is `WAITING` needs someone's approval.
    pub status: String,
    /// How it ended. A fork's run that needs approval has `ACTION_REQUIRED`.
    pub conclusion: Option<String>,
}

/// The check runs and statuses of a commit.
pub type Reported = (Vec<CheckRun>, Vec<CommitStatus>);

impl Rules {
    fn of(base: &Value, is_hidden: bool) -> Self {
        // The first is what binds the viewer, and only an administrator sees the second.
        let protections = [&base["refUpdateRule"], &base["branchProtectionRule"]];
        let named = protections.iter().find_map(|it| {
            it["requiredStatusCheckContexts"].as_array().filter(|all| !all.is_empty())
        });
        let named = named.into_iter().flatten();
        let named =
            named.filter_map(|name| Some(RequiredCheck { name: name.as_str()?.into(), app: None }));
        let mut rules = Self {
            checks: named.collect(),
            resolved_threads: protections
                .iter()
                .any(|it| it["requiresConversationResolution"] == true),
            are_incomplete: is_hidden || base.get("rules").is_none(),
        };
        for rule in nodes(base, "/rules") {
            let required =
                Vec::<RequiredCheck>::deserialize(&rule["parameters"]["requiredStatusChecks"]);
            rules.checks.extend(required.unwrap_or_default());
            rules.resolved_threads |= rule["parameters"]["requiredReviewThreadResolution"] == true;
            rules.are_incomplete |= UNNAMED_CHECKS.iter().any(|kind| rule["type"] == *kind);
        }
        rules
    }
}

impl Suite {
    /// Every installed app gets a suite, which stays queued if the app reports nothing.
    fn of(suite: &Value) -> Option<Self> {
        let (run, text) =
            (&suite["workflowRun"], |value: &Value| value.as_str().map(str::to_owned));
        (suite["app"]["slug"] == "github-actions").then_some(Self {
            id: suite["databaseId"].as_u64()?,
            workflow: text(&run["workflow"]["name"]).zip(text(&run["event"])),
            status: text(&suite["status"])?,
            conclusion: text(&suite["conclusion"]),
        })
    }
}

impl Readiness {
    /// `hidden` has the paths below `pull` that the token may not see.
    fn of(mut pull: Value, hidden: &[&Value]) -> Result<(Self, Option<Reported>)> {
        let commit =
            pull.pointer_mut("/commits/nodes/0/commit").map(Value::take).unwrap_or_default();
        let suites = commit["checkSuites"]["nodes"].as_array();
        let suites = suites.filter(|all| !all.contains(&Value::Null));
        let hides_a_rule =
            |path: &&Value| passes(path, "baseRef") && !passes(path, "branchProtectionRule");
        let readiness = Self {
            rollup: commit["statusCheckRollup"]["state"].as_str().map(str::to_owned),
            rules: Rules::of(&pull["baseRef"], hidden.iter().any(hides_a_rule)),
            suites: suites.map(|all| all.iter().filter_map(Suite::of).collect()),
            unresolved_threads: nodes(&pull, "/reviewThreads")
                .filter(|it| it["isResolved"] == false)
                .count(),
            ..take(&mut pull, "")?
        };
        Ok((readiness, reported(&commit)))
    }
}

/// The checks in REST's terms, unless some are hidden or on a later page.
fn reported(commit: &Value) -> Option<Reported> {
    let lower = |word: &Value| word.as_str().map(str::to_ascii_lowercase);
    let (mut runs, mut statuses) = (Vec::new(), Vec::new());
    for check in nodes(commit, "/statusCheckRollup/contexts") {
        let (suite, app) = (&check["checkSuite"], &check["checkSuite"]["app"]);
        match check["context"].as_str() {
            Some(context) => statuses
                .push(json!({ "id": 0, "context": context, "state": lower(&check["state"]) })),
            None => runs.push(json!({
                "id": check["databaseId"], "name": check["name"],
                "status": lower(&check["status"]), "conclusion": lower(&check["conclusion"]),
                "app": { "id": app["databaseId"], "slug": app["slug"] },
                "check_suite": { "id": suite["databaseId"] },
            })),
        }
    }
    let is_whole =
        commit["statusCheckRollup"]["contexts"]["totalCount"] == runs.len() + statuses.len();
    serde_json::from_value(json!([runs, statuses])).ok().filter(|_| is_whole)
}

impl Client {
    /// Reads whether a pull request can be merged.
    pub async fn readiness(&self, repo: &RepoId, number: u64) -> Result<Readiness> {
        Ok(self.read_readiness(repo, &[number], STATE).await?.remove(0).0)
    }

    /// [`Self::readiness`] of several pull requests, with their checks where those fit the request.
    /// It lacks the `rollup`.
    pub async fn readiness_with_checks(
        &self,
        repo: &RepoId,
        numbers: &[u64],
    ) -> Result<Vec<(Readiness, Option<Reported>)>> {
        let mut found = Vec::new();
        for numbers in numbers.chunks(PULL_REQUESTS_PER_REQUEST) {
            found.extend(self.read_readiness(repo, numbers, CONTEXTS).await?);
        }
        Ok(found)
    }

    async fn read_readiness(
        &self,
        repo: &RepoId,
        numbers: &[u64],
        checks: &str,
    ) -> Result<Vec<(Readiness, Option<Reported>)>> {
        let asked =
            numbers.iter().map(|n| format!("p{n}: pullRequest(number: {n}) {{ ...Ready }} "));
        let asked = String::from_iter(asked);
        let query = |queue: &str, rulesets: &str| {
            format!(
                "query Readiness($owner: String!, $name: String!) {{
                   repository(owner: $owner, name: $name) {{ {asked} }}
                 }}
                 fragment Ready on PullRequest {{
                   state isDraft headRefOid baseRefOid mergeable mergeStateStatus reviewDecision {queue}
                   baseRef {{ refUpdateRule {{ {PROTECTION} }} branchProtectionRule {{ {PROTECTION} }} {rulesets} }}
                   reviewThreads(last: 100) {{ nodes {{ isResolved }} }}
                   commits(last: 1) {{ nodes {{ commit {{
                     {checks}
                     checkSuites(last: 100) {{ nodes {{
                       databaseId status conclusion app {{ slug }} workflowRun {{ event workflow {{ name }} }}
                     }} }}
                   }} }} }}
                 }}"
            )
        };
        let variables = json!({ "owner": repo.owner(), "name": repo.name() });
        let mut answer = self.query_partly(&query(QUEUE, RULESETS), &variables, &OPTIONAL).await;
        for (queue, rulesets) in [("", RULESETS), ("", "")] {
            if answer.as_ref().is_err_and(|error| error.kind == ErrorKind::Rejected) {
                answer = self.query_partly(&query(queue, rulesets), &variables, &OPTIONAL).await;
            }
        }
        let (mut data, hidden) = answer?;
        let read = |number: &u64| {
            let key = format!("p{number}");
            let own = Vec::from_iter(hidden.iter().filter(|path| passes(path, &key)));
            Readiness::of(take(&mut data, &format!("/repository/{key}"))?, &own)
        };
        numbers.iter().map(read).collect()
    }

    /// Adds the pull request with this `node_id` to its base's merge queue, if its head is `sha`.
    pub async fn enqueue(&self, node_id: &str, sha: &str) -> Result<()> {
        self.mutate(ENQUEUE, json!({ "id": node_id, "head": sha })).await.map(drop)
    }
}
