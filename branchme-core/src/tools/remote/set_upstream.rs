use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    branch_name: BranchName,
    /// Such as origin/main
    upstream: Option<BranchName>,
    /// true, instead of upstream
    unset: Option<bool>,
    /// From list_remotes
    expected_config: Fingerprint,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    branch_name: BranchName,
    upstream: Option<BranchName>,
    /// The next call's `expectedConfig`.
    configuration: Fingerprint,
    changed: bool,
}

pub(super) struct SetUpstreamTool;

impl Tool for SetUpstreamTool {
    const NAME: &'static str = "set_upstream";
    const DESCRIPTION: &'static str = "Set or unset the remote branch that a local one follows.";
    const EFFECTS: &'static [Effect] = ops::SetUpstream::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        if !matches!((&arguments.upstream, arguments.unset), (Some(_), None) | (None, Some(true))) {
            return Err(Error::invalid("give exactly one of upstream and unset: true"));
        }
        let request = ops::SetUpstream::new(
            arguments.branch_name,
            arguments.upstream,
            arguments.expected_config,
        );
        call.change(&call.here()?, &request, |set| {
            let followed = request.upstream.as_ref().map_or("nothing".to_owned(), quoted);
            let details = Details {
                action: Self::NAME,
                branch_name: request.branch.clone(),
                upstream: request.upstream.clone(),
                configuration: set.configuration,
                changed: request.upstream.is_some() || set.had_upstream,
            };
            Reply::new(
                format!(
                    "{} follows {followed}. expectedConfig: {}",
                    quoted(&request.branch),
                    set.configuration
                ),
                details,
            )
        })
    }
}
