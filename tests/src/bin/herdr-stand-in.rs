//! Stands in for `herdr worktree` 0.8.2, with real Git and Herdr's traps.
//!
//! `HERDR_SOCKET_PATH` names a JSON file with the workspaces, `[{id, path, label, isPlain?}]`.
//! Without the file, the server is not running.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde_json::{Value, json};

type Answer<T = Value> = Result<T, (&'static str, String)>;

struct Server {
    arguments: Vec<String>,
    workspaces: Vec<Value>,
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    if arguments == ["--version"] {
        println!("herdr 0.8.2");
        return ExitCode::SUCCESS;
    }
    if arguments.iter().any(|word| word.starts_with("--") && word.contains('=')) {
        eprintln!("unknown option");
        return ExitCode::from(2);
    }
    let (id, table) =
        (format!("cli:worktree:{}", arguments[1]), env::var("HERDR_SOCKET_PATH").unwrap());
    let answer =
        fs::read(&table).map_err(|_| ("server_not_running", "no herdr server is running".into()));
    let answer = answer.and_then(|workspaces| {
        let mut server =
            Server { arguments, workspaces: serde_json::from_slice(&workspaces).unwrap() };
        let answer = match server.arguments[1].as_str() {
            "list" => server.list(),
            "create" => server.create(),
            "open" => server.open(),
            _ => server.remove(),
        };
        fs::write(&table, json!(server.workspaces).to_string()).unwrap();
        answer
    });
    match answer {
        Ok(result) => println!("{}", json!({ "id": id, "result": result })),
        Err((code, message)) => {
            eprintln!("{}", json!({ "id": id, "error": { "code": code, "message": message } }));
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn git(folder: &str, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("git").args(["-C", folder]).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn real(path: &str) -> PathBuf {
    fs::canonicalize(path).unwrap_or(path.into())
}

impl Server {
    fn value(&self, flag: &str) -> Option<&str> {
        self.arguments.iter().skip_while(|word| *word != flag).nth(1).map(String::as_str)
    }

    fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|word| word == flag)
    }

    /// Without `--cwd`, it is the workspace that the user is looking at.
    fn cwd(&self) -> &str {
        self.value("--cwd").unwrap_or_else(|| text(&self.workspaces[0]["path"]))
    }

    fn list(&self) -> Answer {
        let ask = |words| git(self.cwd(), words).map_err(|said| ("not_git_worktree", said));
        let listing = ask(&["worktree", "list", "--porcelain"])?;
        let key = ask(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?;
        let root = &listing.lines().next().unwrap()["worktree ".len()..];
        let name = root.rsplit('/').next();
        let describe = |record: &str| {
            let field = |name| record.lines().find_map(|line| line.strip_prefix(name));
            let path = field("worktree ").unwrap();
            let workspace = self.workspaces.iter().find(|workspace| workspace["path"] == path);
            let mut worktree = json!({
                "path": path,
                "label": name,
                "branch": field("branch refs/heads/"),
                "is_bare": field("bare").is_some(),
                "is_detached": field("detached").is_some(),
                "is_prunable": field("prunable").is_some(),
                "is_linked_worktree": path != root,
                "open_workspace_id": workspace.map(|workspace| &workspace["id"]),
            });
            worktree.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            worktree
        };
        Ok(json!({
            "type": "worktree_list",
            "source": { "repo_key": key, "repo_name": name, "repo_root": root, "source_checkout_path": root },
            "worktrees": Vec::from_iter(listing.split("\n\n").map(describe)),
        }))
    }

    fn require_main(&mut self) -> Answer {
        let source = self.list()?["source"].clone();
        if real(self.cwd()) != Path::new(text(&source["repo_root"])) {
            return Err((
                "linked_worktree_source",
                "actions start from the parent workspace".into(),
            ));
        }
        self.workspace_at(text(&source["repo_root"]));
        Ok(source)
    }

    fn workspace_at(&mut self, path: &str) -> &mut Value {
        if !self.workspaces.iter().any(|workspace| workspace["path"] == path) {
            let id = (1..)
                .map(|number| format!("w{number}"))
                .find(|id| self.workspaces.iter().all(|taken| taken["id"] != **id));
            self.workspaces
                .push(json!({ "id": id, "path": path, "label": path.rsplit('/').next() }));
        }
        self.workspaces.iter_mut().find(|workspace| workspace["path"] == path).unwrap()
    }

    fn find(&self, is_wanted: impl Fn(&Value) -> bool) -> Answer {
        let listed = self.list()?["worktrees"].as_array().unwrap().clone();
        let found = listed
            .into_iter()
            .find(|worktree| is_wanted(worktree) && worktree["is_prunable"] == false);
        found.ok_or(("worktree_not_found", "worktree not found".into()))
    }

    fn show(&mut self, kind: &str, mut worktree: Value) -> Value {
        let (label, focused) = (self.value("--label").map(Value::from), !self.has("--no-focus"));
        let workspace = self.workspace_at(text(&worktree["path"]));
        workspace["label"] = label.unwrap_or(workspace["label"].clone());
        (workspace["isPlain"], workspace["focused"]) = (false.into(), focused.into());
        let id = text(&workspace["id"]);
        worktree["open_workspace_id"] = id.into();
        let (tab, pane) = (format!("{id}:t1"), format!("{id}:p1"));
        let part = |mut own: Value| {
            (own["workspace_id"], own["focused"], own["agent_status"]) =
                (id.into(), focused.into(), "unknown".into());
            own
        };
        json!({
            "type": kind,
            "workspace": part(json!({ "label": workspace["label"], "number": 1, "pane_count": 1, "tab_count": 1, "active_tab_id": tab })),
            "tab": part(json!({ "tab_id": tab, "label": "1", "number": 1, "pane_count": 1 })),
            "root_pane": part(json!({ "pane_id": pane, "tab_id": tab, "terminal_id": "term_1", "revision": 0 })),
            "worktree": worktree,
        })
    }

    fn create(&mut self) -> Answer {
        let source = self.require_main()?;
        let branch = self.value("--branch").unwrap_or("worktree/invented-name").to_owned();
        let words =
            branch.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let slug = Vec::from_iter(words).join("-").to_lowercase();
        let usual = format!(
            "{}/.herdr/worktrees/{}/{slug}",
            env::var("HOME").unwrap(),
            text(&source["repo_name"])
        );
        let path = self.value("--path").map_or(usual, str::to_owned);
        // An existing branch is taken as it is, whatever the base.
        let added =
            match git(self.cwd(), &["show-ref", "--verify", &format!("refs/heads/{branch}")]) {
                Ok(_) => git(self.cwd(), &["worktree", "add", &path, &branch]),
                Err(_) => git(
                    self.cwd(),
                    &[
                        "worktree",
                        "add",
                        "-b",
                        &branch,
                        &path,
                        self.value("--base").unwrap_or("HEAD"),
                    ],
                ),
            };
        added.map_err(|said| ("worktree_create_failed", said))?;
        let mut reply =
            self.show("worktree_created", self.find(|worktree| worktree["branch"] == *branch)?);
        reply["worktree"]["path"] = path.into();
        Ok(reply)
    }

    fn open(&mut self) -> Answer {
        self.require_main()?;
        let worktree = self.find(|worktree| match self.value("--path") {
            Some(path) => real(path) == Path::new(text(&worktree["path"])),
            None => worktree["branch"].as_str() == self.value("--branch"),
        })?;
        let was_open = worktree.get("open_workspace_id").is_some();
        let mut reply = self.show("worktree_opened", worktree);
        reply["already_open"] = was_open.into();
        Ok(reply)
    }

    /// It takes a workspace of any repository, and a bare number for a position.
    fn remove(&mut self) -> Answer {
        let (asked, forced) = (self.value("--workspace").unwrap(), self.has("--force"));
        let by_id = self.workspaces.iter().position(|workspace| workspace["id"] == asked);
        let position = by_id.or(asked.parse::<usize>().ok().map(|number| number - 1));
        let position =
            position.ok_or(("workspace_not_found", format!("workspace {asked} not found")))?;
        let workspace = self.workspaces[position].clone();
        let path = text(&workspace["path"]);
        if workspace["isPlain"] == true || Path::new(path).join(".git").is_dir() {
            return Err((
                "not_linked_worktree",
                "workspace is not a linked worktree checkout".into(),
            ));
        }
        // With force the panes end before Git has its say.
        self.workspaces.retain(|other| !forced || *other != workspace);
        let home = if Path::new(path).exists() { path } else { text(&self.workspaces[0]["path"]) };
        let words = Vec::from_iter(
            ["worktree", "remove", path].into_iter().chain(forced.then_some("--force")),
        );
        git(home, &words).map_err(|said| {
            let is_dirty = said.contains("contains modified or untracked files");
            (
                if is_dirty { "dirty_worktree_requires_force" } else { "worktree_remove_failed" },
                said,
            )
        })?;
        self.workspaces.retain(|other| *other != workspace);
        Ok(
            json!({ "type": "worktree_removed", "workspace_id": workspace["id"], "path": path, "forced": forced }),
        )
    }
}
