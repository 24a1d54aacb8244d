//! What `new Toolbox(…)` takes. A misspelt key is refused, since it may have meant a limit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use branchme_core::{Effect, Environment, Policy, Toolbox, Toolset};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Options {
    cwd: PathBuf,
    env: BTreeMap<String, String>,
    #[serde(default)]
    policy: Limits,
    layout_rules: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Limits {
    read_only: bool,
    deny: Vec<Effect>,
    deny_tools: Vec<String>,
    confirm: Vec<Effect>,
    toolsets: Option<Vec<Toolset>>,
    protect: Vec<String>,
}

impl From<Options> for Toolbox {
    fn from(Options { cwd, env, policy, layout_rules }: Options) -> Self {
        Self::new(cwd)
            .with_environment(Environment::new(env))
            .with_policy(policy.into())
            .with_layout_rules(layout_rules != Some(false))
    }
}

impl From<Limits> for Policy {
    fn from(limits: Limits) -> Self {
        let mut policy =
            Self::default().only_toolsets(limits.toolsets.as_deref().unwrap_or(Toolset::ALL));
        if limits.read_only {
            policy = policy.read_only();
        }
        policy = limits.deny.into_iter().fold(policy, Self::deny);
        policy = limits.deny_tools.into_iter().fold(policy, Self::deny_tool);
        policy = limits.confirm.into_iter().fold(policy, Self::confirm);
        limits.protect.into_iter().fold(policy, Self::protect)
    }
}
