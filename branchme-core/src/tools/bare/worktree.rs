use crate::Code;
use crate::ops::bare::{
    CreateInLayout, Diagnose, Entered, Findings, LayoutState, LayoutWorktree, Probe, ReadLayout,
    RemoveFromLayout, Repair, UseWorktree,
};
use crate::session::Place;
use crate::tools::prelude::*;

const PAGE: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    action: Action,
    /// For create, use, remove
    branch: Option<String>,
    from: Option<String>,
    /// Take uncommitted changes along
    #[serde(default, rename = "move")]
    move_changes: bool,
    /// Drops changes and the branch
    #[serde(default)]
    force: bool,
    delete_branch: Option<bool>,
    fix: Option<bool>,
    after: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    Use,
    List,
    Status,
    Link,
    Remove,
    Doctor,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Details {
    Create(Arrival),
    Use(Arrival),
    Link(Arrival),
    List { root: String, worktrees: Vec<LayoutWorktree>, next: Option<String> },
    Status { root: String, active: Option<LayoutWorktree> },
    Remove { removed: Removed, branch_deleted: bool, kept: Option<shapes::Kept> },
    Doctor(Findings),
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arrival {
    worktree: LayoutWorktree,
    /// The files whose uncommitted changes came along.
    moved: Vec<RepoPath>,
    #[serde(flatten)]
    provisioned: ops::Provisioned,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Removed {
    path: String,
    branch: Option<BranchName>,
}

pub(super) struct WorktreeTool;

impl Tool for WorktreeTool {
    const NAME: &'static str = "worktree";
    const DESCRIPTION: &'static str = "Worktrees of this bare layout, one per branch. Protected ones are read-only: create or use another before changing files.";
    const TOOLSET: Toolset = Toolset::Bare;
    const EFFECTS: &'static [Effect] = effects![ReadLayout, RemoveFromLayout, ops::FetchBranch];
    const REQUIRED_EFFECTS: &'static [Effect] = ReadLayout::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        let repo = call.session().layout_place()?;
        match arguments.action {
            Action::Create => {
                let mut request = CreateInLayout::new(arguments.branch()?.parse()?);
                let from = arguments.from.as_deref().filter(|from| !from.is_empty());
                request.from = from.map(str::parse).transpose()?;
                request.move_changes = arguments.move_changes;
                call.change(&repo, &request, |done| entered(&done).map(Details::Create))
            }
            Action::Use => {
                let mut request = UseWorktree::new(arguments.branch()?);
                request.move_changes = arguments.move_changes;
                call.change(&repo, &request, |done| entered(&done).map(Details::Use))
            }
            Action::Link => {
                let root = repo.root().map_err(|_| {
                    Error::new(Code::NoWorkingTree, "no worktree is active")
                        .with_hint("Pick one with the action use, or link them all with doctor.")
                })?;
                let mut request = UseWorktree::new(root.as_str());
                request.must_link = true;
                call.change(&repo, &request, |done| entered(&done).map(Details::Link))
            }
            Action::List => arguments.list(call.answer(&repo, &ReadLayout::default())?),
            Action::Status => call.read(&repo, &ReadLayout::new(Probe::Active), status),
            Action::Remove => arguments.remove(call, &repo),
            Action::Doctor if arguments.fix == Some(false) => {
                call.read(&repo, &Diagnose::default(), doctor)
            }
            Action::Doctor => call.change(&repo, &Repair::default(), doctor),
        }
    }
}

impl Describe for CreateInLayout {
    fn describe(&self, _: &Repo, created: &Self::Outcome) -> Reply {
        entered(created).map(Details::Create).into_json()
    }
}

impl Arguments {
    fn branch(&self) -> Result<&str> {
        let branch = self.branch.as_deref().map(str::trim).filter(|branch| !branch.is_empty());
        branch.ok_or_else(|| {
            Error::invalid(format_args!("the action {} needs branch", json!(self.action)))
        })
    }

    fn list(&self, state: LayoutState) -> Result<Response<Details>> {
        let (page, next) =
            shapes::page_after(&state.worktrees, self.after.as_deref(), PAGE, |worktree| {
                &worktree.name
            })?;
        let more = next.map(|next| format!("More follow: call again with after {}.", quoted(next)));
        let none = page.is_empty().then(|| "There is no worktree.".to_owned());
        let text = Vec::from_iter(page.iter().map(line).chain(more).chain(none)).join("\n");
        let details = Details::List {
            root: state.root.to_string(),
            worktrees: page.to_vec(),
            next: next.map(str::to_owned),
        };
        Ok(Reply::new(text, details).warning(state.warnings).into())
    }

    fn remove(&self, call: &Call<'_>, repo: &Place) -> Result<Response<Details>> {
        let mut request = RemoveFromLayout::new(self.branch()?);
        (request.force, request.delete_branch) =
            (self.force, self.delete_branch.unwrap_or(self.force));
        call.change(repo, &request, |gone| {
            let (worktree, mut text) = (&gone.removed.worktree, shapes::removal(&gone.removed));
            if let Some(branch) = &worktree.head.branch {
                let fate = if gone.is_branch_deleted { "is deleted" } else { "remains" };
                text += &format!("\nBranch {} {fate}.", quoted(branch));
            }
            let removed =
                Removed { path: worktree.path.to_string(), branch: worktree.head.branch.clone() };
            let kept = shapes::kept_object(&gone.removed.kept);
            Reply::new(
                text,
                Details::Remove { removed, branch_deleted: gone.is_branch_deleted, kept },
            )
        })
    }
}

fn line(worktree: &LayoutWorktree) -> String {
    let marks = [
        (worktree.active, "active"),
        (worktree.protected, "protected"),
        (worktree.branch.is_none(), "detached"),
        (worktree.missing, "missing"),
    ];
    let marks = Vec::from_iter(marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark));
    let branch = worktree.branch.as_ref().map_or("(detached)", BranchName::as_str);
    let [branch, path] =
        [branch, worktree.path.as_str()].map(|cell| text::line(cell, text::PATH_LIMIT));
    format!("{branch}\t{path}\t{}", marks.join(", ")).trim_end().to_owned()
}

