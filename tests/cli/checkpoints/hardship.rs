//! Crowds, kills, full disks and files that don't hold still.

use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use branchme_tests::wait_until;

use super::*;

fn copied(repo: &Dir, id: &str, path: &str) -> Vec<u8> {
    let into = repo.sandbox.path(&format!("copy-{id}-{path}"));
    repo.ok("restore_checkpoint", json!({ "checkpointId": id, "paths": [path], "into": into }));
    fs::read(into.join(path)).unwrap()
}

#[test]
fn sixteen_agents_at_once_lose_nothing() {
    let repo = project();
    let trees = Vec::from_iter((0..4).map(|n| repo.worktree(&format!("task-{n}"))));
    let untouched = objects_and_refs(&repo);
    thread::scope(|scope| {
        for (agent, tree) in trees.iter().cycle().take(16).enumerate() {
            scope.spawn(move || {
                for round in 0..3 {
                    let file = format!("{agent}-{round}");
                    tree.write(&file, &file);
                    let run = hook(tree, "PreToolUse", shell_event(&format!("rm {file}"))).exits(0);
                    assert_eq!((&*run.stdout, &*run.stderr), ("", ""));
                    fs::remove_file(tree.path.join(&file)).unwrap();
                }
            });
        }
        // Each sweep is a chance to take content from under a checkpoint.
        (0..10).for_each(|_| drop(repo.branchme(&["gc"]).exits(0)));
    });
    assert_eq!(objects_and_refs(&repo), untouched);
    for (agent, tree) in trees.iter().cycle().take(16).enumerate() {
        for file in (0..3).map(|round| format!("{agent}-{round}")) {
            tree.branchme(&["rewind", &file]).exits(0);
            assert_eq!(tree.read(&file), file);
        }
    }
}

#[test]
fn a_kill_in_the_middle_harms_nothing_and_is_swept_up() {
    let repo = project();
    let (then, id) = (files(&repo), checkpoint(&repo));
    let (size, untouched) = (stored(&repo, "store"), objects_and_refs(&repo));
    for n in 0..2000 {
        repo.write(&format!("many/{n}"), format!("{n:2000}"));
    }
    let mut taker = repo.branchme_command(&["checkpoint"]).stdout(Stdio::null()).spawn().unwrap();
    let store = repo.path.join(".git/branchme/store");
    wait_until("some files are stored", || below(store.as_ref()).len() > 40);
    taker.kill().unwrap();
    assert!(!taker.wait().unwrap().success());
    assert_eq!((ids(&repo), objects_and_refs(&repo)), (vec![id.clone()], untouched));

    repo.sh("rm -r many src");
    repo.branchme(&["gc"]).exits(0);
    assert_eq!(stored(&repo, "store"), size);
    checkpoint(&repo);
    restore(&repo, &id);
    assert_eq!(files(&repo), then);
}

#[test]
fn a_log_that_was_cut_off_anywhere_goes_on() {
    let repo = project();
    let first = checkpoint(&repo);
    let whole = log_of(&repo).metadata().unwrap().len();
    for rest in [1, 40, 200] {
        checkpoint(repo.write("work", format!("cut {rest}")));
        fs::File::options().write(true).open(log_of(&repo)).unwrap().set_len(whole + rest).unwrap();
        assert_eq!(ids(&repo), [&*first]);
        let second = checkpoint(&repo);
        assert_eq!(copied(&repo, &second, "work"), format!("cut {rest}").as_bytes());
        assert_eq!(ids(&repo), [second, first.clone()]);
        fs::File::options().write(true).open(log_of(&repo)).unwrap().set_len(whole).unwrap();
    }
}

#[test]
fn a_damaged_line_costs_only_what_builds_on_it() {
    let repo = project();
    let first = checkpoint(&repo);
    (0..2).for_each(|n| drop(checkpoint(repo.write("work", format!("{n}")))));
    repo.sh("sed -i '2s/.*/garbage/' .git/branchme/checkpoints/*/main/timeline");
    let warnings = &repo.call("list_checkpoints", json!({})).0["warnings"];
    assert_eq!(*warnings, json!(["damaged and left out: 2 checkpoints"]));
    repo.sh("rm .env");
    let (then, last) = (files(&repo), checkpoint(&repo));
    assert_eq!(ids(&repo), [last.clone(), first.clone()]);
    assert_eq!(copied(&repo, &first, ".env"), b"KEY=1\n");
    repo.sh("rm -r src work");
    restore(&repo, &last);
    assert_eq!(files(&repo), then);
}

#[test]
fn a_full_disk_blocks_no_agent_and_doctor_reports_it() {
    let repo = project();
    let (then, id) = (files(&repo), checkpoint(&repo));
    let size = stored(&repo, "store");
    repo.write("large", vec![b'x'; 100_000]).write("small", "1");
    repo.write("../event", json!({ "hook_event_name": "Stop" }).to_string());
    let mut cramped = repo.command("sh");
    cramped.args(["-c", r#"trap '' XFSZ; ulimit -f 32; exec "$0" hook < ../event"#, BRANCHME]);
    let run = Run::new(&repo, cramped.output().unwrap()).exits(0);
    assert!(run.stdout.is_empty() && run.stderr.contains("no checkpoint of"), "{run}");
    assert_eq!((ids(&repo), stored(&repo, "store")), (vec![id.clone()], size));
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("checkpoints are failing"));

    checkpoint(&repo);
    repo.branchme(&["doctor"]).exits(0);
    restore(&repo, &id);
    assert_eq!(files(&repo), then);
}

#[test]
fn a_folder_that_cannot_be_made_blocks_no_agent_either() {
    let repo = project();
    repo.write(".git/branchme", "in the way");
    assert_eq!(hook(&repo, "PreToolUse", shell_event("rm -r src")).exits(0).stdout, "");
    assert!(hook(&repo, "PreToolUse", shell_event("git reset --hard")).stdout.contains("deny"));
    assert!(repo.branchme(&["doctor"]).exits(1).stdout.contains("checkpoints are failing"));
}

#[test]
fn a_file_that_grows_while_it_is_read_is_saved_as_it_once_was_or_left_out() {
    let repo = project();
    repo.git(&["config", "branchme.checkpointFileSize", "1m"]);
    repo.sh("mkfifo pipe data.db");
    let mut log = fs::File::create(repo.path.join("run.log")).unwrap();
    let (is_done, mut taken) = (AtomicBool::new(false), Vec::new());
    thread::scope(|scope| {
        scope.spawn(|| {
            for line in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                log.write_all(format!("{line:199}\n").as_bytes()).unwrap();
                thread::sleep(std::time::Duration::from_micros(50));
            }
        });
        wait_until("the file is left out", || {
            let details = repo.call("create_checkpoint", json!({})).0["details"].clone();
            let is_held = details["leftOut"] == json!([]);
            taken.extend(details["checkpointId"].as_str().filter(|_| is_held).map(str::to_owned));
            !is_held
        });
        is_done.store(true, Ordering::Relaxed);
    });
    taken.dedup();
    let whole = fs::read(repo.path.join("run.log")).unwrap();
    assert!(!taken.is_empty());
    for id in taken {
        let copy = copied(&repo, &id, "run.log");
        assert!(copy.len() <= 1 << 20 && whole.starts_with(&copy));
    }
}
