//! Expands words as the shell would, as far as can be known without running anything.

use std::path::Path;

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, SpecialParameter,
    TildeExpr, WordPiece, WordPieceWithSource,
};

use super::walk::{Folders, Shell};
use super::{Verdict, protection, syntax};

/// Stands for text that can't be known. As part of a path it is some file in the folder before
/// it, so `$X` counts as being in the current folder and `/tmp/$X` does not.
pub(super) const UNKNOWN: &str = "\u{fffd}";
/// Most words that one pattern or pair of braces is followed into.
const MOST_MATCHES: usize = 256;

/// A word being expanded.
#[derive(Default)]
struct Fields {
    /// Each as plain text, and as a pattern in which only what was unquoted is special.
    done: Vec<(String, String)>,
    current: Option<(String, String)>,
}

impl Fields {
    fn push(&mut self, text: &str, is_quoted: bool) {
        let (plain, pattern) = self.current.get_or_insert_default();
        plain.push_str(text);
        pattern.push_str(&if is_quoted { glob::Pattern::escape(text) } else { text.to_owned() });
    }

    /// An unquoted value splits at whitespace.
    fn push_value(&mut self, value: &str, is_quoted: bool) {
        if is_quoted {
            return self.push(value, true);
        }
        for (position, part) in value.split(char::is_whitespace).enumerate() {
            self.done.extend(self.current.take_if(|_| position > 0));
            if !part.is_empty() {
                self.push(part, false);
            }
        }
    }

    fn finish(self) -> impl Iterator<Item = (String, String)> {
        self.done.into_iter().chain(self.current)
    }
}

