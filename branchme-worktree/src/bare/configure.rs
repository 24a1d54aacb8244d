use branchme_git::journal::Change;
use branchme_git::{
    Code, Error, IoContext, Lock, Operation, Plan, Repo, Result, Toolset, Transaction, verify_that,
};
use serde_json::json;

use crate::layout::{Layout, LayoutSettings, SECTION, as_config};

/// Saves a layout's settings in `.bare/config`, and makes the shared env folder.
///
/// No tool offers this. The `postCreate` commands run without approval, so only a person may set
/// them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConfigureLayout {
    /// All the settings.
    pub settings: LayoutSettings,
}

impl ConfigureLayout {
    /// Saves `settings`.
    pub fn new(settings: LayoutSettings) -> Self {
        Self { settings }
    }
}

impl Operation for ConfigureLayout {
    const NAME: &'static str = "configure_layout";
    const TOOLSET: Toolset = Toolset::Bare;
    type Work = (Layout, Vec<(String, String)>);
    type Outcome = ();

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::Repository])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Self::Work>> {
        let settings = json!(self.settings);
        let members = settings.as_object().into_iter().flatten();
        let mut values: Vec<_> =
            members.filter_map(|(key, value)| as_config(key, value)).flatten().collect();
        let mut layout = Layout { mistakes: Vec::new(), ..Layout::require(repo)? };
        layout.apply("not saved", &values);
        if !layout.mistakes.is_empty() {
            return Err(Error::new(Code::InvalidSetting, layout.mistakes.join("; "))
                .with_hint("Correct the value and save again."));
        }
        let mut foreign = repo.own_config()?.section(SECTION);
        foreign.retain(|(key, _)| values.iter().all(|(ours, _)| ours != key));
        values.extend(foreign);
        let change = Change::config(repo, SECTION.to_owned(), values.clone())?;
        Ok(Plan::new("save the bare layout's settings", (layout, values)).touching([change]))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (layout, values): &mut Self::Work) -> Result<()> {
        if let Some(folder) = layout.shared_env().folder() {
            std::fs::create_dir_all(folder).doing("make", folder)?;
        }
        tx.set_config(SECTION, values)
    }

    fn verify(&self, repo: &Repo, (_, values): &Self::Work) -> Result<()> {
        verify_that(repo.own_config()?.section(SECTION) == *values, "the settings are saved")
    }
}
