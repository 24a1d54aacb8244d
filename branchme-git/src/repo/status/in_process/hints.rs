//! What the last scan found, so that this one can pass over the folders that are as they were.
//!
//! Git keeps such findings in the index, which a read must not write, and keeps none about ignored
//! files or permission bits. So we keep our own, and believe them on Git's terms: with
//! `core.fsmonitor` a folder is not looked at until the monitor names it, and with
//! `core.untrackedCache` it is not listed until its time changes.

use std::fs;
use std::hash::{BuildHasher, Hash, Hasher};
use std::time::SystemTime;

use bstr::ByteSlice;
use camino::Utf8PathBuf;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::monitor::Question;
use super::scan::Purpose;
use super::{Child, Folder, Look};
use crate::platform::Stamp;
use crate::repo::Repo;
use crate::{RepoPath, folders};

/// A finding is a digest of a folder, with the usual permission bits of its files in place of these.
const MODE: u64 = 0o777;

/// The hints, while the monitor is still answering.
pub(super) struct Inquiry<'a> {
    file: Utf8PathBuf,
    /// The monitor's token, a zero, and the findings.
    noted: Vec<u8>,
    question: Option<Question>,
    trusts_folder_times: bool,
    suspects: &'a [RepoPath],
}

pub(super) struct Hints {
    file: Utf8PathBuf,
    noted: Vec<u8>,
    /// `None` where it goes by the times of folders.
    token: Option<Vec<u8>>,
    findings: HashMap<u64, u32>,
    /// The folders in which something has changed. Like the next, they are in lower case, since a
    /// monitor spells a name as the disk does.
    touched: HashSet<Vec<u8>>,
    /// The folders that may have changed with all below them.
    replaced: HashSet<Vec<u8>>,
    started: SystemTime,
}

/// That a folder holds what the index has, and nothing else.
#[derive(Clone, Copy)]
pub(super) struct Finding(u64);

impl<'a> Inquiry<'a> {
    /// `None` unless there are hints to believe.
    pub(super) fn start(repo: &Repo, purpose: Purpose, look: Look<'a>) -> Option<Self> {
        let Look::Hinted(suspects) = look else { return None };
        let config = &repo.config;
        let trusts_folder_times = match config.get("core.untrackedCache") {
            Some(_) => config.is_true("core.untrackedCache"),
            None => config.is_true("feature.manyFiles"),
        };
        (trusts_folder_times || config.is_true("core.fsmonitor")).then_some(())?;
        let file = repo.git_dir.join(match purpose {
            Purpose::Status => "branchme-status.cache",
            Purpose::Survey => "branchme-survey.cache",
        });
        let noted = fs::read(&file).unwrap_or_default();
        let question = Question::ask(repo, noted.split_once_str("\0").unwrap_or_default().0);
        Some(Self { file, noted, question, trusts_folder_times, suspects })
    }

    pub(super) fn finish(self, folds_names: bool) -> Option<Hints> {
        let answer = self.question.and_then(Question::answer);
        let (token, reported) = answer.map(|answer| (answer.token, answer.paths)).unzip();
        (token.is_some() || self.trusts_folder_times).then_some(())?;

        let (mut touched, mut replaced) = (HashSet::default(), HashSet::default());
        let reported = reported.iter().flatten().map(Vec::as_slice);
        for path in reported.chain(self.suspects.iter().map(RepoPath::as_bytes)) {
            let path = path.trim_end_with(|end| end == '/').to_ascii_lowercase();
            if matches!(&path[..], b"" | b".") || folds_names && !path.is_ascii() {
                replaced.insert(Vec::new());
            }
            touched.insert(path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)].to_vec());
            replaced.insert([&path[..], b"/"].concat());
        }
        let (_, words) = self.noted.split_once_str("\0").unwrap_or_default();
        let words = words.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        Some(Hints {
            findings: words.map(|word| (word & !MODE, (word & MODE) as u32)).collect(),
            file: self.file,
            noted: self.noted,
            token,
            touched,
            replaced,
            started: SystemTime::now(),
        })
    }
}

impl Hints {
    pub(super) fn are_a_monitors(&self) -> bool {
        self.token.is_some()
    }

    /// That the files of `folder` are as its entries say, where files are compared on these `terms`.
    pub(super) fn same_files(&self, folder: Folder<'_>, terms: impl Hash) -> Finding {
        digest(folder, (b"files", terms), |entry, digest| {
            (entry.id, entry.mode.bits(), entry.flags.bits()).hash(digest);
            (entry.stat.mtime.secs, entry.stat.mtime.nsecs, entry.stat.size).hash(digest);
        })
    }

    /// That `folder` has the names of its entries while it has this `stamp`, unless that is too new to tell.
    pub(super) fn same_names(&self, folder: Folder<'_>, stamp: Stamp) -> Option<Finding> {
        (!stamp.is_racy(self.started)).then(|| digest(folder, (b"names", stamp), |_, _| {}))
    }

    /// The usual permission bits in `folder`, if the last scan made this `finding` and it holds.
    pub(super) fn recall(&self, folder: Folder<'_>, finding: Finding) -> Option<u32> {
        let mode = *self.findings.get(&finding.0)?;
        if self.touched.is_empty() {
            return Some(mode);
        }
        let prefix = folder.prefix.to_ascii_lowercase();
        let mut ends = prefix.find_iter("/").map(|slash| slash + 1).chain([0]);
        let is_replaced = ends.any(|end| self.replaced.contains(&prefix[..end]));
        (!is_replaced && !self.touched.contains(&prefix)).then_some(mode)
    }

    /// Keeps `findings` for the next scan, if it can.
    pub(super) fn note(self, findings: &[Finding]) {
        let mut note = self.token.unwrap_or_default();
        note.push(0);
        note.extend(findings.iter().flat_map(|finding| finding.0.to_le_bytes()));
        if note != self.noted {
            let _ = folders::replace_cache(self.file.as_ref(), &note);
        }
    }
}

impl Finding {
    pub(super) fn with_mode(self, mode: u32) -> Self {
        Self(self.0 | u64::from(mode) & MODE)
    }
}

fn digest(
    folder: Folder<'_>,
    start: impl Hash,
    of_file: impl Fn(&gix::index::Entry, &mut <FixedState as BuildHasher>::Hasher),
) -> Finding {
    let mut digest = FixedState::default().build_hasher();
    (start, folder.prefix).hash(&mut digest);
    for (name, child) in folder.children() {
        (name, matches!(child, Child::File(_))).hash(&mut digest);
        if let Child::File(entry) = child {
            of_file(entry, &mut digest);
        }
    }
    Finding(digest.finish() & !MODE)
}
