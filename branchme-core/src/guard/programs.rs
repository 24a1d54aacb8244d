//! What the guard knows of programs. To teach it one, add a row to [`PROGRAMS`].
//!
//! A program that is not here is taken to change nothing, so that builds and tests pass.

use super::find::found_paths;
use super::options::Options;

/// Something that a program does. Paths are as its arguments give them.
pub(super) enum Action {
    /// Writes this file or below this folder, through any link.
    Write(String),
    /// Changes this file through any link, and keeps all that is in it.
    Amend(String),
    /// Makes this folder.
    MakeFolder(String),
    /// Deletes this file, link or empty folder.
    Unlink(String),
    /// Deletes this entry and everything below it, without following a final link.
    Remove(String),
    /// Deletes the checkpoints and all that is saved for undo.
    Forget,
    /// Merges with another check than the user's.
    ReplaceCheck,
    /// Renames this entry to that path, or moves it there if that is a folder.
    Move(String, String),
    /// Runs this argv, in that folder or else here.
    Run(Vec<String>, Option<String>),
    /// Runs this argv with the paths from standard input added, or put in place of that marker.
    RunOnInput(Vec<String>, Option<String>),
    /// Runs this shell text, or else what is on standard input, with these arguments from `$0` on.
    Script(Option<String>, Vec<String>),
    /// Switches the checkout to another branch.
    Switch,
    /// Changes the checkout's branch or index.
    Commit,
}

use Action::*;

/// A program's names, its options that take a value (see [`Options::parse`]), and what it does.
type Program = (&'static [&'static str], &'static str, fn(&Options<'_>) -> Vec<Action>);

