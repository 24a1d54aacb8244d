use std::fmt;
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use gix::config::file::{Metadata, init::Options};

use super::{Repo, records};
use crate::{IoContext, Result};

/// Git configuration: keys and values in the order that Git reads them.
///
/// Sections and names ignore case and subsections don't, as in Git.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Config {
    entries: Arc<[(String, String)]>,
    /// Positions in `entries`, sorted by key. Each branch may have a section and be asked about,
    /// so a scan for each question would take quadratic time.
    by_key: Arc<[usize]>,
}

impl Config {
    fn new(entries: Vec<(String, String)>) -> Self {
        let mut by_key = Vec::from_iter(0..entries.len());
        // The sort is stable, so the values of one key stay in Git's order.
        by_key.sort_by_key(|&at| &entries[at].0);
        Self { entries: entries.into(), by_key: by_key.into() }
    }

    pub(super) fn from_gix(file: &gix::config::File) -> Self {
        let mut entries = Vec::new();
        for section in file.sections() {
            let header = section.header();
            let mut prefix = header.name().to_str_lossy().to_ascii_lowercase() + ".";
            if let Some(subsection) = header.subsection_name() {
                prefix.extend([&*subsection.to_str_lossy(), "."]);
            }
            for (mut name, value) in section.body() {
                name.make_ascii_lowercase();
                let is_bare_flag = value.is_empty() && section.value_implicit(&name) == Some(None);
                let value =
                    if is_bare_flag { "true".into() } else { Vec::from(value).into_string_lossy() };
                entries.push(([&*prefix, &name].concat(), value));
            }
        }
        Self::new(entries)
    }

    /// Reads the output of `git config --list -z`.
    pub fn from_git(output: &[u8]) -> Self {
        let entry = |record: &[u8]| {
            let (key, value) = record.split_once_str("\n").unwrap_or((record, b"true"));
            (key.to_str_lossy().into_owned(), value.to_str_lossy().into_owned())
        };
        Self::new(records(output, 0).map(entry).collect())
    }

    /// Every key with its value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The rest of each key that starts with `prefix`, such as `remote.`, in sorted order.
    pub(crate) fn keys_under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let positions = self.sorted_from(prefix).iter();
        positions.map_while(move |&at| self.entries[at].0.strip_prefix(prefix))
    }

    pub(crate) fn has_key_under(&self, prefix: &str) -> bool {
        self.keys_under(prefix).next().is_some()
    }

    fn sorted_from(&self, key: &str) -> &[usize] {
        &self.by_key[self.by_key.partition_point(|&at| self.entries[at].0.as_str() < key)..]
    }

    /// Every value of `key`.
    pub fn all<'a>(&'a self, key: &str) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        let key = normalise(key);
        let positions = self.sorted_from(&key);
        let count = positions.iter().take_while(|&&at| self.entries[at].0 == key).count();
        positions[..count].iter().map(|&at| self.entries[at].1.as_str())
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
        let parse = |bytes: &[u8]| {
            let (metadata, options) =
                (Metadata::api(), Options { lossy: true, ..Options::default() });
            Some(Config::from_gix(
                &gix::config::File::from_bytes_no_includes(bytes, metadata, options).ok()?,
            ))
        };
        match self.memo.own_config(bytes, parse) {
            Some(config) => Ok(config),
            None => Ok(Config::from_git(&self.git(["config", "--local", "--list", "-z"]).read()?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Config;

    #[test]
    fn the_index_finds_whole_keys_and_keeps_gits_order() {
        let listed = "a.b\n2\0a.bc\nlonger\0z.z\0a.B.c\nsub\0a.b\n1\0ab.c\nother\0a.b\n3\0";
        let config = Config::from_git(listed.as_bytes());
        assert_eq!(Vec::from_iter(config.all("A.B")), ["2", "1", "3"]);
        let found = ["a.b", "A.B.C", "a.b.c", "a.a", "z.z", "zz.z"].map(|key| config.get(key));
        assert_eq!(found, [Some("3"), Some("sub"), None, None, Some("true"), None]);
        assert_eq!(Vec::from_iter(config.keys_under("a.")), ["B.c", "b", "b", "b", "bc"]);
        assert!(config.has_key_under("ab") && !config.has_key_under("b"));
    }
}
