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

impl Tool for Arguments {
    const NAME: &'static str = "add_remote";
    const DESCRIPTION: &'static str = "Add a remote. Never fetches.";
    const EFFECTS: &'static [Effect] = &[Effect::Change];

    fn call(self, call: &Call<'_>) -> Result<Reply> {
        let request = AddRemote::new(self.name, self.url, self.expected_config);
        call.change(&call.here()?, &request, |configuration| {
            let details = json!({ "action": Self::NAME, "name": request.name, "configuration": configuration, "fetched": false });
            Reply::new(format!("Added remote {}. expectedConfig: {configuration}", quoted(&request.name)), details)
        })
    }
}