#[rustfmt::skip]
const PROGRAMS: &[Program] = &[
    // Files.
    (&["rm"], "", |o| each(o.after(0), if o.has("-r -R --recursive") { Remove } else { Unlink })),
    (&["rmdir", "unlink"], "", |o| each(o.after(0), Unlink)),
    (&["trash"], "", |o| each(o.after(0), Remove)),
    (&["touch", "mkfifo"], "-d -r -t --date --reference", |o| each(o.after(0), Amend)),
    (&["truncate", "tee", "shred", "sponge", "dos2unix"], "-r -s -n --reference --size", |o| each(o.after(0), if o.has("-a --append") { Amend } else { Write })),
    (&["mkdir"], "-m --mode", |o| each(o.after(0), MakeFolder)),
    (&["chmod", "chown", "chgrp"], "", change_mode),
    (&["cp"], "-t -S --target-directory", copy),
    (&["install"], "-t -m -o -g -S --target-directory --mode", |o| if o.has("-d --directory") { each(o.after(0), MakeFolder) } else { copy(o) }),
    (&["ln"], "-t -S --target-directory", |o| if o.operands.len() == 1 { here() } else { copy(o) }),
    (&["mv"], "-t -S --target-directory", rename),
    (&["rsync", "scp"], "-e -f -P -i -o --exclude --include --filter --rsh", remote_copy),
    (&["dd"], "", |o| o.operands.iter().filter_map(|operand| operand.strip_prefix("of=")).map(|file| Write(file.into())).collect()),
    (&["find"], "", find),
    // Editors.
    (&["sed", "gsed"], "-e -f -l --expression --file", |o| in_place(o, "-i --in-place", "-e -f --expression --file")),
    (&["perl", "ruby"], "-e -E -I -M -m -r", |o| in_place(o, "-i", "-e -E")),
    (&["awk", "gawk"], "-i -f -v -F --include", |o| when(o.value("-i --include") == Some("inplace"), each(o.after(usize::from(!o.has("-f"))), Write))),
    (&["yq"], "", |o| in_place(o, "-i --inplace", "")),
    (&["patch"], "-p -i -d -o -r --input --directory --output", |o| when(!o.has("--dry-run"), each(&[o.value("-o --output").or(o.value("-d --directory")).or(o.operands.first().copied()).unwrap_or(".")], Write))),
    (&["sort"], "-o -k -t -S -T --output", |o| each(&o.values("-o --output"), Write)),
    // Downloads and archives.
    (&["curl"], "-o -D -c -H -d -X -u -A -F -w -e -b --output --output-dir --dump-header --header --data", curl),
    (&["wget"], "-O -P -o --output-document --directory-prefix", |o| when(!o.has("--spider"), each(&[o.value("-O --output-document -P --directory-prefix").unwrap_or(".")], Write))),
    (&["tar", "bsdtar"], "", tar),
    (&["unzip"], "-d", |o| when(!o.has("-l -t -p -v -Z"), each(&[o.value("-d").unwrap_or(".")], Write))),
    (&["zip"], "", |o| each(&[o.first()], Amend)),
    (&["gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "zstd"], "", |o| when(!o.has("-c -t -l --stdout --test --list"), each(o.after(0), Amend))),
    // Formatters.
    (&["cargo"], "-p -C --package --manifest-path", cargo),
    (&["rustfmt", "black", "isort"], "--edition --config --config-path", |o| when(!o.has("--check --check-only --diff --version --help"), each(o.after(0), Write))),
    (&["prettier", "gofmt", "goimports", "shfmt"], "--config --ignore-path", |o| when(o.has("-w --write"), or_here(o.after(0)))),
    (&["eslint", "stylelint", "oxlint"], "-c --config --ext", |o| when(o.has("--fix"), or_here(o.after(0)))),
    (&["clang-format"], "", |o| when(o.all.iter().any(|word| word == "-i"), each(o.after(0), Write))),
    (&["ruff", "biome"], "--config --select", |o| when(o.has("--fix --write") || (o.first() == "format" && !o.has("--check --diff")), or_here(o.after(1)))),
    (&["go"], "", |o| when(matches!(o.operands[..], ["fmt" | "get", ..] | ["mod", "tidy" | "edit" | "vendor", ..]), here())),
    // Programs that run another.
    (&["command"], "+", |o| when(!o.has("-v -V"), run(o.after(0)))),
    (&["builtin", "exec", "nohup", "setsid", "busybox", "npx", "bunx", "uvx", "time", "chronic"], "+ -a -p -f -o --package --from", |o| run(o.after(0))),
    (&["nice", "ionice", "stdbuf"], "+ -n -c -i -o -e --adjustment", |o| run(o.after(0))),
    (&["timeout", "flock"], "+ -s -k -w --signal --kill-after", |o| run(o.after(1))),
    (&["sudo", "doas"], "+ -u -g -h -p -C -D --user --group --chdir", |o| vec![Run(words(o.after(0)), o.value("-D --chdir").map(Into::into))]),
    (&["env"], "+ -u -C -S --unset --chdir", |o| vec![Run([o.value("-S").unwrap_or_default().split_whitespace().map(Into::into).collect(), words(o.after(0))].concat(), o.value("-C --chdir").map(Into::into))]),
    (&["xargs"], "+ -I -n -P -L -d -a -s -E --max-args --max-procs --delimiter", |o| vec![RunOnInput(words(o.after(0)), o.value("-I").map(Into::into))]),
    (&["npm", "pnpm", "yarn", "bun", "uv", "poetry"], "+", package_manager),
    (&["python", "python3"], "+", |o| when(o.has("-m"), run(o.after(0)))),
    (&["watch"], "+ -n --interval", |o| vec![Script(Some(o.operands.join(" ")), Vec::new())]),
    (&["sh", "bash", "zsh", "dash", "ksh"], "+ -o -O --rcfile", shell),
    // Other front ends of Git.
    (&["gh"], "-R --repo", |o| when(matches!(o.operands[..], ["pr", "checkout", ..] | ["co", ..]), vec![Switch])),
    (&["gt"], "", graphite),
    (&["branchme"], "-C --check", |o| match o.first() {
        "gc" => when(o.has("--all"), vec![Forget]),
        "merge" => when(o.has("--check"), vec![ReplaceCheck]),
        _ => Vec::new(),
    }),
];

/// What the program `name` does with `arguments`.
pub(super) fn actions(name: &str, arguments: &[String]) -> Vec<Action> {
    let known = PROGRAMS.iter().find(|(names, ..)| names.contains(&name));
    known.map_or_else(Vec::new, |(_, valued, actions)| actions(&Options::parse(arguments, valued)))
}

/// `-` is standard input or output.
fn each(paths: &[&str], action: fn(String) -> Action) -> Vec<Action> {
    paths
        .iter()
        .filter(|path| !matches!(**path, "" | "-"))
        .map(|path| action(path.to_string()))
        .collect()
}

fn when(applies: bool, actions: Vec<Action>) -> Vec<Action> {
    if applies { actions } else { Vec::new() }
}

fn here() -> Vec<Action> {
    each(&["."], Write)
}

fn or_here(paths: &[&str]) -> Vec<Action> {
    if paths.is_empty() { here() } else { each(paths, Write) }
}

fn words(operands: &[&str]) -> Vec<String> {
    operands.iter().map(|word| word.to_string()).collect()
}

fn run(argv: &[&str]) -> Vec<Action> {
    vec![Run(words(argv), None)]
}

/// A mode such as `-x` looks like an option, and then every operand is a file.
fn change_mode(o: &Options<'_>) -> Vec<Action> {
    each(o.after(usize::from(!o.has("-r -w -x --reference"))), Amend)
}

fn sources<'o, 'a>(o: &'o Options<'a>) -> &'o [&'a str] {
    &o.operands[..o.operands.len().saturating_sub(usize::from(!o.has("-t --target-directory")))]
}

fn destination<'a>(o: &Options<'a>) -> Option<&'a str> {
    o.value("-t --target-directory").or(o.operands.last().copied())
}

