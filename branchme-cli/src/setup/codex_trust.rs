//! Whether Codex will run our hooks. It skips those that the user hasn't trusted, and may not say so.

use std::path::Path;

use branchme_core::{Repo, text};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use super::{AgentHost, hooks, servers};

/// The user's `config.toml`, which records all trust.
pub(super) struct Trust(DocumentMut);

impl Trust {
    pub(super) fn read() -> Self {
        let file = AgentHost::Codex.home().unwrap_or_default().join("config.toml");
        Self(servers::parse_toml(&read(&file)).unwrap_or_default())
    }

    /// Whether Codex reads the settings in `repo`'s worktree at all.
    pub(super) fn covers_project(&self, repo: &Repo) -> bool {
        let is_trusted = |root: &str| {
            self.at(&["projects", root, "trust_level"]).and_then(Item::as_str) == Some("trusted")
        };
        is_trusted(repo.location().as_str()) || is_trusted(repo.main_worktree().path.as_str())
    }

    /// Whether each of our hooks in `file` is on, and trusted as it is now.
    pub(super) fn covers_hooks_in(&self, file: &Path) -> bool {
        let settings: Value = serde_json::from_str(&read(file)).unwrap_or_default();
        let listed = |value: &'_ Value| {
            value.as_array().cloned().unwrap_or_default().into_iter().enumerate()
        };
        settings["hooks"].as_object().into_iter().flatten().all(|(event, groups)| {
            let event = snake_case(event);
            listed(groups).all(|(group_number, group)| {
                listed(&group["hooks"]).filter(|(_, hook)| hooks::is_ours(hook)).all(
                    |(number, hook)| {
                        let key = format!("{}:{event}:{group_number}:{number}", file.display());
                        let state = |name| self.at(&["hooks", "state", &key, name]);
                        state("enabled").and_then(Item::as_bool) != Some(false)
                            && state("trusted_hash").and_then(Item::as_str)
                                == Some(&hash(&event, &group, &hook))
                    },
                )
            })
        })
    }

    /// Whether our plugin is installed, and if so whether any of its hooks is trusted.
    pub(super) fn covers_plugin(&self) -> Option<bool> {
        let has_ours = |keys: &[&str]| {
            let table = self.at(keys).and_then(Item::as_table_like);
            table.is_some_and(|table| table.iter().any(|(key, _)| key.starts_with(super::PLUGIN)))
        };
        has_ours(&["plugins"]).then(|| has_ours(&["hooks", "state"]))
    }

    fn at(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.0.as_item(), |item, key| item.get(key))
    }
}

pub(super) fn read(file: &Path) -> String {
    text::decode(&text::read_at_most(file, 256).unwrap_or_default()).into_owned()
}

/// As Codex computes it: of the hook with its defaults filled in, as JSON with sorted keys.
fn hash(event: &str, group: &Value, hook: &Value) -> String {
    let mut handler = json!({ "async": false, "timeout": 600 });
    for (key, value) in hook.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(name: &str) -> String {
    let words =
        name.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]);
    String::from_iter(words.flatten().skip(1))
}
