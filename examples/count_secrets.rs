//! Lists all that redaction and the check for secrets touch in this project's history, or in the
//! sources of its locked dependencies. `docs/performance.md` has the figures.
//!
//! ```sh
//! cargo run --example count_secrets -- history|dependencies|FOLDER...
//! ```
//!
//! It prints the start of each secret that it finds.

#![expect(clippy::print_stdout, reason = "the list is its product")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use branchme_core::secrets::{self, Certainty, Finding, Format};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Tally {
    files: usize,
    lines: usize,
    credentials_by_name: usize,
    findings: BTreeMap<(Certainty, &'static str), usize>,
}

impl Tally {
    fn add_name(&mut self, path: &str) {
        if secrets::is_credential(path.as_bytes()) {
            self.credentials_by_name += 1;
            println!("Name\t\t{path}");
        }
    }

    fn add(&mut self, place: &str, text: &[u8], found: &Finding) {
        *self.findings.entry((found.certainty, found.kind)).or_default() += 1;
        let before = line_before(text, found.range.start);
        let before = before[before.len().saturating_sub(50)..].trim_ascii_start().escape_ascii();
        let value = text[found.range.clone()][..found.range.len().min(40)].escape_ascii();
        println!("{:?}\t{}\t{place}\t{before}«{value}»", found.certainty, found.kind);
    }

    /// Every added line of every commit, as `git_show` would read it.
    fn add_history(&mut self) -> Result {
        let log = output("git", &["log", "--patch", "--no-renames", "--no-color", "--format="])?;
        for patch in String::from_utf8_lossy(&log).split("\ndiff --git ") {
            let patch = format!("diff --git {patch}");
            let header = patch.lines().next().unwrap_or_default();
            let path = header.rsplit(" b/").next().unwrap_or_default();
            self.files += 1;
            let hunks = patch.lines().skip_while(|line| !line.starts_with("@@"));
            self.lines += hunks.filter(|line| line.starts_with('+')).count();
            if patch.contains("\nnew file mode ") {
                self.add_name(path);
            }
            for found in secrets::find_in_patch(patch.as_bytes()) {
                if line_before(patch.as_bytes(), found.range.start).starts_with(b"+") {
                    self.add(path, patch.as_bytes(), &found);
                }
            }
        }
        Ok(())
    }

    /// Every file below `folder`, binary ones too, as if it were new.
    fn add_folder(&mut self, folder: &Path) -> Result {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(folder.parent().unwrap_or(folder))?;
                let (path, text) = (path.to_string_lossy(), std::fs::read(entry.path())?);
                self.files += 1;
                self.lines += text.iter().filter(|byte| **byte == b'\n').count();
                self.add_name(&path);
                for found in secrets::find(&text, Format::of(path.as_bytes())) {
                    self.add(&path, &text, &found);
                }
            }
        }
        Ok(())
    }
}

fn line_before(text: &[u8], at: usize) -> &[u8] {
    text[..at].rsplit(|byte| *byte == b'\n').next().unwrap_or_default()
}

fn output(program: &str, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new(program).args(arguments).output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// The folder of each package that `Cargo.lock` takes from a registry, for any platform.
fn dependencies() -> Result<Vec<PathBuf>> {
    let metadata =
        output("cargo", &["metadata", "--locked", "--all-features", "--format-version=1"])?;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata)?;
    let packages = metadata["packages"].as_array().ok_or("cargo metadata lists no packages")?;
    let manifests = packages.iter().filter(|it| !it["source"].is_null());
    let manifests = manifests.filter_map(|package| package["manifest_path"].as_str());
    Ok(manifests.filter_map(|manifest| Some(Path::new(manifest).parent()?.to_owned())).collect())
}

fn main() -> Result {
    let mut tally = Tally::default();
    for source in std::env::args().skip(1) {
        match source.as_str() {
            "history" => tally.add_history()?,
            "dependencies" => {
                let packages = dependencies()?;
                packages.iter().try_for_each(|package| tally.add_folder(package))?;
                println!("\n{} packages", packages.len());
            }
            folder => tally.add_folder(Path::new(folder))?,
        }
    }
    println!("\n{} files, {} lines", tally.files, tally.lines);
    println!("{:6}  credentials by name", tally.credentials_by_name);
    for ((certainty, kind), count) in tally.findings {
        println!("{count:6}  {certainty:?}: {kind}");
    }
    Ok(())
}
