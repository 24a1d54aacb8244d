mod graph;
mod line;

use bstr::ByteSlice;

pub(super) use graph::Graph;
pub(super) use line::Step;

use super::{InProcess, Repo, records, unexpected};
use crate::{ObjectId, Result};

/// The bytes that are kept of a subject. Far fewer are ever shown, so the cut hides no secret
/// from redaction.
const LONGEST_SUBJECT: usize = 64 << 10;

/// How two commits' histories differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// Commits that only the first has.
    pub ahead: usize,
    /// Commits that only the second has.
    pub behind: usize,
}

/// A commit as a one-line log shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommitSummary {
    /// The commit.
    pub id: ObjectId,
    /// Its id, abbreviated without ambiguity.
    pub short_id: String,
    /// The author's date, `YYYY-MM-DD`.
    pub date: String,
    /// The message's first paragraph, on one line and cut at 64 KiB. It is untrusted text.
    pub subject: String,
}

impl Repo {
    /// How far `ours` is ahead of and behind `theirs`.
    pub fn divergence(&self, ours: ObjectId, theirs: ObjectId) -> Result<Divergence> {
        if ours == theirs {
            return Ok(Divergence::default());
        }
        if let Some(divergence) = self.divergence_in_process(ours, theirs) {
            return Ok(divergence);
        }
        let output = self
            .git(["rev-list", "--left-right", "--count", &format!("{ours}...{theirs}"), "--"])
            .read()?;
        let counts: Vec<usize> =
            output.to_str_lossy().split_whitespace().flat_map(str::parse).collect();
        match counts[..] {
            [ahead, behind] => Ok(Divergence { ahead, behind }),
            _ => Err(unexpected(&output)),
        }
    }

    fn divergence_in_process(&self, ours: ObjectId, theirs: ObjectId) -> Option<Divergence> {
        self.in_process(|gix| {
            Ok(self.commits.borrow_mut().fork(gix, [ours.0, theirs.0])?.divergence())
        })
    }

