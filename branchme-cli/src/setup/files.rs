//! Which files of a host have our entries.

use std::path::{Path, PathBuf};

use branchme_core::{Code, Environment, Error, Repo, Result};
use serde_json::json;

use super::edit::{Edit, Flaw};
use super::hooks::{self, Hooks};
use super::json::{self, Dialect};
use super::{AgentHost, Wish, servers};

const OPENCODE_PLUGIN: &str = include_str!("opencode.mts");

/// Whose settings are meant.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// The user's own, for all worktrees of this repository. Only Claude Code has such settings.
    Local(&'a Repo),
    /// Those in this worktree, which a team can commit.
    Shared(&'a Repo),
    /// The user's, for all projects.
    User,
}

/// A file that has our server, our hooks or both.
pub(super) struct SettingsFile {
    pub path: PathBuf,
    pub content: Content,
}

pub(super) enum Content {
    /// The servers are in the object that these keys lead to.
    JsonServers(Vec<String>),
    JsonHooks(&'static Hooks),
    CodexServers,
    Gemini,
    /// The whole file is ours.
    OpencodePlugin,
}

impl AgentHost {
    pub(super) fn files(self, scope: Scope<'_>) -> Result<Vec<SettingsFile>> {
        let file = |path: PathBuf, content| SettingsFile { path, content };
        let servers =
            |keys: &[&str]| Content::JsonServers(keys.iter().map(|key| key.to_string()).collect());
        let folder = |name: &str| match scope {
            Scope::Local(repo) | Scope::Shared(repo) => Ok(repo.root()?.join(name).into()),
            Scope::User => self.home(),
        };
        Ok(match (self, scope) {
            (Self::Claude, Scope::Local(repo)) => {
                // Claude Code looks both up by the main worktree, whichever one it runs in.
                let main = repo.main_worktree().path;
                vec![
                    file(claude_state()?, servers(&["projects", main.as_str(), "mcpServers"])),
                    file(
                        main.join(".claude/settings.local.json").into(),
                        Content::JsonHooks(&hooks::CLAUDE),
                    ),
                ]
            }
            (Self::Claude, _) => {
                let state = match scope {
                    Scope::Shared(repo) => repo.root()?.join(".mcp.json").into(),
                    _ => claude_state()?,
                };
                vec![
                    file(state, servers(&["mcpServers"])),
                    file(
                        folder(".claude")?.join("settings.json"),
                        Content::JsonHooks(&hooks::CLAUDE),
                    ),
                ]
            }
            (_, Scope::Local(_)) => Vec::new(),
            (Self::Codex, _) => vec![
                file(folder(".codex")?.join("config.toml"), Content::CodexServers),
                file(folder(".codex")?.join("hooks.json"), Content::JsonHooks(&hooks::CODEX)),
            ],
            (Self::Gemini, _) => {
                vec![file(folder(".gemini")?.join("settings.json"), Content::Gemini)]
            }
            (Self::Opencode, _) => {
                vec![file(
                    folder(".opencode")?.join("plugins/branchme.ts"),
                    Content::OpencodePlugin,
                )]
            }
        })
    }

    /// The folder of the user's own settings.
    pub(super) fn home(self) -> Result<PathBuf> {
        match self {
            Self::Claude => moved_or_in_home("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => moved_or_in_home("CODEX_HOME", ".codex"),
            Self::Gemini => Ok(moved_or_in_home("GEMINI_CLI_HOME", "")?.join(".gemini")),
            Self::Opencode => Ok(moved_or_in_home("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        }
    }
}

fn claude_state() -> Result<PathBuf> {
    Ok(moved_or_in_home("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"))
}

fn moved_or_in_home(variable: &str, usual: &str) -> Result<PathBuf> {
    let environment = Environment::inherited();
    let usual = || Some(environment.home()?.join(usual));
    let found = environment.get(variable).map(Path::new).map(Path::to_owned).or_else(usual);
    found.ok_or_else(|| Error::new(Code::InvalidSetting, "HOME is not set"))
}

impl SettingsFile {
    /// What `wish` makes of it.
    pub(super) fn edit(&self, wish: &Wish) -> Result<Edit> {
        Edit::text(self.path.clone(), |text| match &self.content {
            Content::JsonServers(keys) => {
                let keys = Vec::from_iter(keys.iter().map(String::as_str));
                json::change(text, Dialect::Strict, |file| servers::in_json(file, &keys, wish))
            }
            Content::JsonHooks(hooks) => {
                json::change(text, Dialect::Strict, |file| hooks.set(file, wish))
            }
            Content::CodexServers => servers::in_toml(text, wish),
            Content::Gemini => json::change(text, Dialect::WithComments, |file| {
                servers::in_gemini(file, wish).and_then(|()| hooks::GEMINI.set(file, wish))
            }),
            Content::OpencodePlugin => opencode_plugin(text, wish),
        })
    }

    pub(super) fn has_our_entries(&self) -> Result<bool> {
        Ok(self.edit(&Wish::Absent)?.is_change())
    }

    pub(super) fn is_for_the_server(&self) -> bool {
        !matches!(self.content, Content::JsonHooks(_))
    }

    pub(super) fn is_for_hooks(&self) -> bool {
        !matches!(self.content, Content::JsonServers(_) | Content::CodexServers)
    }
}

fn opencode_plugin(text: &str, wish: &Wish) -> Result<String, Flaw> {
    const NAMING: &str = "const PROGRAM = ";

    if !text.trim().is_empty() && !text.starts_with("// BranchMe's plugin for opencode.") {
        return Err("it is not the plugin that branchme setup writes; move it away".to_owned());
    }
    let Some(program) = wish.program() else { return Ok(String::new()) };
    let kept = text.lines().find(|line| line.starts_with(NAMING) && !wish.moves_program());
    let named = kept.map_or_else(|| format!("{NAMING}{};", json!(program)), str::to_owned);
    Ok(OPENCODE_PLUGIN.replacen(&format!("{NAMING}\"branchme\";"), &named, 1))
}
