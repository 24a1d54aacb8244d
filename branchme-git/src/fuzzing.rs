//! The private parsers of Git's output, for the fuzzer in `fuzz/`.

use crate::ops::LogEntry;
use crate::repo::{self, Config};
use crate::{Repo, text};

/// Hands `output` to each.
pub fn git_output(repo: &Repo, output: &[u8]) {
    let _ = repo::parse_status(output).map(|status| (status.counts(), status.conflicts()));
    let _ = repo::parse_changes(output);
    let _ = repo::parse_index(output);
    let _ = LogEntry::parse(output, repo);
    let _ = crate::Settings::read(&Config::from_git(output));
    let line = text::line(&String::from_utf8_lossy(output), 100);
    assert!(line.chars().count() <= 100 && !line.contains(text::is_invisible));
}
