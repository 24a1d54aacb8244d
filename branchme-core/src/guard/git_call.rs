//! Works out what a Git command would change.

use std::path::PathBuf;

use super::options::Options;
use super::owner::Owner;
use super::paths::{UNKNOWN, resolve};
use crate::repo::{Config, Worktree};

/// The options that take a value, of all the subcommands below together.
const VALUED: &str = "--message --source --orphan --conflict --pathspec-from-file --exclude --format --sort --points-at --repo --push-option --reason --file --output";

/// These change no checkout and no branch, so no repository is opened for them.
const HARMLESS: &str = "annotate blame cat-file check-attr check-ignore check-ref-format cherry count-objects describe diff diff-files \
    diff-index diff-tree for-each-ref fsck gc grep hash-object help log ls-files ls-remote ls-tree maintenance merge-base merge-tree name-rev \
    range-diff rev-list rev-parse shortlog show show-branch show-ref status var verify-commit verify-tag version whatchanged";

/// Each row has subcommands that change the checkout, then the options and the first operands with
/// which they only read.
#[rustfmt::skip]
const CHANGING: &[(&str, &str, &[&str])] = &[
    ("am cherry-pick checkout-index filter-branch filter-repo merge mergetool pull read-tree rebase reset restore revert update-index update-ref replace", "", &[]),
    ("add clean mv rm stage", "-n --dry-run", &[]),
    ("commit", "--dry-run", &[]),
    ("apply", "--check --stat --numstat --summary", &[]),
    ("format-patch", "--stdout -o --output-directory", &[]),
    ("stash", "", &["list", "show"]),
    ("bisect", "", &["log", "view", "visualize", "terms"]),
    ("notes", "", &["", "list", "show"]),
    ("submodule", "", &["", "status", "summary", "foreach"]),
    ("sparse-checkout", "", &["list", "check-rules"]),
    ("remote", "", &["", "show", "get-url", "update", "prune"]),
];

/// A Git command without its global options.
pub(super) struct GitCall<'a> {
    pub subcommand: &'a str,
    pub options: Options<'a>,
    /// The folder that its relative paths start from.
    pub folder: PathBuf,
    /// The settings that `-c` gives it.
    pub settings: Vec<&'a str>,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

fn valued_for(subcommand: &str) -> String {
    let own = match subcommand {
        "checkout" => "-b -B",
        "switch" => "-c -C --create --force-create",
        "commit" | "merge" | "tag" | "stash" | "update-ref" | "symbolic-ref" => "-m -F",
        "restore" => "-s",
        "clean" => "-e",
        "submodule" => "-j --jobs --depth --reference --filter",
        "push" => "-o",
        "worktree" | "clone" => "-b -B --branch --depth",
        "config" => "-f",
        "archive" | "format-patch" => "-o --output-directory",
        _ => "",
    };
    format!("{own} {VALUED}")
}

impl<'a> GitCall<'a> {
    pub(super) fn new(
        subcommand: &'a str,
        arguments: &'a [String],
        folder: PathBuf,
        settings: Vec<&'a str>,
    ) -> Self {
        let options = Options::parse(arguments, &valued_for(subcommand));
        Self { subcommand, options, folder, settings }
    }

    /// Whether the subcommand never changes a checkout or a branch.
    pub(super) fn is_harmless(&self) -> bool {
        is_among(HARMLESS, self.subcommand)
    }

    /// Whether the subcommand is built into Git, so that an alias can't replace it.
    pub(super) fn is_builtin(&self) -> bool {
        is_among(
            "branch checkout config fetch push reflog switch symbolic-ref tag worktree",
            self.subcommand,
        ) || CHANGING.iter().any(|(names, ..)| is_among(names, self.subcommand))
    }

    pub(super) fn changes_checkout(&self) -> bool {
        let o = &self.options;
        match self.subcommand {
            "checkout" | "switch" => true,
            "branch" => o.has(
                "-d -D -m -M -f -C -u --delete --move --force --set-upstream-to --unset-upstream",
            ),
            // A new tag takes nothing from anyone.
            "tag" => o.has("-d --delete -f --force"),
            "symbolic-ref" => o.operands.len() > 1 || o.has("-d --delete"),
            "reflog" => matches!(o.first(), "expire" | "delete" | "drop"),
            "config" => self.sets_configuration() && !o.has("--global --system -f --file"),
            "apply" if o.has("--apply") => true,
            // Ignored files are no part of the checkout, but `-e` makes others count as ignored.
            "clean" if o.has("-X") && !o.has("-e --exclude") => false,
            subcommand => CHANGING.iter().any(|(names, flags, words)| {
                is_among(names, subcommand) && !o.has(flags) && !words.contains(&o.first())
            }),
        }
    }

    pub(super) fn sets_configuration(&self) -> bool {
        let o = &self.options;
        let only_reads = o.has("-l --list --get --get-all --get-regexp --get-urlmatch")
            || matches!(o.first(), "get" | "list");
        !only_reads
            && (o.operands.len() > 1 || o.has("-e --edit --unset --unset-all --remove-section"))
    }

