//! Our reading of the configuration, against `git config --list`.

use std::os::unix::fs::symlink;

use branchme_tests::Dir;

/// `ROOT` stands for the sandbox. Some are unknown to an older Git, and the last to every Git.
const CONDITIONS: &[&str] = &[
    "gitdir:ROOT/",
    "gitdir:ROOT/repo/",
    "gitdir:ROOT/repo/.git",
    "gitdir:ROOT/repo/.git/",
    "gitdir:ROOT/repo/.git/worktrees/",
    "gitdir:ROOT/repo/.git/worktrees/linked",
    "gitdir:ROOT/trees/",
    "gitdir:ROOT/link/",
    "gitdir:ROOT/bare.git",
    "gitdir:ROOT/bare.git/",
    "gitdir:ROOT/REPO/",
    "gitdir:~/",
    "gitdir:~/../repo/",
    "gitdir:./",
    "gitdir:repo/",
    "gitdir:**/worktrees/*",
    "gitdir:ROOT/r?po/",
    "gitdir/i:ROOT/REPO/",
    "onbranch:main",
    "onbranch:link*",
    "onbranch:**",
    "hasconfig:remote.*.url:https://example.com/**",
    "hasconfig:remote.*.url:none",
    "worktree:ROOT/repo",
    "worktree:ROOT/trees/",
    "worktree/i:**/LINKED",
    "moon:full",
];

/// A main worktree, a linked one, the first through a link, a bare repository and its worktree.
fn places() -> [Dir; 5] {
    let repo = Dir::repo();
    repo.git(&["remote", "add", "origin", "https://example.com/a/b"]);
    repo.sh("git clone --quiet --bare . ../bare.git && git -C ../bare.git worktree add --quiet ../of-bare main");
    symlink("repo", repo.sandbox.path("link")).unwrap();
    repo.write("../home/more", "[seen]\nflag\nvalue = \"a b\" # no\n[remote]\npushDefault = x\n");
    let [link, bare, of_bare] = ["link", "bare.git", "of-bare"].map(|name| repo.sandbox.dir(name));
    [repo.worktree("linked"), repo, link, bare, of_bare]
}

/// Whether the file `more` was included.
#[track_caller]
fn assert_agrees(place: &Dir, case: &str) -> bool {
    let listed = place.git(&["config", "--list"]);
    let expected = listed.lines().map(|line| line.split_once('=').unwrap_or((line, "true")));
    let expected = Vec::from_iter(expected);
    let repo = place.session().repo().unwrap();
    for (key, _) in expected.iter().chain(&[("seen.flag", ""), ("seen.value", "")]) {
        let values = expected.iter().filter(|(other, _)| other == key).map(|(_, value)| *value);
        assert_eq!(
            Vec::from_iter(repo.config().all(key)),
            Vec::from_iter(values),
            "{key} with {case} in {}",
            place.path
        );
    }
    listed.contains("seen.flag")
}

#[test]
fn each_kind_of_include_is_followed_as_git_follows_it() {
    let places = places();
    let home = places[0].sandbox.dir("home");
    let (usual, root) = (home.read(".gitconfig"), home.path.parent().unwrap());
    let sections = CONDITIONS.iter().map(|it| (format!("includeIf \"{it}\""), "more"));
    let plain = ["more", "~/more", "ROOT/home/more", "absent", "%(prefix)/absent"];
    let mut outcomes = Vec::new();
    for (section, path) in sections.chain(plain.map(|path| ("include".to_owned(), path))) {
        let case = format!("[{section}]\npath = {path}\n").replace("ROOT", root.as_str());
        home.write(".gitconfig", format!("{usual}{case}[seen]\nvalue = last\n"));
        outcomes.extend(places.iter().map(|place| assert_agrees(place, &case)));
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn the_environment_and_a_worktrees_own_file_count() {
    let places = places();
    places[0].sh(
        "git config extensions.worktreeConfig true && git config --worktree include.path ~/more",
    );
    for (name, value) in [("COUNT", "1"), ("KEY_0", "seen.value"), ("VALUE_0", "outermost")] {
        places[0].sandbox.set_env(&format!("GIT_CONFIG_{name}"), value);
    }
    let included = places.each_ref().map(|place| assert_agrees(place, "config.worktree"));
    assert_eq!(included, [true, false, false, false, false]);
}