    /// Whether `descendant` is or contains `ancestor`. The answer is proof, whatever the clocks say.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool> {
        if ancestor == descendant {
            return Ok(true);
        }
        if let Some(divergence) = self.divergence_in_process(ancestor, descendant) {
            return Ok(divergence.ahead == 0);
        }
        let commits = [ancestor, descendant].map(|commit| commit.to_string());
        self.git(["merge-base", "--is-ancestor"]).args(commits).output()?.answer()
    }

    /// A best commit that both contain; `None` if they share no history.
    pub fn merge_base(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        if let Some(mut bases) = self.merge_bases_in_process(ours, theirs) {
            return Ok(bases.pop().map(ObjectId));
        }
        let output = self.git(["merge-base", &ours.to_string(), &theirs.to_string()]).output()?;
        output.answer()?.then(|| ObjectId::from_git(&output.stdout)).transpose()
    }

    /// The merge base, if it is known without Git that there is exactly one.
    pub(super) fn only_merge_base(&self, ours: ObjectId, theirs: ObjectId) -> Option<ObjectId> {
        let [base] = self.merge_bases_in_process(ours, theirs)?[..] else { return None };
        Some(ObjectId(base))
    }

    fn merge_bases_in_process(
        &self,
        ours: ObjectId,
        theirs: ObjectId,
    ) -> Option<Vec<gix::ObjectId>> {
        self.in_process(|gix| {
            let mut graph = self.commits.borrow_mut();
            let fork = graph.fork(gix, [ours.0, theirs.0])?;
            graph.bases(gix, &fork)
        })
    }

    /// Whether a branch, a tag or a remote-tracking branch contains `commit`.
    pub fn is_reachable(&self, commit: ObjectId) -> Result<bool> {
        let only_here = self.git(["rev-list", "--max-count=1", &commit.to_string()]);
        Ok(only_here.args(["--not", "--branches", "--tags", "--remotes", "--"]).read()?.is_empty())
    }

    /// The newest commit, merges aside, that would lose its last ref if `branches` went `from` one commit `to` another.
    pub fn only_on(
        &self,
        branches: &[crate::BranchName],
        from: ObjectId,
        to: Option<ObjectId>,
    ) -> Result<Option<ObjectId>> {
        let list = self
            .git(["rev-list", "--max-count=1", "--no-merges", &from.to_string(), "--not"])
            .args(to.map(|to| to.to_string()));
        let output = list
            .args(branches.iter().map(|branch| format!("--exclude={branch}")))
            .args(["--branches", "--tags", "--remotes", "--"])
            .read()?;
        records(&output, b'\n').map(ObjectId::from_git).next().transpose()
    }

    /// Whether `id` is a commit that is in the repository.
    pub fn has_commit(&self, id: ObjectId) -> Result<bool> {
        if id.0.kind() != self.hash_kind() {
            return Ok(false);
        }
        let found = self
            .in_process(|gix| Ok(gix.try_find_header(id.0)?.is_some_and(|o| o.kind().is_commit())));
        found.map_or_else(|| Ok(self.ask_git_for(&format!("{id}^{{commit}}"))? == Some(id)), Ok)
    }

    /// The parents of `commit`, in order.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        if let Some(node) = self.in_process(|gix| self.commits.borrow_mut().node(gix, commit.0)) {
            return Ok(node.parents.iter().copied().map(ObjectId).collect());
        }
        let output = self.git(["rev-parse", &format!("{commit}^@")]).read()?;
        records(&output, b'\n').map(ObjectId::from_git).collect()
    }

    /// When `commit` was committed.
    pub fn commit_time(&self, commit: ObjectId) -> Result<jiff::Timestamp> {
        let seconds = match self.in_process(|gix| self.commits.borrow_mut().node(gix, commit.0)) {
            Some(node) => node.time,
            None => {
                let words = ["rev-list", "--no-walk", "--no-commit-header", "--format=%ct"];
                let output = self.git(words).arg(commit.to_string()).arg("--").read()?;
                output.to_str_lossy().trim().parse().map_err(|_| unexpected(&output))?
            }
        };
        Ok(jiff::Timestamp::from_second(seconds).unwrap_or_default())
    }

    /// The first `limit` commits that `git log` shows from `tip`.
    pub fn recent_commits(&self, tip: ObjectId, limit: usize) -> Result<Vec<CommitSummary>> {
        let in_process = self.in_process(|gix| {
            let ids = self.commits.borrow_mut().newest(gix, tip.0, limit)?;
            ids.into_iter().map(|id| summarise(&gix.find_commit(id)?)).collect()
        });
        if let Some(commits) = in_process {
            return Ok(commits);
        }
        let log = self.git([
            "rev-list",
            "--no-commit-header",
            "--encoding=UTF-8",
            "--format=%H %h %as %s",
        ]);
        let output = log
            .args([format!("--max-count={limit}"), tip.to_string(), "--".into()])
            .read_line_starts(LONGEST_SUBJECT)?;
        let parse = |line: &[u8]| {
            let text = line.to_str_lossy();
            let mut fields = text.splitn(4, ' ').map(str::to_owned);
            let mut field = || fields.next().unwrap_or_default();
            let id = ObjectId::from_git(field().as_bytes())?;
            Ok(CommitSummary { id, short_id: field(), date: field(), subject: field() })
        };
        records(&output, b'\n').map(parse).collect()
    }

    pub(super) fn hash_kind(&self) -> gix::hash::Kind {
        match self.config.get("extensions.objectFormat") {
            Some("sha256") => gix::hash::Kind::Sha256,
            _ => gix::hash::Kind::Sha1,
        }
    }

    /// The id by which Git means "no object".
    pub fn null_id(&self) -> ObjectId {
        ObjectId(self.hash_kind().null())
    }

    /// The id of the tree with nothing in it.
    pub(crate) fn empty_tree(&self) -> ObjectId {
        ObjectId(gix::ObjectId::empty_tree(self.hash_kind()))
    }
}

fn summarise(commit: &gix::Commit<'_>) -> InProcess<CommitSummary> {
    let decoded = commit.decode()?;
    if decoded.encoding.is_some() {
        return Err("the message needs converting".into());
    }
    if decoded.message.len() > LONGEST_SUBJECT {
        return Err("the subject may need cutting".into());
    }
    let lines = decoded.message.lines().map(<[u8]>::trim_ascii_end);
    let paragraph: Vec<_> =
        lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty()).collect();
    Ok(CommitSummary {
        id: ObjectId(commit.id),
        short_id: commit.id().shorten()?.to_string(),
        date: commit.author()?.time()?.format(gix::date::time::format::SHORT)?,
        subject: paragraph.join(&b' ').to_str_lossy().into_owned(),
    })
}
