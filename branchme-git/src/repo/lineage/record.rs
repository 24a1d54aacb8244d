//! A branch's base as its Git configuration remembers it.

use std::fmt;

use super::{BaseBranch, Lineage};
use crate::journal::Change;
use crate::repo::Repo;
use crate::{BranchName, ObjectId, Result, Transaction};

const KEY: &str = "branchmebase";

/// The value of `branch.<name>.branchmeBase`: the base's name, and then commit ids.
///
/// It is one value so that one write changes it whole. Git moves it with a renamed branch, and
/// drops it with a deleted one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BaseRecord {
    /// The base, as [`Lineage::find`] takes it.
    pub base: BranchName,
    /// The last commit of the base that the branch was known to have.
    pub fork_point: Option<ObjectId>,
    /// Commits in the branch that are not its own, and that have been rewritten or squashed.
    pub replaced: Vec<ObjectId>,
}

impl fmt::Display for BaseRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.base.fmt(f)?;
        self.fork_point.iter().chain(&self.replaced).try_for_each(|commit| write!(f, " {commit}"))
    }
}

impl BaseRecord {
    /// Reads what [`fmt::Display`] writes.
    pub(crate) fn parse(value: &str) -> Option<Self> {
        let mut words = value.split_whitespace();
        let base = words.next()?.parse().ok()?;
        let mut commits = words.filter_map(|word| word.parse().ok());
        Some(Self { base, fork_point: commits.next(), replaced: commits.collect() })
    }

    /// The section of `branch`, given its present `values`, once it holds this record.
    pub(crate) fn put_in(&self, values: Vec<(String, String)>) -> Vec<(String, String)> {
        with_value(values, KEY, self.to_string())
    }

    /// Declares that it is recorded for `branch`.
    pub fn change(&self, repo: &Repo, branch: &BranchName) -> Result<Change> {
        let section = format!("branch.{branch}");
        let values = self.put_in(repo.own_config()?.section(&section));
        Change::config(repo, section, values)
    }

    /// Records it for `branch`, and leaves the rest of that section to whoever else writes it.
    pub fn write(&self, tx: &Transaction<'_>, branch: &BranchName) -> Result<()> {
        tx.set_config_value(&format!("branch.{branch}.{KEY}"), &self.to_string())
    }
}

/// A section's `values` once `key` has this one `value`, in the place of its first.
pub(super) fn with_value(
    mut values: Vec<(String, String)>,
    key: &str,
    value: String,
) -> Vec<(String, String)> {
    let place = values.iter().position(|(name, _)| name == key).unwrap_or(values.len());
    values.retain(|(name, _)| name != key);
    values.insert(place, (key.to_owned(), value));
    values
}

impl Repo {
    /// What is recorded of the base of `branch`.
    pub fn base_record(&self, branch: &BranchName) -> Option<BaseRecord> {
        BaseRecord::parse(self.config.get(&format!("branch.{branch}.{KEY}"))?)
    }

    /// The branches whose record names `base`.
    pub(super) fn recorded_children(&self, base: &BranchName) -> Vec<BranchName> {
        let suffix = format!(".{KEY}");
        let child = |(key, value): (&str, &str)| {
            let child = key.strip_prefix("branch.")?.strip_suffix(&suffix)?;
            (value.split_whitespace().next()? == base.as_str()).then(|| child.parse().ok())?
        };
        self.config.entries().filter_map(child).collect()
    }
}

impl Lineage<'_> {
    /// The record of a branch that has `base` up to `fork_point`.
    pub fn record(&self, base: &BaseBranch, fork_point: Option<ObjectId>) -> Result<BaseRecord> {
        let name = match &base.tracking {
            Some(copy) if base.remote != self.usual_remote(&base.branch)? => &copy.name,
            _ => &base.branch,
        };
        Ok(BaseRecord { base: name.clone(), fork_point, replaced: Vec::new() })
    }

    /// Whether `record` says more of `branch` than is known without it. A long-lived base is not
    /// rewritten, so Git's merge base stays the fork point.
    pub fn is_news(&self, branch: &BranchName, record: &BaseRecord) -> bool {
        let is_plain =
            self.long_lived_by_name(&record.base).is_some() && record.replaced.is_empty();
        match self.repo.base_record(branch) {
            Some(known) if is_plain => known.base != record.base || !known.replaced.is_empty(),
            Some(known) => known != *record,
            None => !is_plain,
        }
    }
}
