//! Two clones and a remote do as they like, and we follow each hint that we are given.

use std::collections::BTreeMap;

use branchme_tests::{Dir, Value, json, property_config};
use proptest::prelude::*;
use proptest::sample::select;

use super::{clone, play};
use crate::support::Cli;

/// No hint may lead further than this.
const MOST_HINTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    WeCommit,
    WeAmend,
    WeStack,
    Sync,
    SyncByRebase,
    Pull,
    Push,
    TheyPush,
    TheyRebase,
    TheyAdvanceTheTrunk,
    TheyClash,
    TheySquash,
    TheyRenameTheTrunk,
    WeFork,
}

struct World {
    repo: Dir,
    /// The worktree of the branch that we work on.
    tree: Dir,
    branch: String,
    parent: Option<String>,
    trunk: &'static str,
    uses_tools: bool,
    is_forked: bool,
    has_clashed: bool,
    count: usize,
    /// What the branch must hold in the end.
    files: BTreeMap<String, String>,
}

/// A hint's first call, such as `sync_branches {}`.
fn call_in(hint: &str) -> Option<(&str, Value)> {
    let start = hint.find(" {")?;
    let arguments = serde_json::Deserializer::from_str(&hint[start..]).into_iter().next()?.ok()?;
    Some((hint[..start].rsplit(' ').next()?, arguments))
}

impl World {
    fn new(uses_tools: bool) -> Self {
        let repo = clone();
        play(&repo, "new task0; c line 0");
        Self {
            tree: repo.sandbox.dir("repo.worktrees/task0"),
            repo,
            branch: "task0".into(),
            parent: None,
            trunk: "main",
            uses_tools,
            is_forked: false,
            has_clashed: false,
            count: 0,
            files: [("line".into(), "0".into())].into(),
        }
    }

    /// The bare repository that our branches are pushed to.
    fn ours(&self) -> Dir {
        self.repo.sandbox.dir(if self.is_forked { "fork.git" } else { "origin.git" })
    }

    /// Has the colleague change our `branch` wherever it is published.
    fn on_ours(&self, branch: &str, script: &str) {
        let (url, trunk) = (self.ours().path, self.trunk);
        play(
            &self.repo.sandbox.dir("colleague"),
            &format!(
                "git fetch -qp; git fetch -q {url} {branch}; git switch -q --detach FETCH_HEAD
                trunk=origin/{trunk}; {script}; git push -qf {url} HEAD:refs/heads/{branch}"
            ),
        );
    }

