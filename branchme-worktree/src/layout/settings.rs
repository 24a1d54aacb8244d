//! The settings of a bare layout. `[bare-worktrees]` in Git configuration overrides the `defaults`
//! of a global JSON file.

use std::io::ErrorKind;
use std::path::PathBuf;

use branchme_git::repo::Config;
use branchme_git::{BranchName, Environment, text};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agent_dir;
use crate::provision::{SharedEnv, inner_path};

pub(crate) const DEFAULT_SHARED_ENV: &str = ".shared-env";
pub(crate) const GIT_DIR: &str = ".bare";
pub(crate) const SECTION: &str = "bare-worktrees";
const GLOBAL_FILE: &str = "pi-bare-worktrees.json";

/// The settings of a bare layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LayoutSettings {
    /// The folder, below the root, whose files are linked into each worktree.
    pub shared_env: String,
    /// Where new branches start, and whose worktree files are copied from.
    pub base_branch: String,
    /// Globs of branches that are read-only, besides the default one.
    pub protected: Vec<String>,
    /// How a model should name a branch.
    pub branch_template: String,
    /// Whether to fetch before a worktree is made.
    pub fetch_before_create: bool,
    /// The paths that are copied into a new worktree.
    pub copy: Vec<String>,
    /// The shell commands that run in a new worktree.
    pub post_create: Vec<String>,
    /// Whether shared files are linked automatically when a worktree is created or used.
    pub auto_link: bool,
}

/// `pi-bare-worktrees.json` in Pi's agent directory.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GlobalSettings {
    /// Whether Pi says so when it starts outside a layout.
    pub warn_when_not_bare: Option<bool>,
    /// Whether Pi's system prompt gets a section on the layout.
    pub system_prompt: Option<bool>,
    /// The file with that section's text.
    pub system_prompt_file: Option<PathBuf>,
    /// What is wrong with the file.
    pub mistakes: Vec<String>,
    #[serde(skip)]
    pub(super) unknown_keys: Vec<String>,
    #[serde(skip)]
    pub(super) file: String,
    #[serde(skip)]
    pub(super) defaults: Vec<(String, String)>,
}

impl GlobalSettings {
    /// Reads the file, if there is one. Invalid values are skipped, and listed in
    /// [`Self::mistakes`].
    pub fn read(environment: &Environment) -> Self {
        let Ok(file) = agent_dir::find(environment).map(|folder| folder.join(GLOBAL_FILE)) else {
            return Self::default();
        };
        let mut global = Self { file: file.to_string(), ..Self::default() };
        let members: Result<Map<String, Value>, _> = match text::read_at_most(&file, 1) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return global,
            Err(cause) => Err(cause.to_string()),
            Ok(bytes) => {
                serde_json::from_str(&text::decode(&bytes)).map_err(|cause| cause.to_string())
            }
        };
        let mut mistakes = Vec::from_iter(members.as_ref().err().cloned());
        for (key, value) in members.unwrap_or_default() {
            match (key.as_str(), value) {
                (_, Value::Null) | ("$schema", _) => {}
                ("warnWhenNotBare", Value::Bool(flag)) => global.warn_when_not_bare = Some(flag),
                ("systemPrompt", Value::Bool(flag)) => global.system_prompt = Some(flag),
                ("warnWhenNotBare" | "systemPrompt", _) => {
                    mistakes.push(format!("{key} must be true or false"))
                }
                ("systemPromptFile", Value::String(path)) => {
                    let path = agent_dir::expand_home(&path, environment);
                    global.system_prompt_file =
                        Some(file.with_file_name("").as_std_path().join(path));
                }
                ("systemPromptFile", _) => mistakes.push(format!("{key} must be a path")),
                ("defaults", Value::Object(defaults)) => {
                    for (key, value) in defaults {
                        match as_config(&key, &value) {
                            Some(values) => global.defaults.extend(values),
                            None => mistakes.push(format!(
                                "defaults.{key} must be text, true or false, or a list of texts"
                            )),
                        }
                    }
                }
                ("defaults", _) => mistakes.push(format!("{key} must be an object")),
                _ => global.unknown_keys.push(format!("{file}: {key} is no setting")),
            }
        }
        global.mistakes = mistakes.iter().map(|mistake| format!("{file}: {mistake}")).collect();
        global
    }
}

/// A JSON member as Git configuration would hold it. An empty list is one empty value.
pub(crate) fn as_config(key: &str, value: &Value) -> Option<Vec<(String, String)>> {
    let values = match value {
        Value::Null => Vec::new(),
        Value::Bool(flag) => vec![flag.to_string()],
        Value::String(text) => vec![text.clone()],
        Value::Array(items) if items.is_empty() => vec![String::new()],
        Value::Array(items) => {
            items.iter().map(|item| item.as_str().map(Into::into)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(values.into_iter().map(|value| (key.to_ascii_lowercase(), value)).collect())
}

impl LayoutSettings {
    pub(super) fn defaults(default_branch: &str) -> Self {
        Self {
            shared_env: DEFAULT_SHARED_ENV.to_owned(),
            base_branch: default_branch.to_owned(),
            protected: vec!["release/*".to_owned()],
            branch_template: "feat/{slug}".to_owned(),
            fetch_before_create: false,
            copy: Vec::new(),
            post_create: Vec::new(),
            auto_link: true,
        }
    }

    /// Sets `key`, and returns whether it is a known setting. The error describes the expected
    /// value.
    pub(super) fn set(
        &mut self,
        root: &Utf8Path,
        key: &str,
        value: &str,
        is_first: bool,
    ) -> Result<bool, &'static str> {
        let flag = || Config::parse_bool(value).ok_or("true or false");
        let add_to = |list: &mut Vec<String>| {
            list.retain(|_| !is_first);
            list.extend((!value.is_empty()).then(|| value.to_owned()));
        };
        match key {
            "sharedenv" => {
                let shared = SharedEnv::within(root, value);
                let is_own = |folder: &&Utf8Path| !folder.starts_with(root.join(GIT_DIR));
                shared
                    .folder()
                    .filter(is_own)
                    .ok_or("a folder below the root that is neither a link nor a worktree")?;
                self.shared_env = value.to_owned();
            }
            "basebranch" => {
                self.base_branch = value.parse::<BranchName>().map_err(|_| "a branch")?.to_string();
            }
            "branchtemplate" => self.branch_template = value.to_owned(),
            "fetchbeforecreate" => self.fetch_before_create = flag()?,
            "autolink" => self.auto_link = flag()?,
            "protected" => add_to(&mut self.protected),
            "postcreate" => add_to(&mut self.post_create),
            "copy" if value.is_empty() || inner_path(value).is_ok() => add_to(&mut self.copy),
            "copy" => return Err("a path inside the worktree"),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
