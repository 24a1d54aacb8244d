use bstr::ByteSlice;

use super::DiffFormat;
use crate::repo::{Head, Scratch, records};
use crate::{BranchName, ObjectId, Query, Repo, Result, secrets, text};

/// Shows all that a branch has done since it left its base: its commits, and the edits and new
/// files in its worktree. The patch is whole and for a person, so Git's settings shape it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShowWork {
    /// The branch; `None` for what is checked out.
    pub branch: Option<BranchName>,
    /// How the difference is written.
    pub format: DiffFormat,
}

/// What [`ShowWork`] finds. Its text is redacted, and untrusted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BranchWork {
    /// The branch and its commit.
    pub head: Head,
    /// Its base, or for a long-lived branch its copy on the remote.
    pub base: Option<BranchName>,
    /// The commit that the difference starts from.
    pub from: ObjectId,
    /// The short id and subject of each commit since, merges aside, oldest first.
    pub commits: Vec<String>,
    /// The difference.
    pub diff: String,
}

/// What the work at `head` is compared with, and the last commit of that which it has.
fn start(repo: &Repo, head: &Head) -> Result<Option<(BranchName, ObjectId)>> {
    let (lineage, commit) = (repo.lineage()?, head.require_commit()?);
    if let Some(base) = lineage.base_of(head)? {
        let fork = lineage.fork(head, &base)?;
        return Ok(fork.real_point().map(|point| (base.name, point)));
    }
    let own = head.branch.as_ref().map(|branch| lineage.find_on(None, branch)).transpose()?;
    let Some(copy) = own.flatten().and_then(|own| own.tracking) else { return Ok(None) };
    Ok(repo.merge_base(commit, copy.tip)?.map(|point| (copy.name, point)))
}

impl Query for ShowWork {
    const NAME: &'static str = "git_diff";
    type Answer = BranchWork;

    fn read(&self, repo: &Repo) -> Result<BranchWork> {
        let (head, root) = match &self.branch {
            Some(branch) => {
                let holder = repo.worktree_with(branch)?;
                let holder = holder.filter(|it| !it.is_missing && it.head.branch == self.branch);
                (Head::on(branch, repo.require_branch(branch)?), holder.map(|it| it.path))
            }
            None => (repo.head()?, repo.root().ok().map(ToOwned::to_owned)),
        };
        let commit = head.require_commit()?;
        let (base, from) = start(repo, &head)?.unzip();
        let (from, scratch) = (from.unwrap_or(commit), Scratch::new(repo)?);
        let to = match root {
            Some(root) => {
                repo.within(&root, |it| scratch.snapshot(it, commit, &*it.exact_status()?))?
            }
            None => commit,
        };

        let diff =
            scratch.apply(repo.git(["diff", "--no-color", "--no-ext-diff", "--no-relative"]));
        // The secrets of a file are told by its name, which Git's usual header gives.
        let diff = diff.config("core.quotePath=false").args([
            "--no-textconv",
            "--src-prefix=a/",
            "--dst-prefix=b/",
        ]);
        let diff = diff.arg(match self.format {
            DiffFormat::Patch { context } => format!("--unified={context}"),
            DiffFormat::Stat => "--stat".to_owned(),
            DiffFormat::NameStatus => "--name-status".to_owned(),
        });
        let diff = diff.args([from.to_string(), to.to_string()]).arg("--").read()?;
        let list = repo.git([
            "rev-list",
            "--no-merges",
            "--reverse",
            "--no-commit-header",
            "--format=%h %s",
        ]);
        let list = list
            .args(["--encoding=UTF-8", &format!("{from}..{commit}"), "--"])
            .read_line_starts(4096)?;
        let hide = |bytes: &[u8]| repo.environment().hide_tokens(&bytes.to_str_lossy());
        Ok(BranchWork {
            commits: records(&list, b'\n')
                .map(|it| text::line(&hide(it), text::VALUE_LIMIT))
                .collect(),
            diff: text::block(&secrets::redact_patch(&hide(&diff)), usize::MAX),
            head,
            base,
            from,
        })
    }
}