    /// The local branches that it moves or deletes by name.
    pub(super) fn moved_branches(&self) -> Vec<&'a str> {
        let o = &self.options;
        let local = |name: &'a str| name.strip_prefix("refs/heads/").unwrap_or(name);
        match self.subcommand {
            "branch" if o.has("-r --remotes") => Vec::new(),
            "branch" if o.has("-d -D -m -M --delete --move") => o.operands.clone(),
            "branch" if o.has("-C") => Vec::from_iter(o.operands.last().copied()),
            "branch" if o.has("-f --force") => vec![o.first()],
            "checkout" | "switch" | "worktree" => o.values("-B -C --force-create"),
            "update-ref" => vec![local(o.first())],
            "rebase" => o
                .after(1)
                .last()
                .into_iter()
                .copied()
                .filter(|_| o.operands.len() > 1 + usize::from(o.has("--onto")))
                .collect(),
            "fetch" | "pull" => o
                .after(1)
                .iter()
                .filter_map(|refspec| refspec.split_once(':'))
                .map(|(_, to)| local(to))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The branch or commit that it switches the checkout to, if it does.
    pub(super) fn switches_to(&self, owner: &Owner) -> Option<&'a str> {
        let o = &self.options;
        let created = o.value("-b -B -c -C --create --force-create --orphan");
        match (self.subcommand, &o.operands[..]) {
            ("switch", _) => Some(created.unwrap_or(o.first())),
            ("symbolic-ref", ["HEAD", name]) => {
                Some(name.strip_prefix("refs/heads/").unwrap_or(name))
            }
            ("checkout", _) if created.is_some() || o.has("--detach -t --track") => {
                Some(created.unwrap_or(o.first()))
            }
            ("checkout", _) if o.has("--ours --theirs -p --patch") => None,
            ("checkout", [name]) if o.separator == Some(1) => Some(name),
            // Git takes a lone word for a revision if it can, and for a path otherwise.
            ("checkout", [name]) if o.separator.is_none() && *name != "HEAD" => {
                let is_branch = || {
                    name.parse().is_ok_and(|name| {
                        owner.repo.find_branch(&name).is_ok_and(|found| found.is_some())
                    })
                };
                let is_path = || {
                    self.folder.join(name).symlink_metadata().is_ok()
                        || name.contains('*')
                        || self.is_tracked(owner, name)
                };
                (is_branch() || !is_path()).then_some(name)
            }
            _ => None,
        }
    }

    /// Whether a checkout that it makes goes into submodules too.
    pub(super) fn recurses(&self, owner: &Owner) -> bool {
        const KEY: &str = "submodule.recurse";
        let given =
            self.settings.iter().rev().find_map(|it| it.strip_prefix(KEY)?.strip_prefix('='));
        let by_default = given.or(owner.repo.config().get(KEY)).and_then(Config::parse_bool);
        is_among("checkout read-tree reset restore switch", self.subcommand)
            && !self.options.has("--no-recurse-submodules")
            && (self.options.has("--recurse-submodules") || by_default == Some(true))
    }

    /// The paths that `pathspecs` name. It is empty, which means all, if one is not a plain path.
    pub(super) fn scope(&self, pathspecs: &[&str]) -> Vec<PathBuf> {
        if pathspecs.iter().any(|it| it.contains(['*', '?', '[', ':']) || it.contains(UNKNOWN)) {
            return Vec::new();
        }
        pathspecs.iter().map(|path| resolve(&self.folder, path.as_ref(), false)).collect()
    }

    /// The script that `git submodule foreach` runs in each submodule, and whether it recurses.
    pub(super) fn foreach_script(&self) -> Option<(String, bool)> {
        let words = self.options.all.iter().skip_while(|word| *word != "foreach").skip(1);
        let own = Vec::from_iter(words.clone().take_while(|word| word.starts_with('-')));
        let script = Vec::from_iter(words.skip(own.len()).map(String::as_str)).join(" ");
        (self.subcommand == "submodule" && self.options.first() == "foreach")
            .then(|| (script, own.iter().any(|word| *word == "--recursive")))
    }

    /// The worktrees that `name` may refer to. Git accepts a path, or the last parts of one.
    pub(super) fn worktrees_named(&self, owner: &Owner, name: &str) -> Vec<Worktree> {
        let mut worktrees = owner.repo.worktrees().unwrap_or_default();
        let path = resolve(&self.folder, name.as_ref(), true);
        if let Some((typed, _)) = name.split_once(UNKNOWN) {
            let path = path.to_string_lossy();
            let known = path.split(UNKNOWN).next().unwrap_or_default();
            let may_be_meant = |it: &Worktree| {
                it.path.as_str().starts_with(known)
                    || it.path.iter().any(|part| part.starts_with(typed))
            };
            worktrees.retain(|it| !it.is_main && may_be_meant(it));
        } else {
            let by_suffix = worktrees.iter().filter(|it| it.path.ends_with(name)).count() == 1;
            worktrees
                .retain(|it| if by_suffix { it.path.ends_with(name) } else { it.path == path });
        }
        worktrees
    }

    fn is_tracked(&self, owner: &Owner, name: &str) -> bool {
        let path = crate::RepoPath::below(
            owner.repo.location(),
            &resolve(&self.folder, name.as_ref(), false),
        );
        path.is_some_and(|path| {
            owner
                .repo
                .index()
                .is_ok_and(|index| index.keys().any(|tracked| tracked.is_within(&path)))
        })
    }
}