fn rename(o: &Options<'_>) -> Vec<Action> {
    let destination = destination(o).unwrap_or_default();
    let sources = sources(o).iter().filter(|source| !source.is_empty());
    copy(o)
        .into_iter()
        .chain(sources.map(|source| Move(source.to_string(), destination.into())))
        .collect()
}

/// If the destination is a folder, each source is written inside it. That path is checked too,
/// because it may be a link or a checkout.
fn copy(o: &Options<'_>) -> Vec<Action> {
    let Some(destination) = destination(o) else { return Vec::new() };
    let inside =
        sources(o).iter().filter_map(|source| std::path::Path::new(source).file_name()?.to_str());
    inside
        .map(|name| format!("{destination}/{name}"))
        .chain([destination.to_owned()])
        .map(Write)
        .collect()
}

fn remote_copy(o: &Options<'_>) -> Vec<Action> {
    let is_local = o.operands.last().is_some_and(|destination| {
        destination.split('/').next().is_some_and(|first| !first.contains(':'))
    });
    let mut actions = when(
        is_local && o.operands.len() > 1,
        each(&o.operands[o.operands.len().saturating_sub(1)..], Write),
    );
    // Only a source that ends in a slash stands in for the whole destination.
    let is_mirrored = is_local
        && o.all.iter().any(|word| word == "--del" || word.starts_with("--delete"))
        && !o.has("-f --exclude --exclude-from --filter")
        && matches!(o.operands[..], [source, _] if source.trim_end_matches('.').ends_with('/'));
    actions.extend(when(is_mirrored, each(o.after(1), Remove)));
    actions.extend(when(o.has("--remove-source-files"), each(sources(o), Write)));
    when(!o.has("-n --dry-run --list-only"), actions)
}

