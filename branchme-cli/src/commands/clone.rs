use std::path::Path;

use branchme_core::ops::bare::CloneLayout;
use camino::Utf8PathBuf;

use super::prelude::*;

/// Clone a repository into a bare layout, and print the default branch's worktree
#[derive(Args)]
#[command(after_help = r#"Example:
  cd "$(branchme clone --bare-layout git@github.com:acme/app.git)"
  cd "$(branchme new feat/login)""#)]
pub(crate) struct Arguments {
    /// Keep the repository in .bare, with a worktree for each branch beside it
    #[arg(long, required = true)]
    bare_layout: bool,
    /// Anything that git clone takes
    url: String,
    /// The layout's root [default: the repository's name]
    #[arg(value_name = "DIR")]
    root: Option<Utf8PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, app: &App) -> Outcome {
        let local = app.absolute(&self.url).ok().filter(|path| path.exists());
        let url = local.map(|path| path.resolved()).transpose()?.map_or(self.url, Into::into);
        let root =
            app.absolute(self.root.as_ref().map_or(Path::new(name_in(&url)), AsRef::as_ref))?;
        let cloned = app.change(|session| session.clone_layout(&CloneLayout::new(&url, root)))?;
        let text = format!("Made a bare layout in {}", safe(&cloned.root));
        if app.wants_json {
            let details = json!({ "root": cloned.root, "worktreePath": cloned.worktree });
            ui::answer_ok(
                &json!({ "text": text, "details": details, "warnings": cloned.warnings }),
            );
        } else {
            cloned.warnings.iter().for_each(ui::warn);
            ui::narrate(text);
            ui::answer_raw(cloned.worktree.unwrap_or(cloned.root).into());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn name_in(url: &str) -> &str {
    let url = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    url.rsplit(['/', ':']).next().unwrap_or(url)
}
