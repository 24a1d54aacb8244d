//! What a checkpoint leaves out, and what the guard then does.

use super::*;

fn left_out(dir: &Dir) -> Value {
    dir.ok("create_checkpoint", json!({}))["leftOut"].clone()
}

fn is_denied(dir: &Dir, command: &str) -> bool {
    dir.session().guard(command, Rules::All) != Decision::Allow
}

#[test]
fn a_sparse_file_of_ten_gigabytes_is_named_and_never_read_or_removed() {
    let repo = project();
    repo.sh("truncate -s 10G disk.img dev.db");
    let large = json!([{ "path": "dev.db", "reason": "too_large" }, { "path": "disk.img", "reason": "too_large" }]);
    assert_eq!(left_out(&repo), large);
    let (id, _) = act(&repo, "rm -r src; truncate -s 10G later.img");
    restore(&repo, &id);
    assert!(repo.has("src/new.rs") && repo.has("disk.img") && repo.has("later.img"));
    assert!(stored(&repo, "") < 100_000);
}

#[test]
fn the_guard_denies_what_would_destroy_a_file_past_the_limits() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointFileSize", "1k"]);
    let large = [b'x'; 2000];
    repo.write("assets/edited.bin", large).commit("assets/clean.bin", large);
    repo.write("assets/edited.bin", [b'y'; 2000])
        .write("data/dev.db", large)
        .write("node_modules/x.node", large);
    repo.sh("touch assets/clean.bin");
    for command in [
        "rm data/dev.db",
        "rm -rf data",
        "rm -r assets",
        "echo > data/dev.db",
        "cp README.md data/dev.db",
        "mv README.md data/dev.db",
        "sed -i s/x/y/ assets/edited.bin",
        "find data -delete",
        "find . -name '*.db' -delete",
        "find assets -type f -name '*.bin' -exec rm {} +",
        "find . -name '*.db' -print0 | xargs -0 rm",
        "find . -name '*.db' -not -path './.git/*' -delete",
        "find . -size +1k -delete",
        "find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +",
        "rsync -a --delete src/ data/",
        "mv data/dev.db old && rm old",
    ] {
        assert!(is_denied(&repo, command), "{command}");
    }
    for command in [
        "rm -rf src node_modules assets/clean.bin",
        "find . -name '*.pyc' -delete",
        "find src -name '*.db' -delete",
        "find . -name '*.db' ! -path './data/*' -delete",
        "find . -name '*.db' | grep old | xargs rm",
        "find . -size 0 -delete",
        "rsync -a src/ data/; rsync -a --delete src data/; rsync -a --delete data/ src/",
        "echo row >> data/dev.db",
        "echo row | tee -a data/dev.db",
        "touch data/dev.db; chmod 600 data/dev.db",
        "mv data/dev.db data/old.db && echo > data/dev.db",
        "cp README.md data/",
    ] {
        assert!(!is_denied(&repo, command), "{command}");
    }
    insta::assert_snapshot!(json!(repo.session().guard_write("data/dev.db", Rules::All))["reason"].as_str().unwrap(), @r#"This would destroy uncommitted content that no checkpoint can hold (too large): "data/dev.db". Move it aside with mv and work on a copy, or ask the user. If a build makes it again, they can run: git config --add branchme.disposable '/data/dev.db'"#);
    repo.git(&["config", "branchme.disposable", "data/"]);
    assert!(!is_denied(&repo, "rm -rf data"));
}

#[test]
fn past_the_count_the_rest_is_named_by_folder_and_never_removed() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointFiles", "10"]);
    for n in 0..150 {
        repo.write(&format!("out/{n}"), "generated\n");
    }
    assert!(is_denied(&repo, "rm -r out") && !is_denied(&repo, "rm -r src"));
    let (id, _) = act(&repo, "rm -r src .env");
    assert_eq!(listed(&repo)[1]["leftOut"], json!([{ "path": "out", "reason": "too_much" }]));
    restore(&repo, &id);
    assert!(repo.has("src/new.rs") && repo.has(".env"));
    assert_eq!(below(repo.path.join("out").as_ref()).len(), 150);

    // Each checkpoint takes in more, but not without end.
    (0..10).for_each(|_| drop(checkpoint(&repo)));
    assert_eq!(repo.ok("create_checkpoint", json!({}))["files"], 50);
}

