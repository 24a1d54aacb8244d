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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    repo_root: String,
    remote: RemoteName,
    prune: bool,
    refspec: String,
    updates: Vec<Update>,
    update_count: usize,
    output: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Update {
    r#ref: String,
    from: Option<ObjectId>,
    to: Option<ObjectId>,
    rewritten: bool,
}

pub(super) struct FetchRemoteTool;

impl Tool for FetchRemoteTool {
    const NAME: &'static str = "fetch_remote";
    const DESCRIPTION: &'static str =
        "Fetch all branches of a remote. Changes no local branch or file.";
    const EFFECTS: &'static [Effect] = FetchRemote::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.here()?;
        call.change(&repo, &FetchRemote::new(arguments.remote, arguments.prune), |fetched| {
            let listed = || fetched.updates.iter().take(shapes::LISTED_PATHS);
            let details = Details {
                action: Self::NAME,
                repo_root: repo.location().to_string(),
                remote: fetched.remote.clone(),
                prune: arguments.prune,
                refspec: fetched.refspec.clone(),
                updates: listed().map(update).collect(),
                update_count: fetched.updates.len(),
                output: shapes::output(&fetched.output),
            };
            let heading = format!(
                "Fetched {}; {} changed.",
                quoted(&fetched.remote),
                text::count(fetched.updates.len(), "tracking ref")
            );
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

fn update(update: &RefUpdate) -> Update {
    Update {
        r#ref: update.name.clone(),
        from: update.from,
        to: update.to,
        rewritten: update.was_rewritten,
    }
}
