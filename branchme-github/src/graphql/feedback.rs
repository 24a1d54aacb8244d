use serde::Deserialize;
use serde_json::json;

use super::{Connection, about, take};
use crate::client::MOST_PAGES;
use crate::{Client, RepoId, Result};

const CONVERSATION: &str = "query Conversation($owner: String!, $name: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id url headRefOid
      reviews(last: 50) { totalCount nodes { id author { login } viewerDidAuthor createdAt body url state } }
      latestOpinionatedReviews(last: 100) { nodes { id author { login } viewerDidAuthor createdAt body url state } }
      comments(last: 50) { totalCount nodes { id author { login } viewerDidAuthor createdAt body url } }
    }
  }
}";

const THREADS: &str =
    "query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes {
          id isResolved isOutdated path line originalLine
          comments(first: 20) {
            pageInfo { hasNextPage endCursor }
            nodes { id fullDatabaseId author { login } viewerDidAuthor createdAt body url }
          }
        }
      }
    }
  }
}";

const THREAD: &str = "query Thread($id: ID!, $after: String) {
  node(id: $id) {
    ... on PullRequestReviewThread {
      id isResolved isOutdated path line originalLine
      pullRequest { id }
      comments(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id fullDatabaseId author { login } viewerDidAuthor createdAt body url }
      }
    }
  }
}";

const RESOLVE: &str = "mutation Resolve($id: ID!) {
  resolveReviewThread(input: {threadId: $id}) { thread { isResolved } }
}";

/// A comment or a review.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct Comment {
    pub id: String,
    /// The id that REST knows a thread's comment by. It doesn't fit 32 bits.
    pub full_database_id: Option<String>,
    pub viewer_did_author: bool,
    pub created_at: String,
    pub body: String,
    pub url: String,
    /// A review's verdict, such as `CHANGES_REQUESTED`.
    pub state: Option<String>,
    author: Option<Login>,
}

#[derive(Clone, Debug, Deserialize)]
struct Login {
    login: String,
}

impl Comment {
    /// Its author's login; `ghost` for a deleted account.
    pub fn author(&self) -> &str {
        self.author.as_ref().map_or("ghost", |author| &author.login)
    }
}

/// A review thread.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are GitHub's")]
#[non_exhaustive]
pub struct Thread {
    pub id: String,
    pub is_resolved: bool,
    pub is_outdated: bool,
    pub path: String,
    /// An outdated thread has none.
    pub line: Option<u64>,
    pub original_line: Option<u64>,
    comments: Connection<Comment>,
}

impl Thread {
    /// Its comments, oldest first.
    pub fn comments(&self) -> impl Iterator<Item = &Comment> {
        self.comments.nodes.iter().flatten()
    }
}

/// A thread with all its comments, and where it belongs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThreadHome {
    /// The thread.
    pub thread: Thread,
    /// The `node_id` of its pull request.
    pub pull_request_id: String,
}

/// What people have said on a pull request, apart from its threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Feedback {
    /// The pull request's `node_id`.
    pub id: String,
    /// Its page.
    pub url: String,
    /// Its head commit.
    pub head_sha: String,
    /// The login that the token belongs to.
    pub viewer: Option<String>,
    /// The last 50 reviews.
    pub reviews: Vec<Comment>,
    /// Each reviewer's last approval or request for changes, which replaces their earlier ones.
    pub verdicts: Vec<Comment>,
    /// The last 50 comments of the conversation.
    pub comments: Vec<Comment>,
    /// How many reviews and comments came before those.
    pub omitted: usize,
}

impl Client {
    /// Reads a pull request's reviews and conversation.
    pub async fn feedback(&self, repo: &RepoId, number: u64) -> Result<Feedback> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            id: String,
            url: String,
            head_ref_oid: String,
            reviews: Connection<Comment>,
            latest_opinionated_reviews: Option<Connection<Comment>>,
            comments: Connection<Comment>,
        }

        // An app's token may not ask who it is.
        let (mut data, _) =
            self.query_partly(CONVERSATION, &about(repo, number, None), &["viewer"]).await?;
        let Found { id, url, head_ref_oid, reviews, latest_opinionated_reviews, comments } =
            take(&mut data, "/repository/pullRequest")?;
        let omitted = [&reviews, &comments]
            .iter()
            .map(|list| list.total_count.saturating_sub(list.nodes.len()))
            .sum();
        let viewer = take(&mut data, "/viewer/login").ok();
        Ok(Feedback {
            id,
            url,
            head_sha: head_ref_oid,
            viewer,
            reviews: reviews.into_items(),
            verdicts: latest_opinionated_reviews.map(Connection::into_items).unwrap_or_default(),
            comments: comments.into_items(),
            omitted,
        })
    }

    /// A pull request's threads, and how many are past the 5,000 that are read. Those that are
    /// unresolved come with all their comments.
    pub async fn threads(&self, repo: &RepoId, number: u64) -> Result<(Vec<Thread>, usize)> {
        let (mut threads, mut after, mut total) = (Vec::<Thread>::new(), None, 0);
        for _ in 0..MOST_PAGES {
            let mut data = self.query(THREADS, about(repo, number, after.as_deref())).await?;
            let page: Connection<Thread> =
                take(&mut data, "/repository/pullRequest/reviewThreads")?;
            (after, total) = (page.next(), page.total_count);
            threads.extend(page.into_items());
            if after.is_none() {
                break;
            }
        }
        for thread in threads
            .iter_mut()
            .filter(|thread| !thread.is_resolved && thread.comments.next().is_some())
        {
            *thread = self.thread(&thread.id).await?.thread;
        }
        let omitted = total.saturating_sub(threads.len());
        Ok((threads, omitted))
    }

    /// Reads one thread. An id of anything else is not found.
    pub async fn thread(&self, id: &str) -> Result<ThreadHome> {
        let read = async |after: Option<String>| {
            let mut data = self.query(THREAD, json!({ "id": id, "after": after })).await?;
            let pull_request_id = take(&mut data, "/node/pullRequest/id")?;
            Ok(ThreadHome { thread: take(&mut data, "/node")?, pull_request_id })
        };
        let mut home = read(None).await?;
        for _ in 1..MOST_PAGES {
            let Some(after) = home.thread.comments.next() else { break };
            let more = read(Some(after)).await?.thread.comments;
            home.thread.comments.nodes.extend(more.nodes);
            home.thread.comments.page_info = more.page_info;
        }
        Ok(home)
    }

    /// Marks a thread as resolved.
    pub async fn resolve_thread(&self, id: &str) -> Result<()> {
        self.mutate(RESOLVE, json!({ "id": id })).await.map(drop)
    }
}
