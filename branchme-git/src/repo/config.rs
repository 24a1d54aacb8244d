use std::fmt;

use bstr::ByteSlice;

use super::{Repo, records};
use crate::{IoContext, Result};

/// Git configuration: keys and values in the order that Git reads them.
///
/// Sections and names ignore case and subsections don't, as in Git.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Config(Vec<(String, String)>);

impl Config {
    pub(super) fn from_gix(file: &gix::config::File) -> Self {
        let mut entries = Vec::new();
        for section in file.sections() {
            let header = section.header();
            let prefix = match header.subsection_name() {
                Some(subsection) => format!("{}.{subsection}", header.name()),
                None => header.name().to_string(),
            };
            let mut seen = Vec::new();
            for name in section.value_names() {
                let name = name.to_string().to_ascii_lowercase();
                let key = normalise(&format!("{prefix}.{name}"));
                let values = section.values(&name);
                let nth = seen.iter().filter(|earlier| **earlier == name).count();
                let is_bare_flag =
                    nth + 1 >= values.len() && section.value_implicit(&name) == Some(None);
                let value = values.get(nth).filter(|_| !is_bare_flag);
                entries.push((key, value.map_or_else(|| "true".to_owned(), ToString::to_string)));
                seen.push(name);
            }
        }
        Self(entries)
    }

    /// Reads the output of `git config --list -z`.
    pub fn from_git(output: &[u8]) -> Self {
        let entry = |record: &[u8]| {
            let (key, value) = record.split_once_str("\n").unwrap_or((record, b"true"));
            (key.to_str_lossy().into_owned(), value.to_str_lossy().into_owned())
        };
        Self(records(output, 0).map(entry).collect())
    }

    /// Every key with its value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Every value of `key`.
    pub fn all<'a>(&'a self, key: &str) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        let key = normalise(key);
        self.0.iter().filter(move |(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    /// The value of `key` that wins.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next_back()
    }

    /// Whether `key` is set to true.
    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).and_then(Self::parse_bool) == Some(true)
    }

    /// The names and values in one section, such as `branch.main`.
    pub fn section(&self, section: &str) -> Vec<(String, String)> {
        let in_section = |(key, value): (&str, &str)| {
            let (_, name) = key.rsplit_once('.').filter(|(prefix, _)| *prefix == section)?;
            Some((name.to_owned(), value.to_owned()))
        };
        self.entries().filter_map(in_section).collect()
    }

    /// Reads a value as Git reads a flag.
    pub fn parse_bool(value: &str) -> Option<bool> {
        gix::config::Boolean::try_from(value.as_bytes().as_bstr()).ok().map(bool::from)
    }

    /// Reads a number, which may end in `k`, `m` or `g`.
    pub(crate) fn parse_size(value: &str) -> Option<u64> {
        gix::config::Integer::try_from(value.as_bytes().as_bstr())
            .ok()?
            .to_decimal()?
            .try_into()
            .ok()
    }
}

fn normalise(key: &str) -> String {
    let mut key = key.to_owned();
    if let (Some(first), Some(last)) = (key.find('.'), key.rfind('.')) {
        key[..first].make_ascii_lowercase();
        key[last..].make_ascii_lowercase();
    }
    key
}

/// Shows no value, since some hold credentials.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries().map(|(key, _)| crate::text::redact(key))).finish()
    }
}

impl Repo {
    /// The repository's own configuration file as it is now, without what it includes.
    pub fn own_config(&self) -> Result<Config> {
        let path = self.common_dir.join("config");
        let bytes = std::fs::read(&path).doing("read", &path)?;
        let metadata = gix::config::file::Metadata::api();
        match gix::config::File::from_bytes_no_includes(&bytes, metadata, Default::default()) {
            Ok(file) => Ok(Config::from_gix(&file)),
            Err(_) => {
                Ok(Config::from_git(&self.git(["config", "--local", "--list", "-z"]).read()?))
            }
        }
    }
}
