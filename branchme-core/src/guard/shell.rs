//! The state of the shell that would run a script, and the limits on following it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::denial::{Denial, Judged};
use super::lift::Piece;
use super::owner::Owners;
use super::paths::UNKNOWN;

/// The deepest nesting that is followed. Blocks, expansions, nested scripts, and calls of functions
/// and aliases all count toward it.
const DEEPEST: usize = 48;
/// The work that one judgement may take, in bytes of text handled.
const BUDGET: usize = 8 << 20;
/// How much of the budget it costs to follow one command or one write.
pub(super) const STEP: usize = 128;

pub(super) type Folders = BTreeSet<PathBuf>;

/// Where the shell may be after a command, if it succeeds and if it fails.
#[derive(Clone, Default)]
pub(super) struct Flow {
    pub on_success: Folders,
    pub on_failure: Folders,
}

impl Flow {
    pub(super) fn stay(at: &Folders) -> Self {
        Self { on_success: at.clone(), on_failure: at.clone() }
    }

    pub(super) fn join(&mut self, other: Self) {
        self.on_success.extend(other.on_success);
        self.on_failure.extend(other.on_failure);
    }

    pub(super) fn either(mut self) -> Folders {
        self.on_success.append(&mut self.on_failure);
        self.on_success
    }
}

/// What a command reads on standard input, as far as that is known.
#[derive(Clone, Default)]
pub(super) struct Input {
    pub text: Option<String>,
    /// The paths that it names, for `xargs`.
    pub paths: Vec<String>,
}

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

/// Follows the scripts that are nested in a word or a command, such as `$(…)` or `eval`.
///
/// The shell's grammar is recursive. This trait lets the modules below `walk` hand such a script
/// back to it without depending on it.
pub(super) trait Walker {
    /// Follows a script whose quotes and expansions are replaced by marks.
    fn marked_script(&self, shell: &mut Shell<'_>, marked: &str, at: &Folders) -> Judged<Flow>;

    /// Follows a script as it was typed.
    fn script(&self, shell: &mut Shell<'_>, text: &str, at: &Folders) -> Judged<Flow>;

    /// Follows the body of a function that is called in `folder`.
    fn function(&self, shell: &mut Shell<'_>, body: &FunctionBody, folder: &Path) -> Judged<Flow>;
}

/// What is known of the shell that would run the script.
pub(super) struct Shell<'a> {
    pub owners: &'a Owners,
    pub walker: &'a dyn Walker,
    pub variables: HashMap<String, String>,
    pub functions: HashMap<String, Rc<FunctionBody>>,
    pub input: Input,
    pub output: Input,
    pub previous_folders: Folders,
    pub pushed_folders: Vec<PathBuf>,
    /// The folders whose every entry a glob of the present command names, as `folder/*` does.
    pub globbed: Folders,
    /// What the marks in words stand for.
    pub pieces: Vec<Rc<Piece>>,
    /// Whether the shell may skip the code that is being followed.
    is_conditional: bool,
    depth: usize,
    spent: usize,
}

impl<'a> Shell<'a> {
    pub(super) fn new(owners: &'a Owners, walker: &'a dyn Walker) -> Self {
        Self {
            owners,
            walker,
            variables: HashMap::new(),
            functions: HashMap::new(),
            input: Input::default(),
            output: Input::default(),
            previous_folders: Folders::new(),
            pushed_folders: Vec::new(),
            globbed: Folders::new(),
            pieces: Vec::new(),
            is_conditional: false,
            depth: 0,
            spent: 0,
        }
    }

    pub(super) fn deeper<T>(&mut self, follow: impl FnOnce(&mut Self) -> Judged<T>) -> Judged<T> {
        if self.depth == DEEPEST {
            return Err(Denial::too_deep());
        }
        self.depth += 1;
        let followed = follow(self);
        self.depth -= 1;
        followed
    }

    /// Follows code that runs in its own process, so that its variables and folder don't outlive
    /// it.
    pub(super) fn subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> Judged<T>) -> Judged {
        self.spend(self.variables.iter().map(|(name, value)| name.len() + value.len()).sum())?;
        let saved = (self.variables.clone(), self.previous_folders.clone(), self.is_conditional);
        let pushed_folders = self.pushed_folders.clone();
        self.is_conditional = false;
        follow(self)?;
        (self.variables, self.previous_folders, self.is_conditional) = saved;
        self.pushed_folders = pushed_folders;
        Ok(())
    }

    /// Follows what the shell may skip, so that a variable that it changes becomes unknown.
    pub(super) fn maybe<T>(&mut self, follow: impl FnOnce(&mut Self) -> Judged<T>) -> Judged<T> {
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        let followed = follow(self);
        self.is_conditional = was_conditional;
        followed
    }

    pub(super) fn assign(&mut self, name: &str, value: String) {
        let is_in_doubt =
            self.is_conditional && self.variables.get(name).is_some_and(|old| *old != value);
        self.variables.insert(name.to_owned(), if is_in_doubt { UNKNOWN.into() } else { value });
    }

    pub(super) fn spend(&mut self, work: usize) -> Judged {
        self.spent = self.spent.saturating_add(work);
        if self.spent > BUDGET {
            Err(Denial::too_complex("it is too much to follow"))
        } else {
            Ok(())
        }
    }

    /// Sets `$0`, `$1` and so on, and returns their old values.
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

    pub(super) fn known_variable(&self, name: &str) -> Option<String> {
        // Our own process's `OLDPWD` says nothing about where the agent's shell has been.
        let inherited =
            || self.owners.environment().get(name).filter(|_| name != "OLDPWD").map(str::to_owned);
        self.variables.get(name).cloned().or_else(inherited)
    }

    pub(super) fn variable(&self, name: &str, folder: &Path) -> String {
        if name == "PWD" {
            return folder.to_string_lossy().into_owned();
        }
        self.known_variable(name).unwrap_or_else(|| UNKNOWN.to_owned())
    }
}
