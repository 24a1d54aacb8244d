use crate::Dir;

/// A bare repository, and a colleague's clone that pushes to it.
pub struct Origin {
    pub bare: Dir,
    pub colleague: Dir,
}

impl Origin {
    /// Makes one from `repo`'s `main`, which then follows it as `origin/main`.
    pub fn of(repo: &Dir) -> Self {
        let (bare, colleague) = (repo.sandbox.dir("origin.git"), repo.sandbox.dir("colleague"));
        repo.git(&[
            "clone",
            "--quiet",
            "--bare",
            "--template=",
            "--single-branch",
            ".",
            bare.path.as_str(),
        ]);
        repo.git(&["clone", "--quiet", "--template=", bare.path.as_str(), colleague.path.as_str()]);
        repo.git(&["remote", "add", "origin", bare.path.as_str()]);
        repo.git(&["fetch", "--quiet", "origin"]);
        repo.git(&["branch", "--quiet", "--set-upstream-to=origin/main", "main"]);
        Self { bare, colleague }
    }

    /// Has the colleague commit a file to `branch`, new or not, and returns the commit.
    pub fn advance(&self, branch: &str, file: &str, content: &str) -> String {
        let start = if self.bare.has_branch(branch) { branch } else { "main" };
        self.colleague.git(&["fetch", "--quiet", "origin", start]);
        self.colleague.git(&["switch", "--quiet", "--detach", "FETCH_HEAD"]);
        let commit = self.colleague.commit(file, content);
        self.colleague.git(&["push", "--quiet", "origin", &format!("HEAD:refs/heads/{branch}")]);
        commit
    }

    /// Every ref with its object.
    pub fn refs(&self) -> String {
        self.bare.git(&["for-each-ref", "--format=%(refname) %(objectname)"])
    }
}
