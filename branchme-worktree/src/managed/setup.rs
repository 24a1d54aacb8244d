//! The project's setup script. It comes with the repository, so it runs only as it was approved.

use std::fmt;

use branchme_git::process::{Command, Script};
use branchme_git::{AbsolutePath, Code, Error, Host, IoContext, ObjectId, Repo, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

const PATH: &str = ".pi/worktree/setup.sh";
const LARGEST: u64 = 16 << 20;

/// `.pi/worktree/setup.sh` in the main worktree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SetupScript {
    /// Where it is.
    #[schemars(with = "String")]
    pub path: Utf8PathBuf,
    /// The same path with symlinks resolved.
    #[schemars(with = "String")]
    pub resolved_path: Utf8PathBuf,
    /// The id that `git hash-object` gives its content.
    pub blob_id: ObjectId,
    #[serde(skip)]
    has_carriage_returns: bool,
}

impl SetupScript {
    pub(super) fn find(repo: &Repo, main: &Utf8Path) -> Result<Option<Self>> {
        Self::find_where(branchme_git::IS_POSIX, repo, main)
    }

    fn find_where(has_bash: bool, repo: &Repo, main: &Utf8Path) -> Result<Option<Self>> {
        let path = main.join(PATH);
        let flaw = match (path.symlink_metadata(), path.metadata()) {
            (Err(_), _) => return Ok(None),
            _ if !has_bash => "can't be run on Windows, and is never skipped",
            (_, Ok(file)) if file.len() > LARGEST => "is larger than 16 MiB",
            (_, Ok(file)) if file.is_file() => "",
            _ => "is neither a file nor a link to one",
        };
        if !flaw.is_empty() {
            return Err(Error::new(Code::SetupFailed, format_args!("{path} {flaw}"))
                .with_hint("Ask the user to mend or remove it, or use create_worktree.")
                .with_fact("stage", "hook-approval"));
        }
        let content = branchme_git::text::read_at_most(&path, 1).doing("read", &path)?;
        Ok(Some(Self {
            resolved_path: AbsolutePath::new(&path)?.resolved()?,
            has_carriage_returns: content.contains(&b'\r'),
            blob_id: ObjectId::from_git(
                &repo.git(["hash-object", "--stdin"]).input(content).read()?,
            )?,
            path,
        }))
    }

    pub(super) fn require_approval(&self, approved: Option<ObjectId>) -> Result<()> {
        let Self { path, resolved_path, blob_id, .. } = self;
        let why = match approved {
            Some(approved) if approved == *blob_id => return Ok(()),
            Some(_) => "has changed since it was approved",
            None => "would run, and needs approval",
        };
        Err(Error::new(Code::SetupNotApproved, format_args!("{self} {why}"))
            .with_hint(format_args!(
                "Have the user review it, then call again with setupHookApproved: true and setupHookId: \"{blob_id}\"."
            ))
            .with_fact("stage", "hook-approval")
            .with_fact("path", path)
            .with_fact("resolvedPath", resolved_path)
            .with_fact("setupHookId", blob_id))
    }

    /// Runs one stage in `folder`, if the script is still the same.
    pub(super) fn run(
        &self,
        repo: &Repo,
        host: &dyn Host,
        stage: &str,
        folder: &Utf8Path,
        variables: &[(&str, String)],
    ) -> Result<()> {
        if Self::find(repo, &super::main_worktree(repo)?)?.as_ref() != Some(self) {
            let message = format_args!("{} changed before its {stage} stage", self.path);
            return Err(Error::new(Code::SetupNotApproved, message)
                .with_hint("Have the user review it; that stage did not run.")
                .with_fact("stage", stage));
        }
        let bash = Command::new("bash", folder, repo.environment())
            .args([self.path.as_str(), stage])
            .labelled(&format!("{PATH} {stage}"))
            .env("PI_WORKTREE_PHASE", stage);
        let bash = variables.iter().fold(bash, |bash, (name, value)| bash.env(name, value));
        let script = repo.within(folder, |there| Script::new(bash, there))?;
        let output = script.run(Some(host)).map_err(|error| error.with_fact("stage", stage))?;
        if output.is_success() {
            return Ok(());
        }
        let remark = if self.has_carriage_returns {
            "\nIt has Windows line endings, which Bash can't read."
        } else {
            ""
        };
        Err(Error::new(Code::SetupFailed, format_args!("{}{remark}", output.last_words()))
            .with_fact("stage", stage)
            .with_fact("exitCode", output.code))
    }
}

impl fmt::Display for SetupScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the script {}", self.path)?;
        if self.path != self.resolved_path {
            write!(f, " ({})", self.resolved_path)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use branchme_git::Environment;
    use branchme_git::repo::git_in;

    use super::*;

    #[test]
    fn without_bash_a_script_is_refused_rather_than_skipped()
    -> Result<(), Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let environment = Environment::new([("PATH", std::env::var("PATH")?)]);
        git_in(&folder, &environment, ["init"]).read()?;
        let repo = Repo::discover(&folder, &environment)?;
        assert_eq!(SetupScript::find_where(false, &repo, repo.root()?)?, None);

        std::fs::create_dir_all(repo.root()?.join(".pi/worktree"))?;
        std::fs::write(repo.root()?.join(PATH), "true\n")?;
        let refusal = SetupScript::find_where(false, &repo, repo.root()?);
        assert!(refusal.is_err_and(|error| error.message().contains("Windows")));
        Ok(())
    }
}
