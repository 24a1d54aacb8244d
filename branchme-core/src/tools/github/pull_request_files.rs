use super::wire::{self, Number};
use crate::github::{ChangedFile, PullRequestFiles};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    after: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "pull_request_files";
    const DESCRIPTION: &'static str =
        "List a pull request's changed files and its labels, without patches.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = &[Effect::Fetch, Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let page = self.after.map_or(Ok(1), |after| {
            after.parse::<std::num::NonZeroU16>().map(|page| page.get().into())
        });
        let page = page.map_err(|_| Error::invalid("after is not a cursor of this tool"))?;
        call.read(&call.here()?, &PullRequestFiles { number: self.number.0, page }, |page| {
            let (pull, next) = (&page.pull_request, page.next.map(|page| page.to_string()));
            let details = json!({
                "action": Self::NAME,
                "repository": wire::home(pull),
                "number": pull.number,
                "labels": pull.labels(),
                "files": page.files.iter().map(details).collect::<Value>(),
                "omitted": page.omitted,
                "next": next,
            });
            let (listed, labels) = (text::count(page.files.len(), "file"), json!(pull.labels()));
            let heading = format!(
                "#{}: {listed}, {} more; labels {labels} (untrusted data):",
                pull.number, page.omitted
            );
            let lines = page.files.iter().map(|file| {
                format!(
                    "{} {} +{} -{}",
                    change(file),
                    quoted(&file.filename),
                    file.additions,
                    file.deletions
                )
            });
            Reply::new(shapes::page(heading, lines, next.as_deref()), details)
        })
    }
}

fn change(file: &ChangedFile) -> String {
    if file.status == "removed" { "deleted".to_owned() } else { text::line(&file.status, 20) }
}

fn details(file: &ChangedFile) -> Value {
    json!({ "path": file.filename, "change": change(file), "additions": file.additions, "deletions": file.deletions })
        .merge(file.previous_filename.as_ref().map(|path| json!({ "originalPath": path })))
}
