use super::wire;
use crate::github::{ListPullRequests, OpenPullRequest};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    after: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "list_pull_requests";
    const DESCRIPTION: &'static str =
        "List the open pull requests, 100 a page, most recently updated first.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Fetch, Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        // The cursor is the count listed so far, and GitHub's own.
        let cursor = self.after.as_deref().map(|after| {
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
            let details = json!({
                "action": Self::NAME,
                "repository": wire::repository(&repository),
                "pullRequests": page.pull_requests.iter().map(details).collect::<Value>(),
                "omitted": page.total.saturating_sub(listed),
                "next": next,
            });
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

fn details(pull: &OpenPullRequest) -> Value {
    json!({
        "number": pull.number,
        "title": text::line(&pull.title, text::VALUE_LIMIT),
        "head": pull.head_ref_name,
        "base": pull.base_ref_name,
        "draft": pull.is_draft,
        "labels": pull.labels(),
    })
}
