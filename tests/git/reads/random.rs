//! Random repositories. `BRANCHME_TEST_CASES` asks for more of them.

use branchme_git::checkpoint::{Cause, Event, Timeline};
use branchme_tests::{Dir, json, property_config};
use proptest::prelude::*;
use proptest::sample::select;

use super::oracle::{assert_agrees, assert_status};

/// As `printf` formats.
const FILES: &[&str] =
    &["a", "b", "d", "d/a", "d/e/f", "d.x", "sp ace", "é", r"no\377utf", r"new\nline", "x.log"];
const BRANCHES: &[&str] = &["main", "one", "two", "f/x", "f-x"];

/// Steps on the files `$f` and `$g`, with the number `$n`. One that doesn't apply just fails.
const EDITS: &[&str] = &[
    r#"put "$f" $n"#,
    r#"put "$f" $n; git add -f "$f""#,
    r#"true > "$f""#,
    r#"rm -rf "$f""#,
    r#"git rm -rf "$f""#,
    r#"git rm -r --cached "$f""#,
    r#"git mv "$f" "$g""#,
    r#"mv "$f" "$g""#,
    r#"chmod +x "$f""#,
    r#"rm -rf "$f"; ln -s "$g" "$f""#,
    r#"rm -f "$f"; put "$f/inner" $n"#,
    r#"put "$f" $n; git add -N "$f""#,
    r#"git update-index --assume-unchanged "$f""#,
    r#"git update-index --skip-worktree "$f""#,
    r#"echo "$f" >> .gitignore"#,
    r#"put build/out $n"#,
    "git add -A",
    "save",
    "git status",
    // Edits that keep the size and the time, and clocks that are wrong.
    r#"touch -r "$f" ../time; put "$f" $n; touch -r ../time "$f""#,
    r#"put "$f" 9; git add "$f"; put "$f" $n"#,
    r#"touch -d 2099-01-01 "$f"; git add "$f"; put "$f" $n; touch -d 2099-01-01 "$f""#,
    r#"touch -d 2001-01-01 "$f""#,
    "touch -d 2001-01-01 .git/index",
    r#"echo "!$f" >> .gitignore"#,
    "echo '*' > d/.gitignore",
    r#"echo '* text' > .gitattributes; printf '%s 0\r\n' "$f" > "$f""#,
    r#"put "$f" 1; save; git switch -C side HEAD~; put "$f" 2; save; git merge @{-1}"#,
    r#"git rm -rf "$f"; save; git switch -C side HEAD~; put "$f" 2; save; git merge @{-1}"#,
];

/// Steps on the branches `$b` and `$c`.
const MOVES: &[&str] = &[
    "git switch $b; save",
    "git switch $b; save; save",
    "git switch $b; git merge --no-ff -m Merge $c",
    "git switch --detach $b",
    "git branch -f $b $c",
    "git update-ref refs/remotes/origin/$b refs/heads/$c",
    "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/$b",
    "git config branch.$b.remote origin; git config branch.$b.merge refs/heads/$c",
    "git config branch.$b.remote .; git config branch.$b.merge refs/heads/$c",
    "git pack-refs --all",
    "git worktree add ../w$n $b",
    "git worktree add --detach ../w$n $b",
    "git worktree add --detach --lock ../w$n",
    "git worktree add --detach ../w$n; git worktree lock --reason why ../w$n; rm -r ../w$n",
    "git worktree add --detach ../w$n; rm -r ../w$n",
];

const PRELUDE: &str = r#"set +e
put() { mkdir -p "$(dirname "$1")"; echo "$1 $2" > "$1"; }
save() { git add -A; git commit --allow-empty -m "Step $n" -m Body; }
"#;

const START: &str =
    r#"for f in a b d/a d/e/f é "$(printf 'no\377utf')"; do put "$f" 0; done; save"#;

fn edit() -> impl Strategy<Value = String> {
    (select(EDITS), select(FILES), select(FILES), 0..4)
        .prop_map(|(step, f, g, n)| format!("f=$(printf '{f}') g=$(printf '{g}') n={n}; {step}"))
}