fn summary(worktree: &LayoutWorktree) -> String {
    let head = worktree
        .branch
        .as_ref()
        .map_or("no branch".to_owned(), |branch| format!("branch {}", quoted(branch)));
    let protection = if worktree.protected { "protected and read-only" } else { "writable" };
    format!("Worktree {} is on {head}, and is {protection}.", shapes::quoted_path(&worktree.path))
}

fn entered(entered: &Entered) -> Reply<Arrival> {
    let Entered { worktree, provisioned, moved, .. } = entered;
    let counts = [
        ("Linked", provisioned.links.linked.len()),
        ("Copied", provisioned.copied),
        ("Moved the changes of", moved.len()),
    ];
    let done = counts.iter().filter(|(_, count)| *count > 0);
    let text = done.fold(summary(worktree), |text, (verb, count)| {
        format!("{text} {verb} {}.", text::count(*count, "file"))
    });
    let details = Arrival {
        worktree: worktree.clone(),
        moved: shapes::listed(moved),
        provisioned: provisioned.clone(),
    };
    Reply::new(text, details)
}

fn status(state: LayoutState) -> Reply<Details> {
    let active = state.worktrees.iter().find(|worktree| worktree.active);
    let mut text =
        active.map_or("No worktree is active, and the root is read-only.".to_owned(), summary);
    if let Some(live) = active.and_then(|active| active.live) {
        text += if live.dirty { " It has uncommitted changes." } else { " It is clean." };
        if live.missing_links > 0 {
            text += &format!(
                " It lacks {}: call the action link.",
                text::count(live.missing_links, "link")
            );
        }
    }
    Reply::new(text, Details::Status { root: state.root.to_string(), active: active.cloned() })
        .warning(state.warnings)
}

fn doctor(findings: Findings) -> Reply<Details> {
    let lines = findings.lines();
    let text = if lines.is_empty() { "Nothing is amiss.".to_owned() } else { lines.join("\n") };
    Reply::new(text::bound(text, text::SUMMARY_LIMIT), Details::Doctor(findings))
}
