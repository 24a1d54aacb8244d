use branchme_git::repo::{Scratch, Side};

use super::*;

fn conflicts(repo: &Dir) -> Value {
    let overview = repo.call(OVERVIEW, json!({}));
    assert_eq!(overview.ok()["warnings"], json!([]));
    overview.ok()["details"]["conflicts"].clone()
}

fn all_files(repo: &Dir) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let files = walkdir::WalkDir::new(repo.sandbox.path("")).sort_by_file_name().into_iter();
    let read = |path: std::path::PathBuf| (path.clone(), std::fs::read(path).unwrap_or_default());
    files.map(|file| read(file.unwrap().into_path())).collect()
}

#[test]
fn uncommitted_edits_count_and_distant_ones_do_not_and_nothing_is_written() {
    let repo = base();
    let [one, two, far, _idle] = ["one", "two", "far", "idle"].map(|name| repo.worktree(name));
    one.sh(&format!("sed -i 3s/.*/one/ a; {COMMIT}; echo one > new"));
    two.sh("sed -i 3s/.*/two/ a; git add a; echo two > new; sed -i 9s/.*/two/ b");
    far.sh("sed -i 30s/.*/far/ a");
    repo.sh(&format!("sed -i 9s/.*/main/ b; {COMMIT}"));
    repo.hook("post-index-change", "touch ~/ran");

    let before = all_files(&repo);
    let expected = json!([
        { "branches": ["one", "two"], "paths": ["a", "new"] },
        { "branches": ["two", "main"], "paths": ["b"] },
    ]);
    assert_eq!(conflicts(&far), expected);
    without_gix(&repo);
    assert_eq!(conflicts(&repo), expected);
    assert!(before == all_files(&repo));
}

#[test]
fn the_default_branch_counts_without_a_worktree_and_with_its_remotes_news() {
    let repo = base();
    let origin = branchme_tests::Origin::of(&repo);
    repo.worktree("one").write("a", "one\n");
    repo.git(&["switch", "--detach"]);
    origin.advance("main", "a", "theirs\n");
    assert_eq!(conflicts(&repo), json!([]));
    repo.git(&["fetch"]);
    assert_eq!(conflicts(&repo), json!([{ "branches": ["one", "origin/main"], "paths": ["a"] }]));
}

#[test]
fn a_new_file_in_a_folder_that_another_renamed_is_a_conflict() {
    let repo = base();
    repo.worktree("adds").write("d/new", "new\n");
    repo.worktree("moves").sh("mv d e; mkdir d; touch d/left.log");
    assert_eq!(conflicts(&repo), json!([{ "branches": ["adds", "moves"], "paths": ["e/new"] }]));
}

#[test]
fn a_stacked_branch_conflicts_even_where_it_is_back_at_the_trunks_text() {
    let repo = base();
    let lower = repo.worktree("lower");
    lower.commit("a", "first\n");
    lower.worktree("upper").commit("a", repo.read("a"));
    lower.commit("a", "second\n");
    assert_eq!(conflicts(&repo), json!([{ "branches": ["lower", "upper"], "paths": ["a"] }]));
}

#[test]
fn a_lost_object_takes_only_its_own_pairs_out_of_the_forecast() {
    let repo = base();
    for name in ["lost", "one", "two"] {
        repo.worktree(name).commit("a", name);
    }
    let blob = repo.rev("lost:a");
    repo.sh(&format!("rm .git/objects/{}/{}", &blob[..2], &blob[2..]));
    let overview = repo.ok(OVERVIEW, json!({}));
    assert_eq!(overview["conflicts"], json!([{ "branches": ["one", "two"], "paths": ["a"] }]));
    assert_eq!(overview["forecastComplete"], false);
}

#[test]
fn work_that_does_not_overlap_starts_no_process() {
    let repo = base();
    for name in ["one", "two", "three"] {
        repo.worktree(name).sh(&format!("echo x > d/{name}; {COMMIT}; echo y > {name}"));
    }
    repo.commit("b", "main\n");
    assert_eq!(repo.count_gits(|| assert_eq!(conflicts(&repo), json!([]))), 0);
}

#[test]
fn plain_edits_of_one_file_start_no_process() {
    let repo = base();
    for (name, line) in [("one", 3), ("two", 4), ("far", 30)] {
        let tree = repo.worktree(name);
        tree.sh(&format!("sed -i 20s/.*/same/ a; {COMMIT}; sed -i {line}s/.*/{name}/ a"));
    }
    let expected = json!([{ "branches": ["one", "two"], "paths": ["a"] }]);
    assert_eq!(repo.count_gits(|| assert_eq!(conflicts(&repo), expected)), 0);
    repo.write(".git/info/attributes", "a merge=union\n");
    assert_eq!(conflicts(&repo), json!([]));
}

