//! How far a host is set up, for `doctor`.

use branchme_core::{Checkup, Repo, Result};
use serde_json::Value;

use super::codex_trust::{self, Trust};
use super::{AgentHost, PLUGIN, Scope, Wish};
use crate::ui::safe;

impl AgentHost {
    /// Says what this host has of ours, and reports to `found` what keeps that from working.
    pub(crate) fn standing(self, repo: Option<&Repo>, found: &mut Checkup) -> String {
        let word = self.word();
        match self.parts(repo, found) {
            Ok([true, true]) => "has the MCP server and the hooks".to_owned(),
            Ok(_) if self.has_the_plugin(found) => "has the plugin".to_owned(),
            Ok([false, false]) => format!("not set up; to do so, run: branchme setup {word}"),
            Ok([false, true]) => {
                format!("lacks the MCP server; to add it, run: branchme setup {word}")
            }
            Ok([true, false]) => {
                format!("lacks the hooks; to add them, run: branchme setup {word}")
            }
            Err(error) => {
                found.report(safe(error), "Correct that file.");
                "its settings can't be read".to_owned()
            }
        }
    }

    /// Whether any of its settings has the server, and the hooks.
    fn parts(self, repo: Option<&Repo>, found: &mut Checkup) -> Result<[bool; 2]> {
        let shared = repo.filter(|repo| repo.root().is_ok()).map(Scope::Shared);
        let mut parts = [false; 2];
        for scope in [repo.map(Scope::Local), shared, Some(Scope::User)].into_iter().flatten() {
            for file in self.files(scope)? {
                if !file.has_our_entries()? {
                    continue;
                }
                parts = [parts[0] || file.is_for_the_server(), parts[1] || file.is_for_hooks()];
                if file.edit(&Wish::Complete)?.is_change() {
                    let flag = if matches!(scope, Scope::User) { " --user" } else { "" };
                    found.report(
                        format_args!(
                            "our entries in {} are out of date",
                            safe(file.path.display())
                        ),
                        format_args!("Run: branchme setup {}{flag}", self.word()),
                    );
                }
                if self == Self::Codex && file.is_for_hooks() {
                    let trust = Trust::read();
                    let is_read =
                        !matches!(scope, Scope::Shared(repo) if !trust.covers_project(repo));
                    if !is_read || !trust.covers_hooks_in(&file.path) {
                        report_untrusted(found, if is_read { "our hooks" } else { "this project" });
                    }
                }
            }
        }
        Ok(parts)
    }

    fn has_the_plugin(self, found: &mut Checkup) -> bool {
        match self {
            Self::Claude => {
                let file = self.home().unwrap_or_default().join("settings.json");
                let settings: Value =
                    serde_json::from_str(&codex_trust::read(&file)).unwrap_or_default();
                let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
                plugins.any(|(name, is_on)| name.starts_with(PLUGIN) && is_on == true)
            }
            Self::Codex => {
                let is_trusted = Trust::read().covers_plugin();
                if is_trusted == Some(false) {
                    report_untrusted(found, "our plugin's hooks");
                }
                is_trusted.is_some()
            }
            Self::Gemini | Self::Opencode => false,
        }
    }
}

fn report_untrusted(found: &mut Checkup, what: &str) {
    found.report(
        format_args!("Codex has not trusted {what}, so the guard and checkpoints are off there"),
        "Start codex here, trust the folder if it asks, and trust BranchMe's hooks under /hooks.",
    );
}
