//! Long output, through the pager that Git would use.

use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use anstream::{AutoStream, ColorChoice};
use branchme_core::Repo;
use branchme_core::repo::Config;

use crate::{signals, ui};

/// Shows `text`, whose colours reach only a terminal. The pager is that of `git diff`.
pub(crate) fn show(repo: &Repo, text: &str) {
    let start = |pager| {
        let mut shell = Command::new("sh");
        // These are Git's defaults: keep the colours, and don't page what fits on the screen.
        for (name, value) in [("LESS", "FRX"), ("LV", "-c")] {
            shell.env(name, repo.environment().get(name).unwrap_or(value));
        }
        shell.args(["-c", pager]).stdin(Stdio::piped()).spawn().ok()
    };
    let Some(mut child) = pager(repo).filter(|_| io::stdout().is_terminal()).and_then(start) else {
        return ui::answer(text);
    };
    // Ctrl-C is the pager's to handle, and must not leave it behind on the terminal.
    signals::begin_change();
    let is_plain = AutoStream::choice(&io::stdout()) == ColorChoice::Never;
    let shown =
        if is_plain { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
    // The user may quit before the end.
    let _ = child.stdin.take().map(|mut input| writeln!(input, "{shown}"));
    const NOT_FOUND: i32 = 127;
    if child.wait().is_ok_and(|status| status.code() == Some(NOT_FOUND)) {
        ui::answer(text);
    }
}

fn pager(repo: &Repo) -> Option<&str> {
    let (config, variable) = (repo.config(), |name| repo.environment().get(name));
    let own = match config.get("pager.diff").map(|value| (value, Config::parse_bool(value))) {
        Some((_, Some(false))) => return None,
        Some((command, None)) => Some(command),
        _ => None,
    };
    let choices =
        [variable("GIT_PAGER"), own, config.get("core.pager"), variable("PAGER"), Some("less")];
    choices.into_iter().flatten().next().filter(|pager| !matches!(*pager, "" | "cat"))
}
