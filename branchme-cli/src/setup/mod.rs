//! Our entries in the settings of an agent's host.

mod codex_trust;
mod edit;
mod files;
mod hooks;
mod json;
mod servers;
mod standing;

use branchme_core::{Code, Environment, Error, Repo, Result};

use edit::Edit;
pub(crate) use files::Scope;

/// How a host's settings begin the name of our plugin, before that of its marketplace.
const PLUGIN: &str = "branchme@";
/// Claude Code's settings for one person, which are not to be committed.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum AgentHost {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// opencode
    Opencode,
}

/// What is to become of our entries.
pub(crate) enum Wish {
    /// All of them are there, and start this program.
    Present(String),
    /// All of them are there. Those that were keep their program.
    Complete,
    Absent,
}

impl Wish {
    fn program(&self) -> Option<&str> {
        match self {
            Self::Present(program) => Some(program),
            Self::Complete => Some("branchme"),
            Self::Absent => None,
        }
    }

    fn moves_program(&self) -> bool {
        matches!(self, Self::Present(_))
    }
}

impl AgentHost {
    pub(crate) const ALL: [(&str, Self); 4] = [
        ("Claude Code", Self::Claude),
        ("Codex", Self::Codex),
        ("Gemini CLI", Self::Gemini),
        ("opencode", Self::Opencode),
    ];

    /// Its name on the command line.
    fn word(self) -> String {
        let value = clap::ValueEnum::to_possible_value(&self);
        value.map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Where our entries for `repo` go unless the user says otherwise.
    pub(crate) fn usual_scope(self, repo: &Repo) -> Scope<'_> {
        match self {
            // Claude Code reads no other settings in all worktrees of a bare repository.
            Self::Claude if repo.main_worktree().is_bare => Scope::User,
            Self::Claude => Scope::Local(repo),
            _ => Scope::Shared(repo),
        }
    }

    /// What `wish` makes of the settings of `scope`.
    pub(crate) fn edits(self, scope: Scope<'_>, wish: &Wish) -> Result<Vec<Edit>> {
        let mut edits =
            Result::<Vec<_>>::from_iter(self.files(scope)?.iter().map(|it| it.edit(wish)))?;
        let Scope::Local(repo) = scope else { return Ok(edits) };
        edits.extend(
            wish.program().and_then(|_| keep_local_settings_uncommitted(repo)).transpose()?,
        );
        // Entries in the shared files apply as well, so they must not be left as they were.
        let for_shared = if matches!(wish, Wish::Absent) { &Wish::Absent } else { &Wish::Complete };
        for file in self.files(Scope::Shared(repo)).unwrap_or_default() {
            if file.has_our_entries()? {
                edits.push(file.edit(for_shared)?);
            }
        }
        Ok(edits)
    }
}

/// `None` if Git ignores the file already.
fn keep_local_settings_uncommitted(repo: &Repo) -> Option<Result<Edit>> {
    let check = repo.git(["check-ignore", "--quiet", "--no-index", LOCAL_SETTINGS]).output();
    let line = format!("/{LOCAL_SETTINGS}");
    (!check.is_ok_and(|check| check.is_success())).then(|| {
        Edit::text(repo.common_dir().join("info/exclude").into(), |text| {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            let is_there = text.lines().any(|known| known == line);
            Ok(if is_there { text.to_owned() } else { format!("{text}{gap}{line}\n") })
        })
    })
}

/// How a host starts this program: by its name if `PATH` leads here, which a team can share.
pub(crate) fn own_program() -> Result<String> {
    let own = std::env::current_exe().and_then(std::fs::canonicalize);
    let own = own.map_err(|cause| {
        Error::new(Code::Io, format_args!("this program's path is unknown: {cause}"))
    })?;
    let is_on_path = Environment::inherited()
        .find_program("branchme")
        .is_ok_and(|found| found.canonicalize().is_ok_and(|found| found == own));
    Ok(if is_on_path { "branchme".to_owned() } else { own.to_string_lossy().into_owned() })
}