/// So few dates make for equal ones, and for commits that are older than their parents.
fn movement() -> impl Strategy<Value = String> {
    (select(MOVES), select(BRANCHES), select(BRANCHES), 0..4).prop_map(|(step, b, c, n)| {
        format!("export GIT_COMMITTER_DATE=2026-01-02T03:04:0{n}Z; b={b} c={c} n={n}; {step}")
    })
}

fn build(start: &str, steps: &[String]) -> Dir {
    let repo = Dir::repo();
    repo.sh(&format!("{PRELUDE}{start}\n{}\ntrue", steps.join("\n")));
    repo
}

proptest! {
    #![proptest_config(property_config(60))]

    #[test]
    fn status_equals_gits_after_any_edits(steps in prop::collection::vec(edit(), 1..8)) {
        assert_status(&build(START, &steps));
    }
}

/// After each step, compares the status and a checkpoint, which use the hints, with a full look.
fn assert_hints_hide_nothing(setting: &str, steps: &[String]) {
    // Files that are as new as the index, and folders that have just changed, are always looked at.
    let age = "find . -type f -not -path './.git/*' -exec touch -d 2020-01-01 {} +";
    let repo = build(&format!("{START}; {age}; git config {setting} true; git status"), &[]);
    let _monitor = Monitor(&repo);
    for step in [&"true".to_owned()].into_iter().chain(steps) {
        repo.sh(&format!("{PRELUDE}{step}; sleep 0.03"));
        assert_status(&repo);
        let event = Event::new(Cause::Stop, Default::default());
        let hinted = Timeline::take(&repo.session().repo().unwrap(), &event, &[]).unwrap();
        let full = repo.ok("create_checkpoint", json!({}));
        assert_eq!(full["checkpointId"], json!(hinted.id), "after {step}");
    }
}

/// Stops the monitor that Git may have started in a repository.
struct Monitor<'a>(&'a Dir);

impl Drop for Monitor<'_> {
    fn drop(&mut self) {
        let _ = self.0.try_git(&["fsmonitor--daemon", "stop"]);
    }
}

proptest! {
    #![proptest_config(property_config(14))]

    #[test]
    fn the_times_of_folders_hide_nothing(steps in prop::collection::vec(edit(), 1..6)) {
        assert_hints_hide_nothing("core.untrackedCache", &steps);
    }

    #[test]
    #[cfg_attr(not(git_has_monitor), ignore = "needs a Git that has a file system monitor")]
    fn gits_monitor_hides_nothing(steps in prop::collection::vec(edit(), 1..6)) {
        assert_hints_hide_nothing("core.fsmonitor", &steps);
    }

    #[test]
    fn status_equals_gits_in_a_sparse_checkout(
        pattern in select(&["--cone x", "--cone d/e", "--cone --sparse-index x", "--no-cone /a d/e"][..]),
        steps in prop::collection::vec(edit(), 0..4),
    ) {
        let start = format!("{START}; put d/.gitignore a; put x/y 0; save; git sparse-checkout set {pattern}");
        assert_status(&build(&start, &steps));
    }

    #[test]
    fn status_equals_gits_with_a_submodule(steps in prop::collection::vec(in_or_around_lib(), 1..4)) {
        let start = format!("{START}; git clone . ../lib; git submodule add ../lib; save");
        let repo = build(&start, &steps);
        let opened = repo.session().repo().unwrap();
        prop_assert_eq!(opened.status().unwrap(), opened.exact_status().unwrap());
    }
}

fn in_or_around_lib() -> impl Strategy<Value = String> {
    const AROUND: &[&str] = &[
        "git -C lib commit --allow-empty -m More",
        "git add lib",
        "git rm --cached lib",
        "git submodule deinit --force lib",
        "rm -rf lib",
        "rm -rf lib; touch lib",
        "git clone ../lib other; git add other",
    ];
    prop_oneof![
        edit().prop_map(|step| format!("(cd lib && test -f .git && {{ {step}; }})")),
        select(AROUND).prop_map(str::to_owned),
    ]
}

proptest! {
    #![proptest_config(property_config(16))]

    #[test]
    fn branches_history_and_worktrees_equal_gits_after_any_moves(
        steps in prop::collection::vec(prop_oneof![9 => movement(), 1 => edit()], 5..30),
    ) {
        let start = "git remote add origin ../none
            for b in one two f/x f-x; do git branch --track $b main; done";
        assert_agrees(&build(start, &steps));
    }
}
