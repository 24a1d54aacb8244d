//! Completes branch names, which the scripts that clap writes know nothing of.

use std::path::PathBuf;

use branchme_core::{Cancel, Toolbox};
use clap::CommandFactory;
use clap_complete::Shell;

/// Stands in for the word that is being typed. No shell can pass it, so no other word equals it.
const CURSOR: &str = "\0";

const BASH: &str = r#"
_branchme_with_branches() {
    local names name
    names=$(command branchme completions bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) ||
        { _branchme "$@"; return; }
    COMPREPLY=()
    while IFS= read -r name; do
        if [ -n "$name" ]; then COMPREPLY+=("$(printf %q "$name")"); fi
    done <<<"$names"
}
complete -F _branchme_with_branches -o bashdefault -o default branchme"#;

const ZSH: &str = r#"
_branchme_with_branches() {
    local names
    names=$(command branchme completions zsh -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null) ||
        { _branchme "$@"; return; }
    compadd -- ${(f)names} || _branchme "$@"
}
compdef _branchme_with_branches branchme"#;

const FISH: &str = r#"
function __branchme_branches
    set -l word (commandline -ct)
    command branchme completions fish -- (commandline -opc)[2..] "$word" 2>/dev/null
end
complete -c branchme -f -n '__branchme_branches >/dev/null' -a '(__branchme_branches)'"#;

/// What to add to clap's script for `shell`.
pub(crate) fn script(shell: Shell) -> &'static str {
    match shell {
        Shell::Bash => BASH,
        Shell::Zsh => ZSH,
        Shell::Fish => FISH,
        _ => "",
    }
}

/// The branches that the last of the `typed` words may become; `None` where no branch belongs.
pub(crate) fn branches(typed: &[String]) -> Option<Vec<String>> {
    let (start, before) = typed.split_last().filter(|(last, _)| !last.starts_with('-'))?;
    let words = ["branchme"].into_iter().chain(before.iter().map(String::as_str)).chain([CURSOR]);
    let command = crate::Arguments::command().ignore_errors(true);
    let all = command.clone().try_get_matches_from(words).ok()?;
    let (name, matches) = all.subcommand()?;
    let argument = command.find_subcommand(name)?.get_arguments().find(|argument| {
        let values = matches.try_get_raw(argument.get_id().as_str()).ok().flatten();
        values.into_iter().flatten().any(|value| value == CURSOR)
    })?;
    let kind = argument.get_value_names()?.first()?.as_str();
    let takes_remote_ones = kind == "BASE" || name == "new";
    if !["BRANCH", "BASE", "WORKTREE"].iter().any(|wanted| kind.contains(wanted)) {
        return None;
    }

    let directory = all.get_one::<PathBuf>("directory").cloned().unwrap_or_else(|| ".".into());
    let repo = Toolbox::new(directory).blocking(&Cancel::default()).repo().ok()?;
    let mut refs = repo.refs("refs/heads/").ok()?;
    if takes_remote_ones {
        refs.extend(repo.refs("refs/remotes/").ok()?);
    }
    let names =
        refs.iter().filter(|found| found.alias_of.is_none()).map(|found| found.short_name());
    Some(names.filter(|name| name.starts_with(start)).map(str::to_owned).collect())
}
