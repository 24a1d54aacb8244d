//! Judges one command whose words are expanded: a builtin, a function, Git or a known program.

use std::path::Path;

use super::denial::Judged;
use super::options::Options;
use super::owner::Owners;
use super::paths::{
    EVERY_ENTRY, EVERY_NAME, NAME_LIKE, SOME_NAME, UNKNOWN, is_everything, resolve, some_of,
};
use super::programs::{self, Action};
use super::shell::{Flow, Folders, Input, Invocation, STEP, Shell};
use super::{find, git, lost_work, protection};

fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

pub(super) fn judge(shell: &mut Shell<'_>, call: Invocation) -> Judged<Flow> {
    // Some programs, such as `cp`, pair every argument with another.
    let size: usize = call.argv.iter().map(String::len).sum();
    shell.spend(STEP + size.saturating_mul(call.argv.len()) / 256)?;
    let here = Folders::from([call.folder.clone()]);
    let Some((program, arguments)) = call.argv.split_first() else {
        call.variables.into_iter().for_each(|(name, value)| shell.assign(&name, value));
        return Ok(Flow::stay(&here));
    };
    // A function is hidden while its body is followed, so a recursive one is followed only once.
    if let Some(function) = shell.functions.remove(program) {
        let outer = shell.set_arguments(&call.argv);
        let mut flow = shell.walker.function(shell, &function, &call.folder)?;
        // The function may have returned before any `cd` in its body.
        flow.on_failure.extend(here);
        shell.functions.insert(program.clone(), function);
        shell.set_arguments(&outer);
        return Ok(flow);
    }

    let name = program.rsplit('/').next().unwrap_or(program);
    if !matches!(name, "cd" | "pushd" | "popd" | "exit") {
        shell.owners.note_run_in(&call.folder);
    }
    match (name, arguments) {
        ("exit", _) => return Ok(Flow::default()),
        ("cd" | "pushd" | "popd", _) => {
            return Ok(change_folder(shell, name, arguments, &call.folder));
        }
        ("eval", _) => return shell.walker.script(shell, &arguments.join(" "), &here),
        ("builtin" | "command", [next, ..]) if next == "cd" => {
            return judge(shell, Invocation::new(arguments.to_vec(), call.folder.clone()));
        }
        ("trap", [script, _, ..]) => {
            shell.subshell(|shell| shell.walker.script(shell, script, &here))?
        }
        ("export" | "local" | "declare" | "readonly" | "typeset", _) => {
            arguments
                .iter()
                .filter_map(|word| assignment(word))
                .for_each(|(name, value)| shell.assign(name, value.to_owned()));
        }
        ("read" | "unset", _) => {
            // A loop that reads names usually picks among them.
            let read = shell.input.paths.first().filter(|_| name == "read");
            let value = read.map_or_else(|| UNKNOWN.to_owned(), |path| some_of(path));
            shell.variables.extend(arguments.iter().map(|name| (name.clone(), value.clone())));
        }
        ("test" | "[", _) => {
            let tested = arguments.windows(2).filter(|pair| pair[0] == "-e" || pair[0] == "-f");
            tested.for_each(|it| {
                shell.owners.note_test(resolve(&call.folder, it[1].as_ref(), false))
            });
        }
        ("git", _) => git::judge(shell, &call)?,
        _ => programs::actions(name, arguments)
            .into_iter()
            .try_for_each(|action| judge_action(shell, action, &call))?,
    }
    if let Some(output) = printed_by(shell, name, arguments, &call.folder) {
        shell.output = output;
    }
    Ok(Flow::stay(&here))
}

