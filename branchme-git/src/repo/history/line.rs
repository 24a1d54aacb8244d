//! A branch's own line of commits, each with what it changed.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::repo::{InProcess, Repo, TreeChange, diff, records, unexpected};
use crate::{ObjectId, Result};

/// Most commits of a line that are read, from where it forks.
const LONGEST: usize = 10_000;

/// A commit, and what it changed against its first parent.
pub(in crate::repo) struct Step {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    pub changes: Vec<TreeChange>,
}

impl Repo {
    /// The first-parent history of `tip` that `other` lacks, oldest first.
    pub(in crate::repo) fn line(&self, tip: ObjectId, other: ObjectId) -> Result<Vec<Arc<Step>>> {
        self.in_process(|gix| self.walk_line(gix, tip, other))
            .map_or_else(|| self.ask_git_for_line(tip, other), Ok)
    }

    /// The commits of [`Self::line`], newest first, and then the first one that `other` has too.
    pub(in crate::repo) fn first_parents(
        &self,
        tip: ObjectId,
        other: ObjectId,
    ) -> Result<(Vec<ObjectId>, Option<ObjectId>)> {
        if let Some(found) = self.in_process(|gix| self.walk_first_parents(gix, tip, other)) {
            return Ok(found);
        }
        let list = self.git(["rev-list", "--first-parent", "--parents"]);
        let listed = list.args([format!("{other}..{tip}"), "--".into()]).read()?;
        let (mut commits, mut next) = (Vec::new(), Some(tip));
        for line in records(&listed, b'\n') {
            let mut ids = line.fields().map(ObjectId::from_git);
            commits.extend(ids.next().transpose()?);
            next = ids.next().transpose()?;
        }
        Ok((commits, next))
    }

    /// Whether `commit` is in the first-parent history of `tip`, and so did not come by a merge.
    pub(in crate::repo) fn is_on_line(&self, commit: ObjectId, tip: ObjectId) -> Result<bool> {
        Ok(self.first_parents(tip, commit)?.1 == Some(commit))
    }

    fn walk_first_parents(
        &self,
        gix: &gix::Repository,
        tip: ObjectId,
        other: ObjectId,
    ) -> InProcess<(Vec<ObjectId>, Option<ObjectId>)> {
        let mut graph = self.commits.borrow_mut();
        let fork = graph.fork(gix, [tip.0, other.0])?;
        let (mut commits, mut next) = (Vec::new(), Some(tip.0));
        while let Some(id) = next.filter(|id| fork.is_only_on_first(id)) {
            next = graph.node(gix, id)?.parents.first().copied();
            commits.push(ObjectId(id));
        }
        Ok((commits, next.map(ObjectId)))
    }

    fn walk_line(
        &self,
        gix: &gix::Repository,
        tip: ObjectId,
        other: ObjectId,
    ) -> InProcess<Vec<Arc<Step>>> {
        let (commits, _) = self.walk_first_parents(gix, tip, other)?;
        let (mut graph, mut known) = (self.commits.borrow_mut(), self.steps.borrow_mut());
        let step = |id: ObjectId| {
            if let Some(step) = known.get(&id) {
                return Ok(step.clone());
            }
            let parents =
                Vec::from_iter(graph.node(gix, id.0)?.parents.iter().copied().map(ObjectId));
            let changes = diff::compare(gix, parents.first().copied(), Some(id))?;
            Ok(known.entry(id).or_insert(Arc::new(Step { id, parents, changes })).clone())
        };
        commits.into_iter().rev().take(LONGEST).map(step).collect()
    }

    fn ask_git_for_line(&self, tip: ObjectId, other: ObjectId) -> Result<Vec<Arc<Step>>> {
        let list = self.git(["rev-list", "--first-parent", "--parents", "--reverse"]);
        let listed = list.args([format!("{other}..{tip}"), "--".into()]).read()?;
        let (mut steps, mut pairs) = (Vec::new(), String::new());
        for line in records(&listed, b'\n').take(LONGEST) {
            let ids = line.fields().map(ObjectId::from_git).collect::<Result<Vec<_>>>()?;
            let (&id, parents) = ids.split_first().ok_or_else(|| unexpected(line))?;
            pairs +=
                &parents.first().map_or(format!("{id}\n"), |parent| format!("{id} {parent}\n"));
            steps.push(Step { id, parents: parents.to_vec(), changes: Vec::new() });
        }

        // Each commit's id comes first, then its changes.
        let output = self.raw_diff().args(["--stdin", "--root", "--always"]).input(pairs).read()?;
        let mut fields = records(&output, 0).peekable();
        for step in &mut steps {
            fields.next();
            while let Some(header) = fields.next_if(|field| field.starts_with(b":")) {
                step.changes.push(diff::parse_change(header, fields.next().unwrap_or_default())?);
            }
        }
        Ok(steps.into_iter().map(Arc::new).collect())
    }
}
