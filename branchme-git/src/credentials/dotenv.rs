use std::fs;
use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Code, Error, Result};

const LARGEST: u64 = 64 << 10;

/// `root`'s `.env`. A link is followed only into the folder that worktrees share such files from.
pub(super) fn file(root: &Utf8Path, common_dir: &Utf8Path) -> Utf8PathBuf {
    let (own, shared) = (root.join(".env"), common_dir.with_file_name(".shared-env").join(".env"));
    let is_shared =
        own.is_symlink() && dunce::canonicalize(&own).is_ok_and(|target| target == shared);
    if is_shared { shared } else { own }
}

/// The last value that the file at `path` gives `key`. No variable is set, and no other line is
/// parsed: the file belongs to other programs too, each with a dialect of its own.
pub(super) fn value(path: Utf8PathBuf, key: &str) -> Result<Option<String>> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::new(Code::InvalidEnvFile, format_args!("{path} {why}")).with_fact("path", &path)
    };
    match fs::symlink_metadata(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        // A Python environment may have that name, a password manager serves a pipe that must not be
        // waited for, and a checkout could link to any file. None of them is a mistake.
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(found) if found.len() > LARGEST => return Err(refuse(&"is larger than 64 KiB")),
        _ => {}
    }
    let bytes = fs::read(&path)
        .map_err(|cause| refuse(&format_args!("can't be read: {cause}")).with_source(cause))?;
    let text = crate::text::decode(&bytes);

    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    let Some((line, number)) = lines.filter(|(line, _)| assigns(line, key)).last() else {
        return Ok(None);
    };
    let bad_line =
        |why: &str| refuse(&format_args!("line {number}: {why}")).with_fact("line", number);
    // The parser would fill a reference in from the process's own environment.
    if line.split(" #").next().is_some_and(|assignment| assignment.contains('$')) {
        return Err(bad_line(&format!(
            "{key} refers to a variable or command; write the value itself"
        )));
    }
    match dotenvy::from_read_iter(line.as_bytes()).next() {
        Some(Ok((_, value))) => Ok(Some(value)),
        // The parser's own message would quote the line, and with it the secret.
        _ => Err(bad_line(&format!(
            "expected {key}=value, with matching quotes and no space in the value"
        ))),
    }
}

fn assigns(line: &str, key: &str) -> bool {
    let assignment = line
        .strip_prefix("export")
        .filter(|rest| rest.starts_with(char::is_whitespace))
        .unwrap_or(line);
    let rest = assignment.trim_start().strip_prefix(key);
    rest.is_some_and(|rest| rest.trim_start().starts_with(['=', ':']))
}
