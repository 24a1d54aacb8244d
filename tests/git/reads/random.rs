//! Random repositories. `BRANCHME_TEST_CASES` asks for more of them.

use branchme_tests::{Dir, property_config};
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
        let start = r#"for f in a b d/a d/e/f é "$(printf 'no\377utf')"; do put "$f" 0; done; save"#;
        assert_status(&build(start, &steps));
    }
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
