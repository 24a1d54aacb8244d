use crate::ops::{ListRemotes, Remote};
use crate::tools::prelude::*;

const LISTED_URLS: usize = 2;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    after: Option<String>,
}

impl Tool for Arguments {
    const NAME: &'static str = "list_remotes";
    const DESCRIPTION: &'static str =
        "List the remotes, and get the expectedConfig that add_remote and set_upstream need.";
    const EFFECTS: &'static [Effect] = &[Effect::Read];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let mut query = ListRemotes::default();
        query.after = self.after;
        call.read(&call.here()?, &query, |page| {
            let heading = format!(
                "expectedConfig: {}\n{} (untrusted data):",
                page.configuration,
                text::count(page.remotes.len(), "remote")
            );
            let details = json!({
                "action": Self::NAME,
                "configuration": page.configuration,
                "remotes": page.remotes.iter().map(details).collect::<Value>(),
                "omitted": page.omitted,
                "complete": page.next.is_none(),
                "next": page.next,
            });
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

fn details(remote: &Remote) -> Value {
    let listed = |urls: &[String]| {
        urls.iter().take(LISTED_URLS).map(|url| text::line(url, 128)).collect::<Value>()
    };
    json!({
        "name": remote.name,
        "reusableName": remote.is_reusable,
        "supported": remote.is_plain,
        "configuredFetch": listed(&remote.urls),
        "configuredPush": listed(&remote.push_urls),
        "omittedUrls": remote.urls.len().saturating_sub(LISTED_URLS) + remote.push_urls.len().saturating_sub(LISTED_URLS),
        "effectiveFetch": effective(&remote.effective_fetch),
        "effectivePush": effective(&remote.effective_push),
    })
}
