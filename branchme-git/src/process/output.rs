//! What a program said, and the error that amounts to.

use crate::{Code, Error, Result};

/// The characters of each stream that an error quotes.
const LAST_WORDS: usize = 1500;

/// What Git says when it can't sign, the cause in our words, and the next step.
const SIGNING_FAILURES: &[(&str, &str, &str)] = &[
    (
        "incorrect passphrase supplied",
        "the SSH signing key needs its passphrase",
        "Ask the user to load the key with ssh-add, or to run branchme in a terminal.",
    ),
    (
        "gpg failed to sign the data",
        "the GPG signing key is missing or needs its passphrase",
        "Ask the user to unlock the key in gpg-agent, or to run branchme in a terminal.",
    ),
];

/// How a program ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    /// What it wrote to standard output.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error.
    pub stderr: Vec<u8>,
    pub(super) label: String,
}

impl Output {
    /// Whether the exit code is 0.
    pub fn is_success(&self) -> bool {
        self.code == Some(0)
    }

    /// Itself if the exit code is 0, else [`Self::failure`].
    pub fn success(self) -> Result<Self> {
        if self.is_success() { Ok(self) } else { Err(self.failure()) }
    }

    /// Exit code 0 as yes and 1 as no.
    pub fn answer(&self) -> Result<bool> {
        match self.code {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(self.failure()),
        }
    }

    /// All that the program said, standard error first, with its secrets redacted.
    pub fn said(&self) -> String {
        let streams = [&self.stderr, &self.stdout].map(|bytes| String::from_utf8_lossy(bytes));
        let lines = streams.iter().flat_map(|text| text.split(['\n', '\r']));
        let lines: Vec<_> = lines.map(str::trim_end).filter(|line| !line.is_empty()).collect();
        crate::text::redact(&lines.join("\n")).into_owned()
    }

    /// How a program other than Git failed: its exit code, and the end of each stream, redacted.
    pub fn last_words(&self) -> String {
        let ending = self.code.map_or("was killed".into(), |code| format!("exited with {code}"));
        format!("{} {ending}\n{}", self.label, self.end()).trim_end().to_owned()
    }

    /// The end of each stream, redacted.
    pub(super) fn end(&self) -> String {
        let streams = [&self.stdout, &self.stderr].map(|bytes| {
            let text = crate::text::block(String::from_utf8_lossy(bytes).trim(), usize::MAX);
            let start = text.char_indices().nth_back(LAST_WORDS).map_or(0, |(start, _)| start);
            text[start..].to_owned()
        });
        streams.join("\n").trim().to_owned()
    }

    /// Refuses unless this answer to `--version` has one that `is_supported`. A suffix is ignored.
    pub fn require_version(&self, wanted: &str, is_supported: fn([u32; 3]) -> bool) -> Result<()> {
        let printed = String::from_utf8_lossy(&self.stdout);
        let mut numbers = printed.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        let (code, found) = match [(); 3].map(|()| numbers.next()) {
            [Some(major), Some(minor), Some(patch)] if self.is_success() => {
                if is_supported([major, minor, patch]) {
                    return Ok(());
                }
                (Code::UnsupportedVersion, format!("is {major}.{minor}.{patch}"))
            }
            _ => (
                Code::UnexpectedOutput,
                format!("gave {} for its version", crate::text::quoted(self.said())),
            ),
        };
        Err(Error::new(code, format_args!("{} {found}; {wanted} is needed", self.label)))
    }

    /// The error that a failed run amounts to.
    pub fn failure(&self) -> Error {
        let code = if self.met_a_lock() { Code::GitLocked } else { Code::GitFailed };
        let said = match (self.said(), self.code) {
            (said, None) => format!("it was killed\n{said}").trim_end().to_owned(),
            (said, _) if !said.is_empty() => said,
            (_, Some(code)) => format!("exit code {code} and no message, perhaps from a hook"),
        };
        let label = &self.label;
        let error = match SIGNING_FAILURES.iter().find(|(sign, ..)| said.contains(sign)) {
            Some((_, cause, hint)) => {
                Error::new(code, format_args!("{label} failed: {cause}\n{said}")).with_hint(hint)
            }
            None => Error::new(code, format_args!("{label} failed: {said}")),
        };
        error.with_fact("exitCode", self.code)
    }

    fn met_a_lock(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.contains(".lock': File exists")
            || said.contains("cannot lock references")
            || self.met_an_impatient_lock()
    }

    /// Whether Git gave up on the index's or the configuration's lock, for which it never waits.
    pub(crate) fn met_an_impatient_lock(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.contains("index.lock': File exists")
            || said.contains("could not lock config file") && !said.contains("denied")
    }

    /// Whether Git tripped over a worktree entry that another process was writing or deleting.
    pub(crate) fn met_a_half_made_worktree(&self) -> bool {
        let said = String::from_utf8_lossy(&self.stderr);
        said.lines().any(|line| {
            line.starts_with("fatal: ")
                && line.contains("worktrees/")
                && ["/commondir", "bad object", "Invalid path", "/locked"]
                    .iter()
                    .any(|s| line.contains(s))
        })
    }
}
