//! Judges one command whose words are expanded: a builtin, a function, Git or a known program.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::owner::resolve;
use super::programs::{self, Deed};
use super::walk::{Flow, Folders, Input, STEP, Shell};
use super::words::UNKNOWN;
use super::{Verdict, lost_work, protection};

/// A command as it would be started.
pub(super) struct Invocation {
    pub argv: Vec<String>,
    pub folder: PathBuf,
    /// The assignments before its name.
    pub variables: Vec<(String, String)>,
}

impl Invocation {
    pub(super) fn new(argv: Vec<String>, folder: PathBuf) -> Self {
        Self { argv, folder, variables: Vec::new() }
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

impl Shell<'_> {
    pub(super) fn run(&mut self, call: Invocation) -> Verdict<Flow> {
        // Some programs, such as `cp`, pair every argument with another.
        let size: usize = call.argv.iter().map(String::len).sum();
        self.spend(STEP + size.saturating_mul(call.argv.len()) / 256)?;
        let here = Folders::from([call.folder.clone()]);
        let Some((program, arguments)) = call.argv.split_first() else {
            call.variables.into_iter().for_each(|(name, value)| self.assign(&name, value));
            return Ok(Flow::stay(&here));
        };
        // One that calls itself has been seen through by then.
        if let Some(function) = self.functions.remove(program) {
            let outer = self.set_arguments(&call.argv);
            self.redirects(function.1.as_ref(), &call.folder)?;
            let mut flow = self.deeper(|shell| shell.compound(&function.0, &here))?;
            // It may have returned early, from anywhere on its way.
            flow.on_failure.extend(here);
            self.functions.insert(program.clone(), function);
            self.set_arguments(&outer);
            return Ok(flow);
        }

        let name = program.rsplit('/').next().unwrap_or(program);
        match (name, arguments) {
            ("exit", _) => return Ok(Flow::default()),
            ("cd" | "pushd" | "popd", _) => {
                return Ok(self.change_folder(name, arguments, &call.folder));
            }
            ("eval", _) => return self.script(&arguments.join(" "), &here),
            ("builtin" | "command", [next, ..]) if next == "cd" => {
                return self.run(Invocation::new(arguments.to_vec(), call.folder.clone()));
            }
            ("trap", [script, _, ..]) => self.subshell(|shell| shell.script(script, &here))?,
            ("export" | "local" | "declare" | "readonly" | "typeset", _) => {
                arguments
                    .iter()
                    .filter_map(|word| assignment(word))
                    .for_each(|(name, value)| self.assign(name, value.to_owned()));
            }
            ("read" | "unset", _) => {
                let value = self
                    .input
                    .paths
                    .first()
                    .filter(|_| name == "read")
                    .map_or(UNKNOWN, String::as_str)
                    .to_owned();
                self.variables.extend(arguments.iter().map(|name| (name.clone(), value.clone())));
            }
            ("git", _) => self.git(&call)?,
            _ => programs::deeds(name, arguments)
                .into_iter()
                .try_for_each(|deed| self.deed(deed, &call))?,
        }
        if let Some(output) = self.printed_by(name, arguments, &call.folder) {
            self.output = output;
        }
        Ok(Flow::stay(&here))
    }

    fn deed(&mut self, deed: Deed, call: &Invocation) -> Verdict {
        self.spend(STEP)?;
        let (owners, folder) = (self.owners, &call.folder);
        let path =
            |path: &str, follows| resolve(folder, path.as_ref(), follows || path.ends_with('/'));
        match deed {
            Deed::Write(file) => protection::write(owners, &path(&file, true)),
            Deed::MakeFolder(new) => {
                owners.expect_folder(path(&new, true));
                protection::write(owners, &path(&new, true))
            }
            Deed::Remove(entry) => {
                let entry = path(&entry, false);
                protection::remove(owners, &entry).and_then(|()| lost_work::remove(owners, &entry))
            }
            Deed::Switch => owners.of(folder).map_or(Ok(()), |owner| protection::switch(&owner)),
            Deed::Commit => owners.of(folder).map_or(Ok(()), |owner| protection::change(&owner)),
            Deed::Run(argv, there) => {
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
                self.deeper(|shell| shell.subshell(|shell| shell.run(inner)))
            }
            Deed::RunOnInput(argv, marker) => {
                let typed = self
                    .input
                    .text
                    .iter()
                    .flat_map(|text| text.split_whitespace())
                    .map(str::to_owned);
                let mut paths: Vec<_> = self.input.paths.iter().cloned().chain(typed).collect();
                paths.extend(paths.is_empty().then(|| UNKNOWN.to_owned()));
                paths.into_iter().filter(|_| !argv.is_empty()).try_for_each(|path| {
                    let argv = match &marker {
                        Some(marker) => {
                            argv.iter().map(|word| word.replace(marker, &path)).collect()
                        }
                        None => [argv.clone(), vec![path]].concat(),
                    };
                    self.deed(Deed::Run(argv, None), call)
                })
            }
            Deed::Script(text, argv) => {
                let Some(text) = text.or_else(|| self.input.text.take()) else { return Ok(()) };
                self.subshell(|shell| {
                    shell.variables.extend(call.variables.iter().cloned());
                    shell.set_arguments(&argv);
                    shell.script(&text, &[folder.clone()].into())
                })
            }
        }
    }

    /// Sets `$0` and on, and returns what they were.
    pub(super) fn set_arguments(&mut self, argv: &[String]) -> Vec<String> {
        let outer = (0..)
            .map_while(|position: usize| self.variables.remove(&position.to_string()))
            .collect();
        self.variables.extend(
            argv.iter().enumerate().map(|(position, value)| (position.to_string(), value.clone())),
        );
        self.variables.insert(
            "@".to_owned(),
            argv.get(1..).map_or(UNKNOWN.to_owned(), |rest| rest.join(" ")),
        );
        outer
    }

    /// A `cd` to a folder that isn't there fails, and leaves the shell where it was.
    fn change_folder(&mut self, builtin: &str, arguments: &[String], from: &Path) -> Flow {
        let here = Folders::from([from.to_owned()]);
        let left = std::mem::replace(&mut self.previous_folders, here.clone());
        let target = Options::parse(arguments, "")
            .operands
            .first()
            .map_or_else(|| self.variable("HOME", from), |target| target.to_string());
        match builtin {
            "pushd" => self.pushed_folders.push(from.to_owned()),
            "popd" => return Flow::stay(&self.pushed_folders.pop().map_or(here, |to| [to].into())),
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
        let on_failure = if self.owners.is_folder(&to) { Folders::new() } else { here };
        Flow { on_success: [to].into(), on_failure }
    }

    /// What the command prints, as far as a later one could act on it. `None` for a wrapper,
    /// whose command has answered.
    fn printed_by(&self, name: &str, arguments: &[String], folder: &Path) -> Option<Input> {
        let text = |text: String| Input { text: Some(text), paths: Vec::new() };
        let operands = Options::parse(arguments, "").operands;
        Some(match (name, &operands[..]) {
            ("echo", _) => {
                let is_option =
                    |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-ne" | "-en");
                text(arguments[arguments.iter().take_while(is_option).count()..].join(" "))
            }
            ("printf", [format, values @ ..]) => text(if values.is_empty() {
                format.replace("\\n", "\n")
            } else {
                values.join("\n")
            }),
            ("pwd", _) => text(folder.to_string_lossy().into_owned()),
            ("cat" | "sort" | "uniq" | "tee", []) => self.input.clone(),
            // Each prints a new folder that is in no protected checkout.
            ("mktemp", _) | ("branchme", ["new", ..])
                if !arguments.iter().any(|word| word.contains("XXX") || word == "-p") =>
            {
                let made = resolve(folder, &std::env::temp_dir().join(UNKNOWN), true);
                self.owners.expect_folder(made.clone());
                text(made.to_string_lossy().into_owned())
            }
            ("mktemp", [template]) if template.starts_with('/') => {
                self.owners.expect_folder(resolve(folder, template.as_ref(), true));
                text(template.to_string())
            }
            ("realpath" | "readlink", [path]) => {
                text(resolve(folder, path.as_ref(), true).to_string_lossy().into_owned())
            }
            ("git", ["rev-parse"]) if arguments.iter().any(|word| word == "--show-toplevel") => {
                self.owners
                    .of(folder)
                    .map(|owner| text(owner.repo.location().to_string()))
                    .unwrap_or_default()
            }
            ("find", _) => Input { text: None, paths: programs::found_paths(arguments) },
            ("ls" | "grep" | "rg" | "head" | "tail", _) => {
                let named = operands
                    .iter()
                    .filter(|operand| operand.contains('/'))
                    .map(|path| format!("{path}/{UNKNOWN}"));
                Input { text: None, paths: named.chain(self.input.paths.iter().cloned()).collect() }
            }
            ("env" | "sudo" | "command" | "sh" | "bash", _) => return None,
            _ => Input::default(),
        })
    }
}
