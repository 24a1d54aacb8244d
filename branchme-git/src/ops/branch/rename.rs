use crate::journal::Change;
use crate::repo::{Head, Worktree};
use crate::{BranchName, Lock, ObjectId, Operation, Plan, Repo, Result, Transaction, verify_that};

/// The name of a section of configuration, and its keys and values.
type Section = (String, Vec<(String, String)>);

/// Renames a local branch, in whichever worktree has it. Its configuration and its log go along,
/// and the branches that are based on it stay so. No remote and no folder changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenameBranch {
    /// The branch.
    pub branch: BranchName,
    /// Its new name.
    pub new_name: BranchName,
}

/// A branch under its new name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Renamed {
    /// Its commit.
    pub head: ObjectId,
    /// The branches that are based on it.
    pub children: Vec<BranchName>,
}

impl RenameBranch {
    /// Renames `branch` to `new_name`.
    pub fn new(branch: BranchName, new_name: BranchName) -> Self {
        Self { branch, new_name }
    }

    fn holder(&self, repo: &Repo) -> Result<Option<Worktree>> {
        let holder = repo.worktree_with(&self.branch)?;
        if let Some(holder) = &holder {
            let there = repo.open_worktree(&holder.path)?;
            there.require_idle()?;
            if holder.head.branch.as_ref() != Some(&self.branch) {
                return Err(there.in_progress("bisect"));
            }
        }
        Ok(holder)
    }

    /// The sections of the children, once they name the new branch.
    fn children(&self, repo: &Repo) -> Result<Vec<(BranchName, Section)>> {
        let (lineage, config) = (repo.lineage()?, repo.own_config()?);
        let mut children = Vec::new();
        for child in lineage.children(&self.branch)? {
            let section = format!("branch.{child}");
            let mut values = config.section(&section);
            if repo.upstream(&child).is_some_and(|upstream| upstream.remote == ".") {
                let followed = values
                    .iter_mut()
                    .filter(|it| it.0 == "merge" && it.1 == self.branch.full_ref());
                followed.for_each(|(_, value)| *value = self.new_name.full_ref());
            }
            if let Some(mut record) = lineage.record_of(&child)? {
                record.base = self.new_name.clone();
                values = record.put_in(values);
            }
            children.push((child, (section, values)));
        }
        Ok(children)
    }

    fn warnings(&self, repo: &Repo) -> Result<Vec<String>> {
        let Self { branch, new_name } = self;
        let published = repo.remotes_with(branch)?.into_iter().map(|remote| {
            format!("{remote} keeps {branch}, with any pull request; a push publishes {new_name} beside it")
        });
        let taken = (repo.remotes_with(new_name)?.into_iter())
            .map(|remote| format!("{remote} has a branch {new_name} already"));
        let is_stacked = repo.graphite_config().exists();
        let stacked = is_stacked
            .then(|| format!("if Graphite tracks {branch}, undo this and rename it there"));
        Ok(published.chain(taken).chain(stacked).collect())
    }
}

impl Operation for RenameBranch {
    const NAME: &'static str = "rename_branch";
    /// With the sections to write once Git has moved the branch's own.
    type Work = (Renamed, Vec<Section>);
    type Outcome = Renamed;

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        let holder = repo.worktree_with(&self.branch)?.map(|holder| Lock::Worktree(holder.path));
        Ok([&self.branch, &self.new_name].map(Lock::branch).into_iter().chain(holder).collect())
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let Self { branch, new_name } = self;
        let head = repo.require_branch(branch)?;
        repo.require_name_for(branch, new_name)?;

        let mut changes = vec![
            Change::set_ref(branch.full_ref(), Some(head), None),
            Change::set_ref(new_name.full_ref(), None, Some(head)),
        ];
        if let Some(holder) = self.holder(repo)? {
            let goal = Some(Head::on(new_name, head));
            changes.push(repo.within(&holder.path, |there| Change::head(there, goal))?);
        }
        let mut values = repo.own_config()?.section(&format!("branch.{branch}"));
        // An upstream that has the old name would otherwise be taken for the base.
        if let Some(record) = repo.lineage()?.record_of(branch)?.filter(|_| !values.is_empty()) {
            values = record.put_in(values);
        }
        let (children, mut sections): (Vec<_>, Vec<_>) = self.children(repo)?.into_iter().unzip();
        sections.extend([
            (format!("branch.{branch}"), Vec::new()),
            (format!("branch.{new_name}"), values),
        ]);
        for (section, values) in &sections {
            changes.push(Change::config(repo, section.clone(), values.clone())?);
        }
        Ok(Plan::new(
            format_args!("rename {branch} to {new_name}"),
            (Renamed { head, children }, sections),
        )
        .touching(changes)
        .moving([branch.clone(), new_name.clone()])
        .warning(self.warnings(repo)?))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (_, sections): &mut Self::Work) -> Result<()> {
        tx.rename_branch(&self.branch, &self.new_name)?;
        sections.iter().try_for_each(|(section, values)| tx.set_config(section, values))
    }

    fn verify(&self, repo: &Repo, (renamed, sections): &Self::Work) -> Result<Renamed> {
        let Self { branch, new_name } = self;
        verify_that(
            repo.find_branch(new_name)? == Some(renamed.head)
                && repo.find_branch(branch)?.is_none()
                && repo.worktree_with(branch)?.is_none(),
            format_args!("{branch} is called {new_name}"),
        )?;
        let config = repo.own_config()?;
        let is_written = |(section, values): &Section| config.section(section) == *values;
        verify_that(sections.iter().all(is_written), "its configuration has gone along")?;
        Ok(renamed.clone())
    }
}
