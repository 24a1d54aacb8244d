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

impl Tool for Arguments {
    const NAME: &'static str = "set_upstream";
    const DESCRIPTION: &'static str = "Set or unset the remote branch that a local one follows.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        if !matches!((&self.upstream, self.unset), (Some(_), None) | (None, Some(true))) {
            return Err(Error::invalid("give exactly one of upstream and unset: true"));
        }
        let request = ops::SetUpstream::new(self.branch_name, self.upstream, self.expected_config);
        call.change(&call.here()?, &request, |set| {
            let followed = request.upstream.as_ref().map_or("nothing".to_owned(), quoted);
            let details = json!({
                "action": Self::NAME,
                "branchName": request.branch,
                "upstream": request.upstream,
                "configuration": set.configuration,
                "changed": request.upstream.is_some() || set.had_upstream,
            });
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
