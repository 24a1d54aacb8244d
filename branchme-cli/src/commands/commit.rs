use branchme_core::RepoPath;
use camino::Utf8PathBuf;

use super::prelude::*;

/// Commit all changes, or those of some paths, with a Conventional Commit subject
#[derive(Args)]
#[command(
    after_help = r#"New files are included. One that looks like a secret needs your yes on a terminal.
Name the other paths to leave it out. For a sample: git config --add branchme.allowSecret PATTERN

Examples:
  branchme commit -m "fix(login): keep the session after a reload"
  branchme commit -m "docs: explain undo" README.md docs/"#
)]
pub(crate) struct Arguments {
    /// The subject, as type(scope): summary
    #[arg(short, long, allow_hyphen_values = true)]
    message: String,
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
        let mut request = ops::CommitWork::new(self.message.parse()?);
        request.paths = (!paths.is_empty()).then_some(paths);
        let receipt = app.run(&request)?;
        let ops::Committed { commit, subject, .. } = &receipt.outcome.committed;
        app.present(&receipt, || {
            let subject = text::line(subject, text::VALUE_LIMIT);
            ui::narrate(format_args!("Committed {} {subject}", paint(DIM, commit.short())));
        })
    }
}