impl Shell<'_> {
    /// The arguments that `word` becomes. The commands that it substitutes are judged on the way.
    pub(super) fn fields(&mut self, word: &str, folder: &Path) -> Verdict<Vec<String>> {
        if !word.contains(['$', '`', '\'', '"', '\\', '~', '{', '*', '?', '[']) {
            return Ok(vec![word.to_owned()]);
        }
        let mut arguments = Vec::new();
        for word in expand_braces(word)? {
            for (plain, pattern) in self.expand(&word, folder, false)?.finish() {
                let matches = if pattern == glob::Pattern::escape(&plain) {
                    Vec::new()
                } else {
                    matches(&pattern, folder)
                };
                arguments.extend(if matches.is_empty() { vec![plain] } else { matches });
            }
        }
        Ok(arguments)
    }

    /// `word` as one piece of text, as in an assignment.
    pub(super) fn text(&mut self, word: &str, folder: &Path) -> Verdict<String> {
        Ok(self.expand(word, folder, true)?.finish().map(|(plain, _)| plain).collect())
    }

    pub(super) fn heredoc(&mut self, body: &str, folder: &Path) -> Verdict<String> {
        if !body.contains(['$', '`']) {
            return Ok(body.to_owned());
        }
        // Brackets are mere text here, until a substitution begins.
        syntax::require_tame(
            body.find("$(").or_else(|| body.find("${")).map_or("", |start| &body[start..]),
        )?;
        let mut fields = Fields::default();
        match word::parse_heredoc(body, &ParserOptions::default()) {
            Ok(pieces) => self.pieces(&pieces, body, folder, true, &mut fields)?,
            Err(_) => protection::unreadable(self.owners, folder)?,
        }
        Ok(fields.finish().map(|(plain, _)| plain).collect())
    }

    /// Judges the commands in text whose value doesn't matter.
    pub(super) fn substitutions_in(&mut self, text: &str, at: &Folders) -> Verdict {
        if text.contains("$(") || text.contains('`') {
            for folder in at {
                self.deeper(|shell| shell.heredoc(text, folder))?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, word: &str, folder: &Path, is_quoted: bool) -> Verdict<Fields> {
        if word.contains("$(")
            || word.contains("${")
            || word.contains("$[")
            || !word.contains(['\'', '"'])
        {
            syntax::require_tame(word)?;
        }
        let mut fields = Fields::default();
        match word::parse(word, &ParserOptions::default()) {
            Ok(pieces) => self.pieces(&pieces, word, folder, is_quoted, &mut fields)?,
            Err(_) => {
                protection::unreadable(self.owners, folder).map(|()| fields.push(UNKNOWN, true))?
            }
        }
        Ok(fields)
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        source: &str,
        folder: &Path,
        is_quoted: bool,
        fields: &mut Fields,
    ) -> Verdict {
        let here = || Folders::from([folder.to_owned()]);
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            match piece {
                WordPiece::Text(text) => fields.push(text, is_quoted),
                WordPiece::SingleQuotedText(text) => fields.push(text, true),
                WordPiece::AnsiCQuotedText(text) => {
                    fields.push(&text.replace("\\n", "\n").replace("\\t", "\t"), true)
                }
                WordPiece::EscapeSequence(text) => {
                    fields.push(text.trim_start_matches("\\\n").get(1..).unwrap_or_default(), true)
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    fields.push("", true);
                    self.pieces(inner, source, folder, true, fields)?;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => {
                    fields.push(&self.variable("HOME", folder), true)
                }
                WordPiece::TildeExpansion(TildeExpr::WorkingDir) => {
                    fields.push(&folder.to_string_lossy(), true)
                }
                WordPiece::TildeExpansion(_) => fields.push(UNKNOWN, true),
                WordPiece::ArithmeticExpression(sum) => {
                    self.substitutions_in(&sum.value, &here()).map(|()| fields.push("0", true))?
                }
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    self.output = Default::default();
                    self.subshell(|shell| shell.script(script, &here()))?;
                    let printed = std::mem::take(&mut self.output);
                    match (printed.text, printed.paths) {
                        (Some(text), _) if !script.contains([';', '&', '\n']) => {
                            fields.push_value(text.trim_end_matches('\n'), is_quoted)
                        }
                        (_, paths) if !paths.is_empty() => {
                            fields.push_value(&paths.join(" "), is_quoted)
                        }
                        _ => fields.push(UNKNOWN, true),
                    }
                }
                WordPiece::ParameterExpansion(expression) => {
                    let braced = source.get(start_index + 2..*end_index).unwrap_or_default();
                    self.substitutions_in(braced, &here())?;
                    self.parameter(expression, folder, is_quoted, fields)?;
                }
            }
        }
        Ok(())
    }

    fn parameter(
        &mut self,
        expression: &ParameterExpr,
        folder: &Path,
        is_quoted: bool,
        fields: &mut Fields,
    ) -> Verdict {
        let value = match expression {
            ParameterExpr::Parameter {
                parameter: Parameter::Special(SpecialParameter::AllPositionalParameters { .. }),
                ..
            } => {
                // Each is a word of its own, quoted or not.
                fields.push_value(&self.variable("@", folder), false);
                return Ok(());
            }
            ParameterExpr::Parameter {
                parameter: Parameter::Special(SpecialParameter::ProcessId),
                ..
            } => "0".to_owned(),
            ParameterExpr::Parameter { parameter: Parameter::Positional(number), .. } => {
                self.variable(&number.to_string(), folder)
            }
            ParameterExpr::Parameter { parameter: Parameter::Named(name), indirect: false }
            | ParameterExpr::IndicateErrorIfNullOrUnset {
                parameter: Parameter::Named(name),
                indirect: false,
                ..
            } => self.variable(name, folder),
            ParameterExpr::UseDefaultValues {
                parameter: Parameter::Named(name),
                default_value: Some(default),
                ..
            } => match self.known_variable(name).filter(|value| !value.is_empty()) {
                Some(value) => value,
                None => self.deeper(|shell| shell.text(default, folder))?,
            },
            _ => UNKNOWN.to_owned(),
        };
        fields.push_value(&value, is_quoted);
        Ok(())
    }

    fn known_variable(&self, name: &str) -> Option<String> {
        // The agent's shell has been elsewhere since our own process was started.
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

fn matches(pattern: &str, folder: &Path) -> Vec<String> {
    // `**` is no more than `*` unless the shell is told otherwise.
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy()))
        .join(pattern.replace("**", "*"));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
    let found =
        glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten();
    found
        .take(MOST_MATCHES)
        .map(|path| path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned())
        .collect()
}

fn expand_braces(word: &str) -> Verdict<Vec<String>> {
    fn spell(parts: &[BraceExpressionOrText]) -> Vec<String> {
        parts.iter().fold(vec![String::new()], |starts, part| {
            let ends = match part {
                BraceExpressionOrText::Text(text) => vec![text.clone()],
                BraceExpressionOrText::Expr(members) => members
                    .iter()
                    .flat_map(|member| match member {
                        BraceExpressionMember::Child(parts) => spell(parts),
                        _ => vec![UNKNOWN.to_owned()],
                    })
                    .collect(),
            };
            starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
                .take(MOST_MATCHES)
                .collect()
        })
    }

    let may_have_braces = word.contains('{')
        && word.contains(',')
        && !word.starts_with('\'')
        && !word.contains(['\n', ' ']);
    if !may_have_braces {
        return Ok(vec![word.to_owned()]);
    }
    syntax::require_tame(word)?;
    Ok(word::parse_brace_expansions(word, &ParserOptions::default())
        .ok()
        .flatten()
        .map_or_else(|| vec![word.to_owned()], |parts| spell(&parts)))
}
