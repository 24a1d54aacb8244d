//! Finds conflict markers that are about to be committed.

use std::fs::File;
use std::io::{self, Write};

use bstr::ByteSlice;

use crate::repo::{IndexEntry, Status};
use crate::{Code, Error, IoContext, ObjectId, Repo, RepoPath, Result};

const MARKS: [u8; 4] = *b"<|=>";
const USUAL_SIZE: usize = 7;
const LARGEST_SIZE: usize = 4096;

/// Refuses if an unmerged file or a staged blob has more marker lines of some kind than either
/// of `commits` had. So a heading underlined with `=======` can't block a merge for good.
pub fn require_no_markers(
    repo: &Repo,
    status: &Status,
    commits: [Option<ObjectId>; 2],
) -> Result<()> {
    let root = repo.root()?;
    let entries: Vec<_> = status
        .tracked_changes()
        .filter(|entry| entry.index != '.' && entry.submodule.is_none())
        .collect();
    let sizes = marker_sizes(repo, entries.iter().map(|entry| &entry.path))?;
    let index = repo.index()?;
    let mut sides = None;
    let mut marked = Vec::new();
    for (entry, size) in entries.into_iter().zip(sizes) {
        let in_blob = |entries: Option<&Vec<IndexEntry>>| {
            let mut scanner = Scanner::new(size);
            if let Some(entry) =
                entries.and_then(|entries| entries.first()).filter(|entry| !entry.is_submodule())
            {
                repo.read_blob(entry.id, |piece| scanner.write_all(piece).doing("scan", root))?;
            }
            Ok::<_, Error>(scanner.finish())
        };
        let file = entry.path.under(root);
        let found = if !entry.is_conflict() {
            in_blob(index.get(&entry.path))?
        } else if file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let mut scanner = Scanner::new(size);
            File::open(&file)
                .and_then(|mut file| io::copy(&mut file, &mut scanner))
                .doing("read", &file)?;
            scanner.finish()
        } else {
            continue;
        };
        if found == [0; 4] {
            continue;
        }
        let [ours, theirs] = match &sides {
            Some(sides) => sides,
            None => sides.insert([repo.tree(commits[0])?, repo.tree(commits[1])?]),
        };
        let (ours, theirs) = (in_blob(ours.get(&entry.path))?, in_blob(theirs.get(&entry.path))?);
        if (0..MARKS.len()).any(|kind| found[kind] > ours[kind].max(theirs[kind])) {
            marked.push(&entry.path);
        }
    }
    if marked.is_empty() {
        return Ok(());
    }
    Err(Error::about_paths(Code::ConflictMarkers, "conflict markers remain", marked)
        .with_fact("worktreePath", root))
}

/// For each path, the shortest run that counts as a marker.
fn marker_sizes<'a>(repo: &Repo, paths: impl Iterator<Item = &'a RepoPath>) -> Result<Vec<usize>> {
    let ask = repo.git(["check-attr", "-z", "--stdin", "conflict-marker-size"]);
    let output = ask.input(RepoPath::join_nul(paths)).read()?;
    let fields: Vec<_> = output.split_str("\0").collect();
    let size = |record: &[&[u8]]| match record[2].to_str_lossy().parse::<usize>() {
        Ok(size) if size > LARGEST_SIZE => {
            let message = format_args!(
                "conflict-marker-size is above {LARGEST_SIZE} for {}",
                RepoPath::from_git(record[0])
            );
            Err(Error::new(Code::LimitExceeded, message).with_hint("Lower it in .gitattributes."))
        }
        Ok(size @ 1..) => Ok(size.min(USUAL_SIZE)),
        _ => Ok(USUAL_SIZE),
    };
    fields.chunks_exact(3).map(size).collect()
}

/// Counts the marker lines of each kind in a stream.
struct Scanner {
    size: usize,
    counts: [usize; 4],
    line: Line,
}

#[derive(Clone, Copy)]
enum Line {
    Start,
    Run { kind: usize, length: usize },
    Rest,
}

impl Scanner {
    fn new(size: usize) -> Self {
        Self { size, counts: [0; 4], line: Line::Start }
    }

    fn step(&mut self, byte: u8) {
        self.line = match self.line {
            Line::Run { kind, length } if byte == MARKS[kind] => {
                Line::Run { kind, length: length + 1 }
            }
            Line::Start if let Some(kind) = MARKS.find_byte(byte) => Line::Run { kind, length: 1 },
            line => {
                if let Line::Run { kind, length } = line {
                    // Only the separator has no label after it.
                    let ends_a_marker = matches!(byte, b'\r' | b'\n')
                        || (MARKS[kind] != b'=' && byte.is_ascii_whitespace());
                    self.counts[kind] += usize::from(ends_a_marker && length >= self.size);
                }
                if byte == b'\n' { Line::Start } else { Line::Rest }
            }
        };
    }

    fn finish(mut self) -> [usize; 4] {
        self.step(b'\n');
        self.counts
    }
}

impl Write for Scanner {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|byte| self.step(*byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_markers_count() {
        let scan = |size, text: &str| {
            let mut scanner = Scanner::new(size);
            scanner.write_all(text.as_bytes()).unwrap();
            scanner.finish()
        };
        assert_eq!(
            scan(7, "<<<<<<< HEAD\r\na\0\n||||||| base\n=======\r\nb\n>>>>>>>>>"),
            [1, 1, 1, 1]
        );
        assert_eq!(scan(7, "<<<<<< a\n <<<<<<< b\n======= c\n>>>>>>>d\n"), [0; 4]);
        assert_eq!(scan(3, "<<< a\n"), [1, 0, 0, 0]);
    }
}