fn judge_action(shell: &mut Shell<'_>, action: Action, call: &Invocation) -> Judged {
    shell.spend(STEP)?;
    let (owners, folder) = (shell.owners, &call.folder);
    let path = |path: &str, follows| resolve(folder, path.as_ref(), follows || path.ends_with('/'));
    match action {
        Action::Write(file) if writes_through_links(&call.argv) => {
            overwrite_in_shell(owners, folder, file.as_ref())
        }
        Action::Write(file) => overwrite(owners, &path(&file, true)),
        Action::Amend(file) => protection::write(owners, &path(&file, true)),
        Action::MakeFolder(new) if path(&new, true).is_dir() => Ok(()),
        Action::MakeFolder(new) => {
            owners.expect_folder(path(&new, true));
            protection::write(owners, &path(&new, true))
        }
        Action::Unlink(entry) => delete(shell, &path(&entry, false)),
        Action::Remove(typed) => {
            let entry = path(&typed.replace(EVERY_ENTRY, EVERY_NAME), false);
            delete(shell, &entry)?;
            owners.note_deletion(&entry);
            if let Some(parent) = entry.parent().filter(|parent| shell.globbed.contains(*parent)) {
                lost_work::remove_all_in(owners, parent)?;
            }
            if typed.contains(UNKNOWN) {
                lost_work::remove_unknown(owners, folder, &typed)?;
            }
            lost_work::remove(owners, &entry)
        }
        Action::ReplaceCheck => {
            let settings = owners.of(folder).and_then(|owner| owner.repo.settings().ok());
            settings.and_then(|settings| settings.check).map_or(Ok(()), |_| {
                Err(super::Denial(
                    "The user has set the check in branchme.check. Merge without --check."
                        .to_owned(),
                ))
            })
        }
        Action::Forget => {
            let state = owners.of(folder).map(|owner| owner.repo.state_dir());
            state.iter().for_each(|state| owners.note_deletion(state.as_ref()));
            Ok(())
        }
        Action::Move(source, destination) => {
            let (source, mut destination) = (path(&source, false), path(&destination, true));
            protection::remove(owners, &source)?;
            lost_work::rename(owners, &source)?;
            if owners.is_folder(&destination) {
                destination.extend(source.file_name());
            }
            owners.note_move(source, destination);
            Ok(())
        }
        Action::Switch => owners.of(folder).map_or(Ok(()), |owner| protection::switch(&owner)),
        Action::Commit => owners.of(folder).map_or(Ok(()), |owner| protection::change(&owner)),
        Action::Run(argv, there) => {
            let assigned = argv
                .iter()
                .map_while(|word| assignment(word))
                .map(|(name, value)| (name.to_owned(), value.to_owned()));
            let assigned: Vec<_> = assigned.collect();
            let inner = Invocation {
                argv: argv[assigned.len()..].to_vec(),
                folder: there.map_or_else(|| folder.clone(), |there| path(&there, true)),
                variables: [call.variables.clone(), assigned].concat(),
            };
            shell.deeper(|shell| shell.subshell(|shell| judge(shell, inner)))
        }
        Action::RunOnInput(argv, marker) => {
            let typed =
                shell.input.text.iter().flat_map(|text| text.split_whitespace()).map(str::to_owned);
            let mut paths: Vec<_> = shell.input.paths.iter().cloned().chain(typed).collect();
            paths.extend(paths.is_empty().then(|| UNKNOWN.to_owned()));
            paths.into_iter().filter(|_| !argv.is_empty()).try_for_each(|path| {
                let argv = match &marker {
                    Some(marker) => argv.iter().map(|word| word.replace(marker, &path)).collect(),
                    None => [argv.clone(), vec![path]].concat(),
                };
                judge_action(shell, Action::Run(argv, None), call)
            })
        }
        Action::Script(text, argv) => {
            let Some(text) = text.or_else(|| shell.input.text.take()) else { return Ok(()) };
            shell.subshell(|shell| {
                shell.variables.extend(call.variables.iter().cloned());
                shell.set_arguments(&argv);
                shell.walker.script(shell, &text, &[folder.clone()].into())
            })
        }
    }
}

/// Judges a write that may replace what is in `file`.
pub(super) fn overwrite(owners: &Owners, file: &Path) -> Judged {
    owners.note_overwrite(file);
    protection::write(owners, file)
}

/// Most others, such as `ln`, `mv` and `sed -i`, put a new file in the link's place.
fn writes_through_links(argv: &[String]) -> bool {
    let program = argv.first().and_then(|program| program.rsplit('/').next());
    matches!(program, Some("cp" | "tee" | "dd" | "truncate"))
        && !argv
            .iter()
            .any(|word| matches!(word.as_str(), "--remove-destination" | "-n" | "--no-clobber"))
}

/// [`overwrite`] of `typed` in `folder`. An editor reads a file before it writes, and a shell doesn't.
pub(super) fn overwrite_in_shell(owners: &Owners, folder: &Path, typed: &Path) -> Judged {
    let file = resolve(folder, typed, true);
    overwrite(owners, &file)?;
    lost_work::write_through(owners, &resolve(folder, typed, false), &file)
}

