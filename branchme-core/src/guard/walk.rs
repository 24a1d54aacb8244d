//! Follows a script's control flow, and tracks every folder that the shell could be in.

use std::path::Path;

use brush_parser::ast::{
    AndOr, AndOrList, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, ExtendedTestExpr, FunctionBody,
    IoFileRedirectKind as Redirection, IoFileRedirectTarget as Target, IoRedirect, Pipeline,
    RedirectList, SeparatorOperator, SimpleCommand, Word,
};

use super::denial::{Denial, Judged};
use super::lift::lift;
use super::owner::Owners;
use super::paths::{EVERY_ENTRY, SOME_NAME, UNKNOWN, is_everything, resolve};
use super::shell::{Flow, Folders, Invocation, STEP, Shell, Walker};
use super::{protection, run, syntax, words};

const MOST_FOLDERS: usize = 64;

pub(super) fn judge(script: &str, owners: &Owners) -> Judged {
    Shell::new(owners, &Walk).script(script, &[owners.start().to_owned()].into()).map(drop)
}

struct Walk;

impl Walker for Walk {
    fn marked_script(&self, shell: &mut Shell<'_>, marked: &str, at: &Folders) -> Judged<Flow> {
        shell.marked_script(marked, at)
    }

    fn script(&self, shell: &mut Shell<'_>, text: &str, at: &Folders) -> Judged<Flow> {
        shell.script(text, at)
    }

    fn function(&self, shell: &mut Shell<'_>, body: &FunctionBody, folder: &Path) -> Judged<Flow> {
        shell.redirects(body.1.as_ref(), folder)?;
        shell.deeper(|shell| shell.compound(&body.0, &[folder.to_owned()].into()))
    }
}

impl Shell<'_> {
    fn script(&mut self, text: &str, at: &Folders) -> Judged<Flow> {
        self.spend(text.len())?;
        let (marked, is_closed) = lift(text, &mut self.pieces)?;
        if !is_closed {
            self.unreadable(at)?;
        }
        self.marked_script(&marked, at)
    }

    fn unreadable(&self, at: &Folders) -> Judged {
        at.iter().try_for_each(|folder| protection::unreadable(self.owners, folder))
    }

    fn marked_script(&mut self, marked: &str, at: &Folders) -> Judged<Flow> {
        self.spend(STEP + 8 * marked.len())?;
        let Some(program) = syntax::parse(marked)? else {
            self.unreadable(at)?;
            // The shell would still run the commands before the error, and may accept what we can't
            // parse.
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

    fn list(&mut self, list: &CompoundList, at: &Folders) -> Judged<Flow> {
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

    fn and_or(&mut self, list: &AndOrList, at: &Folders) -> Judged<Flow> {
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

    fn pipeline(&mut self, pipeline: &Pipeline, at: &Folders) -> Judged<Flow> {
        if at.len() > MOST_FOLDERS {
            return Err(Denial::too_complex("it may end up in too many folders"));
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
        // A substitution may hand all of a folder on to `rm`.
        let printed = std::mem::replace(&mut self.input, outer).paths;
        self.output.paths.extend(printed.into_iter().filter(|path| is_everything(path)));
        Ok(Flow::stay(at))
    }

    fn command(&mut self, command: &Command, at: &Folders) -> Judged<Flow> {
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

    fn compound(&mut self, compound: &CompoundCommand, at: &Folders) -> Judged<Flow> {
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
                words::substitutions_in(self, &arithmetic.expr.value, at)?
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
                    // A loop over a listing usually picks among its entries.
                    let value = value.replace(EVERY_ENTRY, SOME_NAME);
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

    /// Follows a loop twice, because its first round may leave the shell in another folder.
    fn repeat(&mut self, lists: &[&CompoundList], at: &Folders) -> Judged<Flow> {
        let mut reached = at.clone();
        for list in lists.iter().chain(lists) {
            reached.extend(self.maybe(|shell| shell.list(list, &reached))?.either());
        }
        Ok(Flow::stay(&reached))
    }

    fn test(&mut self, test: &ExtendedTestExpr, at: &Folders) -> Judged {
        match test {
            ExtendedTestExpr::And(a, b) | ExtendedTestExpr::Or(a, b) => {
                self.deeper(|shell| shell.test(a, at).and_then(|()| shell.test(b, at)))
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.deeper(|shell| shell.test(inner, at))
            }
            ExtendedTestExpr::UnaryTest(_, word) => words::substitutions_in(self, &word.value, at),
            ExtendedTestExpr::BinaryTest(_, a, b) => {
                [a, b].iter().try_for_each(|word| words::substitutions_in(self, &word.value, at))
            }
        }
    }

    fn words<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        at: &Folders,
    ) -> Judged<Vec<String>> {
        let mut fields = Vec::new();
        for word in words {
            for folder in at {
                fields.extend(words::fields(self, &word.value, folder)?);
            }
        }
        Ok(fields)
    }

    fn simple(&mut self, command: &SimpleCommand, folder: &Path) -> Judged<Flow> {
        self.globbed.clear();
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
                            words::text(self, &value.value, folder)?
                        }
                        _ => {
                            words::substitutions_in(self, &word.value, &[folder.to_owned()].into())
                                .map(|()| UNKNOWN.into())?
                        }
                    };
                    call.variables.push((name.clone(), value));
                }
                Item::AssignmentWord(_, word) | Item::Word(word) => {
                    call.argv.extend(words::fields(self, &word.value, folder)?)
                }
                Item::IoRedirect(redirect) => self.redirect(redirect, folder)?,
                Item::ProcessSubstitution(_, subshell) => {
                    self.subshell(|shell| shell.list(&subshell.list, &[folder.to_owned()].into()))?;
                    call.argv.push("/dev/fd/63".to_owned());
                }
            }
        }
        run::judge(self, call)
    }

    fn redirects(&mut self, redirects: Option<&RedirectList>, folder: &Path) -> Judged {
        redirects
            .iter()
            .flat_map(|list| &list.0)
            .try_for_each(|redirect| self.redirect(redirect, folder))
    }

    fn redirect(&mut self, redirect: &IoRedirect, folder: &Path) -> Judged {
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
                self.input.text = Some(words::text(self, &word.value, folder)?);
                return Ok(());
            }
            IoRedirect::HereDocument(_, document) => {
                self.input.text = Some(words::text(self, &document.doc.value, folder)?);
                return Ok(());
            }
        };
        let appends = matches!(
            redirect,
            IoRedirect::File(_, Redirection::Append, _) | IoRedirect::OutputAndError(_, true)
        );
        for path in words::fields(self, &word.value, folder)?.iter().filter(|_| is_written) {
            self.spend(STEP)?;
            match appends {
                true => protection::write(self.owners, &resolve(folder, path.as_ref(), true))?,
                false => run::overwrite_in_shell(self.owners, folder, path.as_ref())?,
            }
        }
        Ok(())
    }
}
