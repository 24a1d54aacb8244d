//! The MCP server's entry. One that is there keeps its arguments and environment.

use serde_json::{Map, Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::Wish;
use super::edit::Flaw;
use super::json::within;

const NAME: &str = "branchme";
const APPROVAL: &str = "default_tools_approval_mode";
/// Codex passes a server little of its environment unless told to.
const PASSED_ON: [&str; 6] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_HOST",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "SSH_AUTH_SOCK",
];

/// `keys` lead to the object that has the servers.
pub(super) fn in_json(
    file: &mut Map<String, Value>,
    keys: &[&str],
    wish: &Wish,
) -> Result<(), Flaw> {
    within(file, keys, |servers| {
        let Some(program) = wish.program() else {
            servers.shift_remove(NAME);
            return Ok(());
        };
        within(servers, &[NAME], |server| {
            if wish.moves_program() || !server.contains_key("command") {
                server.insert("command".into(), json!(program));
            }
            server.entry("args").or_insert(json!(["mcp"]));
            Ok(())
        })
    })
}

/// Gemini CLI hides every variable that looks like a token from a server, unless its entry names it.
pub(super) fn in_gemini(file: &mut Map<String, Value>, wish: &Wish) -> Result<(), Flaw> {
    in_json(file, &["mcpServers"], wish)?;
    if let Some(Value::Object(server)) =
        file.get_mut("mcpServers").and_then(|all| all.get_mut(NAME))
    {
        let variables = PASSED_ON.map(|name| (name, json!(format!("${name}"))));
        server.entry("env").or_insert(Value::from_iter(variables));
    }
    Ok(())
}

pub(super) fn in_toml(text: &str, wish: &Wish) -> Result<String, Flaw> {
    let mut file = parse_toml(text)?;
    let unchanged = file.to_string();
    let headless = || {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    };
    let servers = file
        .entry("mcp_servers")
        .or_insert_with(headless)
        .as_table_like_mut()
        .ok_or("mcp_servers is no table")?;
    match wish.program() {
        Some(program) => {
            if !servers.contains_key(NAME) {
                servers.insert(NAME, Item::Table(Table::new()));
            }
            let server = servers
                .get_mut(NAME)
                .and_then(Item::as_table_like_mut)
                .ok_or("mcp_servers.branchme is no table")?;
            let command = server.get("command").and_then(Item::as_str);
            if command.is_none_or(|command| command != program && wish.moves_program()) {
                server.insert("command", value(program));
            }
            for (key, words) in [("args", &["mcp"][..]), ("env_vars", &PASSED_ON)] {
                if !server.contains_key(key) {
                    server.insert(key, value(Array::from_iter(words.iter().copied())));
                }
            }
            // The server runs outside the sandbox, and Codex would let most changes pass unasked.
            if !server.contains_key(APPROVAL) {
                server.insert(APPROVAL, value("writes"));
            }
        }
        None => drop(servers.remove(NAME)),
    }
    Ok(Some(file.to_string())
        .filter(|changed| *changed != unchanged)
        .unwrap_or_else(|| text.to_owned()))
}

pub(super) fn parse_toml(text: &str) -> Result<DocumentMut, Flaw> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        // Its own rendering would quote the line, which may hold a secret.
        let before = cause.span().and_then(|span| text.get(..span.start));
        let line = before.map_or(0, |before| before.matches('\n').count()) + 1;
        format!("it is not TOML: {} at line {line}", cause.message().trim_end())
    })
}
