//! Pi's agent directory, beside which the managed root lies and in which global settings are kept.

use branchme_git::{AbsolutePath, Code, Environment, Error, Result, text};
use camino::Utf8PathBuf;

pub(crate) const VARIABLE: &str = "PI_CODING_AGENT_DIR";

pub(crate) fn find(environment: &Environment) -> Result<Utf8PathBuf> {
    let named = environment.get(VARIABLE).unwrap_or("~/.pi/agent");
    let found = AbsolutePath::new(expand_home(named, environment)).map_err(|_| {
        let message = format_args!("Pi's agent directory {} is not absolute", text::quoted(named));
        Error::new(Code::InvalidSetting, message)
            .with_hint(format_args!("Ask the user to set {VARIABLE} to an absolute path."))
    })?;
    Ok(found.to_path_buf())
}

pub(crate) fn expand_home(path: &str, environment: &Environment) -> std::path::PathBuf {
    match (std::path::Path::new(path).strip_prefix("~"), environment.home()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
