//! Judges a Git command by the rules against changing what is protected and against losing work.

use super::denial::{Denial, Judged};
use super::git_call::GitCall;
use super::options::Options;
use super::owner::Owner;
use super::paths::resolve;
use super::shell::{Invocation, STEP, Shell};
use super::{lost_work, protection, push};

const GLOBAL_OPTIONS: &str = "+ -C -c --git-dir --work-tree --namespace --config-env --attr-source";

pub(super) fn judge(shell: &mut Shell<'_>, call: &Invocation) -> Judged {
    let global = Options::parse(&call.argv[1..], GLOBAL_OPTIONS);
    let (subcommand, owners) = (global.first(), shell.owners);
    let arguments = &call.argv[call.argv.len() - global.after(1).len()..];
    let folder = global
        .values("-C")
        .iter()
        .fold(call.folder.clone(), |folder, next| resolve(&folder, next.as_ref(), true));
    let git = GitCall::new(subcommand, arguments, folder, global.values("-c"));
    let path = |path: &str| resolve(&git.folder, path.as_ref(), true);
    if subcommand.is_empty() || git.options.has("--help") {
        return Ok(());
    }
    let written = match (subcommand, &git.options.operands[..]) {
        ("clone", [_, target]) | ("init", [target]) | ("bundle", ["create", target, ..]) => {
            Some(*target)
        }
        ("clone" | "init", _) => Some("."),
        ("archive" | "format-patch", _) => git.options.value("-o --output --output-directory"),
        _ => git.options.value("--output"),
    };
    written.map_or(Ok(()), |written| protection::write(owners, &path(written)))?;
    if git.is_harmless() {
        return Ok(());
    }

    // The checks below may start Git, which costs far more than reading text.
    shell.spend(100 * STEP)?;
    let told = |option, variable: &str| {
        let assigned =
            call.variables.iter().rfind(|(name, _)| name == variable).map(|(_, value)| value);
        global
            .value(option)
            .or(assigned.or(shell.variables.get(variable)).map(String::as_str))
            .map(path)
    };
    let Some(owner) =
        owners.of(&told("--git-dir", "GIT_DIR").unwrap_or_else(|| git.folder.clone()))
    else {
        // The repository may be one that the script has yet to make.
        let verdict =
            if subcommand == "push" { push::require_no_force(&git.options) } else { Ok(()) };
        return verdict.or_else(|denial| if owners.guards_work() { Err(denial) } else { Ok(()) });
    };
    let key = format!("alias.{subcommand}");
    let given_alias =
        git.settings.iter().rev().find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    if !git.is_builtin()
        && let Some(alias) = given_alias.or(owner.repo.config().get(&key))
    {
        return judge_alias(shell, alias, call, arguments, &owner);
    }
    if let Some((script, is_recursive)) = git.foreach_script() {
        return owners.submodules(&owner, &[], is_recursive).iter().try_for_each(|submodule| {
            let root = [submodule.repo.location().into()].into();
            shell.subshell(|shell| shell.walker.script(shell, &script, &root))
        });
    }
    if git.changes_checkout() {
        // With its Git directory named, Git takes the current folder for the working tree.
        let tree = told("--work-tree", "GIT_WORK_TREE").unwrap_or_else(|| git.folder.clone());
        protection::change_by(&owner, subcommand)
            .and_then(|()| protection::change_at(owners, &tree))?;
    }
    git.moved_branches().iter().try_for_each(|branch| protection::move_branch(&owner, branch))?;
    match (subcommand, &git.options.operands[..]) {
        ("push", _) => push::judge(&owner, &git.options)?,
        ("fetch" | "pull", _) | ("remote", ["update", ..]) => {
            owner.earlier.borrow_mut().has_fetched = true
        }
        ("worktree", [] | ["list", ..]) => {}
        ("worktree", [action, operands @ ..]) => {
            protection::change_worktrees(&owner)?;
            let removed = operands.first().filter(|_| matches!(*action, "remove" | "move"));
            for worktree in removed.iter().flat_map(|name| git.worktrees_named(&owner, name)) {
                protection::write(owners, worktree.path.as_ref())?;
            }
        }
        ("config", _)
            if git.sets_configuration()
                && git.options.operands.iter().any(|key| is_our_key(key)) =>
        {
            return Err(Denial(
                "Those settings say what is protected. Ask the user to change them.".to_owned(),
            ));
        }
        _ => {}
    }
    let switched = git.switches_to(&owner);
    switched.map_or(Ok(()), |_| protection::switch(&owner))?;
    if owner.guards_work {
        lost_work::judge(owners, &owner, &git)?;
    }
    switched
        .and_then(|branch| branch.parse().ok())
        .into_iter()
        .for_each(|branch| owner.note_switch(branch));
    Ok(())
}

fn judge_alias(
    shell: &mut Shell<'_>,
    alias: &str,
    call: &Invocation,
    arguments: &[String],
    owner: &Owner,
) -> Judged {
    if let Some(script) = alias.strip_prefix('!') {
        return shell.subshell(|shell| {
            shell.set_arguments(&[&["git".to_owned()], arguments].concat());
            shell.walker.script(
                shell,
                &format!("{script} \"$@\""),
                &[owner.repo.location().into()].into(),
            )
        });
    }
    let global = &call.argv[..call.argv.len() - arguments.len() - 1];
    let expansion = alias.split_whitespace().map(|word| word.trim_matches(['\'', '"']).to_owned());
    let argv = global.iter().cloned().chain(expansion).chain(arguments.iter().cloned()).collect();
    shell.deeper(|shell| {
        judge(
            shell,
            &Invocation { argv, folder: call.folder.clone(), variables: call.variables.clone() },
        )
    })
}

fn is_our_key(key: &str) -> bool {
    ["branchme", "bare-worktrees"].iter().any(|section| {
        key.split('.').next().is_some_and(|first| first.eq_ignore_ascii_case(section))
    })
}
