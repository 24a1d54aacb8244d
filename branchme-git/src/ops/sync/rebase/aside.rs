use std::collections::BTreeSet;

use crate::repo::TreeChange;
use crate::{Repo, RepoPath, Result};

/// The files that a conflict between a file and a folder could write over: Git moves the file
/// aside to `path~HEAD` or `path~1a2b3c4 (subject)`.
pub(crate) fn names_for_moving_aside(
    repo: &Repo,
    incoming: &[TreeChange],
) -> Result<Vec<TreeChange>> {
    let root = repo.root()?;
    let paths: BTreeSet<_> = incoming
        .iter()
        .flat_map(|change| change.path.folders().chain([change.path.clone()]))
        .map(|path| path.under(root))
        .collect();
    let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
    let is_label = |label: &str| {
        let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_hexdigit());
        label.starts_with("HEAD") || label.split_once(" (").is_some_and(|(id, _)| is_id(id))
    };
    let is_aside = |file: &std::path::PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.match_indices('~').any(|(at, _)| {
            is_label(&name[at + 1..]) && paths.contains(&file.with_file_name(&name[..at]))
        })
    };
    let files = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let aside = files.map(|file| file.path()).filter(is_aside);
    Ok(aside
        .filter_map(|file| RepoPath::below(root, &file))
        .map(|path| TreeChange::write(path, repo))
        .collect())
}
