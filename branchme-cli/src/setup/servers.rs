//! The MCP server's entry. One that is there keeps its arguments and environment.

use serde_json::{Map, Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::Wish;
use super::edit::{Flaw, within};

const NAME: &str = "branchme";
/// Codex passes a server little of its environment unless told to.
const PASSED_ON: [&str; 6] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_HOST",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "SSH_AUTH_SOCK",
];

pub(super) fn in_json(file: &mut Map<String, Value>, wish: &Wish) -> Result<(), Flaw> {
    within(file, "mcpServers", |servers| match wish {
        Wish::Present { program } => within(servers, NAME, |server| {
            server.insert("command".into(), json!(program));
            server.entry("args").or_insert(json!(["mcp"]));
            Ok(())
        }),
        Wish::Absent => {
            servers.shift_remove(NAME);
            Ok(())
        }
    })
}

pub(super) fn in_toml(text: &str, wish: &Wish) -> Result<String, Flaw> {
    let mut file: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
        // Its own rendering would quote the line, which may hold a secret.
        let line = cause
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(0, |before| before.matches('\n').count())
            + 1;
        format!("it is not TOML: {} at line {line}", cause.message().trim_end())
    })?;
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
    match wish {
        Wish::Present { program } => {
            if !servers.contains_key(NAME) {
                servers.insert(NAME, Item::Table(Table::new()));
            }
            let server = servers
                .get_mut(NAME)
                .and_then(Item::as_table_like_mut)
                .ok_or("mcp_servers.branchme is no table")?;
            if server.get("command").and_then(Item::as_str) != Some(program) {
                server.insert("command", value(program));
            }
            for (key, words) in [("args", &["mcp"][..]), ("env_vars", &PASSED_ON)] {
                if !server.contains_key(key) {
                    server.insert(key, value(Array::from_iter(words.iter().copied())));
                }
            }
        }
        Wish::Absent => drop(servers.remove(NAME)),
    }
    Ok(Some(file.to_string())
        .filter(|changed| *changed != unchanged)
        .unwrap_or_else(|| text.to_owned()))
}
