//! Has a call by name act where its agent works, and not where the server was started.

use branchme_git::whereabouts::{Visit, Whereabouts, Workplace};
use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::checkpoint::Agent;
use crate::{AbsolutePath, Code, Envelope, Error, Repo, Result, Session, text};

const SELECTOR: &str = "worktreePath";
/// Names the agent's worktree in a call of a tool that has no selector. It is in no schema, since
/// no model needs to write it.
const CALLED_FROM: &str = "calledFrom";

/// These name all that they act on. They stay where the server is, since no call may come from a
/// worktree that it removes.
const STAYING: [&str; 9] = [
    "herdr_worktree",
    "init_repository",
    "integrate_branches",
    "land_branch",
    "list_operations",
    "prune_worktrees",
    "remove_worktree",
    "undo_operation",
    "worktree_remove",
];

/// Who makes a call, as far as a server can tell.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Caller {
    /// A program, or an agent of whose moves nothing can be known.
    #[default]
    Unknown,
    /// An agent whose hook [addresses](Session::address) each call.
    Addressing,
    /// This agent, whose hooks note where it goes.
    Followed(Agent),
}

impl Session {
    /// For a hook that sees a call before it is made: its `arguments` with the worktree in which
    /// `agent` works, whose session is in the working directory. `None` if they need no change.
    ///
    /// If a change could be meant for several worktrees, it is refused with the call to make.
    pub fn address(&self, agent: &Agent, tool: &str, arguments: &Value) -> Result<Option<Value>> {
        self.contain(|| {
            self.note_named_worktree(agent, tool, arguments);
            self.address_by(tool, arguments, |repo| {
                Whereabouts::read(repo, agent).unwrap_or_default().workplace(repo)
            })
        })
    }

    /// [`Self::call`] for a server that agents call from anywhere in the repository.
    pub fn call_from(&self, caller: &Caller, tool: &str, arguments: Value) -> Envelope {
        let workplace = |repo: &Repo| match caller {
            Caller::Followed(agent) if let Some(known) = Whereabouts::read(repo, agent) => {
                known.workplace(repo)
            }
            // The hooks are off, so the agent may be anywhere.
            _ => {
                let others = repo.worktrees().unwrap_or_default().into_iter();
                let others =
                    others.filter(|it| !it.is_bare && !it.is_missing && it.path != repo.location());
                let roots =
                    [repo.location().to_owned()].into_iter().chain(others.map(|it| it.path));
                Workplace::Unclear(roots.collect())
            }
        };
        let called = self.contain(|| {
            if let Caller::Followed(agent) = caller
                && self.repo().is_ok_and(|repo| Whereabouts::read(&repo, agent).is_some())
            {
                self.note_named_worktree(agent, tool, &arguments);
            }
            let addressed = match caller {
                Caller::Unknown => None,
                _ => self.address_by(tool, &arguments, workplace)?,
            };
            let mut arguments = addressed.unwrap_or(arguments);
            let from = arguments.as_object_mut().and_then(|all| all.shift_remove(CALLED_FROM));
            let root = from.as_ref().or(arguments.get(SELECTOR)).and_then(Value::as_str);
            let session = match root.and_then(|root| root.parse::<AbsolutePath>().ok()) {
                Some(root) if !matches!(caller, Caller::Unknown) && self.has_inside(&root) => {
                    self.moved_to(root)
                }
                Some(root) if from.is_some() => self.in_worktree(root),
                _ => self.clone(),
            };
            Ok(session.call(tool, arguments))
        });
        called.unwrap_or_else(|error| self.seal(Err(error)))
    }

    /// A change in a named worktree shows where the agent works, as a command there does. Making a
    /// worktree only casts doubt, since it may be for another agent.
    fn note_named_worktree(&self, agent: &Agent, tool: &str, arguments: &Value) {
        let is_telling = self.toolbox.can_change(tool) && !STAYING.contains(&tool);
        let named = arguments[SELECTOR].as_str().filter(|_| is_telling);
        let root = named.and_then(|root| root.parse::<AbsolutePath>().ok()?.resolved().ok());
        if let Some((root, repo)) = root.zip(self.repo().ok()) {
            let is_written = self.toolbox.listing(tool).is_some_and(|it| it.has_selector());
            let _ = Whereabouts::note(&repo, agent, None, vec![Visit { root, is_written }]);
        }
    }

    /// Whether `root` is another repository below the working directory, such as a submodule.
    fn has_inside(&self, root: &AbsolutePath) -> bool {
        let (Ok(own), Ok(there)) =
            (self.toolbox.cwd.canonicalize(), self.moved_to(root.clone()).repo())
        else {
            return false;
        };
        *there.location() == **root
            && root.starts_with(own)
            && !self.repo().is_ok_and(|own| own.common_dir() == there.common_dir())
    }

    fn address_by(
        &self,
        tool: &str,
        arguments: &Value,
        workplace: impl FnOnce(&Repo) -> Workplace,
    ) -> Result<Option<Value>> {
        let Some(info) = self.toolbox.listing(tool).filter(|_| !STAYING.contains(&tool)) else {
            return Ok(None);
        };
        let has_selector = info.has_selector();
        let key = if has_selector { SELECTOR } else { CALLED_FROM };
        let repo = self.repo().ok();
        let Some(repo) = repo.filter(|_| arguments.is_object() && arguments[key].is_null()) else {
            return Ok(None);
        };
        let target = arguments["targetBranch"].as_str().and_then(|name| name.parse().ok());
        let holder = target.and_then(|target| repo.worktree_with(&target).ok().flatten());
        let root = match workplace(&repo) {
            Workplace::Clear(root) => root,
            Workplace::Unclear(mut roots) if roots.len() == 1 || !self.toolbox.can_change(tool) => {
                roots.swap_remove(0)
            }
            // A new branch must not inherit the commits of a worktree that is only a guess.
            Workplace::Unclear(_) if !has_selector => repo.location().to_owned(),
            Workplace::Unclear(roots) => match holder.filter(|it| roots.contains(&it.path)) {
                Some(holder) => holder.path,
                None => return Err(unclear(tool, arguments, &roots)),
            },
        };
        if root == repo.location() && repo.root().is_err() {
            return Ok(None);
        }
        Ok(Some(with(arguments, key, &root)))
    }
}

fn with(arguments: &Value, key: &str, root: &Utf8PathBuf) -> Value {
    let mut arguments = arguments.clone();
    arguments[key] = json!(root);
    arguments
}

fn unclear(tool: &str, arguments: &Value, roots: &[Utf8PathBuf]) -> Error {
    let listed = text::enumerate(roots.iter().take(5).map(text::quoted), roots.len());
    let message =
        format_args!("{tool} names no worktree, and you may be working in any of {listed}");
    let call = with(arguments, SELECTOR, &roots[0]).to_string();
    let call = match call.len() <= 1000 {
        true => format!("call {tool} {call}"),
        false => format!("call {tool} again with {}", json!({ SELECTOR: roots[0] })),
    };
    Error::new(Code::UnclearWorktree, message)
        .with_hint(format_args!(
            "If your work is in the first, {call}. Otherwise pass the other's path."
        ))
        .with_fact("worktrees", roots)
}
