//! The user's commands for a new worktree: a bare layout's `postCreate`, and `branchme.setup`.

use std::fs;
use std::time::Duration;

use branchme_git::process::Script;
use branchme_git::text::{self, shell_word};
use branchme_git::{BranchName, Code, Error, Host, IoContext, Plan, Repo, Result};

use crate::layout::Layout;

const POST_CREATE_DEADLINE: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
pub(crate) struct Setup {
    /// One that fails stops neither the others nor the call.
    post_create: Vec<String>,
    commands: Vec<String>,
}

impl Setup {
    /// All that a worktree in the usual place gets.
    pub(crate) fn of(repo: &Repo) -> Result<Self> {
        let post_create = Layout::of(repo).map(|layout| layout.settings.post_create);
        Ok(Self { post_create: post_create.unwrap_or_default(), ..Self::configured(repo)? })
    }

    /// `branchme.setup` alone.
    pub(crate) fn configured(repo: &Repo) -> Result<Self> {
        Ok(Self { post_create: Vec::new(), commands: repo.settings()?.setup })
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        self.post_create.iter().chain(&self.commands)
    }

    /// Adds the commands to the `plan` that makes a worktree for `branch`.
    pub(crate) fn declare<W>(
        &self,
        repo: &Repo,
        branch: Option<&BranchName>,
        plan: Plan<W>,
    ) -> Result<Plan<W>> {
        if self.all().next().is_none() {
            return Ok(plan);
        }
        let plan =
            plan.and(self.all().map(|it| format!("run {}", text::quoted(it)))).following_up();
        // An install runs the branch's own scripts, beside the user's secrets.
        Ok(match branch.map(|branch| repo.review_ref_of(branch)).transpose()?.flatten() {
            Some(_) => plan.and(["so run the pull request's code with your rights"]).asking(),
            None => plan,
        })
    }

    /// Runs them in `there`, up to the first of `branchme.setup` that fails.
    pub(crate) fn run(
        &self,
        there: &Repo,
        host: &dyn Host,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        for line in &self.post_create {
            let script = Script::shell("postCreate", line, there)?.lasting(POST_CREATE_DEADLINE);
            match script.run(Some(host)) {
                Ok(output) if output.is_success() => {}
                Ok(output) => warnings.push(output.last_words()),
                Err(error) => warnings
                    .push(format!("postCreate {} did not finish: {error}", text::quoted(line))),
            }
        }
        for (position, line) in self.commands.iter().enumerate() {
            let failure = match Script::shell("the setup", line, there)?.run(Some(host)) {
                Ok(output) if output.is_success() => continue,
                Ok(output) => Error::new(Code::SetupFailed, output.last_words())
                    .with_fact("exitCode", output.code),
                Err(stop) => stop,
            };
            let (root, rest) = (there.location(), to_paste(there, &self.commands[position..])?);
            return Err(failure
                .with_hint(format_args!(
                    "The worktree {root} is there, but not set up. Mend the cause, then run: {rest}"
                ))
                .with_fact("worktreePath", root)
                .with_fact("command", rest));
        }
        Ok(())
    }

    /// [`Self::run`] for a worktree that is kept, unless these very commands have succeeded there.
    pub(crate) fn run_once(
        &self,
        there: &Repo,
        host: &dyn Host,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let (record, all) = (
            there.git_dir().join("branchme-setup"),
            Vec::from_iter(self.all().cloned()).join("\0"),
        );
        if fs::read_to_string(&record).unwrap_or_default() == all {
            return Ok(());
        }
        self.run(there, host, warnings)?;
        fs::write(&record, all).doing("write", &record)
    }
}

/// One line for a shell that runs `commands` as we would have.
fn to_paste(there: &Repo, commands: &[String]) -> Result<String> {
    let variables =
        there.variables()?.map(|(name, value)| format!("{name}={}", shell_word(&value))).join(" ");
    let commands =
        commands.iter().map(|line| format!(" && env {variables} sh -c {}", shell_word(line)));
    Ok(format!("cd {}{}", shell_word(there.location().as_str()), String::from_iter(commands)))
}
