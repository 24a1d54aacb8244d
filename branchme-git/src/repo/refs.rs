use bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{InProcess, Repo, records, unexpected};
use crate::{Base, BranchName, Code, Error, ObjectId, Result};

/// What a worktree has checked out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<BranchName>,
    /// `None` before the branch's first commit.
    pub commit: Option<ObjectId>,
}

impl Head {
    /// On `branch`, at `commit`.
    pub fn on(branch: &BranchName, commit: impl Into<Option<ObjectId>>) -> Self {
        Self { branch: Some(branch.clone()), commit: commit.into() }
    }

    /// At `commit`, on no branch.
    pub fn detached(commit: ObjectId) -> Self {
        Self { branch: None, commit: Some(commit) }
    }

    /// The branch, or a refusal when detached.
    pub fn require_branch(&self) -> Result<&BranchName> {
        let branch = self
            .branch
            .as_ref()
            .ok_or_else(|| Error::new(Code::DetachedHead, "HEAD is detached"))?;
        branch.require_exact()?;
        Ok(branch)
    }

    /// The commit, or a refusal when unborn.
    pub fn require_commit(&self) -> Result<ObjectId> {
        self.commit
            .ok_or_else(|| Error::new(Code::UnbornHead, format_args!("{self} has no commit yet")))
    }
}

impl std::fmt::Display for Head {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.branch, self.commit) {
            (Some(branch), _) => write!(f, "branch {branch}"),
            (None, Some(commit)) => write!(f, "detached HEAD at {}", commit.short()),
            (None, None) => f.write_str("no commit"),
        }
    }
}

/// A ref and the object that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ref {
    /// The full name.
    pub name: String,
    /// The object, after following aliases.
    pub target: ObjectId,
    /// The full name of the ref that this one is an alias of.
    pub alias_of: Option<String>,
}

impl Ref {
    /// The name without `refs/heads/` or `refs/remotes/`.
    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }
}

pub(super) fn short_name(full: &str) -> &str {
    ["refs/heads/", "refs/remotes/"]
        .iter()
        .find_map(|prefix| full.strip_prefix(prefix))
        .unwrap_or(full)
}

/// `None` for an alias that leads nowhere, which Git doesn't list either.
fn follow<'a>(gix: &'a gix::Repository, reference: gix::Reference<'a>) -> InProcess<Option<Ref>> {
    let name = reference.name().as_bstr().to_string();
    let mut end = reference;
    let mut alias_of = None;
    for _ in 0..5 {
        match end.target() {
            gix::refs::TargetRef::Object(id) if id.is_null() => {
                return Err("gix takes a ref of zeros for a sound one".into());
            }
            gix::refs::TargetRef::Object(id) => {
                return Ok(Some(Ref { name, target: ObjectId(id.to_owned()), alias_of }));
            }
            gix::refs::TargetRef::Symbolic(next) => {
                alias_of = Some(next.as_bstr().to_string());
                let Some(next) = gix.try_find_reference(next)? else { break };
                end = next;
            }
        }
    }
    Ok(None)
}

impl Repo {
    /// What this worktree has checked out.
    pub fn head(&self) -> Result<Head> {
        let in_process = self.in_process(|gix| {
            let head = gix.find_reference("HEAD")?;
            let named = head.target().try_name().map(|name| name.as_bstr().to_string());
            Ok(match follow(gix, head)? {
                Some(found) => Head {
                    branch: found.alias_of.as_deref().and_then(BranchName::from_ref),
                    commit: Some(found.target),
                },
                None => {
                    Head { branch: named.as_deref().and_then(BranchName::from_ref), commit: None }
                }
            })
        });
        if let Some(head) = in_process {
            return Ok(head);
        }
        let name = self.git(["symbolic-ref", "--quiet", "HEAD"]).output()?;
        let branch =
            name.answer()?.then(|| BranchName::from_ref(name.stdout.to_str_lossy().trim_end()));
        Ok(Head { branch: branch.flatten(), commit: self.ask_git_for("HEAD")? })
    }

    /// The ref with exactly this full name.
    pub fn find_ref(&self, name: &str) -> Result<Option<Ref>> {
        let in_process = self.in_process(|gix| match gix.try_find_reference(name)? {
            // Like Git, gix would go on to `refs/tags/<name>` and the like.
            Some(found) if found.name().as_bstr() == name => follow(gix, found),
            _ => Ok(None),
        });
        match in_process {
            Some(found) => Ok(found),
            None => Ok(self.ask_git_for_refs(name)?.into_iter().find(|found| found.name == name)),
        }
    }

