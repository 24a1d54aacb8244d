//! Follows a script's control flow, keeping every folder that the shell could be in.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, ExtendedTestExpr, FunctionBody,
    IoFileRedirectKind as Redirection, IoFileRedirectTarget as Target, IoRedirect, Pipeline,
    RedirectList, SeparatorOperator, SimpleCommand, Word,
};

use super::lift::{Piece, lift};
use super::owner::{Owners, resolve};
use super::run::Invocation;
use super::words::UNKNOWN;
use super::{Verdict, protection, syntax};

/// Blocks, expansions, scripts in scripts, and calls of functions and aliases, all together.
const DEEPEST: usize = 48;
/// The work that one judgement may take, in bytes of text handled.
const BUDGET: usize = 8 << 20;
/// What following one command, or one write, counts as.
pub(super) const STEP: usize = 128;
const MOST_FOLDERS: usize = 64;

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

    fn either(mut self) -> Folders {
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

/// What is known of the shell that would run the script.
pub(super) struct Shell<'a> {
    pub owners: &'a Owners,
    pub variables: HashMap<String, String>,
    pub functions: HashMap<String, Rc<FunctionBody>>,
    pub input: Input,
    pub output: Input,
    pub previous_folders: Folders,
    pub pushed_folders: Vec<PathBuf>,
    /// What the marks in words stand for.
    pub pieces: Vec<Rc<Piece>>,
    /// Whether what is being read may be skipped.
    is_conditional: bool,
    depth: usize,
    spent: usize,
}

pub(super) fn judge(script: &str, owners: &Owners) -> Verdict {
    let mut shell = Shell {
        owners,
        variables: HashMap::new(),
        functions: HashMap::new(),
        input: Input::default(),
        output: Input::default(),
        previous_folders: Folders::new(),
        pushed_folders: Vec::new(),
        pieces: Vec::new(),
        is_conditional: false,
        depth: 0,
        spent: 0,
    };
    shell.script(script, &[owners.start().to_owned()].into()).map(drop)
}

