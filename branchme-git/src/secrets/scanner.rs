//! Finds the likely secrets in content of any size, in bounded memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use bstr::ByteSlice;
use sha2::{Digest, Sha256};

use super::{Certainty, Format, find, keys};
use crate::{ObjectId, Repo, RepoPath, Result};

const WINDOW: usize = 1 << 20;
/// What is kept on each side of the part that is judged, so that no secret hides in a seam.
const CONTEXT: usize = keys::LONGEST;

/// The line and the kind of each secret, by the digest of its value.
pub(crate) type Secrets = BTreeMap<[u8; 32], (usize, &'static str)>;

/// The secrets in what is about to be committed as one file.
pub(crate) enum Content {
    Staged(Secrets),
    OnDisk(Secrets),
    Unreadable,
}

impl Content {
    /// Reads the `staged` blob, or else the file at `path`, and shows each piece to `watch` too.
    pub(crate) fn read(
        repo: &Repo,
        path: &RepoPath,
        staged: Option<ObjectId>,
        mut watch: impl FnMut(&[u8]),
    ) -> Result<Self> {
        if let Some(blob) = staged {
            return scan_blob(repo, path, blob, watch).map(Self::Staged);
        }
        let mut scanner = Scanner::new(path);
        let read = read_file(&path.under(repo.root()?), |piece| {
            watch(piece);
            scanner.feed(piece);
        });
        Ok(read.map_or(Self::Unreadable, |()| Self::OnDisk(scanner.finish())))
    }
}

pub(super) fn scan_blob(
    repo: &Repo,
    path: &RepoPath,
    blob: ObjectId,
    mut watch: impl FnMut(&[u8]),
) -> Result<Secrets> {
    let mut scanner = Scanner::new(path);
    repo.read_blob(blob, |piece| {
        watch(piece);
        scanner.feed(piece);
        Ok(())
    })?;
    Ok(scanner.finish())
}

/// Searches content that comes piece by piece.
#[derive(Default)]
pub(super) struct Scanner {
    format: Format,
    window: Vec<u8>,
    /// How much of the window has been judged.
    judged: usize,
    /// The lines that end in all that has been judged.
    newlines: usize,
    secrets: Secrets,
}

impl Scanner {
    pub(super) fn new(path: &RepoPath) -> Self {
        Self { format: Format::of(path.as_bytes()), ..Self::default() }
    }

    pub(super) fn feed(&mut self, content: &[u8]) {
        for piece in content.chunks(WINDOW) {
            self.window.extend_from_slice(piece);
            if self.window.len() >= WINDOW {
                self.judge_up_to(self.window.len() - CONTEXT);
                self.window.drain(..self.judged - CONTEXT);
                self.judged = CONTEXT;
            }
        }
    }

    pub(super) fn finish(mut self) -> Secrets {
        self.judge_up_to(self.window.len());
        self.secrets
    }

    fn judge_up_to(&mut self, end: usize) {
        for found in find(&self.window, self.format) {
            if found.certainty == Certainty::Likely
                && (self.judged..end).contains(&found.range.start)
            {
                self.advance_to(found.range.start);
                let digest = Sha256::digest(&self.window[found.range]).into();
                self.secrets.entry(digest).or_insert((self.newlines + 1, found.kind));
            }
        }
        self.advance_to(end);
    }

    fn advance_to(&mut self, end: usize) {
        self.newlines += self.window[self.judged..end].find_iter("\n").count();
        self.judged = end;
    }
}

/// Hands `take` what Git would store: a link's target, or a file's content.
pub(crate) fn read_file(path: &Path, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if found.is_symlink() {
        take(fs::read_link(path)?.as_os_str().as_encoded_bytes());
        return Ok(());
    }
    if !found.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    loop {
        let piece = reader.fill_buf()?;
        if piece.is_empty() {
            return Ok(());
        }
        take(piece);
        let length = piece.len();
        reader.consume(length);
    }
}
