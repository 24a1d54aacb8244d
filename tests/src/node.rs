use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The locked Node with an empty environment, about to run `script`, a path below `tests/`.
///
/// A test that calls this must be ignored unless `cfg(has_npm_packages)`.
pub fn node(script: &str) -> Command {
    let mut command = Command::new(npm_packages().join(".bin/node"));
    command.env_clear().arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(script));
    command
}

/// The `node_modules` that `scripts/test` installs.
pub fn npm_packages() -> PathBuf {
    env::var_os("BRANCHME_TEST_NPM").expect("scripts/test sets BRANCHME_TEST_NPM").into()
}
