use crate::github::{Blocker, PullRequest, RepoId, Which};
use crate::tools::prelude::*;
pub(super) use crate::tools::shapes::GithubRepository as Repository;

/// A pull request's number, which GraphQL takes as a 32-bit integer.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Number(pub u64);

impl TryFrom<i64> for Number {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        (1..=i32::MAX.into())
            .contains(&number)
            .then(|| Self(number.unsigned_abs()))
            .ok_or("expected a pull request's number, from 1")
    }
}

impl JsonSchema for Number {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Number".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "integer", "minimum": 1 })
    }
}

/// Reads the three parameters that can name a pull request.
pub(super) fn which(
    number: Option<Number>,
    branch: Option<BranchName>,
    worktree: Option<&AbsolutePath>,
) -> Result<Which> {
    match (number, branch) {
        (Some(Number(number)), None) if worktree.is_none() => Ok(Which::Number(number)),
        (Some(_), _) => Err(Error::invalid("number goes with neither headBranch nor worktreePath")),
        (None, branch) => Ok(branch.map_or(Which::Current, Which::OfBranch)),
    }
}

pub(super) fn repository(repo: &RepoId) -> Repository {
    Repository { owner: repo.owner().to_owned(), repo: repo.name().to_owned() }
}

/// The repository that `pull` is in, under its present name.
pub(super) fn home(pull: &PullRequest) -> Option<Repository> {
    pull.base.repo().map(repository)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    repository: Option<Repository>,
    number: u64,
    url: String,
    title: String,
    state: String,
    draft: bool,
    merged: bool,
    merged_at: Option<String>,
    head: String,
    base: String,
    head_sha: String,
    base_sha: String,
    merge_commit_sha: Option<String>,
}

pub(super) fn pull_request(pull: &PullRequest) -> Summary {
    Summary {
        repository: home(pull),
        number: pull.number,
        url: pull.html_url.clone(),
        title: text::line(&pull.title, text::VALUE_LIMIT),
        state: pull.state.clone(),
        draft: pull.draft,
        merged: pull.is_merged(),
        merged_at: pull.merged_at.clone(),
        head: pull.head.branch.clone(),
        base: pull.base.branch.clone(),
        head_sha: pull.head.sha.clone(),
        base_sha: pull.base.sha.clone(),
        merge_commit_sha: pull.merge_commit().map(str::to_owned),
    }
}

/// A pull request in one line, for `text`.
pub(super) fn line(pull: &PullRequest) -> String {
    let state = match (pull.is_merged(), pull.is_open(), pull.draft) {
        (true, ..) => "merged",
        (_, false, _) => "closed",
        (.., true) => "draft",
        _ => "open",
    };
    let [title, head, base, sha, url] =
        [&pull.title, &pull.head.branch, &pull.base.branch, &pull.head.sha, &pull.html_url]
            .map(quoted);
    format!("#{} {title} ({state}), {head} -> {base}, head {sha}, {url}", pull.number)
}

/// Something that keeps a pull request from being merged.
#[derive(Serialize, JsonSchema)]
pub(super) struct Obstacle {
    kind: &'static str,
    message: String,
    /// The call that deals with it.
    hint: String,
}

/// The first 50 of `blockers`.
pub(super) fn obstacles(blockers: &[Blocker], number: u64) -> Vec<Obstacle> {
    let obstacle = |it: &Blocker| Obstacle {
        kind: it.kind(),
        message: it.to_string(),
        hint: it.next_step(number),
    };
    blockers.iter().take(50).map(obstacle).collect()
}

/// A line for each run of `blockers` that one call deals with.
pub(super) fn blocked_by(blockers: &[Blocker], number: u64) -> String {
    let groups = blockers.chunk_by(|one, other| one.next_step(number) == other.next_step(number));
    let line = |group: &[Blocker]| {
        let causes = text::enumerate(group.iter().take(20), group.len());
        format!("\nBlocked: {causes}. {}", group[0].next_step(number))
    };
    groups.map(line).collect()
}