#[test]
fn past_the_bytes_the_file_that_a_command_destroys_comes_first() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointSize", "3k"]);
    repo.write("a", [b'a'; 1000]).write("b", [b'b'; 1000]).write("c.db", [b'c'; 2000]);
    let (id, _) = act(&repo, "rm c.db");
    assert_eq!(
        listed(&repo).last().unwrap()["leftOut"],
        json!([{ "path": "b", "reason": "too_much" }])
    );
    restore(&repo, &id);
    assert!(repo.has("c.db") && repo.has("b"));
}

#[test]
fn the_look_into_a_large_ignored_folder_is_bounded() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointFiles", "10"]);
    for n in 0..30 {
        repo.write(&format!("data/{n}"), "row\n");
    }
    assert_eq!(left_out(&repo), json!([{ "path": "data", "reason": "too_much" }]));
    assert!(is_denied(&repo, "rm -r data"));
    restore(&repo, &act(&repo, "rm data/7").0);
    assert_eq!(below(repo.path.join("data").as_ref()).len(), 30);
}

#[test]
fn a_repository_at_home_gets_tracked_files_only() {
    let home = Sandbox::new().repo("home", &[]);
    home.write("README.md", "edited\n").write("Documents/letter", "private\n");
    let id = checkpoint(&home);
    assert_eq!(stored(&home, "store"), "edited\n".len() as u64);
    home.write("README.md", "wrecked\n").write("Documents/later", "1");
    restore(&home, &id);
    assert!(
        home.read("README.md") == "edited\n"
            && home.has("Documents/letter")
            && home.has("Documents/later")
    );
}

#[test]
fn a_thousand_checkpoints_cost_their_versions_and_under_two_kilobytes_each() {
    let repo = project();
    for n in 0..30 {
        repo.write(&format!("notes/{n}"), "the same\n");
    }
    let (untouched, command) = (objects_and_refs(&repo), "x ".repeat(500));
    checkpoint(&repo);
    let start = stored(&repo, "");
    for round in 0..1000 {
        repo.write("src/main.rs", format!("{:1000}", round % 10));
        assert!(observe(&repo, before(&command)).failures.is_empty());
    }
    assert_eq!(fs::read_to_string(log_of(&repo)).unwrap().lines().count(), 1001);
    assert!(stored(&repo, "") - start < 10 * 1000 + 1000 * 2000);
    assert!(stored(&repo, "store") < 11 * 1000);
    assert_eq!(objects_and_refs(&repo), untouched);
}

#[test]
fn a_file_that_was_left_out_is_named_wherever_it_is_looked_for() {
    let repo = project();
    repo.sh("truncate -s 17M dev.db");
    checkpoint(&repo);
    assert!(repo.branchme(&["timeline"]).stderr.contains("dev.db (too large)"));
    act(&repo, "perl -e 'unlink q(dev.db)'");
    assert_eq!(listed(&repo)[0]["changed"], json!([{ "path": "dev.db", "change": "deleted" }]));
    assert!(repo.branchme(&["rewind", "dev.db"]).exits(1).stderr.contains("left out: too large"));
}

#[test]
fn the_guard_keeps_the_checkpoints_themselves() {
    let repo = project();
    repo.sh(
        "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main",
    );
    checkpoint(&repo);
    for command in [
        "rm -rf .git .env",
        "rm -rf ./* ./.[!.]*",
        "rm -r .git/branchme/store",
        "branchme gc --all --yes",
    ] {
        assert!(is_denied(&repo, command), "{command}");
    }
    for command in ["rm -rf .git README.md", "rm -f .git/index.lock .env", "branchme gc"] {
        assert!(!is_denied(&repo, command), "{command}");
    }
}

#[test]
fn a_shell_may_not_overwrite_what_a_link_leads_to_outside_every_worktree() {
    let repo = project();
    repo.write("../outside/env", "KEY=1\n")
        .sh("ln -sf ../outside/env .env; ln -s src/new.rs inner; ln -s /dev/null quiet");
    for command in ["echo KEY=2 > .env", "cp README.md .env"] {
        assert!(is_denied(&repo, command), "{command}");
    }
    for command in [
        "echo MORE=1 >> .env",
        "rm .env && echo > .env",
        "ln -sf README.md .env",
        "cp -n README.md .env",
        "[ -f .env ] || cp README.md .env",
        "mv README.md .env",
        "sed -i s/1/2/ .env",
        "echo > ../outside/env",
        "echo > inner > quiet",
    ] {
        assert!(!is_denied(&repo, command), "{command}");
    }
}
