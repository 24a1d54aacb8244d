//! Which processes work in which folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Environment;
use crate::process::Command;

/// A live process, and where it works.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningProcess {
    /// Its process id.
    pub pid: u32,
    /// The name of its program.
    pub name: String,
    /// Its working directory.
    pub folder: PathBuf,
}

/// The other processes that work in `folder`. The list is empty where the system doesn't tell.
pub fn processes_in(folder: &Path) -> Vec<RunningProcess> {
    let mut all = all_processes().unwrap_or_default();
    all.retain(|process| process.folder.starts_with(folder));
    all
}

/// Every other process whose working directory we may see. Windows doesn't tell, and gives `None`.
pub fn all_processes() -> Option<Vec<RunningProcess>> {
    let mut all = if cfg!(target_os = "macos") { ask_lsof() } else { read_proc() }?;
    all.retain(|process| process.pid != std::process::id());
    Some(all)
}

fn read_proc() -> Option<Vec<RunningProcess>> {
    let process = |process: std::fs::DirEntry| {
        let pid = process.file_name().to_str()?.parse().ok()?;
        let folder = std::fs::read_link(process.path().join("cwd")).ok()?;
        let name = std::fs::read_to_string(process.path().join("comm")).ok()?;
        Some(RunningProcess { pid, name: name.trim_end().to_owned(), folder })
    };
    Path::new("/proc/self/cwd").exists().then_some(())?;
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(process).collect())
}

/// Whether every process of `group` has exited. A container often has no init to reap them, so
/// they stay in the group for good.
#[cfg(unix)]
pub(super) fn has_only_zombies(group: i32) -> bool {
    let is_running_member = |process: std::fs::DirEntry| {
        let stat = std::fs::read(process.path().join("stat")).ok()?;
        // The program's name, in parentheses, is followed by the state, the parent and the group.
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        Some(fields.next()? != "Z" && fields.nth(1)?.parse() == Ok(group))
    };
    Path::new("/proc/self/stat").exists()
        && std::fs::read_dir("/proc")
            .is_ok_and(|all| !all.flatten().any(|process| is_running_member(process) == Some(true)))
}

fn ask_lsof() -> Option<Vec<RunningProcess>> {
    let lsof = Command::new("lsof", "/", &Environment::new([("PATH", "/usr/sbin")]));
    // A stale network mount would hang it for good.
    let lsof = lsof.args(["-w", "-n", "-d", "cwd", "-F", "pcn"]).deadline(Duration::from_secs(10));
    // In the C locale it would escape every letter that is not ASCII.
    let listing = lsof.env("LC_ALL", "en_US.UTF-8").output().ok()?.stdout;
    Some(parse_lsof(&String::from_utf8_lossy(&listing)))
}

/// Each line is one field, after the letter that names it.
fn parse_lsof(listing: &str) -> Vec<RunningProcess> {
    let (mut all, mut pid, mut name) = (Vec::new(), None, "");
    for field in listing.lines().filter_map(|line| line.split_at_checked(1)) {
        match field {
            ("p", digits) => pid = digits.parse().ok(),
            ("c", command) => name = command,
            ("n", folder) => all.extend(pid.map(|pid| RunningProcess {
                pid,
                name: name.into(),
                folder: folder.into(),
            })),
            _ => {}
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lsofs_fields_are_put_together() {
        let found = parse_lsof("p1\ncinit\nfcwd\nn/\np42\ncmy editor\nfcwd\nn/src/my app\n");
        let expected =
            RunningProcess { pid: 42, name: "my editor".into(), folder: "/src/my app".into() };
        assert_eq!(found[1..], [expected]);
    }
}
