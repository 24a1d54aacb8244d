//! `checkpoint`, `timeline` and `rewind`.

use super::*;

/// Without the times, which a table would otherwise align to.
fn timeless(run: Run) -> String {
    let is_time = |word: &str| {
        let shape = word.replace(|c: char| c.is_ascii_digit(), "0");
        shape == "00-00" || shape == "00:00:00"
    };
    let text = run.to_string();
    let words = text.split(' ').map(|word| match word.trim_end_matches([',', ':']) {
        _ if is_time(word) => word.replace(|c: char| c.is_ascii_digit(), "#"),
        id if id.parse::<branchme_core::checkpoint::CheckpointId>().is_ok() => {
            word.replace(id, "<id>")
        }
        _ => word.to_owned(),
    });
    Vec::from_iter(words).join(" ")
}

/// Only the hook before each command runs, so the timeline must tell which one made a change.
fn wrecked() -> Dir {
    let repo = project();
    for command in
        ["ls", "sed -i s/edited/again/ src/main.rs", "git add src/new.rs", "ls", "rm -rf src"]
    {
        hook(&repo, "PreToolUse", shell_event(command)).exits(0);
        repo.sh(command);
    }
    repo
}

#[test]
fn the_timeline_shows_the_command_behind_each_change() {
    let repo = wrecked();
    insta::assert_snapshot!(timeless(repo.branchme(&["timeline"])), @r"
    out| CHECKPOINT      WHEN            WHO     COMMAND                             CHANGES
    out|                 now             claude  rm -rf src                          deleted src/lib.rs, src/main.rs, src/new.rs
    out| <id>  ##-## ##:##:##  claude  git add src/new.rs                  staged src/new.rs
    out| <id>  ##-## ##:##:##  claude  sed -i s/edited/again/ src/main.rs  modified src/main.rs
    out| <id>  ##-## ##:##:##  claude  (before ls)                         modified src/main.rs; added .env, src/new.rs
    exit 0
    ");
    insta::assert_snapshot!(timeless(repo.branchme(&["rewind"])), @r"
    err| Rewound to checkpoint <id>, taken just now, before rm -rf src
    err|   restored src/lib.rs, src/main.rs, src/new.rs
    exit 0
    ");
    assert_eq!(repo.git(&["status", "--porcelain"]), " M src/main.rs\nA  src/new.rs");
    insta::assert_snapshot!(timeless(repo.branchme(&["checkpoint", "all well"])), @r"
    out| <id>
    err| Saved 3 uncommitted files
    exit 0
    ");
    let older = repo.sandbox.dir("repo/src").branchme(&["timeline", "main.rs", "-n", "1"]);
    insta::assert_snapshot!(timeless(repo.sandbox.dir("repo/src").follow(&older)), @r"
    out| CHECKPOINT      WHEN            WHO     COMMAND      CHANGES
    out| <id>  ##-## ##:##:##  claude  (before ls)  modified src/main.rs
    exit 0
    ");
    repo.branchme(&["undo"]).exits(0);
    assert!(!repo.has("src"));
}

#[test]
fn rewind_takes_the_newest_checkpoint_in_which_the_paths_differ() {
    let repo = project();
    act(&repo, "cp README.md .env");
    act(&repo, "echo 1 > later; git add src; git commit -qm Sources");
    act(&repo, "echo 2 > later");
    repo.sandbox.dir("repo/src").branchme(&["rewind", "../.env", "--yes"]).exits(0);
    assert_eq!((repo.read(".env"), repo.read("later")), ("KEY=1\n".into(), "2\n".into()));

    repo.branchme(&["rewind", repo.path.join("later").as_str(), "--into", "../then"]).exits(0);
    assert_eq!((repo.read("../then/later"), repo.read("later")), ("1\n".into(), "2\n".into()));
    assert!(repo.branchme(&["rewind", "--dry-run"]).exits(0).stdout.starts_with("Would rewind"));
    assert_eq!(repo.read(".env"), "KEY=1\n");
}

#[test]
fn rewind_takes_a_time() {
    let repo = project();
    for (minutes, content) in [(200, "first"), (30, "second"), (5, "third")] {
        let then =
            move || std::time::SystemTime::now() - std::time::Duration::from_secs(minutes * 60);
        let toolbox = repo.write("work", content).toolbox();
        let toolbox = toolbox.with_environment(repo.sandbox.environment().with_clock(then));
        toolbox
            .blocking(&Default::default())
            .call("create_checkpoint", json!({}))
            .into_result()
            .unwrap();
    }
    for (at, content) in
        [("10m", "second"), ("1h30m", "first"), ("90s", "third"), ("2 hours ago", "first")]
    {
        repo.branchme(&["rewind", "--at", at]).exits(0);
        assert_eq!(repo.read("work"), content, "{at}");
    }
    insta::assert_snapshot!(timeless(repo.branchme(&["rewind", "--at", "2d"])), @r"
    err| error: no checkpoint is that old; the oldest, <id>, was taken 3 hours ago
    err| hint: to see the checkpoints, run:
    err|   branchme timeline
    exit 1
    ");
}

#[test]
fn a_removed_worktrees_files_can_be_found_and_copied() {
    let repo = project();
    let tree = repo.worktree("task");
    hook(tree.write("work", "unsaved\n"), "Stop", json!({})).exits(0);
    repo.git(&["worktree", "remove", "--force", tree.path.as_str()]);
    assert!(repo.follow(&repo.branchme(&["timeline"])).exits(0).stdout.contains("added work"));
    repo.follow(&repo.branchme(&["rewind", "--worktree", "../trees/task", "work"])).exits(0);
    assert_eq!(repo.read("../rewound/work"), "unsaved\n");
}

#[test]
fn each_refusal_names_its_cause_and_a_step_that_works() {
    let repo = project();
    let mut said = vec![timeless(repo.branchme(&["rewind"]))];
    let (id, state) = (checkpoint(&repo), repo.state());
    for arguments in [
        &["rewind"][..],
        &["rewind", "scr"],
        &["rewind", "../elsewhere"],
        &["rewind", "--at", "yesterday"],
        &["rewind", "--at", "1j3kq0v7a2b9cd"],
        &["rewind", "--at", "0s", "--into", "src"],
    ] {
        let run = repo.branchme(arguments);
        repo.follow(&run).exits(0);
        said.push(timeless(run).replace(&id, "<id>"));
    }
    state.assert_same(&repo.state());
    insta::assert_snapshot!(said.join("\n"), @r#"
    err| error: this worktree has no checkpoints
    err| hint: an agent's hooks take them; to see if those are set up, run:
    err|   branchme doctor
    exit 1
    err| error: no checkpoint differs from the files as they are now
    err| hint: to see the checkpoints, run:
    err|   branchme timeline
    exit 1
    err| error: no checkpoint has another version of scr
    err| hint: to see the checkpoints, run:
    err|   branchme timeline
    exit 1
    err| error: /sandbox/elsewhere is outside the worktree /sandbox/repo
    err| hint: to see what it takes, run:
    err|   branchme --help
    exit 2
    err| error: "yesterday" is neither a checkpoint id nor a time such as 10m or 2h
    err| hint: to see what it takes, run:
    err|   branchme --help
    exit 2
    err| error: there is no checkpoint 1j3kq0v7a2b9cd; it may have expired
    err| hint: to see the checkpoints, run:
    err|   branchme timeline
    exit 1
    err| error: /sandbox/repo/src exists already
    err| hint: to use a new folder, run:
    err|   branchme rewind --at 0s --into src --into /sandbox/repo.saved-<id>
    exit 1
    "#);
}

#[test]
fn a_path_in_another_worktree_or_repository_is_rewound_there() {
    let repo = project();
    let (tree, nested) = (repo.worktree("task"), repo.sandbox.repo("repo/nested", &[]));
    for (dir, path) in [(&tree, "../trees/task/deep/notes"), (&nested, "nested/deep/notes")] {
        dir.write("deep/notes", "unsaved\n");
        act(&repo, &format!("rm {path}"));
        repo.branchme(&["rewind", path]).exits(0);
        assert!(dir.has("deep/notes"));
    }
}
