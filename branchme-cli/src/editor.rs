//! A commit message that the user writes in a file, or in the editor that Git would open.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::Command;

use branchme_core::ops::{CommitStyle, CommitWork};
use branchme_core::{Code, Error, Repo, Result, text};
use tempfile::TempDir;

use crate::app::App;
use crate::ui::safe;

/// Editors know a commit message by this name, and what follows this line as Git's notes.
const FILE: &str = "COMMIT_EDITMSG";
const SCISSORS: &str = "# ------------------------ >8 ------------------------";

/// A message that came from the editor.
pub(crate) struct Draft {
    pub text: String,
    folder: TempDir,
}

/// Reads a little more than any message may have, so that a huge one gets its refusal.
pub(crate) fn read_message(from: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    from.take(4 << 20).read_to_end(&mut bytes)?;
    let message = text::decode(&bytes);
    match message.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(io::Error::other("it is not in UTF-8")),
        false => Ok(message.into_owned()),
    }
}

impl Draft {
    /// Opens the editor on the message for `request`, unless that would be refused anyway.
    pub(crate) fn edit(app: &App, request: &CommitWork) -> Result<Self> {
        request.check(&app.session)?;
        let (repo, found) = (app.session.repo()?, app.session.read(&request.gathering())?);
        let earlier = if request.amend {
            repo.commit_message(repo.head()?.require_commit()?)?
        } else {
            String::new()
        };
        let mut template = format!(
            "{earlier}\n\n{SCISSORS}\n# Write the message above that line. An empty one commits nothing.\n"
        );
        if found.style == CommitStyle::Conventional {
            template +=
                "# Its first line must be a Conventional Commit subject: type(scope): summary\n";
        }
        let files = found.pending.files.iter().map(|file| &file.status);
        template.extend(files.map(|it| format!("# {} {}\n", it.letters(), safe(&it.path))));

        let editor = editor(&repo);
        let edit = || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join(FILE);
            fs::write(&file, template)?;
            // Git gives the setting to a shell too, since it may hold options.
            let status = Command::new("sh")
                .args(["-c", &format!("{editor} \"$@\""), editor])
                .arg(&file)
                .status()?;
            if !status.success() {
                return Err(io::Error::other(status.to_string()));
            }
            let edited = read_message(File::open(&file)?)?;
            Ok(Self { text: edited.split(SCISSORS).next().unwrap_or_default().to_owned(), folder })
        };
        edit().map_err(|cause| {
            Error::new(
                Code::InvalidMessage,
                format_args!("the editor {editor} gave no message: {cause}"),
            )
        })
    }

    /// Saves the message for another try, unless it is blank.
    pub(crate) fn keep(self) -> Option<PathBuf> {
        let is_saved = !self.text.trim().is_empty()
            && fs::write(self.folder.path().join(FILE), &self.text).is_ok();
        is_saved.then(|| self.folder.keep().join(FILE))
    }
}

fn editor(repo: &Repo) -> &str {
    let variable = |name| repo.environment().get(name);
    let choices = [
        variable("GIT_EDITOR"),
        repo.config().get("core.editor"),
        variable("VISUAL"),
        variable("EDITOR"),
    ];
    choices.into_iter().flatten().next().unwrap_or("vi")
}
