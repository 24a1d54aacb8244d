//! Takes back a change of configuration, where later calls have written the same section.
//!
//! Creating a branch records its base, a sync updates that, and a push adds an upstream. None of
//! them may keep another from being undone.

use branchme_git::journal::{Change, Span};

type Values = Vec<(String, String)>;

fn split(values: &Values) -> (Values, Values) {
    values.iter().cloned().partition(|(name, _)| name.starts_with("branchme"))
}

/// Whether `change` is one of configuration that leaves Git's own keys as they are.
pub(super) fn only_sets_base(change: &Change) -> bool {
    matches!(change, Change::Config { span, .. } if split(&span.before).1 == split(&span.after).1)
}

/// What a section that is `now` so should hold once the change `left` is undone, or `None` if
/// someone has changed the same keys of Git's since.
pub(super) fn goal(left: &Span<Values>, now: &Values, deletes_branch: bool) -> Option<Values> {
    let [(ours_before, before), (ours_after, after), (ours, gits)] =
        [&left.before, &left.after, now].map(split);
    if before != after && gits != after {
        return None;
    }
    if *now == left.after || deletes_branch {
        return Some(left.before.clone());
    }
    let gits = if before == after { gits } else { before };
    Some([if ours == ours_after { ours_before } else { ours }, gits].concat())
}
