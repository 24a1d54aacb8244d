use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use branchme_core::{Code, Error, Result, text};
use serde_json::{Map, Value};

/// What is wrong with a file.
pub(super) type Flaw = String;

/// A settings file as it is and as it is to be. Empty text is no file.
pub(crate) struct Edit {
    pub path: PathBuf,
    before: String,
    after: String,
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
        let after = change(&before).map_err(|flaw| refuse(&flaw))?;
        Ok(Self { before: before.into_owned(), after, path })
    }

    /// A file that needs no change keeps its very bytes.
    pub(super) fn json(
        path: PathBuf,
        change: impl FnOnce(&mut Map<String, Value>) -> Result<(), Flaw>,
    ) -> Result<Self> {
        Self::text(path, |text| {
            let before =
                if text.trim().is_empty() { Ok(Map::new()) } else { serde_json::from_str(text) };
            let before = before.map_err(|cause| format!("it is no JSON object: {cause}"))?;
            let mut after = before.clone();
            change(&mut after)?;
            Ok(match after {
                after if after == before => text.to_owned(),
                after if after.is_empty() => String::new(),
                after => format!("{:#}\n", Value::Object(after)),
            })
        })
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
            draft
                .write_all(if self.after.is_empty() { emptied } else { &self.after }.as_bytes())?;
            draft.as_file().set_permissions(existing.permissions())?;
            draft.persist(file).map(drop).map_err(Into::into)
        };
        write().map_err(|cause| {
            Error::new(Code::Io, format_args!("can't write {}: {cause}", self.path.display()))
        })
    }
}

/// Runs `change` on the object at `key`, which is there afterwards unless it is left empty.
pub(super) fn within(
    parent: &mut Map<String, Value>,
    key: &str,
    change: impl FnOnce(&mut Map<String, Value>) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let was_empty = parent.get(key).and_then(Value::as_object).is_some_and(Map::is_empty);
    let object = parent
        .entry(key)
        .or_insert_with(|| Map::new().into())
        .as_object_mut()
        .ok_or(format!("\"{key}\" is no object"))?;
    change(object)?;
    if object.is_empty() && !was_empty {
        parent.shift_remove(key);
    }
    Ok(())
}
