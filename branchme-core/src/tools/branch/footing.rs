//! A branch's base, as `branchme base` reports it. No tool has this reply.

use crate::ops::Footing;
use crate::tools::prelude::*;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::tools) struct Details {
    branch: BranchName,
    base: Option<BranchName>,
    base_ref: Option<BranchName>,
    recorded: bool,
    guessed: bool,
    fork_point: Option<ObjectId>,
    ahead: Option<usize>,
    behind: Option<usize>,
    long_lived: bool,
}

pub(in crate::tools) fn reply(footing: &Footing) -> Reply<Details> {
    let Footing { branch, base, divergence, .. } = footing;
    let text = match base {
        Some(base) => format!("The base of {} is {}.", quoted(branch), quoted(&base.branch)),
        None => format!("{} has no base.", quoted(branch)),
    };
    let details = Details {
        branch: branch.clone(),
        base: base.as_ref().map(|base| base.branch.clone()),
        base_ref: base.as_ref().map(|base| base.name.clone()),
        recorded: footing.is_recorded,
        guessed: base.as_ref().is_some_and(|base| base.is_guess),
        fork_point: footing.fork_point,
        ahead: divergence.map(|by| by.ahead),
        behind: divergence.map(|by| by.behind),
        long_lived: footing.long_lived.is_some(),
    };
    Reply::new(text, details)
        .warning(base.iter().filter(|it| it.is_guess).filter_map(|it| it.warning()))
}