    fn happen(&mut self, event: Event) -> bool {
        self.count += 1;
        let (n, trunk, branch) = (self.count, self.trunk, self.branch.clone());
        let is_published = self.ours().has_branch(&branch);
        match event {
            Event::WeCommit | Event::WeAmend => {
                let is_ours = self.tree.git(&["log", "-1", "--format=%s"])
                    == format!("Write line {}", self.files["line"]);
                let amend = if event == Event::WeAmend && is_ours { "--amend" } else { "" };
                play(
                    &self.tree,
                    &format!("echo {n} > line; git commit -qa {amend} -m 'Write line {n}'"),
                );
                self.files.insert("line".into(), n.to_string());
            }
            Event::WeStack if self.parent.is_none() => {
                if !self.attempt(Event::Push) {
                    return false;
                }
                self.parent = Some(std::mem::replace(&mut self.branch, format!("task{n}")));
                play(&self.tree, &format!("new task{n}; c line {n}"));
                self.tree = self.repo.sandbox.dir(&format!("repo.worktrees/task{n}"));
                self.files.insert("line".into(), n.to_string());
            }
            Event::Sync | Event::SyncByRebase | Event::Push => return self.attempt(event),
            Event::Pull if is_published => return self.attempt(event),
            Event::TheyPush if is_published => {
                self.on_ours(&branch, &format!("c theirs{n}"));
                self.files.insert(format!("theirs{n}"), format!("theirs{n}"));
            }
            // The bottom of the stack is what gets rebased and squashed.
            Event::TheyRebase if is_published && !self.has_clashed => {
                let bottom = self.parent.clone().unwrap_or(branch);
                self.on_ours(&bottom, "[ -n \"$(git rev-list --merges $trunk..)\" ] || git rebase -q $trunk || git rebase --abort");
            }
            Event::TheySquash
                if !self.has_clashed
                    && let Some(parent) = self.parent.take() =>
            {
                let url = self.ours().path;
                let squash = format!(
                    "git fetch -q {url} {parent}; git merge -q --squash -X theirs FETCH_HEAD; git commit -qm \"trunk {n}\""
                );
                play(&self.repo, &format!("they {trunk} '{squash}'"));
                return self.attempt(Event::Sync);
            }
            Event::TheyAdvanceTheTrunk => {
                play(
                    &self.repo,
                    &format!(
                        "they {trunk} 'touch news{n}; git add .; git commit -qm \"trunk {n}\"'"
                    ),
                );
            }
            Event::TheyClash => {
                play(
                    &self.repo,
                    &format!(
                        "they {trunk} 'echo clash{n} > line; git add .; git commit -qm \"trunk {n}\"'"
                    ),
                );
                self.has_clashed = true;
            }
            Event::TheyRenameTheTrunk if trunk == "main" => {
                play(&self.repo, "remote branch -m main prime");
                self.trunk = "prime";
            }
            Event::WeFork if !self.is_forked && !self.ours().has_branch("task0") => {
                play(&self.repo, "git remote rename origin upstream; git clone -q --bare ../origin.git ../fork.git
                    git remote add origin $ROOT/fork.git; git fetch -q origin");
                self.is_forked = true;
            }
            _ => {}
        }
        true
    }

    /// Makes our call, and says whether it ended in success and not in a conflict.
    fn attempt(&self, event: Event) -> bool {
        let others = || {
            let remotes = [self.repo.sandbox.dir("origin.git"), self.ours()];
            let own = format!(" refs/heads/{}", self.branch);
            let refs = remotes.map(|remote| remote.git(&["show-ref"])).join("\n");
            Vec::from_iter(refs.lines().filter(|line| !line.ends_with(&own)).map(str::to_owned))
        };
        let before = others();
        let is_done = if self.uses_tools || event == Event::Pull {
            self.call(event)
        } else {
            self.command(event)
        };
        assert_eq!(others(), before, "another's branch has moved");
        assert!(
            is_done || self.has_clashed,
            "a false conflict at {event:?}:\n{}",
            self.tree.git(&["log", "--graph", "--oneline", "--decorate", "--all"])
        );

        if self.ours().has_branch(&self.branch) {
            let trunks = self.repo.sandbox.dir("origin.git").git(&["rev-list", self.trunk]);
            let published = self.ours().git(&["rev-list", "--grep=^trunk ", &self.branch]);
            assert!(published.lines().all(|commit| trunks.contains(commit)), "a copy is published");
        }
        is_done
    }

    fn call(&self, event: Event) -> bool {
        let (tool, arguments) = match event {
            Event::Sync => ("sync_branches", json!({})),
            Event::SyncByRebase => ("sync_branches", json!({ "rebase": true })),
            Event::Pull => ("pull_branch", json!({})),
            _ => ("push_branch", json!({})),
        };
        let is_conflict =
            |it: &Value| it["details"]["status"] == "conflict" || it["error"]["code"] == "conflict";
        let mut calls = vec![(tool.to_owned(), arguments)];
        for _ in 0..2 * MOST_HINTS {
            let Some((tool, arguments)) = calls.last() else { return true };
            let answer = self.tree.call(tool, arguments.clone()).0;
            if is_conflict(&answer) {
                return false;
            }
            // A hinted call is followed by the first one again.
            let hint = answer["error"]["hint"].as_str();
            calls.truncate(usize::from(hint.is_some() || calls.len() > 1));
            if let Some(hint) = hint {
                let Some((tool, arguments)) = call_in(hint) else {
                    panic!("a dead end: {answer:#}")
                };
                calls.push((tool.to_owned(), arguments));
            }
        }
        panic!("the hints after {tool} go round in a circle");
    }

    fn command(&self, event: Event) -> bool {
        let words: &[&str] = match event {
            Event::Sync => &["sync"],
            Event::SyncByRebase => &["sync", "--rebase"],
            _ => &["push"],
        };
        for _ in 0..MOST_HINTS {
            let run = self.tree.branchme(words);
            if run.is_success() || run.stderr.contains("--keep-conflicts") {
                return run.is_success();
            }
            let mut followed = self.tree.follow(&run);
            // Only the push itself finds out that the remote has moved since the last fetch.
            if followed.stderr.contains("has moved on") || followed.stderr.contains("lacks") {
                followed = self.tree.follow(&followed);
            }
            if followed.stderr.contains("--keep-conflicts") {
                return false;
            }
            followed.exits(0);
        }
        panic!("the hints after {words:?} go round in a circle");
    }
}

fn event() -> impl Strategy<Value = Event> {
    use Event::*;
    const USUAL: &[Event] = &[
        WeCommit,
        WeAmend,
        WeStack,
        Sync,
        SyncByRebase,
        Pull,
        Push,
        Push,
        TheyPush,
        TheyRebase,
        TheyAdvanceTheTrunk,
        TheyAdvanceTheTrunk,
        TheySquash,
        TheyRenameTheTrunk,
        WeFork,
    ];
    prop_oneof![60 => select(USUAL), 1 => Just(TheyClash)]
}

proptest! {
    #![proptest_config(property_config(24))]

    #[test]
    fn every_hint_leads_to_success_or_a_real_conflict(
        uses_tools: bool,
        allows_replace: bool,
        events in prop::collection::vec(event(), 6..16),
    ) {
        let mut world = World::new(uses_tools);
        world.repo.git(&["config", "branchme.allowReplace", &allows_replace.to_string()]);
        if events.into_iter().chain([Event::Sync, Event::Push]).all(|event| world.happen(event)) {
            for (file, content) in &world.files {
                let published = world.ours().git(&["show", &format!("{}:{file}", world.branch)]);
                prop_assert_eq!(&published, content, "{}", file);
            }
        }
    }
}
