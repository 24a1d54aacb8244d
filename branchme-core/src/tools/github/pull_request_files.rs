use super::wire::{self, Number};
use crate::github::{ChangedFile, PullRequestFiles};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    number: Number,
    after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repository: Option<wire::Repository>,
    number: u64,
    labels: Vec<String>,
    files: Vec<Entry>,
    omitted: u64,
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    path: String,
    change: String,
    additions: u64,
    deletions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_path: Option<String>,
}

pub(super) struct PullRequestFilesTool;

impl Tool for PullRequestFilesTool {
    const NAME: &'static str = "pull_request_files";
    const DESCRIPTION: &'static str =
        "List a pull request's changed files and its labels, without patches.";
    const TOOLSET: Toolset = Toolset::Github;
    const EFFECTS: &'static [Effect] = PullRequestFiles::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let page = arguments.after.map_or(Ok(1), |after| {
            after.parse::<std::num::NonZeroU16>().map(|page| page.get().into())
        });
        let page = page.map_err(|_| Error::invalid("after is not a cursor of this tool"))?;
        call.read(&call.here()?, &PullRequestFiles { number: arguments.number.0, page }, |page| {
            let (pull, next) = (&page.pull_request, page.next.map(|page| page.to_string()));
            let details = Details {
                action: Self::NAME,
                repository: wire::home(pull),
                number: pull.number,
                labels: pull.labels(),
                files: page.files.iter().map(entry).collect(),
                omitted: page.omitted,
                next: next.clone(),
            };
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

fn entry(file: &ChangedFile) -> Entry {
    Entry {
        path: file.filename.clone(),
        change: change(file),
        additions: file.additions,
        deletions: file.deletions,
        original_path: file.previous_filename.clone(),
    }
}