/// Judges the deletion of one entry, which may stand for all that `find` finds in a folder.
fn delete(shell: &Shell<'_>, entry: &Path) -> Judged {
    let owners = shell.owners;
    protection::remove(owners, entry)?;
    owners.note_overwrite(entry);
    let glob = entry.file_name().and_then(|name| name.to_str()?.strip_prefix(NAME_LIKE));
    match entry.parent() {
        Some(folder) if entry.ends_with(EVERY_NAME) => {
            owners.note_deletion(folder);
            protection::remove(owners, folder).and_then(|()| lost_work::remove(owners, folder))
        }
        Some(folder) if let Some(glob) = glob => lost_work::remove_named(owners, folder, glob),
        Some(folder) if shell.globbed.contains(folder) => {
            lost_work::require_home_kept(owners, folder)
        }
        _ => Ok(()),
    }
}

/// A `cd` to a folder that isn't there fails, and leaves the shell where it was.
fn change_folder(shell: &mut Shell<'_>, builtin: &str, arguments: &[String], from: &Path) -> Flow {
    let here = Folders::from([from.to_owned()]);
    let left = std::mem::replace(&mut shell.previous_folders, here.clone());
    let target = Options::parse(arguments, "")
        .operands
        .first()
        .map_or_else(|| shell.variable("HOME", from), |target| target.to_string());
    match builtin {
        "pushd" => shell.pushed_folders.push(from.to_owned()),
        "popd" => return Flow::stay(&shell.pushed_folders.pop().map_or(here, |to| [to].into())),
        _ => {}
    }
    if target == "-" {
        return if left.is_empty() {
            Flow::stay(&here)
        } else {
            Flow { on_success: left, on_failure: Folders::new() }
        };
    }
    let to = resolve(from, target.as_ref(), true);
    let on_failure = if shell.owners.is_folder(&to) { Folders::new() } else { here };
    Flow { on_success: [to].into(), on_failure }
}

/// What the command prints, as far as a later command could act on it. It is `None` for a wrapper
/// such as `env`, because the wrapped command has already set the output.
fn printed_by(shell: &Shell<'_>, name: &str, arguments: &[String], folder: &Path) -> Option<Input> {
    let text = |text: String| Input { text: Some(text), paths: Vec::new() };
    let options = Options::parse(arguments, "");
    let operands = &options.operands;
    Some(match (name, &operands[..]) {
        ("echo", _) => {
            let is_option = |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-ne" | "-en");
            text(arguments[arguments.iter().take_while(is_option).count()..].join(" "))
        }
        ("printf", [format, values @ ..]) => {
            text(if values.is_empty() { format.replace("\\n", "\n") } else { values.join("\n") })
        }
        ("pwd", _) => text(folder.to_string_lossy().into_owned()),
        ("cat" | "sort" | "uniq" | "tee", []) => shell.input.clone(),
        // Each prints a new folder that is in no protected checkout.
        ("mktemp", _) | ("branchme", ["new", ..])
            if !arguments.iter().any(|word| word.contains("XXX") || word == "-p") =>
        {
            let made =
                resolve(folder, &std::env::temp_dir().join(format!("tmp.{SOME_NAME}")), true);
            shell.owners.expect_folder(made.clone());
            text(made.to_string_lossy().into_owned())
        }
        ("mktemp", [template]) if template.starts_with('/') => {
            shell.owners.expect_folder(resolve(folder, template.as_ref(), true));
            text(template.to_string())
        }
        ("realpath" | "readlink", [path]) => {
            text(resolve(folder, path.as_ref(), true).to_string_lossy().into_owned())
        }
        ("git", ["rev-parse"]) if arguments.iter().any(|word| word == "--show-toplevel") => shell
            .owners
            .of(folder)
            .map(|owner| text(owner.repo.location().to_string()))
            .unwrap_or_default(),
        ("find", _) => Input { text: None, paths: find::found_paths(arguments) },
        ("ls", [] | ["." | "./"]) if options.has("-A -a") && !options.has("-I --ignore") => {
            Input { text: None, paths: vec![EVERY_ENTRY.to_owned()] }
        }
        // It leaves out a few names, and so still prints the Git directory.
        ("grep" | "egrep", patterns)
            if options.has("-v")
                && shell.input.paths.iter().any(|path| is_everything(path))
                && !patterns.iter().any(|pattern| find::greps_git(pattern)) =>
        {
            Input { text: None, paths: shell.input.paths.clone() }
        }
        ("ls" | "grep" | "rg" | "head" | "tail", _) => {
            let named = operands
                .iter()
                .filter(|operand| operand.contains('/'))
                .map(|path| format!("{path}/{SOME_NAME}"));
            let passed = shell.input.paths.iter().map(|path| some_of(path));
            Input { text: None, paths: named.chain(passed).collect() }
        }
        ("env" | "sudo" | "command" | "sh" | "bash", _) => return None,
        _ => Input::default(),
    })
}
