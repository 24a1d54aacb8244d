use branchme_core::RepoPath;
use camino::Utf8PathBuf;

use super::prelude::*;
use crate::editor::{self, Draft};

/// Commit all changes, or those of some paths
#[derive(Args)]
#[command(
    after_help = r#"On a terminal it opens your editor, unless a message is given. Where most recent subjects are
Conventional Commits, this one must be too: type(scope): summary. To take any subject:
git config branchme.commitStyle free

New files are included. One that looks like a secret needs your yes on a terminal.
Name the other paths to leave it out. For a sample: git config --add branchme.allowSecret PATTERN

Examples:
  branchme commit -m "fix(login): keep the session after a reload"
  branchme commit -m "docs: explain undo" -m "People kept asking." --signoff README.md docs/
  branchme commit --amend --no-edit"#
)]
pub(crate) struct Arguments {
    /// The message; each further one is a paragraph of it
    #[arg(short, long, allow_hyphen_values = true)]
    message: Vec<String>,
    /// Take the message from this file, or with - from standard input
    #[arg(short = 'F', long, conflicts_with = "message")]
    file: Option<Utf8PathBuf>,
    /// Add a Signed-off-by trailer
    #[arg(short, long)]
    signoff: bool,
    /// Replace the last commit
    #[arg(long)]
    amend: bool,
    /// Keep the message of the commit that is amended
    #[arg(long, requires = "amend")]
    no_edit: bool,
    /// Commit the index as it is, and stage nothing
    #[arg(long)]
    staged: bool,
    /// Only these files or folders
    paths: Vec<Utf8PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let repo = app.session.repo()?;
        let from_root = |path: &Utf8PathBuf| {
            // The last part stays as typed, since it may be a link that is itself to be committed.
            let typed = app.absolute(path)?;
            let file = match (typed.parent(), typed.file_name()) {
                (Some(folder), Some(name)) => app.absolute(folder)?.resolved()?.join(name),
                _ => typed.resolved()?,
            };
            let relative = RepoPath::below(repo.root()?, file.as_ref());
            let relative = relative
                .ok_or_else(|| Error::invalid(format_args!("{path} is outside this worktree")))?;
            if relative.as_bytes().is_empty() { ".".parse() } else { relative.to_string().parse() }
        };
        let paths: Vec<_> = self.paths.iter().map(from_root).collect::<Result<_>>()?;
        let mut request = ops::CommitWork::default();
        request.paths = (!paths.is_empty()).then_some(paths);
        (request.amend, request.staged, request.signoff) = (self.amend, self.staged, self.signoff);

        let mut edited = None;
        let message = match self.given_message(app)? {
            None if ui::can_ask() && !self.no_edit => {
                Some(edited.insert(Draft::edit(app, &request)?).text.clone())
            }
            None if !self.amend => {
                return Err(Error::invalid(
                    "there is no message, and no terminal for an editor; give -m or -F",
                )
                .into());
            }
            given => given,
        };
        let receipt = parsed(&message).and_then(|message| {
            request.message = message;
            app.run(&request)
        });
        let receipt = receipt.map_err(|error| {
            let kept = edited.and_then(Draft::keep);
            let again = kept.map(|file| CommandLine::again(&["--file", &file.to_string_lossy()]));
            Failure::new(
                error,
                again.map(|it| Remedy::new("your message is saved; once that is mended", it)),
            )
        })?;
        let ops::Committed { commit, subject, .. } = &receipt.outcome.committed;
        app.present(&receipt, || {
            let subject = text::line(subject, text::VALUE_LIMIT);
            let verb = if self.amend { "Amended as" } else { "Committed" };
            ui::narrate(format_args!("{verb} {} {subject}", paint(DIM, commit.short())));
        })
    }

    fn given_message(&self, app: &App) -> Result<Option<String>> {
        let Some(file) = &self.file else {
            return Ok((!self.message.is_empty()).then(|| self.message.join("\n\n")));
        };
        let read = match file.as_str() {
            "-" => editor::read_message(std::io::stdin()),
            _ => std::fs::File::open(app.absolute(file)?.as_std_path())
                .and_then(editor::read_message),
        };
        read.map(Some)
            .map_err(|cause| Error::invalid(format_args!("{file} can't be read: {cause}")))
    }
}
