//! Random commands, run for real with the hook before each.

use branchme_tests::property_config;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// As `printf` formats.
const FILES: &[&str] = &[
    "a",
    "b",
    "d",
    "d/a",
    "d/e/f",
    "sp ace",
    "é",
    r"no\377utf",
    r"new\nline",
    ":colon",
    ".env",
    "x.log",
    "build/out",
];

/// Steps on the files `$f` and `$g`, with the number `$n`. One that doesn't apply just fails.
const STEPS: &[&str] = &[
    r#"mkdir -p "$(dirname "./$f")"; echo $n > "./$f""#,
    r#"echo $n >> "./$f""#,
    r#": > "./$f""#,
    r#"rm -rf "./$f""#,
    r#"mv "./$f" "./$g""#,
    r#"cp "./$f" "./$g""#,
    r#"sed -i "s/0/$n/" "./$f""#,
    r#"sed -n -i 2p "./$f""#,
    r#"for x in d/*; do mv "$x" d/a; done"#,
    r#"perl -e 'open my $file, ">", $ARGV[0]; print $file "\0\xff$ARGV[1]\r\n"' "./$f" $n"#,
    r#"perl -e 'unlink glob "d/*"'"#,
    r#"test -f "./$f" && chmod +x "./$f""#,
    r#"test -f "./$f" && chmod 600 "./$f""#,
    "chmod -R go-r a b d",
    r#"rm -rf "./$f"; ln -s "$g" "./$f""#,
    r#"rm -rf "./$f"; mkdir -p "./$f"; echo $n > "./$f/inner""#,
    r#"touch -r "./$f" ../time; printf "%s\n" $n > "./$f"; touch -r ../time "./$f""#,
    r#"git add -f "./$f""#,
    r#"git add -N "./$f""#,
    r#"git rm -rf "./$f""#,
    r#"git rm -r --cached "./$f""#,
    r#"git mv "./$f" "./$g""#,
    r#"git update-index --assume-unchanged "./$f"; echo $n >> "./$f""#,
    "git add -A",
    "git add -A; git commit -m Step",
    "git reset",
    "git reset --hard",
    "git reset --hard HEAD~",
    "git checkout -- .",
    "git clean -fd",
    "git clean -fdx",
    "git stash --all; git stash drop",
    r#"git switch -C side; echo 1$n > a; git commit -am Side; git switch main; echo 2 > a; git commit -am Main; git merge side"#,
];

/// A command, and whether it is hidden from the guard in a script.
fn step() -> impl Strategy<Value = (String, bool)> {
    let parts = (select(STEPS), select(FILES), select(FILES), 0..4, any::<bool>());
    parts.prop_map(|(step, f, g, n, is_hidden)| {
        (format!("f=$(printf '{f}') g=$(printf '{g}') n={n}; {step}"), is_hidden)
    })
}

struct Moment {
    id: String,
    files: BTreeMap<PathBuf, String>,
    head: String,
    index: String,
}

fn now(repo: &Dir) -> Moment {
    let newest = &repo.ok("list_checkpoints", json!({}))["checkpoints"][0];
    Moment {
        id: newest["checkpointId"].as_str().unwrap().to_owned(),
        files: files(repo),
        head: repo.rev("HEAD"),
        index: repo.git(&["ls-files", "--stage"]),
    }
}

fn play(steps: &[(String, bool)]) {
    let repo = Dir::repo();
    repo.sh("mkdir -p d/e; for f in a b d/a d/e/f é; do echo 0 > $f; done; git add -A; git commit -qm Files
        echo 0 > .env; echo 0 > 'sp ace'; echo 0 >> b");
    let mut moments = Vec::new();
    for (step, is_hidden) in steps.iter().cloned().chain([("true".to_owned(), false)]) {
        repo.write("../step.sh", &step);
        let command = if is_hidden { "sh ../step.sh" } else { &step };
        let untouched = (objects_and_refs(&repo), files(&repo));
        let answer = hook(&repo, "PreToolUse", shell_event(command)).exits(0);
        assert_eq!((&untouched, &*answer.stderr), (&(objects_and_refs(&repo), files(&repo)), ""));
        if answer.stdout.is_empty() {
            moments.push(now(&repo));
            repo.command("sh").args(["-c", command]).output().unwrap();
        }
    }

    let (head, refs) = (repo.rev("HEAD"), repo.git(&["for-each-ref", "refs/heads"]));
    // Neighbours alone would hide what a longer way gets wrong.
    let order = moments.iter().step_by(2).chain(moments.iter().skip(1).step_by(2).rev());
    for (turn, then) in order.enumerate() {
        // A restore removes no ignored file, so those that came since are taken out of its way.
        let ignored =
            repo.command("git").args(["ls-files", "-z", "-oi", "--exclude-standard"]).output();
        for path in ignored.unwrap().stdout.split(|byte| *byte == 0).filter(|path| !path.is_empty())
        {
            let path =
                Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path));
            if !then.files.contains_key(path) {
                fs::remove_file(repo.path.as_std_path().join(path)).unwrap();
            }
        }
        let left = (files(&repo), repo.git(&["ls-files", "--stage"]));
        let done = restore(&repo, &then.id);
        assert_eq!(files(&repo), then.files, "{:#}", done.0);
        let index = if then.head == head { &then.index } else { &left.1 };
        assert_eq!(&repo.git(&["ls-files", "--stage"]), index);
        if turn == 0 && !done.0["operationId"].is_null() {
            repo.undo(&done);
            assert_eq!((files(&repo), repo.git(&["ls-files", "--stage"])), left);
        }
    }
    assert_eq!((head, refs), (repo.rev("HEAD"), repo.git(&["for-each-ref", "refs/heads"])));
}

proptest! {
    #![proptest_config(property_config(24))]

    #[test]
    fn every_earlier_state_comes_back(steps in prop::collection::vec(step(), 3..12)) {
        play(&steps);
    }
}
