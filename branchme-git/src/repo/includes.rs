//! Which includes gix is known to follow exactly as Git does. With any other, Git answers.

use std::path::{Component, Path, PathBuf};

use super::Config;
use crate::Environment;

pub(super) fn are_exact(config: &Config, gix: &gix::Repository, environment: &Environment) -> bool {
    config.entries().all(|(key, path)| {
        let condition = key.strip_prefix("includeif.").and_then(|key| key.strip_suffix(".path"));
        // `%(prefix)` and `:(optional)` are for Git to expand.
        (condition.is_none() && key != "include.path" || !path.starts_with(['%', ':']))
            && condition.is_none_or(|condition| is_plain_folder(condition, gix, environment))
    })
}

/// Whether `condition` only asks if the repository is below some folder, as `gitdir:~/work/` does.
/// Links, globs and a folder inside the Git directory are where the two could differ.
fn is_plain_folder(condition: &str, gix: &gix::Repository, environment: &Environment) -> bool {
    let pattern = condition.strip_prefix("gitdir:");
    let pattern = pattern.filter(|it| it.ends_with('/') && !it.contains(['*', '?', '[', '\\']));
    let folder = pattern.and_then(|pattern| match pattern.strip_prefix("~/") {
        Some(below_home) => Some(environment.home()?.join(below_home)),
        None => pattern.starts_with('/').then(|| PathBuf::from(pattern)),
    });
    let is_real = |path: &Path| {
        !path.components().any(|part| part == Component::ParentDir)
            && path.ancestors().find_map(|it| Some(dunce::canonicalize(it).ok()? == it))
                == Some(true)
    };
    let common_dir = dunce::canonicalize(gix.common_dir()).ok();
    folder.zip(common_dir).is_some_and(|(folder, common_dir)| {
        is_real(&folder) && is_real(gix.git_dir()) && !folder.starts_with(common_dir)
    })
}
