//! Folders whose removal no checkpoint could take back. Every command is only judged.

use serde_json::json;

use super::*;

#[test]
fn home_stays() {
    let repo = pushed_repo();
    let home = repo.sandbox.dir("home");
    home.write("notes/a", "x").write("scratch/a", "x");
    let table = r#"
        rm -rf ~
        rm -rf "$HOME"/
        rm -rf ~/*
        rm -rf ~/.*
        rm -f ~/*
        rm -rf ~/..
        rm -rf /
        cd && rm -rf *
        find ~ -delete
        find ~ -type f | xargs rm
        rm -rf $UNSET/
        rm -rf "$UNSET"/*
        rm -rf ~/$UNSET"#;
    for start in [&repo, &home] {
        denies(start, "home folder", table);
    }
    let table = r#"
        rm -rf ~/scratch
        rm -rf ~/scratch/*
        ls ~/*; rm -rf ~/scratch
        rmdir ~
        find ~ -name .DS_Store -delete
        rm -rf "$UNSET"
        rm -rf "${UNSET:?}"/*
        rm -rf build/$UNSET
        d=$(mktemp -d); rm -rf "$d"/"#;
    allows(&repo, table);
}

#[test]
fn a_folder_stays_while_a_repository_in_it_has_unsaved_work() {
    let repo = pushed_repo();
    let (app, outside) = (clone_at(&repo, "projects/work/app"), repo.sandbox.dir("home"));
    let table = "
        rm -rf ../projects
        rm -rf ../projects/*
        rm -rf ../projects/$UNSET
        find ../projects -delete
        find ../projects -mindepth 1 -maxdepth 1 -exec rm -rf {} +
        mv ../projects ../gone && rm -rf ../gone";
    let is_denied = |why| {
        denies(&repo, why, table);
        denies(&outside, why, table);
        let table = "
            rm -rf ..
            find .. -delete
            find . -delete
            find . -type f ! -name '*.md' -delete
            find . -mindepth 1 -maxdepth 1 -not -name docs -exec rm -rf {} +
            find . -mindepth 1 -maxdepth 1 ! -name .gitignore -exec rm -rf {} +
            find . -mindepth 1 -maxdepth 1 ! '(' -name src -o -name README ')' -exec rm -rf {} +
            find . -mindepth 1 ! -name .git -delete
            find . -type f ! -name '.*' -delete
            ls -A | grep -v .gitignore | xargs rm -rf
            ls -A . | egrep -v 'src|README' | xargs rm -rf
            rm -rf $(ls -A | grep -v -e README -e src)
            rsync -a --delete dist/. .
            rsync -a --delete ../other/ ./";
        denies(&app, why, table);
    };
    allows(app.write("node_modules/a", "x"), table);
    app.write("data/db", "x");
    is_denied("data/");
    app.write("README.md", "edited");
    is_denied("README.md");
    app.git(&["commit", "--all", "--message=Edit"]);
    is_denied("no remote has");
    app.write("README.md", "again").git(&["stash"]);
    is_denied("stashed work");
    let table = "
        find .. -name '*.orig' -delete
        find . -type d -empty -delete
        find . -type f | grep orig | xargs rm
        find . -type f ! -name '*.md' ! -path './.git/*' -delete
        find . -type f ! -path '*/.*' -delete
        find . -maxdepth 1 -type f ! -name '*.md' -delete
        ls -A | grep -v '^.git$' | xargs rm -rf
        ls | grep -v docs | xargs rm -rf
        ls -A | grep -vE '^(src|\\.git)$' | xargs rm -rf
        ls -A | grep -v '^.git.*' | xargs rm -rf
        ls -A --ignore=.git | xargs rm -rf
        for f in $(ls -A); do [ $f = .git ] || rm -rf $f; done
        find $PWD -mindepth 1 -maxdepth 1 ! -path $PWD/.git -exec rm -rf {} +
        ls -A | xargs rm -f
        find . -maxdepth 1 ! -name README -exec rm -f {} +
        find . -mindepth 1 -maxdepth 1 ! '(' -name src -o -name .git ')' -exec rm -rf {} +
        rsync -a --delay-updates docs/ ./
        rsync -a --delete --exclude .git ../other/ ./
        find .. -name node_modules -prune -exec rm -rf {} +";
    allows(&app, table);
}

#[test]
fn the_search_is_bounded() {
    let repo = pushed_repo();
    let app = clone_at(&repo, "projects/app");
    let many = repo.sandbox.path("projects/many");
    app.write("../many/0", "");
    for name in 1..=50_000 {
        std::fs::hard_link(many.join("0"), many.join(name.to_string())).unwrap();
    }
    denies(&app, "too much else to check", "rm -rf ..");
    allows(&app, "rm -rf ../many");
    repo.sandbox.repo("projects/others/unpushed", &[]);
    denies(&app, "no remote has", "rm -rf ../many ../others");

    repo.sandbox.repo("projects/app/node_modules/dependency", &[]);
    let started = app.count_gits(|| allows(&app, "rm -rf node_modules"));
    assert_eq!(started, 0);
}

#[test]
fn a_worktree_stays_while_it_has_precious_files() {
    let repo = pushed_repo();
    let task = repo.worktree("task");
    let table = r#"
        git worktree remove ../trees/task
        git worktree remove --force task
        git worktree remove "$W"
        git worktree remove -f $(cat list)
        git worktree remove ../trees/$NAME
        cat list | xargs -n 1 git worktree remove --force
        find ../trees -name 't*' -exec git worktree remove {} \;
        rm -rf ../trees/task
        rm -rf ../trees/ta$REST"#;
    task.write("node_modules/a", "x");
    allows(&repo, table);
    task.write("data/db", "x");
    denies(&repo, "data/", table);
    task.write(".env", "x");
    denies(&repo, ".env", table);
    denies(&repo, "write it out", r#"git worktree remove "$W""#);
    allows(&repo, "git worktree remove -f $(mktemp -d)\nrm -rf ../trees/other-$N");

    let call = json!({ "worktreePath": task.path, "discardChanges": false, "deleteIgnored": true });
    denies(&repo, &repo.sandbox.scrub(&call.to_string()), "git worktree remove task");
    repo.ok("remove_worktree", call);
}

#[test]
fn what_git_itself_spares_is_left_to_it() {
    let repo = Dir::repo();
    let task = repo.worktree("task");
    task.write("new", "x");
    allows(&repo, "git worktree remove task\ngit worktree remove $W");
    denies(&repo, "remove_worktree", "git worktree remove --force $W");
    repo.git(&["config", "status.showUntrackedFiles", "no"]);
    denies(&repo, "remove_worktree", "git worktree remove task");

    task.git(&["switch", "--detach"]);
    task.commit("new", "x");
    denies(&repo, "on no branch or tag", "git worktree remove task");
}

#[test]
fn a_rename_passes_unless_it_breaks_a_worktree() {
    let repo = pushed_repo();
    let old = clone_at(&repo, "projects/old");
    old.write("README.md", "edited");
    let table = "mv ../projects/old ../projects/old.bak\nmv ../projects ../archive";
    allows(&repo, table);
    old.worktree("linked");
    denies(&repo, "git worktree repair", table);

    repo.worktree("task").write("new", "x");
    denies(&repo, "git worktree move", "mv ../trees/task ../task\nmv ../trees ../forest");
    allows(&repo, "git worktree move ../trees/task ../task");
}
