use std::ffi::OsString;

use branchme_core::ops::{Started, StartedFrom};
use branchme_core::{AbsolutePath, Base, Receipt, State};
use camino::Utf8PathBuf;

use super::prelude::*;

/// Make a worktree for a branch, and print its path or run a command there
#[derive(Args)]
#[command(
    after_help = r#"It links the files of .shared-env, copies the ignored files that .worktreeinclude names, fills
the submodules and runs branchme.setup. In a bare layout it follows that layout's settings too.

Examples:
  cd "$(branchme new fix-login)"
  branchme new fix -- claude "fix the login"
  branchme new pr:42               A pull request, also a fork's
  branchme new fix-login --move    After beginning the work on the wrong branch
  branchme new hotfix --from origin/release --path ../hotfix"#
)]
pub(crate) struct Arguments {
    /// A new branch, an existing one that no worktree has, a remote's, which is then followed, or
    /// pr:NUMBER
    branch: String,
    /// Where a new branch starts: a branch, which becomes its base, a tag or a commit [default:
    /// HEAD, or a bare layout's base branch]
    #[arg(long, value_name = "BASE")]
    from: Option<String>,
    /// Where the worktree goes [default: ../PROJECT.worktrees/BRANCH, or BRANCH in a bare layout]
    #[arg(long)]
    path: Option<Utf8PathBuf>,
    /// Take this worktree's uncommitted changes along
    #[arg(long = "move")]
    move_changes: bool,
    /// Run no setup command
    #[arg(long)]
    no_setup: bool,
    /// What to run there, with BRANCHME_PORT, BRANCHME_BRANCH and BRANCHME_MAIN set
    #[arg(last = true, conflicts_with = "json")]
    command: Vec<OsString>,
}

impl Arguments {
    fn start(&self, app: &App) -> Result<Receipt<Started>> {
        let path = self.path.as_ref().map(|path| app.absolute(path)).transpose()?;
        let Some(number) = self.branch.strip_prefix("pr:") else {
            let mut request = ops::StartWork::new(self.branch.parse()?);
            (request.from, request.path) = (parsed(&self.from)?, path);
            (request.move_changes, request.skips_setup) = (self.move_changes, self.no_setup);
            return app.run(&request);
        };
        let number = number.trim_start_matches('#').parse().ok().filter(|number| *number > 0);
        let number = number.filter(|_| self.from.is_none() && !self.move_changes);
        let mut request = ops::StartReview::new(number.ok_or_else(|| {
            Error::invalid(
                "a pull request is named as in pr:42, and takes neither --from nor --move",
            )
        })?);
        (request.path, request.skips_setup) = (path, self.no_setup);
        app.run(&request)
    }

    pub(super) fn run(self, app: &App) -> Outcome {
        let receipt = self.start(app).map_err(|error| {
            let candidate = error.facts().get("candidate").and_then(|name| name.as_str());
            let unfinished = error.facts().get("command").and_then(|line| line.as_str());
            let remedy = match error.code() {
                _ if let Some(line) = unfinished => Some(Remedy::new(
                    "the worktree is there, but not set up; once the cause is mended",
                    CommandLine::whole(line),
                )),
                Code::NotConfirmed => Some(Remedy::new(
                    "to do without the setup",
                    CommandLine::again(&["--no-setup"]),
                )),
                Code::BranchExists => Some(Remedy::new(
                    "to use the branch as it is",
                    app.branchme(["new", &self.branch]),
                )),
                Code::RemoteBranchNotFound if error.facts().contains_key("remote") => {
                    Some(Remedy::new(
                        "if it is new there",
                        app.git(["fetch"]).and(CommandLine::again(&[])),
                    ))
                }
                Code::Conflict => Some(Remedy::new(
                    "to start from the commit that the changes were made on",
                    app.branchme(["new", &self.branch, "--move", "--from", "HEAD"]),
                )),
                _ => candidate.map(|name| Remedy::new("to pick one", app.branchme(["new", name]))),
            };
            Failure::new(error, remedy)
        })?;
        let Started { path, branch, from, moved, .. } = &receipt.outcome;
        super::shell_init::change_directory(path.as_str());
        let code = app.present(&receipt, || {
            let name = paint(NAME, branch);
            let what = match from {
                Some(StartedFrom::Remote(remote)) => {
                    format!(
                        "new branch {name}, which follows {}",
                        paint(NAME, format_args!("{remote}/{branch}"))
                    )
                }
                Some(StartedFrom::Commit(commit, Base::Head | Base::Commit(_))) => {
                    format!("new branch {name}, from {}", commit.short())
                }
                Some(StartedFrom::Commit(commit, named)) => {
                    format!("new branch {name}, from {} at {}", paint(NAME, named), commit.short())
                }
                _ => format!("existing branch {name}"),
            };
            ui::narrate(format_args!("Made a worktree on {what}"));
            if self.move_changes {
                ui::narrate(format_args!(
                    "Moved {} there",
                    text::count(moved.len(), "uncommitted change")
                ));
            }
            if self.command.is_empty() {
                ui::answer_raw(path.to_string());
            }
        })?;
        let Some((program, arguments)) = self.command.split_first() else { return Ok(code) };
        let mut command = std::process::Command::new(program);
        let variables = app.session.moved_to(AbsolutePath::new(path)?).repo()?.variables()?;
        command.args(arguments).current_dir(path).env("PWD", path).envs(variables);
        // The shell function's file is for this command alone.
        command.env_remove(super::shell_init::VARIABLE);
        hand_over(&mut command).map_err(|cause| {
            let message = format_args!(
                "the worktree is there, but {} can't be run: {cause}",
                program.display()
            );
            let error = Error::new(Code::ProgramNotFound, message).with_state(State::Partial);
            Failure::new(
                error,
                Some(Remedy::new("to go there", CommandLine::new("cd").args([path]))),
            )
        })
    }
}

/// Becomes `command`, so that signals, the terminal and the exit code are its own.
#[cfg(unix)]
fn hand_over(command: &mut std::process::Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut std::process::Command) -> std::io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
