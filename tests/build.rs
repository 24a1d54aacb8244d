//! Tells the suites what this user, Git and npm make possible, so that the rest shows as skipped.
//! It also builds the library that the tests load into `gt`.

use std::env;
use std::path::Path;
use std::process::Command;

/// Each `cfg`, with the first Git that has the feature.
const FEATURES: &[(&str, [u32; 2])] =
    &[("git_has_reftable", [2, 45]), ("git_has_relative_worktrees", [2, 48])];

fn main() {
    println!("cargo::rerun-if-env-changed=BRANCHME_TEST_GIT");
    println!("cargo::rerun-if-env-changed=PATH");
    let folder = env::var_os("BRANCHME_TEST_GIT").unwrap_or_default();
    let output = Command::new(Path::new(&folder).join("git")).arg("--version").output();
    let printed = output.expect("the tests need Git, on PATH or in BRANCHME_TEST_GIT").stdout;
    let version: Vec<u32> =
        String::from_utf8_lossy(&printed).split([' ', '.', '\n']).flat_map(str::parse).collect();
    // Only root can give a repository away.
    println!("cargo::rustc-check-cfg=cfg(runs_as_root)");
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        println!("cargo::rustc-cfg=runs_as_root");
    }
    println!("cargo::rerun-if-env-changed=BRANCHME_TEST_NPM");
    println!("cargo::rustc-check-cfg=cfg(has_npm_packages)");
    if env::var_os("BRANCHME_TEST_NPM").is_some() {
        println!("cargo::rustc-cfg=has_npm_packages");
        // The tests have a `gt` only on Linux.
        if cfg!(target_os = "linux") {
            build_no_background();
        }
    }
    println!("cargo::rerun-if-env-changed=BRANCHME_TEST_HOSTS");
    println!("cargo::rustc-check-cfg=cfg(has_hosts)");
    if env::var_os("BRANCHME_TEST_HOSTS").is_some() {
        println!("cargo::rustc-cfg=has_hosts");
    }
    for program in ["fish", "git-lfs", "strace", "zsh"] {
        let name = program.replace('-', "_");
        println!("cargo::rustc-check-cfg=cfg(has_{name})");
        if Command::new(program).arg("--version").output().is_ok() {
            println!("cargo::rustc-cfg=has_{name}");
        }
    }
    let path = env::var_os("PATH").unwrap_or_default();
    for program in ["git-crypt", "gpg", "pinentry-curses", "pre-commit", "script", "ssh-keygen"] {
        let name = format!("has_{}", program.replace('-', "_"));
        println!("cargo::rustc-check-cfg=cfg({name})");
        // BSD's `script` takes other options.
        let is_usable = program != "script" || cfg!(target_os = "linux");
        if is_usable && env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
            println!("cargo::rustc-cfg={name}");
        }
    }
    println!("cargo::rustc-check-cfg=cfg(git_has_monitor)");
    let built =
        Command::new(Path::new(&folder).join("git")).args(["version", "--build-options"]).output();
    if built.is_ok_and(|git| String::from_utf8_lossy(&git.stdout).contains("fsmonitor--daemon")) {
        println!("cargo::rustc-cfg=git_has_monitor");
    }
    for (feature, since) in FEATURES {
        println!("cargo::rustc-check-cfg=cfg({feature})");
        if version[..] >= since[..] {
            println!("cargo::rustc-cfg={feature}");
        }
    }
}

fn build_no_background() {
    let source = "src/no_background.c";
    println!("cargo::rerun-if-changed={source}");
    let library = Path::new(&env::var_os("OUT_DIR").unwrap()).join("no_background.so");
    let built = Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(library).status();
    assert!(built.is_ok_and(|status| status.success()), "cc can't build {source}");
}
