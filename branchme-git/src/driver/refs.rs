//! Changes to refs and configuration that several operations make.

use crate::{BranchName, ObjectId, Result, Transaction};

impl Transaction<'_> {
    /// Moves each named ref from its first value to its second, all or none. `None` is absence.
    ///
    /// The first value is a lease: Git refuses if plain Git has moved the ref meanwhile.
    /// Only a ref that makes way for another, as `x` does for `x/y`, is deleted beforehand: Git
    /// can't do both at once.
    pub fn set_refs(&self, moves: &[(&String, Option<ObjectId>, Option<ObjectId>)]) -> Result<()> {
        let is_below = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
        };
        let created = || moves.iter().filter(|(_, from, to)| from.is_none() && to.is_some());
        let (making_way, rest): (Vec<_>, Vec<_>) = moves.iter().partition(|(name, _, to)| {
            to.is_none() && created().any(|(new, ..)| is_below(new, name) || is_below(name, new))
        });
        self.set_refs_at_once(&making_way)?;
        self.set_refs_at_once(&rest)
    }

    fn set_refs_at_once(
        &self,
        moves: &[(&String, Option<ObjectId>, Option<ObjectId>)],
    ) -> Result<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let null = self.repo().null_id();
        let line = |(name, from, to): &(&String, Option<ObjectId>, Option<ObjectId>)| {
            format!("update {name}\0{}\0{}\0", to.unwrap_or(null), from.unwrap_or(null))
        };
        let reason = format!("branchme {}", self.id());
        let update = self.repo().git(["update-ref", "--no-deref", "-m", &reason, "-z", "--stdin"]);
        self.run(update.input(moves.iter().map(line).collect::<String>())).map(drop)
    }

    /// Renames a branch with its log and its configuration, in whichever worktree has it.
    pub fn rename_branch(&self, from: &BranchName, to: &BranchName) -> Result<()> {
        let _repository = self.lock_repository()?;
        self.run(self.repo().git(["branch", "--move", "--", from.as_str(), to.as_str()])).map(drop)
    }

    /// Makes `section` of the repository's own configuration hold exactly `values`.
    pub fn set_config(&self, section: &str, values: &[(String, String)]) -> Result<()> {
        // The branch or remote is half made without this, so a cancellation doesn't stop it.
        let _repository = self.lock_repository_until(&crate::Cancel::default())?;
        let present = self.repo().own_config()?.section(section);
        let additions = match values.strip_prefix(present.as_slice()) {
            Some(additions) => additions,
            None => {
                self.write_config(["--remove-section", "--", section])?;
                values
            }
        };
        additions.iter().try_for_each(|(name, value)| {
            self.write_config(["--add", "--", &format!("{section}.{name}"), value])
        })
    }

    /// Gives `key` of the repository's own configuration this one value.
    pub(crate) fn set_config_value(&self, key: &str, value: &str) -> Result<()> {
        let _repository = self.lock_repository_until(&crate::Cancel::default())?;
        self.write_config(["--replace-all", "--", key, value])
    }

    fn write_config<const N: usize>(&self, arguments: [&str; N]) -> Result<()> {
        self.report(crate::Step::Apply);
        let git = self.repo().git(["config", "--local"]).args(arguments);
        self.attempt_uncancellable(git)?.success().map(drop)
    }
}
