use crate::graphite::{Changed, Inspect, Message, Request};
use crate::session::Place;
use crate::tools::prelude::*;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    operation: Operation,
    target: Option<Target>,
    branch: Option<BranchName>,
    name: Option<BranchName>,
    subject: Option<String>,
    body: Option<String>,
    source: Option<BranchName>,
    onto: Option<BranchName>,
    #[serde(skip_serializing)]
    worktree_path: Option<AbsolutePath>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Operation {
    Inspect,
    Checkout,
    Create,
    ModifyCommit,
    ModifyAmend,
    Squash,
    Fold,
    Rename,
    Move,
    Restack,
    Delete,
    Continue,
    Abort,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    Stack,
    StackShort,
    State,
    Parent,
    Children,
    Trunk,
    Info,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(super) enum Details {
    Inspected {
        operation: Operation,
        target: Target,
        output: String,
    },
    Changed {
        operation: Operation,
        status: Status,
        branch: Option<BranchName>,
        head: Option<ObjectId>,
        conflicts: Vec<RepoPath>,
        moved: Vec<Moved>,
        needs_restack: Vec<BranchName>,
        output: String,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Conflict,
    Done,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Moved {
    branch: BranchName,
    before: Option<ObjectId>,
    after: Option<ObjectId>,
}

pub(super) struct GraphiteTool;

impl Tool for GraphiteTool {
    const NAME: &'static str = "graphite";
    const DESCRIPTION: &'static str = "Fields: inspect target; checkout/restack/delete branch; create/rename name; commits subject+body; move source+onto.";
    const NOTE: Option<&'static str> = Some(
        "This repository uses Graphite: change branches and stacks with graphite, not with git or gt in a shell. It neither fetches nor submits.",
    );
    const TOOLSET: Toolset = Toolset::Graphite;
    const EFFECTS: &'static [Effect] = effects![Inspect, Request];
    const REQUIRED_EFFECTS: &'static [Effect] = Inspect::EFFECTS;
    type Arguments = Arguments;
    type Details = Details;

    fn call(&self, call: &Call<'_>, arguments: Arguments) -> Result<Response<Details>> {
        use Operation::*;

        let repo = call.select(arguments.worktree_path.as_ref())?;
        super::require_fields(
            &arguments,
            match arguments.operation {
                Inspect => "target",
                Checkout | Restack | Delete => "branch",
                Create => "name subject body",
                ModifyCommit | Squash => "subject body",
                Rename => "name",
                Move => "source onto",
                ModifyAmend | Fold | Continue | Abort => "",
            },
        )?;
        let message = arguments
            .subject
            .zip(arguments.body)
            .map(|(subject, body)| Message::new(subject, body));
        let request = match (
            arguments.operation,
            arguments.branch.or(arguments.name).or(arguments.source),
            message.transpose()?,
            arguments.onto,
        ) {
            (Checkout, Some(branch), ..) => Request::Checkout { branch },
            (Create, Some(name), Some(message), _) => Request::Create { name, message },
            (ModifyCommit, _, Some(message), _) => Request::ModifyCommit { message },
            (ModifyAmend, ..) => Request::ModifyAmend,
            (Squash, _, Some(message), _) => Request::Squash { message },
            (Fold, ..) => Request::Fold,
            (Rename, Some(name), ..) => Request::Rename { name },
            (Move, Some(source), _, Some(onto)) => Request::Move { source, onto },
            (Restack, Some(branch), ..) => Request::Restack { branch },
            (Delete, Some(branch), ..) => Request::Delete { branch },
            (Continue, ..) => Request::Continue,
            (Abort, ..) => Request::Abort,
            _ => return inspect(call, &repo, arguments.target.unwrap_or(Target::Stack)),
        };
        call.change(&repo, &request, |changed| describe(arguments.operation, changed))
    }
}

fn inspect(call: &Call<'_>, repo: &Place, target: Target) -> Result<Response<Details>> {
    let query = match target {
        Target::Stack => Inspect::Stack,
        Target::StackShort => Inspect::StackShort,
        Target::State => Inspect::State,
        Target::Parent => Inspect::Parent,
        Target::Children => Inspect::Children,
        Target::Trunk => Inspect::Trunk,
        Target::Info => Inspect::Info,
    };
    call.read(repo, &query, |output| {
        let text = if output.is_empty() {
            "None.".to_owned()
        } else {
            text::block(&output, super::TEXT_LIMIT)
        };
        Reply::new(text, Details::Inspected { operation: Operation::Inspect, target, output })
    })
}

fn describe(operation: Operation, changed: Changed) -> Reply<Details> {
    let Changed { head, conflicts, moved, needs_restack, output, .. } = changed;
    let mut lines = vec![match &conflicts {
        Some(paths) => format!(
            "Halted at a conflict in {}. Resolve it, stage the files with git add and call continue, or call abort.",
            shapes::quoted_paths(paths)
        ),
        None => format!("Done. The checkout is on {head}."),
    }];
    lines.extend(moved.iter().take(20).map(|moved| match (moved.before, moved.after) {
        (None, Some(after)) => format!("Made {} at {}.", quoted(&moved.branch), after.short()),
        (Some(before), None) => {
            format!("{} is gone, and was at {}.", quoted(&moved.branch), before.short())
        }
        (_, after) => format!(
            "{} is now at {}.",
            quoted(&moved.branch),
            after.map(ObjectId::short).unwrap_or_default()
        ),
    }));
    let behind = text::enumerate(needs_restack.iter().take(10).map(quoted), needs_restack.len());
    let warning = (!needs_restack.is_empty()).then(|| {
        format!("not restacked, for a conflict or because another worktree has it: {behind}. Call restack for each, from the worktree that has it.")
    });
    let details = Details::Changed {
        operation,
        status: if conflicts.is_some() { Status::Conflict } else { Status::Done },
        branch: head.branch,
        head: head.commit,
        conflicts: shapes::listed(conflicts.iter().flatten()),
        moved: Vec::from_iter(moved.into_iter().map(|it| Moved {
            branch: it.branch,
            before: it.before,
            after: it.after,
        })),
        needs_restack,
        output,
    };
    Reply::new(lines.join("\n"), details).warning(warning)
}
