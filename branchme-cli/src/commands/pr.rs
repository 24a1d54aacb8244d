use branchme_core::github::{Checks, ChecksState, FeedbackReport, PullRequest, WaitForChecks};
use branchme_core::ops::{PullRequestReport, ShowPullRequest};

use super::prelude::*;

/// Show this branch's pull request with its checks and unresolved threads, or open one
#[derive(Args)]
#[command(
    after_help = r#"Push first. The title and body of a new one are drafted from the commits.

Examples:
  branchme pr
  branchme pr --draft --title "Keep the session after a reload"
  branchme pr 12
  branchme pr --wait && echo green"#
)]
pub(crate) struct Arguments {
    /// Show this pull request instead
    #[arg(conflicts_with_all = ["base", "title", "body", "draft"])]
    number: Option<std::num::NonZeroU32>,
    /// The branch to merge into [default: the branch's base]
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
    /// Wait until a check fails or all are settled, and exit with 1 unless they have passed
    #[arg(long)]
    wait: bool,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let mut request = ShowPullRequest::default();
        (request.number, request.proposal.base) =
            (self.number.map(|it| it.get().into()), parsed(&self.base)?);
        let proposal = &mut request.proposal;
        (proposal.title, proposal.body, proposal.is_draft) = (self.title, self.body, self.draft);
        request.wait = if self.wait { WaitForChecks::LONGEST } else { request.wait };
        let receipt = app.run(&request)?;
        let PullRequestReport { pull_request, is_new, checks, feedback, .. } = &receipt.outcome;
        if *is_new {
            ui::narrate(format_args!("Opened pull request #{}", pull_request.number));
        }
        let has_passed = checks.as_ref().is_ok_and(|it| it.assessment.state == ChecksState::Passed);
        let code = app.present(&receipt, || {
            show(pull_request);
            show_checks(checks.as_ref().ok());
            feedback.iter().flatten().for_each(show_threads);
        })?;
        Ok(if self.wait && !has_passed { ExitCode::FAILURE } else { code })
    }
}

fn show(pull: &PullRequest) {
    let state = match (pull.is_merged(), pull.draft && pull.is_open()) {
        (true, _) => "merged",
        (_, true) => "draft",
        _ => &pull.state,
    };
    let [head, base] = [&pull.head, &pull.base].map(|side| paint(NAME, &side.branch));
    let (number, title, state) = (pull.number, safe(&pull.title), safe(state));
    ui::answer(format_args!("#{number} {title} ({state}), {head} into {base}"));
    ui::answer(safe(&pull.html_url));
}

fn show_checks(checks: Option<&Checks>) {
    let state = match checks.map(|checks| checks.assessment.state) {
        Some(ChecksState::Passed) => paint(GOOD, "all passed"),
        Some(ChecksState::Failed) => paint(BAD, "failed"),
        Some(ChecksState::Pending) => paint(CAUTION, "not passed yet"),
        Some(ChecksState::NoChecks) => paint(CAUTION, "none reported"),
        _ => paint(CAUTION, "unknown"),
    };
    ui::answer(format_args!("Checks: {state}"));
    let blockers = checks.map(|checks| &checks.assessment.blockers[..]).unwrap_or_default();
    if !blockers.is_empty() {
        ui::answer("It can't be merged yet:");
    }
    blockers.iter().for_each(|blocker| ui::answer(format_args!("  {}", safe(blocker))));
}

fn show_threads(report: &FeedbackReport) {
    ui::answer(format_args!("Unresolved threads: {}", report.open_threads().count()));
    for thread in report.open_threads() {
        let line =
            thread.line.or(thread.original_line).map(|line| format!(":{line}")).unwrap_or_default();
        let first = thread.comments().next().map(|first| (first.author(), first.body.as_str()));
        let (author, body) = first.unwrap_or_default();
        // The whole body is redacted first, since a secret may span lines.
        let body = text::block(body, usize::MAX);
        let opening = text::line(body.lines().next().unwrap_or_default(), 100);
        ui::answer(format_args!(
            "  {}{line} {}: {opening}",
            paint(NAME, &thread.path),
            safe(author)
        ));
    }
}
