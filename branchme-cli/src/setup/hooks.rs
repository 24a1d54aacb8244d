//! The `hooks` object, which has the same shape in Claude Code, Codex and Gemini CLI.

use serde_json::{Map, Value, json};

use super::Wish;
use super::edit::Flaw;
use super::json::within;
use crate::shell::CommandLine;

/// The hooks that one host gets.
pub(super) struct Hooks {
    /// Each event, and the tools that it is wanted for. An event may come twice.
    wanted: &'static [(&'static str, Option<&'static str>)],
    /// In the host's unit. Most events take milliseconds, but a first checkpoint may save thousands
    /// of files.
    timeout: u32,
}

pub(super) const CLAUDE: Hooks = Hooks {
    wanted: &[
        ("SessionStart", None),
        ("SubagentStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("Bash|Edit|MultiEdit|Write|NotebookEdit")),
        ("PreToolUse", Some("ExitWorktree|mcp__.*branchme.*")),
        ("PostToolUse", Some("Bash|EnterWorktree|ExitWorktree")),
        ("PostToolUseFailure", Some("Bash")),
        ("Stop", None),
        ("SubagentStop", None),
    ],
    timeout: 30,
};

pub(super) const CODEX: Hooks = Hooks {
    wanted: &[
        ("SessionStart", None),
        ("SubagentStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("Bash|apply_patch")),
        ("PostToolUse", Some("Bash")),
        ("Stop", None),
        ("SubagentStop", None),
    ],
    timeout: 30,
};

pub(super) const GEMINI: Hooks = Hooks {
    wanted: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("BeforeTool", Some("^(run_shell_command|write_file|replace|mcp_branchme_.*)$")),
        ("AfterTool", Some("^run_shell_command$")),
        ("AfterAgent", None),
    ],
    timeout: 30_000,
};

pub(super) fn is_ours(hook: &Value) -> bool {
    let program = hook["command"].as_str().and_then(|command| command.strip_suffix(" hook"));
    program
        .and_then(|program| program.rsplit(['/', '\\']).next())
        .is_some_and(|name| name.starts_with("branchme"))
}

impl Hooks {
    /// Ours go from every event that they are not wanted for, since we would not answer it.
    pub(super) fn set(&self, file: &mut Map<String, Value>, wish: &Wish) -> Result<(), Flaw> {
        within(file, &["hooks"], |hooks| {
            let is_wanted = |event: &str| {
                wish.program().is_some() && self.wanted.iter().any(|it| it.0 == event)
            };
            hooks.retain(|event, groups| match groups.as_array_mut().filter(|it| !it.is_empty()) {
                Some(groups) if !is_wanted(event) => {
                    groups.retain_mut(keeps_others);
                    !groups.is_empty()
                }
                _ => true,
            });
            let Some(program) = wish.program() else { return Ok(()) };
            let command = CommandLine::new(program).args(["hook"]).to_string();
            for wanted in self.wanted.chunk_by(|one, other| one.0 == other.0) {
                let event = wanted[0].0;
                let groups = hooks.entry(event).or_insert(json!([])).as_array_mut();
                let groups = groups.ok_or(format!("\"hooks.{event}\" is no list"))?;
                // One that is there keeps what the user has made of it, and only learns where the program is.
                let all =
                    groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut());
                let mut present = 0;
                for hook in all.flatten().filter(|hook| is_ours(hook)) {
                    present += 1;
                    if wish.moves_program() {
                        hook["command"] = json!(command);
                    }
                }
                groups.extend(
                    wanted.iter().skip(present).map(|(_, matcher)| self.group(*matcher, &command)),
                );
            }
            Ok(())
        })
    }

    fn group(&self, matcher: Option<&str>, command: &str) -> Value {
        let hooks = json!([{ "type": "command", "command": command, "timeout": self.timeout }]);
        let matcher = matcher.map(|matcher| ("matcher", json!(matcher)));
        matcher.into_iter().chain([("hooks", hooks)]).collect()
    }
}

/// Takes ours out of `group`, and says whether the group is still wanted.
fn keeps_others(group: &mut Value) -> bool {
    let hooks = group.get_mut("hooks").and_then(Value::as_array_mut);
    let Some(hooks) = hooks.filter(|hooks| hooks.iter().any(is_ours)) else { return true };
    hooks.retain(|hook| !is_ours(hook));
    !hooks.is_empty()
}
