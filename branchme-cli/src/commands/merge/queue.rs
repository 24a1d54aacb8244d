//! `merge` through the queue.

use branchme_core::BranchName;
use branchme_core::ops::{
    Fate, FindWorktree, FinishedBranches, IntegrateBranches, IntegratedBranch, IntegratedBranches,
    Lineup,
};

use super::Arguments;
use crate::commands::prelude::*;
use crate::commands::shell_init;
use crate::table::{self, Column};

pub(super) fn run(arguments: &Arguments, app: &App) -> Outcome {
    if arguments.keep_conflicts {
        return Err(Error::invalid("--keep-conflicts takes one branch").into());
    }
    let repo = app.session.repo()?;
    let own = repo.head()?.require_branch().cloned();
    let mut request =
        IntegrateBranches::new(Result::from_iter(arguments.branch.iter().map(|it| it.parse()))?);
    (request.target, request.check) = (parsed(&arguments.into)?, arguments.check.clone());
    (request.squash, request.remove) = (arguments.squash, arguments.remove);
    if arguments.all {
        let mut query = FinishedBranches::default();
        query.target = request.target;
        let Lineup { target, ready, waiting, .. } = app.session.read(&query)?;
        for (branch, reason) in &waiting {
            ui::narrate(format_args!("Leaving out {}: {}", paint(NAME, branch), safe(reason)));
        }
        (request.sources, request.target) = (ready, Some(target));
        if !agrees(arguments, app, &request)? {
            return Ok(ExitCode::FAILURE);
        }
    } else if request.sources.is_empty() {
        request.sources.push(own.clone()?);
    }

    // No call may come from a worktree that it removes.
    let is_leaving = request.remove && own.is_ok_and(|own| request.sources.contains(&own));
    let way_out = is_leaving.then(|| app.session.way_out()).transpose()?;
    let session =
        way_out.clone().map_or_else(|| app.session.clone(), |it| app.session.moved_to(it));
    let receipt = app.change(|_| session.run(&request)).map_err(|error| {
        let purpose = "merge them in separate runs, or pass --into; to see their bases";
        let remedy = error
            .facts()
            .contains_key("target")
            .then(|| Remedy::new(purpose, app.branchme(["list"])));
        Failure::new(error, remedy)
    })?;
    let code =
        app.show(session.report(&request, &receipt), || show(arguments, app, &receipt.outcome));
    if let Some(way_out) = way_out {
        shell_init::leave_if_gone(repo.location().as_std_path(), way_out.as_str());
    }
    code
}

/// Shows the plan, and asks where there is a terminal.
fn agrees(arguments: &Arguments, app: &App, request: &IntegrateBranches) -> Result<bool, Failure> {
    if request.sources.is_empty() {
        let nothing = Error::new(Code::NothingToCommit, "no branch is ready to be merged")
            .with_hint("See where they stand with worktree_overview.");
        return Err(Failure::new(
            nothing,
            Some(Remedy::new("to see where they stand", app.branchme(["list"]))),
        ));
    }
    ui::narrate(format_args!("About to {}", safe(app.session.preview(request)?.summary)));
    Ok(arguments.yes || ui::ask("Go ahead?") != Some(false))
}

fn show(arguments: &Arguments, app: &App, run: &IntegratedBranches) {
    let IntegratedBranches { target, branches, .. } = run;
    let target = paint(NAME, target);
    if let Some(output) = &run.target_failure {
        ui::error(format_args!(
            "{target} fails the check by itself, so nothing was merged: {output}"
        ));
        return ui::advise(
            "No branch is to blame. Mend it or the check first. A branch that makes it pass can be merged alone.",
        );
    }
    for IntegratedBranch { branch, fate, .. } in branches {
        if let Fate::CheckFailed(output) = fate {
            ui::narrate(format_args!("\nWith {}, {output}\n", paint(NAME, branch)));
        }
    }
    table::show([
        Column::new("BRANCH", 0, branches.iter().map(|it| (NAME, it.branch.to_string()))),
        Column::new(
            "RESULT",
            0,
            branches.iter().map(|it| match it.fate {
                Fate::Conflict(_) => (BAD, "conflict".to_owned()),
                Fate::CheckFailed(_) => (BAD, "check failed".to_owned()),
                Fate::Skipped(_) => (CAUTION, "skipped".to_owned()),
                _ => (GOOD, "merged".to_owned()),
            }),
        ),
        Column::new("", 0, branches.iter().map(|it| (ui::PLAIN, remark(it)))),
    ]);
    let landed = branches.iter().filter(|it| it.fate.is_merged()).count();
    let checks = if run.checks == 0 {
        String::new()
    } else {
        format!(", after {}", text::count(run.checks, "check"))
    };
    ui::narrate(format_args!("{landed} of {} landed on {target}{checks}", branches.len()));
    let left =
        branches.iter().filter(|it| matches!(it.fate, Fate::Conflict(_) | Fate::CheckFailed(_)));
    Remedy::show_all(left.map(|it| way_to_mend(arguments, app, &it.branch)).collect());
}

fn remark(it: &IntegratedBranch) -> String {
    match (&it.fate, it.reason_to_stay()) {
        (Fate::Conflict(paths), _) => text::enumerate(paths.iter().take(3), paths.len()),
        (Fate::Skipped(reason), _) => reason.clone(),
        (_, Some(reason)) => format!("kept: {reason}"),
        _ if it.removal.is_some() => "removed".to_owned(),
        (Fate::AlreadyMerged, _) => "earlier".to_owned(),
        _ => String::new(),
    }
}

/// The failure shows in the branch's own worktree only once that has the target.
pub(super) fn way_to_mend(arguments: &Arguments, app: &App, branch: &BranchName) -> Remedy {
    match app.session.read(&FindWorktree::new(branch.clone())) {
        Ok(holder) => Remedy::new(
            "to meet the conflict or the failing check in its own worktree, with all that has landed",
            CommandLine::new("branchme")
                .within(Some(holder.path))
                .args(["sync"].into_iter().chain(arguments.into.as_deref()))
                .args(["--keep-conflicts"]),
        ),
        Err(_) => {
            Remedy::new("to mend a branch that was left", app.branchme(["new", branch.as_str()]))
        }
    }
}
