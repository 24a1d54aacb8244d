//! The user's hooks.

use camino::Utf8PathBuf;

use super::Repo;

impl Repo {
    /// Whether Git may run the hook called `name` here, or with `None` any hook.
    pub fn may_run_hook(&self, name: Option<&str>) -> bool {
        let is_it = |file: &str| name.map_or(!file.contains('.'), |name| file == name);
        let is_installed = |folder: Utf8PathBuf| {
            folder.read_dir_utf8().into_iter().flatten().flatten().any(|it| is_it(it.file_name()))
        };
        self.config.has_key_under("hook.") || self.hooks_folder().is_none_or(is_installed)
    }

    /// Where the hooks are. `None` for a setting that only Git can expand.
    pub fn hooks_folder(&self) -> Option<Utf8PathBuf> {
        match self.config.get("core.hooksPath") {
            Some(folder) if folder.starts_with(['~', '%']) => None,
            Some(folder) => Some(self.location().join(folder)),
            None => Some(self.common_dir.join("hooks")),
        }
    }
}
