use crate::ops::{AddRemote, RemoteUrl};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    name: RemoteName,
    /// HTTPS or SSH, with no credential
    url: RemoteUrl,
    /// From list_remotes
    expected_config: Fingerprint,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    action: &'static str,
    name: RemoteName,
    /// The next call's `expectedConfig`.
    configuration: Fingerprint,
}

pub(super) struct AddRemoteTool;

impl Tool for AddRemoteTool {
    const NAME: &'static str = "add_remote";
    const DESCRIPTION: &'static str = "Add a remote. Never fetches.";
    const EFFECTS: &'static [Effect] = AddRemote::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let request = AddRemote::new(arguments.name, arguments.url, arguments.expected_config);
        call.change(&call.here()?, &request, |configuration| {
            let details = Details { action: Self::NAME, name: request.name.clone(), configuration };
            Reply::new(
                format!("Added remote {}. expectedConfig: {configuration}", quoted(&request.name)),
                details,
            )
        })
    }
}