/// The first operand is the program's script, unless an option gave one.
fn in_place(o: &Options<'_>, flags: &str, script_options: &str) -> Vec<Action> {
    let mut operands = o.operands.clone();
    // BSD's `-i ''` names an empty suffix.
    operands.retain(|operand| !operand.is_empty());
    when(
        o.has(flags),
        each(operands.get(usize::from(!o.has(script_options))..).unwrap_or_default(), Write),
    )
}

fn curl(o: &Options<'_>) -> Vec<Action> {
    let folder =
        when(o.has("-O --remote-name"), each(&[o.value("--output-dir").unwrap_or(".")], Write));
    each(&o.values("-o -D -c --output --dump-header"), Write).into_iter().chain(folder).collect()
}

fn tar(o: &Options<'_>) -> Vec<Action> {
    // The first word is options even without its dash.
    let mut arguments = o.all.to_vec();
    arguments
        .iter_mut()
        .take(1)
        .filter(|first| !first.starts_with('-'))
        .for_each(|first| first.insert(0, '-'));
    let o = Options::parse(&arguments, "-f -C -T -X --file --directory --exclude");
    if o.has("-x --extract --get") {
        return when(
            !o.has("-O --to-stdout"),
            each(&[o.value("-C --directory").unwrap_or(".")], Write),
        );
    }
    when(o.has("-c -r -u --create --append --update --delete"), each(&o.values("-f --file"), Write))
}

fn cargo(o: &Options<'_>) -> Vec<Action> {
    let has = |flag: &str| o.all.iter().any(|word| word == flag);
    let edits = match o.operands.iter().find(|word| !word.starts_with('+')).copied() {
        Some("fmt") => !has("--check"),
        Some("fix" | "add" | "remove" | "update" | "init") => !has("--dry-run"),
        _ => has("--fix"),
    };
    when(edits, each(&[o.value("--manifest-path -C").unwrap_or(".")], Write))
}

fn package_manager(o: &Options<'_>) -> Vec<Action> {
    match o.first() {
        "exec" | "dlx" | "run" => run(o.after(1)),
        "add" | "remove" | "rm" | "uninstall" => {
            when(!o.all.iter().any(|word| word == "-g" || word == "--global"), here())
        }
        "install" | "patch" | "unlink" | "env" => Vec::new(),
        // Some package managers run any program that the project has installed.
        _ => run(o.after(0)),
    }
}

fn shell(o: &Options<'_>) -> Vec<Action> {
    match (o.has("-c"), o.has("-s") || o.operands.is_empty()) {
        _ if o.has("-n") => Vec::new(),
        (true, _) => vec![Script(Some(o.first().to_owned()), words(o.after(1)))],
        (_, true) => vec![Script(None, Vec::new())],
        _ => Vec::new(),
    }
}

fn find(o: &Options<'_>) -> Vec<Action> {
    let (found, mut actions, mut words) = (found_paths(o.all), Vec::new(), o.all.iter());
    while let Some(word) = words.next() {
        match word.as_str() {
            "-delete" => actions.extend(found.iter().cloned().map(Unlink)),
            "-fprint" | "-fprintf" | "-fls" => actions.extend(words.next().cloned().map(Write)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let argv: Vec<_> =
                    words.by_ref().take_while(|word| !matches!(word.as_str(), ";" | "+")).collect();
                let folder = |path: &String| word.ends_with("dir").then(|| path.clone());
                actions.extend(found.iter().map(|path| {
                    Run(argv.iter().map(|word| word.replace("{}", path)).collect(), folder(path))
                }));
            }
            _ => {}
        }
    }
    actions
}

fn graphite(o: &Options<'_>) -> Vec<Action> {
    match o.first() {
        "checkout" | "co" | "up" | "u" | "down" | "d" | "top" | "t" | "bottom" | "b" | "create"
        | "c" | "get" => vec![Switch],
        "modify" | "m" | "squash" | "fold" | "restack" | "r" | "move" | "delete" | "rename"
        | "absorb" | "split" | "sync" | "pop" | "undo" => vec![Commit],
        _ => Vec::new(),
    }
}
