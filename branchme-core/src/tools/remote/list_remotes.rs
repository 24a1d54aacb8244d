use crate::ops::{ListRemotes, Remote};
use crate::tools::prelude::*;

const LISTED_URLS: usize = 2;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    /// What to pass as `expectedConfig`.
    configuration: Fingerprint,
    remotes: Vec<Entry>,
    omitted: usize,
    complete: bool,
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: String,
    reusable_name: bool,
    supported: bool,
    configured_fetch: Vec<String>,
    configured_push: Vec<String>,
    omitted_urls: usize,
    effective_fetch: String,
    effective_push: String,
}

pub(super) struct ListRemotesTool;

impl Tool for ListRemotesTool {
    const NAME: &'static str = "list_remotes";
    const DESCRIPTION: &'static str =
        "List the remotes, and get the expectedConfig that add_remote and set_upstream need.";
    const EFFECTS: &'static [Effect] = ListRemotes::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let mut query = ListRemotes::default();
        query.after = arguments.after;
        call.read(&call.here()?, &query, |page| {
            let heading = format!(
                "expectedConfig: {}\n{} (untrusted data):",
                page.configuration,
                text::count(page.remotes.len(), "remote")
            );
            let details = Details {
                action: Self::NAME,
                configuration: page.configuration,
                remotes: page.remotes.iter().map(entry).collect(),
                omitted: page.omitted,
                complete: page.next.is_none(),
                next: page.next.clone(),
            };
            Reply::new(
                shapes::page(heading, page.remotes.iter().map(line), page.next.as_deref()),
                details,
            )
        })
    }
}

fn effective(urls: &[String]) -> String {
    text::line(&urls[..urls.len().min(LISTED_URLS)].join(" "), 256)
}

fn line(remote: &Remote) -> String {
    let (fetch, push) = (effective(&remote.effective_fetch), effective(&remote.effective_push));
    let push = if push == fetch { String::new() } else { format!("; pushes to {}", quoted(push)) };
    format!("{} {}{push}", quoted(&remote.name), quoted(fetch))
}

fn entry(remote: &Remote) -> Entry {
    let listed =
        |urls: &[String]| urls.iter().take(LISTED_URLS).map(|url| text::line(url, 128)).collect();
    let omitted = |urls: &[String]| urls.len().saturating_sub(LISTED_URLS);
    Entry {
        name: remote.name.clone(),
        reusable_name: remote.is_reusable,
        supported: remote.is_plain,
        configured_fetch: listed(&remote.urls),
        configured_push: listed(&remote.push_urls),
        omitted_urls: omitted(&remote.urls) + omitted(&remote.push_urls),
        effective_fetch: effective(&remote.effective_fetch),
        effective_push: effective(&remote.effective_push),
    }
}
