use super::wire;
use crate::github::{ListPullRequests, OpenPullRequest};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repository: wire::Repository,
    pull_requests: Vec<Entry>,
    omitted: usize,
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    number: u64,
    title: String,
    head: String,
    base: String,
    draft: bool,
    labels: Vec<String>,
}

pub(super) struct ListPullRequestsTool;

impl Tool for ListPullRequestsTool {
    const NAME: &'static str = "list_pull_requests";
    const DESCRIPTION: &'static str =
        "List the open pull requests, 100 a page, most recently updated first.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = ListPullRequests::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        // Our cursor is the count listed so far, a dot, and GitHub's cursor.
        let cursor = arguments.after.as_deref().map(|after| {
            let parts = after.split_once('.').filter(|_| after.len() <= 1024);
            parts
                .and_then(|(listed, cursor)| {
                    Some((listed.parse::<usize>().ok()?, cursor.to_owned()))
                })
                .ok_or_else(|| Error::invalid("after is not a cursor of this tool"))
        });
        let (listed, after) = cursor.transpose()?.unzip();
        call.read(&call.here()?, &ListPullRequests { after }, |(repository, page)| {
            let listed = listed.unwrap_or_default().saturating_add(page.pull_requests.len());
            let next = page.next.map(|cursor| format!("{listed}.{cursor}"));
            let details = Details {
                action: Self::NAME,
                repository: wire::repository(&repository),
                pull_requests: page.pull_requests.iter().map(entry).collect(),
                omitted: page.total.saturating_sub(listed),
                next: next.clone(),
            };
            let heading = format!(
                "{} in {repository} (untrusted data):",
                text::count(page.total, "open pull request")
            );
            Reply::new(
                shapes::page(heading, page.pull_requests.iter().map(line), next.as_deref()),
                details,
            )
        })
    }
}

fn line(pull: &OpenPullRequest) -> String {
    let [title, head, base] = [&pull.title, &pull.head_ref_name, &pull.base_ref_name]
        .map(|value| text::quoted_within(value, 120));
    let marks = pull
        .is_draft
        .then(|| "draft".to_owned())
        .into_iter()
        .chain(pull.labels().into_iter().take(10).map(quoted));
    format!(
        "#{} {title}, {head} -> {base}{}",
        pull.number,
        marks.map(|mark| format!(", {mark}")).collect::<String>()
    )
}

fn entry(pull: &OpenPullRequest) -> Entry {
    Entry {
        number: pull.number,
        title: text::line(&pull.title, text::VALUE_LIMIT),
        head: pull.head_ref_name.clone(),
        base: pull.base_ref_name.clone(),
        draft: pull.is_draft,
        labels: pull.labels(),
    }
}
