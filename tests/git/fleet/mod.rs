//! The overview, its forecast, the proof of a merge, and pruning.

mod forecast;
mod overview;
mod proof;
mod prune;

use branchme_tests::{Dir, Value, json, property_config};
use proptest::prelude::*;
use proptest::sample::select;

const OVERVIEW: &str = "worktree_overview";

/// A repository with two texts of 40 lines, a folder of two more, and a binary file.
fn base() -> Dir {
    let repo = Dir::repo();
    repo.sh(r#"mkdir d; for f in a b d/x d/y; do seq -f "$f %g" 40 > $f; done
        printf 'bin\0' > bin; git add -A; git commit -m Base"#);
    repo
}

/// Has gix left out from now on, so that Git answers everything.
fn without_gix(repo: &Dir) {
    repo.sandbox.set_env("GIT_DISCOVERY_ACROSS_FILESYSTEM", 0);
}

/// A change to the files of [`base`]. One that doesn't apply just fails.
fn edit() -> impl Strategy<Value = String> {
    const EDITS: &[&str] = &[
        r#"sed -i "${line}s/.*/edit $n/" $f"#,
        r#"sed -i "${line}s/.*/edit $n/" $f"#,
        r#"sed -i "${line}a more $n" $f"#,
        r#"sed -i "${line}d" $f"#,
        "rm $f",
        "mv $f moved$n",
        "mv d e$n",
        "echo new $n > d/new",
        "echo new $n > new",
        "mkdir new; echo $n > new/inner",
        r#"printf "$n\0" > bin"#,
        "chmod +x $f",
    ];
    (select(EDITS), select(&["a", "a", "b", "d/x", "bin"][..]), select(&[3, 4, 30][..]), 0..2)
        .prop_map(|(edit, f, line, n)| format!("f={f} line={line} n={n}; {{ {edit}; }} || true"))
}

const COMMIT: &str = "git add -A; git commit --allow-empty -m \"Step $$\"";
