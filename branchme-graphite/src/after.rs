//! Verifies the result after `gt` has run. An exit code of 0 doesn't prove that it did the work.

use std::collections::BTreeMap;

use branchme_git::journal::FileState;
use branchme_git::repo::Status;
use branchme_git::{BranchName, ObjectId, Repo, RepoPath, Result, verify_that};

use crate::Request;
use crate::before::Start;
use crate::stack::Stack;

/// What a commit must record, and what it must leave alone.
#[derive(Debug)]
pub(crate) struct Staged {
    pub tree: ObjectId,
    pub rest: Unstaged,
}

/// The edited files with their content, and the untracked ones by name.
pub(crate) type Unstaged = BTreeMap<RepoPath, Option<FileState>>;

pub(crate) fn unstaged(repo: &Repo, status: &Status) -> Result<Unstaged> {
    let mut files = Unstaged::new();
    for entry in status.entries.iter().filter(|entry| entry.is_unstaged() || entry.is_untracked()) {
        let content = entry.is_unstaged().then(|| FileState::read(repo.root()?, &entry.path));
        files.insert(entry.path.clone(), content.transpose()?);
    }
    Ok(files)
}

pub(crate) fn check(
    repo: &Repo,
    request: &Request,
    start: &Start,
    staged: Option<&Staged>,
    stack: &Stack,
) -> Result<()> {
    let (now, status) = (repo.head()?, repo.exact_status()?);
    let (branch, head) = (now.require_branch()?, now.require_commit()?);
    verify_that(repo.paused()?.is_empty(), "no operation is paused")?;
    let Some((was_on, was_at)) = start.head.branch.as_ref().zip(start.head.commit) else {
        return Ok(());
    };

    let tree = |commit: ObjectId| repo.ask_git_for(&format!("{commit}^{{tree}}"));
    if let Some(staged) = staged {
        verify_that(
            head != was_at && tree(head)? == Some(staged.tree),
            "a new commit holds what was staged",
        )?;
        let is_untouched = status.counts().staged == 0 && unstaged(repo, &status)? == staged.rest;
        verify_that(is_untouched, "what was not staged is as it was")?;
    }
    verify_that(
        !start.status.entries.is_empty() || status.entries.is_empty(),
        "the checkout is clean",
    )?;

    let is_new = !start.tips.contains_key(branch);
    let stays = || verify_that(branch == was_on, format_args!("the checkout is still on {was_on}"));
    let is_gone = |gone: &BranchName| {
        verify_that(repo.find_branch(gone)?.is_none(), format_args!("branch {gone} is gone"))
    };
    let rests_on = |parents: &[ObjectId]| {
        verify_that(repo.parents(head)? == parents, "the commit has the right parent")
    };
    let keeps_files = || verify_that(tree(head)? == tree(was_at)?, "the files are the same");
    let is_restacked = |branch| {
        verify_that(
            stack.tracks(branch) && !stack.needs_restack(branch),
            format_args!("{branch} is restacked"),
        )
    };
    match request {
        Request::Checkout { branch: wanted } => {
            verify_that(branch == wanted, format_args!("the checkout is on {wanted}"))
        }
        Request::Create { .. } => {
            verify_that(is_new, "the checkout is on a new branch").and(rests_on(&[was_at]))
        }
        Request::ModifyCommit { .. } => stays().and(rests_on(&[was_at])),
        Request::ModifyAmend => stays().and(rests_on(&repo.parents(was_at)?)),
        Request::Squash { .. } => {
            let parent = repo.require_branch(&stack.require_parent(branch)?.branch)?;
            stays().and(keeps_files()).and(rests_on(&[parent]))
        }
        Request::Fold => {
            let parent = &start.stack.require_parent(was_on)?.branch;
            verify_that(branch == parent, format_args!("the checkout is on {parent}"))
                .and(keeps_files())
                .and(is_gone(was_on))
        }
        Request::Rename { .. } => {
            let is_same = is_new && head == was_at && status.entries == start.status.entries;
            verify_that(is_same, "only the branch's name has changed").and(is_gone(was_on))
        }
        Request::Move { source, onto } => {
            let is_there = stack.parent(source).is_some_and(|parent| parent.branch == *onto)
                && repo.is_ancestor(repo.require_branch(onto)?, repo.require_branch(source)?)?;
            stays()
                .and(verify_that(is_there, format_args!("{source} is on {onto}")))
                .and(is_restacked(source))
        }
        Request::Restack { branch } => stays().and(is_restacked(branch)),
        Request::Delete { branch } => stays().and(is_gone(branch)),
        Request::Continue | Request::Abort => Ok(()),
    }
}
