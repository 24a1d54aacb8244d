use crate::ops::{FetchRemote, RefUpdate};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// Default: origin
    remote: Option<RemoteName>,
    /// Drop tracking refs of deleted branches
    #[serde(default)]
    prune: bool,
}

impl Tool for Arguments {
    const NAME: &'static str = "fetch_remote";
    const DESCRIPTION: &'static str =
        "Fetch all branches of a remote. Changes no local branch or file.";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Fetch];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let repo = call.here()?;
        call.change(&repo, &FetchRemote::new(self.remote, self.prune), |fetched| {
            let listed = || fetched.updates.iter().take(shapes::LISTED_PATHS);
            let details = json!({
                "action": Self::NAME,
                "repoRoot": repo.location(),
                "remote": fetched.remote,
                "prune": self.prune,
                "refspec": fetched.refspec,
                "updates": listed().map(|update| json!({ "ref": update.name, "from": update.from, "to": update.to, "rewritten": update.was_rewritten })).collect::<Value>(),
                "updateCount": fetched.updates.len(),
                "output": shapes::output(&fetched.output),
            });
            let heading = format!("Fetched {}; {} changed.", quoted(&fetched.remote), text::count(fetched.updates.len(), "tracking ref"));
            Reply::new(shapes::page(heading, listed().take(20).map(line), None), details)
        })
    }
}

fn line(update: &RefUpdate) -> String {
    let name = quoted(update.name.trim_start_matches("refs/remotes/"));
    match (update.from, update.to) {
        (_, None) => format!("{name} pruned"),
        (None, _) => format!("{name} new"),
        _ if update.was_rewritten => format!("{name} rewritten"),
        _ => format!("{name} advanced"),
    }
}
