use branchme_core::Receipt;
use branchme_core::ops::{Footing, SetBase, ShowBase};

use super::prelude::*;

/// Show or change the branch that a branch is synced with and merged into
#[derive(Args)]
#[command(
    after_help = "A base is recorded when a branch is created, and inferred for other branches. A branch whose
base is another task's branch is stacked on it. Setting a base changes no commit.

Examples:
  branchme base
  branchme base backport --set origin/stable"
)]
pub(crate) struct Arguments {
    /// The branch [default: the current one]
    branch: Option<String>,
    /// Its new base: a local branch, or one such as origin/stable
    #[arg(long, value_name = "BASE")]
    set: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let branch = parsed(&self.branch)?;
        let receipt = match parsed(&self.set)? {
            Some(base) => app.run(&SetBase::new(branch, base))?,
            None => Receipt::unchanged(app.session.read(&ShowBase::new(branch))?),
        };
        app.present(&receipt, || show(&receipt.outcome))
    }
}

fn show(Footing { branch, base, is_recorded, fork_point, divergence, long_lived, .. }: &Footing) {
    let name = paint(NAME, branch);
    let (Some(base), Some(by)) = (base, divergence) else {
        let why = long_lived.iter().map(|why| format!(": it {}", safe(why)));
        return ui::narrate(format_args!("{name} has no base{}", String::from_iter(why)));
    };
    let how = if *is_recorded { "recorded" } else { "inferred" };
    let fork =
        fork_point.map(|commit| format!(", forked at {}", commit.short())).unwrap_or_default();
    ui::narrate(format_args!(
        "{name} is {} ahead of and {} behind {} ({how}{fork})",
        by.ahead,
        by.behind,
        paint(NAME, &base.name)
    ));
    ui::answer_raw(base.local.as_ref().map_or(&base.name, |local| &local.name).to_string());
}