#[test]
fn branch_status_names_who_changes_the_same_paths() {
    let repo = base();
    let [one, two] = ["one", "two"].map(|name| repo.worktree(name));
    one.commit("a", "one\n");
    assert_eq!(one.ok("branch_status", json!({}))["overlaps"], json!([]));
    two.write("a", "two\n").write("b", "two\n");
    let status = one.call("branch_status", json!({}));
    assert_eq!(status.ok()["details"]["overlaps"], json!([{ "branch": "two", "paths": ["a"] }]));
    assert!(
        status.ok()["text"].as_str().unwrap().contains(r#"Same paths changed in: "two" ("a")"#)
    );
}

fn work() -> impl Strategy<Value = String> {
    let step =
        prop_oneof![3 => edit(), 1 => Just(COMMIT.to_owned()), 1 => Just("git add -A".into())];
    prop::collection::vec(step, 1..5).prop_map(|steps| steps.join("\n"))
}

proptest! {
    #![proptest_config(property_config(60))]

    #[test]
    fn the_forecast_equals_a_real_merge(ours in work(), theirs in work(), is_trunk: bool) {
        let repo = base();
        let name = if is_trunk { "main" } else { "two" };
        let (one, two) = (repo.worktree("one"), if is_trunk { repo.clone() } else { repo.worktree(name) });
        one.sh(&ours);
        two.sh(&theirs);
        let forecast = conflicts(&repo);

        [&one, &two].iter().for_each(|tree| tree.sh(COMMIT));
        let expected = one.try_git(&["merge", "--no-edit", name]).err().map(|_| {
            let unmerged = one.git(&["diff", "--name-only", "--diff-filter=U"]);
            let paths = Vec::from_iter(unmerged.lines().map(|path| path.split('~').next().unwrap()));
            json!({ "branches": ["one", name], "paths": paths })
        });
        prop_assert_eq!(forecast, json!(Vec::from_iter(expected)));
    }
}

/// Lines as code has them: some of their own, and a few that come again and again.
fn line() -> impl Strategy<Value = String> {
    let common = select(&["}", "}", "", "end"][..]).prop_map(str::to_owned);
    prop_oneof![2 => common, 3 => (0..60).prop_map(|n| format!("line {n}"))]
}

/// Each edit is a place, how many lines go there, and those that come.
fn edits() -> impl Strategy<Value = Vec<(usize, usize, Vec<String>)>> {
    let line = prop_oneof![line(), (0..3).prop_map(|n| format!("new {n}"))];
    prop::collection::vec((0..14_usize, 0..3_usize, prop::collection::vec(line, 0..3)), 1..3)
}

proptest! {
    #![proptest_config(property_config(12))]

    #[test]
    fn what_is_merged_in_process_is_merged_as_git_merges_it(
        text in prop::collection::vec(line(), 14),
        sides in prop::collection::vec(edits(), 30),
    ) {
        let repo = Dir::repo();
        let base = repo.commit("text", text.join("\n") + "\n");
        let mut stream = String::new();
        for (n, edits) in sides.iter().enumerate() {
            let mut lines = text.clone();
            for (at, gone, new) in edits.iter().cloned() {
                lines.splice(at.min(lines.len())..(at + gone).min(lines.len()), new);
            }
            stream += &format!(
                "commit refs/heads/side/{n}\ncommitter A <a> 1800000000 +0000\ndata 0\nfrom {base}\n\
                 M 644 inline text\ndata <<END\n{}\nEND\n",
                lines.join("\n")
            );
        }
        repo.write("../stream", stream).sh("git fast-import --quiet < ../stream");

        let opened = repo.session().repo().unwrap();
        let tips = opened.refs("refs/heads/side/").unwrap();
        let sides = Vec::from_iter(tips.iter().map(|tip| Side::new(tip.target, None)));
        let pairs = Vec::from_iter((0..sides.len()).flat_map(|a| (0..a).map(move |b| [a, b])));
        let decided = pairs.iter().zip(opened.plain_conflicts(&sides, &pairs));
        let decided = decided.filter_map(|(pair, paths)| Some((pair.map(|at| sides[at].head), paths?)));
        let (commits, ours): (Vec<_>, Vec<_>) = decided.unzip();
        prop_assume!(!commits.is_empty());
        let gits = Scratch::new(&opened).unwrap().conflicts(&opened, &commits).unwrap();
        for ((pair, ours), gits) in commits.iter().zip(ours).zip(gits) {
            let texts = pair.map(|commit| commit.to_string());
            let show = || texts.each_ref().map(|commit| repo.git(&["show", &format!("{commit}:text")]));
            prop_assert_eq!(ours, gits.unwrap_or_default(), "{:?} from {:?}", show(), text.join("\n"));
        }
    }
}
