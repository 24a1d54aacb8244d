//! Whether the last commit is the branch's to replace.

use crate::repo::Head;
use crate::{Code, Error, ObjectId, RemoteName, Repo, Result};

/// Refuses a commit that others build on. Otherwise gives the remote that has it, if one does.
pub(super) fn require_amendable(repo: &Repo, head: &Head) -> Result<Option<RemoteName>> {
    let (lineage, commit) = (repo.lineage()?, head.require_commit()?);
    let bases = lineage.ancestors(head)?;
    let mut shared = Vec::from_iter(bases.iter().flat_map(|base| base.copies()).cloned());
    if let Some(branch) = head.branch.as_ref().filter(|it| lineage.long_lived_by_name(it).is_some())
    {
        shared.extend(lineage.find_on(None, branch)?.and_then(|own| own.tracking));
    }
    for copy in shared {
        if repo.is_ancestor(commit, copy.tip)? {
            let message = format_args!(
                "commit {} can't be amended, since {} has it",
                commit.short(),
                copy.name
            );
            return Err(Error::new(Code::UnusableCommit, message)
                .with_hint("Leave amend out, and make a new commit.")
                .with_fact("commit", commit)
                .with_fact("base", copy.name));
        }
    }
    let Some(branch) = &head.branch else { return Ok(None) };
    for (remote, name) in lineage.own_copies(branch)? {
        if let Some(copy) = repo.find_ref(&repo.mirror_of(&remote, &name))?
            && repo.is_ancestor(commit, copy.target)?
        {
            return Ok(Some(remote));
        }
    }
    Ok(None)
}

impl Repo {
    /// The whole message of `commit`, for someone to reword. It is untrusted text.
    pub fn commit_message(&self, commit: ObjectId) -> Result<String> {
        let show = self.git(["rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%B"]);
        let message = show.args(["--max-count=1", &commit.to_string(), "--"]).read()?;
        Ok(String::from_utf8_lossy(&message).trim_end().to_owned())
    }
}
