use std::collections::{HashMap, VecDeque};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use branchme_core::{Code, Error, Result, text};
use serde_json::Value;

const MARK: &str = "\u{feff}";

/// What is wrong with a file.
pub(super) type Flaw = String;

/// A settings file as it is and as it is to be. Empty text is no file.
pub(crate) struct Edit {
    pub path: PathBuf,
    before: String,
    after: String,
    /// The byte order mark that the file begins with, if any.
    mark: &'static str,
}

impl Edit {
    pub(super) fn text(
        path: PathBuf,
        change: impl FnOnce(&str) -> Result<String, Flaw>,
    ) -> Result<Self> {
        let refuse = |flaw: &dyn std::fmt::Display| {
            Error::new(Code::InvalidSetting, format_args!("{}: {flaw}", path.display()))
        };
        // Claude Code keeps its history in one of them.
        let bytes = match branchme_core::text::read_at_most(&path, 256) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| refuse(&cause))?,
        };
        let (before, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            return Err(refuse(&"it is not UTF-8"));
        }
        let after = with_line_endings_of(&before, &change(&before).map_err(|flaw| refuse(&flaw))?);
        let mark = if bytes.starts_with(MARK.as_bytes()) { MARK } else { "" };
        Ok(Self { before: before.into_owned(), after, mark, path })
    }

    pub(crate) fn is_change(&self) -> bool {
        self.before != self.after
    }

    /// The lines that go and come. The rest may hold secrets, and is not shown.
    pub(crate) fn difference(&self) -> String {
        let pretty = |text: &str| {
            serde_json::from_str::<Value>(text)
                .map_or_else(|_| text.to_owned(), |json| format!("{json:#}"))
        };
        let lines = |text: &str| pretty(text).lines().map(str::to_owned).collect::<Vec<_>>();
        let only_in = |mark: char, these: &str, those: &str| {
            let mut others = lines(those);
            let mut is_matched = |line: &String| {
                others
                    .iter()
                    .position(|other| other.trim_end_matches(',') == line.trim_end_matches(','))
                    .map(|found| others.remove(found))
                    .is_some()
            };
            lines(these)
                .into_iter()
                .filter(|line| !is_matched(line))
                .map(|line| format!("{mark} {}", text::line(&line, 200)))
                .collect::<Vec<_>>()
        };
        [only_in('-', &self.before, &self.after), only_in('+', &self.after, &self.before)]
            .concat()
            .join("\n")
    }

    /// Replaces the file in one step. A link to it, as in a folder of dotfiles, stays a link.
    pub(crate) fn write(&self) -> Result<()> {
        let write = || -> io::Result<()> {
            let file = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
            if self.after.trim().is_empty() && !self.path.is_symlink() {
                return fs::remove_file(file);
            }
            let Ok(existing) = fs::metadata(&file) else {
                return file
                    .parent()
                    .map_or(Ok(()), fs::create_dir_all)
                    .and_then(|()| fs::write(&file, &self.after));
            };
            let emptied = if self.path.extension().is_some_and(|extension| extension == "json") {
                "{}\n"
            } else {
                ""
            };
            let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
            let text = if self.after.is_empty() { emptied } else { &self.after };
            draft.write_all([self.mark, text].concat().as_bytes())?;
            draft.as_file().set_permissions(existing.permissions())?;
            draft.persist(file).map(drop).map_err(Into::into)
        };
        write().map_err(|cause| {
            Error::new(Code::Io, format_args!("can't write {}: {cause}", self.path.display()))
        })
    }
}

/// `changed`, in which each line that `original` has ends as it does there, and a new one as most do.
fn with_line_endings_of(original: &str, changed: &str) -> String {
    if original == changed || !original.contains('\r') {
        return changed.to_owned();
    }
    let mut endings = HashMap::<&str, VecDeque<bool>>::new();
    for line in original.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        endings
            .entry(line.trim_end_matches(['\r', ',']))
            .or_default()
            .push_back(line.ends_with('\r'));
    }
    let usually_crlf = original.matches("\r\n").count() * 2 > original.matches('\n').count();
    let restore = |line: &str| {
        let Some(line) = line.strip_suffix('\n') else { return line.to_owned() };
        let known =
            endings.get_mut(line.trim_end_matches(['\r', ','])).and_then(VecDeque::pop_front);
        let ending = if known.unwrap_or(usually_crlf) { "\r\n" } else { "\n" };
        [line.trim_end_matches('\r'), ending].concat()
    };
    changed.split_inclusive('\n').map(restore).collect()
}
