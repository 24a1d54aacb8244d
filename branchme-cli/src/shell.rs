//! Commands for the user to paste. We never run them.

use std::ffi::OsStr;
use std::fmt;

use branchme_core::text::shell_word;

use crate::ui;

/// Displays as one line for a POSIX shell.
pub(crate) struct CommandLine(Vec<String>);

impl CommandLine {
    pub(crate) fn new(program: &str) -> Self {
        Self(Vec::new()).args([program])
    }

    /// A line that is quoted already.
    pub(crate) fn whole(line: &str) -> Self {
        Self(vec![ui::safe(line)])
    }

    /// The command that started this process, with more `flags`.
    pub(crate) fn again(flags: &[&str]) -> Self {
        let typed: Vec<_> = std::env::args_os().skip(1).collect();
        let (options, rest) =
            typed.split_at(typed.iter().position(|word| word == "--").unwrap_or(typed.len()));
        Self::new("branchme").args(options).args(flags).args(rest)
    }

    pub(crate) fn args(mut self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.extend(words.into_iter().map(|word| shell_word(&ui::safe(word.as_ref().display()))));
        self
    }

    /// Adds `-C directory`, which `git` and `branchme` both take.
    pub(crate) fn within(self, directory: Option<impl AsRef<OsStr>>) -> Self {
        directory.iter().fold(self, |line, directory| line.args(["-C"]).args([directory]))
    }

    /// Adds a command to run if this one succeeds.
    pub(crate) fn and(self, next: Self) -> Self {
        Self([self.0, vec!["&&".to_owned()], next.0].concat())
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_a_shell_would_read_are_quoted() {
        let line = CommandLine::new("git").args(["fix/a-1", "", "a b", "$(x)", "it's", "~"]);
        assert_eq!(line.to_string(), r"git fix/a-1 '' 'a b' '$(x)' 'it'\''s' '~'");
    }
}