    /// The refs in `folder`, such as `refs/heads/`, sorted by name. Corrupt ones are skipped
    /// with a warning.
    pub fn refs(&self, folder: &str) -> Result<Vec<Ref>> {
        let in_process = self.in_process(|gix| {
            let mut refs = Vec::new();
            for reference in gix.references()?.prefixed(folder)? {
                match reference {
                    Ok(reference) => refs.extend(follow(gix, reference)?),
                    Err(cause) => {
                        self.warn(format!("skipped a broken ref: {cause}"));
                        return Err("a ref is broken".into());
                    }
                }
            }
            refs.sort_by(|a, b| a.name.cmp(&b.name));
            Ok(refs)
        });
        in_process.map_or_else(|| self.ask_git_for_refs(folder), Ok)
    }

    /// The commit of a local branch, if there is such a branch.
    pub fn find_branch(&self, branch: &BranchName) -> Result<Option<ObjectId>> {
        Ok(self.find_ref(&branch.full_ref())?.map(|found| found.target))
    }

    /// A local branch, or else a remote-tracking one such as `origin/main`.
    pub fn find_local_or_tracking(&self, name: &BranchName) -> Result<Option<Ref>> {
        match self.find_ref(&name.full_ref())? {
            None => self.find_ref(&format!("refs/remotes/{name}")),
            local => Ok(local),
        }
    }

    /// The local or remote-tracking branch that `base` names, after following an alias.
    pub(crate) fn branch_named_by(&self, base: &Base) -> Result<Option<Ref>> {
        let text = base.to_string();
        let found = match base {
            Base::Branch(name) => self.find_local_or_tracking(name)?,
            _ if short_name(&text) != text => self.find_ref(&text).ok().flatten(),
            _ => None,
        };
        Ok(found.map(|it| Ref { name: it.alias_of.unwrap_or(it.name), alias_of: None, ..it }))
    }

    /// The commit that `base` stands for. Nothing is fetched.
    pub fn resolve_base(&self, base: &Base) -> Result<ObjectId> {
        match base {
            Base::Head => self.head()?.require_commit(),
            _ => base.to_revision().resolve(self),
        }
    }

    /// When the ref with this full name, or this worktree's `HEAD`, last moved, as far as its log
    /// and its file tell.
    pub fn last_moved(&self, name: &str) -> Result<Option<Timestamp>> {
        let in_process = self.in_process(|gix| {
            let Some(reference) = gix.try_find_reference(name)? else { return Ok(None) };
            let last = reference.log_iter().rev()?.and_then(|mut entries| entries.next());
            Ok(last.transpose()?.map(|entry| entry.signature.time.seconds))
        });
        let logged = match in_process {
            Some(seconds) => seconds,
            None => {
                let log = self.git(["log", "--walk-reflogs", "-1", "--no-show-signature"]);
                let printed =
                    log.args(["--date=unix", "--format=%gd", name, "--"]).output()?.stdout;
                printed.to_str_lossy().rsplit(['{', '}']).nth(1).and_then(|time| time.parse().ok())
            }
        };
        let folder = if name == "HEAD" { &self.git_dir } else { &self.common_dir };
        let written = folder.join(name).metadata().and_then(|file| file.modified()).ok();
        let logged = logged.and_then(|seconds| Timestamp::from_second(seconds).ok());
        Ok(logged.max(written.and_then(|time| time.try_into().ok())))
    }

    /// The object that `git rev-parse` resolves `revision` to, if any.
    pub fn ask_git_for(&self, revision: &str) -> Result<Option<ObjectId>> {
        let output = self
            .git(["rev-parse", "--quiet", "--verify", "--end-of-options", revision])
            .output()?;
        output.answer()?.then(|| ObjectId::from_git(&output.stdout)).transpose()
    }

    fn ask_git_for_refs(&self, pattern: &str) -> Result<Vec<Ref>> {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let output = self.git(["for-each-ref", "--sort=refname", format, "--", pattern]).read()?;
        let parse = |line: &[u8]| {
            let text = line.to_str_lossy();
            let [target, name, alias_of] = text.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return Err(unexpected(line));
            };
            Ok(Ref {
                name: name.to_owned(),
                target: ObjectId::from_git(target.as_bytes())?,
                alias_of: (!alias_of.is_empty()).then(|| alias_of.to_owned()),
            })
        };
        records(&output, b'\n').map(parse).collect()
    }
}