impl Shell<'_> {
    pub(super) fn script(&mut self, text: &str, at: &Folders) -> Verdict<Flow> {
        self.spend(text.len())?;
        let (marked, is_closed) = lift(text, &mut self.pieces)?;
        if !is_closed {
            self.unreadable(at)?;
        }
        self.marked_script(&marked, at)
    }

    fn unreadable(&self, at: &Folders) -> Verdict {
        at.iter().try_for_each(|folder| protection::unreadable(self.owners, folder))
    }

    pub(super) fn marked_script(&mut self, marked: &str, at: &Folders) -> Verdict<Flow> {
        self.spend(STEP + 8 * marked.len())?;
        let Some(program) = syntax::parse(marked)? else {
            self.unreadable(at)?;
            // The shell would still run what comes before the mistake, and may see none.
            let mut commands = syntax::loose_commands(marked);
            return commands.try_fold(Flow::stay(at), |flow, command| {
                self.marked_script(command, &flow.either())
            });
        };
        self.deeper(|shell| {
            program
                .complete_commands
                .iter()
                .try_fold(Flow::stay(at), |flow, list| shell.list(list, &flow.either()))
        })
    }

    pub(super) fn deeper<T>(&mut self, follow: impl FnOnce(&mut Self) -> Verdict<T>) -> Verdict<T> {
        if self.depth == DEEPEST {
            return Err(syntax::too_deep());
        }
        self.depth += 1;
        let followed = follow(self);
        self.depth -= 1;
        followed
    }

    /// Follows what runs in a process of its own, whose variables and folder go with it.
    pub(super) fn subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> Verdict<T>) -> Verdict {
        self.spend(self.variables.iter().map(|(name, value)| name.len() + value.len()).sum())?;
        let saved = (self.variables.clone(), self.previous_folders.clone(), self.is_conditional);
        let pushed_folders = self.pushed_folders.clone();
        self.is_conditional = false;
        follow(self)?;
        (self.variables, self.previous_folders, self.is_conditional) = saved;
        self.pushed_folders = pushed_folders;
        Ok(())
    }

    fn maybe<T>(&mut self, follow: impl FnOnce(&mut Self) -> Verdict<T>) -> Verdict<T> {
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

    pub(super) fn spend(&mut self, work: usize) -> Verdict {
        self.spent = self.spent.saturating_add(work);
        if self.spent > BUDGET {
            Err(syntax::too_complex("it is too much to follow"))
        } else {
            Ok(())
        }
    }

    fn list(&mut self, list: &CompoundList, at: &Folders) -> Verdict<Flow> {
        let mut flow = Flow::stay(at);
        for item in &list.0 {
            let at = flow.either();
            flow = match item.1 {
                SeparatorOperator::Sequence => self.and_or(&item.0, &at)?,
                SeparatorOperator::Async => {
                    self.subshell(|shell| shell.and_or(&item.0, &at)).map(|()| Flow::stay(&at))?
                }
            };
        }
        Ok(flow)
    }

    fn and_or(&mut self, list: &AndOrList, at: &Folders) -> Verdict<Flow> {
        let mut flow = self.pipeline(&list.first, at)?;
        for next in &list.additional {
            let (pipeline, from) = match next {
                AndOr::And(pipeline) => (pipeline, std::mem::take(&mut flow.on_success)),
                AndOr::Or(pipeline) => (pipeline, std::mem::take(&mut flow.on_failure)),
            };
            flow.join(self.maybe(|shell| shell.pipeline(pipeline, &from))?);
        }
        Ok(flow)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, at: &Folders) -> Verdict<Flow> {
        if at.len() > MOST_FOLDERS {
            return Err(syntax::too_complex("it may end up in too many folders"));
        }
        if let [command] = &pipeline.seq[..] {
            let Flow { on_success, on_failure } = self.command(command, at)?;
            return Ok(if pipeline.bang {
                Flow { on_success: on_failure, on_failure: on_success }
            } else {
                Flow { on_success, on_failure }
            });
        }
        let outer = self.input.clone();
        for command in &pipeline.seq {
            self.subshell(|shell| shell.command(command, at))?;
            self.input = std::mem::take(&mut self.output);
        }
        self.input = outer;
        Ok(Flow::stay(at))
    }

    fn command(&mut self, command: &Command, at: &Folders) -> Verdict<Flow> {
        let mut flow = Flow::default();
        for folder in at {
            self.spend(STEP + self.input.text.as_ref().map_or(0, String::len) / 16)?;
            let (here, outer) = (Folders::from([folder.to_owned()]), self.input.clone());
            flow.join(match command {
                Command::Simple(simple) => self.simple(simple, folder)?,
                Command::Compound(compound, redirects) => self
                    .redirects(redirects.as_ref(), folder)
                    .and_then(|()| self.deeper(|shell| shell.compound(compound, &here)))?,
                Command::ExtendedTest(test, redirects) => {
                    self.redirects(redirects.as_ref(), folder)?;
                    self.test(&test.expr, &here).map(|()| Flow::stay(&here))?
                }
                Command::Function(definition) => {
                    self.functions
                        .insert(definition.fname.value.clone(), definition.body.clone().into());
                    Flow::stay(&here)
                }
            });
            self.input = outer;
        }
        Ok(flow)
    }

    pub(super) fn compound(&mut self, compound: &CompoundCommand, at: &Folders) -> Verdict<Flow> {
        let mut flow = Flow::stay(at);
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, at),
            CompoundCommand::Subshell(subshell) => {
                self.subshell(|shell| shell.list(&subshell.list, at))?
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.subshell(|shell| shell.command(&coprocess.body, at))?
            }
            CompoundCommand::Arithmetic(arithmetic) => {
                self.substitutions_in(&arithmetic.expr.value, at)?
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                flow = self.repeat(&[&clause.body.list], at)?
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                flow = self.repeat(&[&clause.0, &clause.1.list], at)?
            }
            CompoundCommand::ForClause(clause) => {
                let mut values = self.words(clause.values.iter().flatten(), at)?;
                values.extend(values.is_empty().then(|| UNKNOWN.to_owned()));
                for value in values {
                    self.variables.insert(clause.variable_name.clone(), value);
                    let from = flow.clone().either();
                    flow.join(self.list(&clause.body.list, &from)?);
                }
            }
            CompoundCommand::CaseClause(clause) => {
                self.words([&clause.value], at)?;
                for body in clause.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                    flow.join(self.maybe(|shell| shell.list(body, at))?);
                }
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause
                    .elses
                    .iter()
                    .flatten()
                    .map(|branch| (branch.condition.as_ref(), &branch.body));
                let mut otherwise = at.clone();
                flow = Flow::default();
                for (condition, body) in
                    [(Some(&clause.condition), &clause.then)].into_iter().chain(others)
                {
                    let tested = match condition {
                        Some(condition) => self.list(condition, &otherwise)?,
                        None => Flow { on_success: otherwise, on_failure: Folders::new() },
                    };
                    flow.join(self.maybe(|shell| shell.list(body, &tested.on_success))?);
                    otherwise = tested.on_failure;
                }
                flow.on_success.extend(otherwise);
            }
        }
        Ok(flow)
    }

    /// A second round sees where the first may have left the shell.
    fn repeat(&mut self, lists: &[&CompoundList], at: &Folders) -> Verdict<Flow> {
        let mut reached = at.clone();
        for list in lists.iter().chain(lists) {
            reached.extend(self.maybe(|shell| shell.list(list, &reached))?.either());
        }
        Ok(Flow::stay(&reached))
    }

    fn test(&mut self, test: &ExtendedTestExpr, at: &Folders) -> Verdict {
        match test {
            ExtendedTestExpr::And(a, b) | ExtendedTestExpr::Or(a, b) => {
                self.deeper(|shell| shell.test(a, at).and_then(|()| shell.test(b, at)))
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.deeper(|shell| shell.test(inner, at))
            }
            ExtendedTestExpr::UnaryTest(_, word) => self.substitutions_in(&word.value, at),
            ExtendedTestExpr::BinaryTest(_, a, b) => {
                [a, b].iter().try_for_each(|word| self.substitutions_in(&word.value, at))
            }
        }
    }

    fn words<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        at: &Folders,
    ) -> Verdict<Vec<String>> {
        let mut fields = Vec::new();
        for word in words {
            for folder in at {
                fields.extend(self.fields(&word.value, folder)?);
            }
        }
        Ok(fields)
    }

    fn simple(&mut self, command: &SimpleCommand, folder: &Path) -> Verdict<Flow> {
        let mut call = Invocation::new(Vec::new(), folder.to_owned());
        let name = command.word_or_name.clone().map(Item::Word);
        let (prefix, suffix) = (
            command.prefix.iter().flat_map(|prefix| &prefix.0),
            command.suffix.iter().flat_map(|suffix| &suffix.0),
        );
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                Item::AssignmentWord(assignment, word) if call.argv.is_empty() => {
                    let (AssignmentName::VariableName(name)
                    | AssignmentName::ArrayElementName(name, _)) = &assignment.name;
                    let value = match &assignment.value {
                        AssignmentValue::Scalar(value) if !assignment.append => {
                            self.text(&value.value, folder)?
                        }
                        _ => self
                            .substitutions_in(&word.value, &[folder.to_owned()].into())
                            .map(|()| UNKNOWN.into())?,
                    };
                    call.variables.push((name.clone(), value));
                }
                Item::AssignmentWord(_, word) | Item::Word(word) => {
                    call.argv.extend(self.fields(&word.value, folder)?)
                }
                Item::IoRedirect(redirect) => self.redirect(redirect, folder)?,
                Item::ProcessSubstitution(_, subshell) => {
                    self.subshell(|shell| shell.list(&subshell.list, &[folder.to_owned()].into()))?;
                    call.argv.push("/dev/fd/63".to_owned());
                }
            }
        }
        self.run(call)
    }

    pub(super) fn redirects(&mut self, redirects: Option<&RedirectList>, folder: &Path) -> Verdict {
        redirects
            .iter()
            .flat_map(|list| &list.0)
            .try_for_each(|redirect| self.redirect(redirect, folder))
    }

    fn redirect(&mut self, redirect: &IoRedirect, folder: &Path) -> Verdict {
        let (word, is_written) = match redirect {
            IoRedirect::OutputAndError(word, _) => (word, true),
            IoRedirect::File(_, kind, Target::Filename(word)) => {
                (word, !matches!(kind, Redirection::Read | Redirection::DuplicateInput))
            }
            // `>&2` names a descriptor, and `>&log` a file.
            IoRedirect::File(_, kind, Target::Duplicate(word)) => (
                word,
                matches!(kind, Redirection::DuplicateOutput)
                    && !word.value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'),
            ),
            IoRedirect::File(_, _, Target::Fd(_)) => return Ok(()),
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                return self
                    .subshell(|shell| shell.list(&subshell.list, &[folder.to_owned()].into()));
            }
            IoRedirect::HereString(_, word) => {
                self.input.text = Some(self.text(&word.value, folder)?);
                return Ok(());
            }
            IoRedirect::HereDocument(_, document) => {
                self.input.text = Some(self.text(&document.doc.value, folder)?);
                return Ok(());
            }
        };
        for path in self.fields(&word.value, folder)?.iter().filter(|_| is_written) {
            self.spend(STEP)?;
            protection::write(self.owners, &resolve(folder, path.as_ref(), true))?;
        }
        Ok(())
    }
}
