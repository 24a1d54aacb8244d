//! The private parsers of Git's output and of our own files, for the fuzzer in `fuzz/`.

use crate::ops::LogEntry;
use crate::repo::{self, Config};
use crate::{Repo, text};

/// Hands `output` to each.
pub fn git_output(repo: &Repo, output: &[u8]) {
    let _ = repo::parse_status(output).map(|status| (status.counts(), status.conflicts()));
    let _ = repo::parse_changes(output);
    let _ = repo::parse_index(output);
    let _ = repo::read_answer(output);
    let _ = LogEntry::parse(output, repo);
    let _ = crate::Settings::read(&Config::from_git(output));
    let line = text::line(&String::from_utf8_lossy(output), 100);
    assert!(line.chars().count() <= 100 && !line.contains(text::is_invisible));
}

/// Reads `log` as a worktree's checkpoints. Each step back must lead to the checkpoint before.
pub fn checkpoints(log: &[u8]) {
    let Ok(history) = crate::checkpoint::History::of(log, "log".as_ref()) else { return };
    let _ = history.walk_back(|record, snapshot, _| {
        let is_only = history.records.iter().filter(|it| it.id == record.id).count() == 1;
        assert!(!is_only || history.find(&record.id).as_ref() == Some(snapshot));
        Ok(std::ops::ControlFlow::<()>::Continue(()))
    });
}
