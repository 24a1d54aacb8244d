//! Our requests and the fake's replies, judged by GitHub's own descriptions of its API.

use std::collections::BTreeSet;
use std::fs;
use std::io::Seek;
use std::process::Stdio;
use std::sync::LazyLock;

use branchme_tests::github::Exchange;
use branchme_tests::{Value, json, node};

use crate::flow::Flow;

/// What passed between the tools and the API in one flow, in the form that the judge reads.
static RECORDED: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let flow = Flow::start(true);
    flow.carry("squash");
    flow.enqueue_another();
    let record = |Exchange { request, response }| {
        let target = request.target.strip_prefix("/api")?;
        let response = response.unwrap();
        Some(json!({
            "method": request.method,
            "target": target.strip_prefix("/v3").unwrap_or(target),
            "body": request.json(),
            "status": response.status,
            "reply": response.json(),
        }))
    };
    flow.github.exchanges().into_iter().filter_map(record).collect()
});

/// An `{operation, problems}` for each exchange.
fn judge(exchanges: &[Value]) -> Vec<Value> {
    let mut input = tempfile::tempfile().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&input), exchanges).unwrap();
    input.rewind().unwrap();
    let output = node("github/node/conformance.js").stdin(input).stderr(Stdio::piped()).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let verdicts: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(verdicts.len(), exchanges.len());
    verdicts
}

/// The name of each query and mutation in the client's source.
fn graphql_operations() -> Vec<String> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../branchme-github/src");
    let files = walkdir::WalkDir::new(source).into_iter().flatten();
    let source: String = files.flat_map(|file| fs::read_to_string(file.path())).collect();
    let documents = ["\"query ", "\"mutation "].map(|start| source.split(start).skip(1));
    documents.into_iter().flatten().map(|rest| rest.split('(').next().unwrap().into()).collect()
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
fn every_exchange_of_a_flow_is_as_github_describes() {
    let verdicts = judge(&RECORDED);
    let faulty: Value = verdicts.iter().filter(|it| it["problems"] != json!([])).cloned().collect();
    assert_eq!(faulty, json!([]), "{faulty:#}");

    let rest = [
        "actions/download-job-logs-for-workflow-run",
        "checks/list-for-ref",
        "git/get-ref",
        "issues/add-labels",
        "issues/create-comment",
        "issues/get-label",
        "pulls/create",
        "pulls/create-reply-for-review-comment",
        "pulls/get",
        "pulls/list",
        "pulls/list-files",
        "pulls/merge",
        "pulls/update",
        "repos/get",
        "repos/get-combined-status-for-ref",
    ];
    let graphql = graphql_operations();
    let all: BTreeSet<_> = rest.into_iter().chain(graphql.iter().map(String::as_str)).collect();
    let judged: BTreeSet<_> = verdicts.iter().filter_map(|it| it["operation"].as_str()).collect();
    assert_eq!(judged, all, "the flow must reach every operation that the client has");
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "scripts/test runs it")]
fn each_kind_of_fault_is_found() {
    // The first exchange that has the text, with the value at the pointer replaced.
    let spoil = |text: &str, pointer: &str, value: Value| {
        let mut found = RECORDED.iter().find(|it| it.to_string().contains(text)).unwrap().clone();
        *found.pointer_mut(pointer).unwrap() = value;
        found
    };
    let (merge, list, readiness) = ("merge_method", "/pulls?", "mergeStateStatus");
    let pull = "/reply/data/repository/p1";
    let faults = [
        (spoil(merge, "/target", json!("/repos/a/b/pulls/1/marge")), "no such operation"),
        (spoil(merge, "/body/merge_method", json!("octopus")), "request/merge_method must be"),
        (spoil(merge, "/body", json!({ "method": "merge" })), "unknown field method"),
        (spoil(merge, "/status", json!(201)), "undescribed status 201"),
        (spoil(merge, "/reply/merged", json!("yes")), "reply/merged must be boolean"),
        (spoil("mergeable_state", "/reply/head/repo", json!({})), "property 'full_name'"),
        (spoil(list, "/target", json!("/repos/a/b/pulls?branch=x")), "unknown parameter branch"),
        (spoil(list, "/target", json!("/repos/a/b/pulls?state=merged")), "query/state must be"),
        (spoil(readiness, "/body/query", json!("{ viewer { nick } }")), "Cannot query field"),
        (spoil(readiness, "/body/variables/owner", json!(1)), "got invalid value"),
        (spoil(readiness, &format!("{pull}/mergeable"), json!("YES")), "cannot represent"),
        (spoil(readiness, &format!("{pull}/headRefOid"), json!(null)), "non-nullable"),
    ];
    let (exchanges, expected): (Vec<_>, Vec<_>) = faults.into_iter().unzip();
    for (verdict, expected) in judge(&exchanges).iter().zip(expected) {
        assert!(verdict["problems"].to_string().contains(expected), "{expected}: {verdict:#}");
    }
}
