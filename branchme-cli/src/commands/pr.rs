use branchme_core::github::ProposePullRequest;
use branchme_core::{BranchName, Reply};
use serde_json::Value;

use super::prelude::*;

/// Show this branch's pull request with its checks and unresolved threads, or open one
#[derive(Args)]
#[command(
    after_help = r#"Push first. The title and body of a new one are drafted from the commits.

Examples:
  branchme pr
  branchme pr --draft --title "Keep the session after a reload"
  branchme pr 12"#
)]
pub(crate) struct Arguments {
    /// Show this pull request instead
    #[arg(conflicts_with_all = ["base", "title", "body", "draft"])]
    number: Option<u32>,
    /// The branch to merge into [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// The title of a new one [default: the newest commit's subject]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The body of a new one [default: a list of the commits]
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// Open it as a draft
    #[arg(long)]
    draft: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let read = |tool, number: &Value| app.call(tool, json!({ "number": number }));
        let mut status = read("pull_request_status", &json!(self.number))?;
        let found = &status.details["pullRequest"];
        // A closed one is history, unless the branch is still at the commit that it ended on.
        let is_current = found["state"] == "open"
            || found["headSha"] == json!(app.session.repo()?.head()?.commit);
        if self.number.is_none() && (found.is_null() || !is_current) {
            status = read("pull_request_status", &self.open(app)?.into())?;
        } else if self.title.is_some() || self.body.is_some() || self.base.is_some() || self.draft {
            status
                .warnings
                .push("the pull request exists already, and is left as it is".to_owned());
        }

        let number = status.details["pullRequest"]["number"].clone();
        for (key, tool) in [("checks", "pull_request_checks"), ("review", "pull_request_feedback")]
        {
            match read(tool, &number) {
                Ok(Reply { details, warnings, .. }) => {
                    status.details[key] = details;
                    status.warnings.extend(warnings);
                }
                Err(error) => status.warnings.push(format!("the {key} could not be read: {error}")),
            }
        }
        app.present(&status, || show(&status.details));
        Ok(ExitCode::SUCCESS)
    }

    /// Opens the pull request, and returns its number.
    fn open(self, app: &App) -> Result<u64> {
        let mut request = ProposePullRequest::default();
        request.base = self.base.as_deref().map(str::parse::<BranchName>).transpose()?;
        (request.title, request.body, request.is_draft) = (self.title, self.body, self.draft);
        let opened = app.change(|session| session.run(&request))?.outcome;
        if opened.is_new {
            ui::narrate(format_args!("Opened pull request #{}", opened.pull_request.number));
        }
        Ok(opened.pull_request.number)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn show(details: &Value) {
    let pull = &details["pullRequest"];
    let state = match (pull["merged"] == true, pull["draft"] == true && pull["state"] == "open") {
        (true, _) => "merged",
        (_, true) => "draft",
        _ => detail(&pull["state"]),
    };
    let [head, base] = ["head", "base"].map(|key| paint(NAME, detail(&pull[key])));
    ui::answer(format_args!(
        "#{} {} ({}), {head} into {base}",
        pull["number"],
        safe(detail(&pull["title"])),
        safe(state)
    ));
    ui::answer(safe(detail(&pull["url"])));

    let checks = &details["checks"];
    let verdict = match detail(&checks["verdict"]) {
        "passed" => paint(GOOD, "all passed"),
        "no-checks" => paint(CAUTION, "none reported"),
        "inspect-states" => paint(CAUTION, "not passed"),
        _ => paint(CAUTION, "unknown"),
    };
    ui::answer(format_args!("Checks: {verdict}"));
    for check in items(&checks["runs"]["entries"]).chain(items(&checks["statuses"]["entries"])) {
        let state = check["conclusion"].as_str().unwrap_or(detail(&check["state"]));
        if !matches!(state, "success" | "neutral" | "skipped") {
            ui::answer(format_args!("  {} {}", paint(BAD, state), safe(detail(&check["name"]))));
        }
    }
    if checks["policy"]["mergeable"] == "CONFLICTING" {
        ui::answer(paint(BAD, "It conflicts with its base"));
    }

    let Some(threads) = details["review"]["feedback"]["unresolvedThreads"].as_array() else {
        return;
    };
    ui::answer(format_args!("Unresolved threads: {}", threads.len()));
    for thread in threads {
        let (first, line) =
            (&thread["comments"][0], thread["line"].as_u64().map(|line| format!(":{line}")));
        let opening = text::line(detail(&first["body"]).lines().next().unwrap_or_default(), 100);
        ui::answer(format_args!(
            "  {}{} {}: {opening}",
            paint(NAME, detail(&thread["path"])),
            line.unwrap_or_default(),
            safe(detail(&first["author"]))
        ));
    }
}
