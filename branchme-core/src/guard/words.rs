//! Expands words as the shell would, as far as can be known without running anything.

use std::path::{Path, PathBuf};

use super::denial::Judged;
use super::lift::{MARK, Piece, is_in_name};
use super::paths::{SOME_NAME, UNKNOWN, resolve};
use super::shell::{Folders, Shell};

/// The most matches of one glob that are followed.
const MOST_MATCHES: usize = 256;

/// A word being expanded.
#[derive(Default)]
struct Fields {
    /// Each finished field as plain text, and as a glob in which quoted characters are escaped.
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

/// The arguments that `word` becomes. The commands that it substitutes are judged on the way.
pub(super) fn fields(shell: &mut Shell<'_>, word: &str, folder: &Path) -> Judged<Vec<String>> {
    let (mut arguments, mut words) = (Vec::new(), vec![word.to_owned()]);
    while let Some(word) = words.pop() {
        shell.spend(word.len())?;
        if !word.contains([MARK[0], '~', '{', '*', '?', '[']) {
            arguments.push(word);
        } else if let Some((before, choices, after)) = braces(&word) {
            for choice in choices.rsplit(',') {
                shell.spend(word.len())?;
                words.push([before, choice, after].concat());
            }
        } else {
            for (plain, pattern) in expand(shell, &word, folder, false)?.finish() {
                let is_plain = pattern == glob::Pattern::escape(&plain);
                let matches = if is_plain { Vec::new() } else { matches(&pattern, folder) };
                if !matches.is_empty() {
                    shell.globbed.extend(globbed_whole(&plain, folder));
                }
                arguments.extend(if matches.is_empty() { vec![plain] } else { matches });
            }
        }
    }
    Ok(arguments)
}

/// `word` as one piece of text, as in an assignment.
pub(super) fn text(shell: &mut Shell<'_>, word: &str, folder: &Path) -> Judged<String> {
    Ok(expand(shell, word, folder, true)?.finish().map(|(plain, _)| plain).collect())
}

/// Judges the commands in text whose value doesn't matter.
pub(super) fn substitutions_in(shell: &mut Shell<'_>, word: &str, at: &Folders) -> Judged {
    at.iter().try_for_each(|folder| text(shell, word, folder).map(drop))
}

fn expand(shell: &mut Shell<'_>, mut word: &str, folder: &Path, is_quoted: bool) -> Judged<Fields> {
    let mut fields = Fields::default();
    if let Some(tilde @ ("~" | "~+")) = word.split('/').next() {
        fields.push(&shell.variable(if tilde == "~" { "HOME" } else { "PWD" }, folder), true);
        word = &word[tilde.len()..];
    }
    expand_marked(shell, word, folder, is_quoted, &mut fields)?;
    Ok(fields)
}

fn expand_marked(
    shell: &mut Shell<'_>,
    text: &str,
    folder: &Path,
    is_quoted: bool,
    fields: &mut Fields,
) -> Judged {
    shell.spend(text.len())?;
    // The parts alternate between plain text and the number of a piece.
    for (position, part) in text.split(MARK).enumerate().filter(|(_, part)| !part.is_empty()) {
        let number = part.parse().ok().filter(|_| position % 2 == 1);
        match number.and_then(|number: usize| shell.pieces.get(number)).cloned() {
            Some(piece) => {
                shell.deeper(|shell| expand_piece(shell, &piece, folder, is_quoted, fields))?
            }
            None => fields.push(part, is_quoted),
        }
    }
    Ok(())
}

fn expand_piece(
    shell: &mut Shell<'_>,
    piece: &Piece,
    folder: &Path,
    is_quoted: bool,
    fields: &mut Fields,
) -> Judged {
    let (value, is_quoted) = match piece {
        Piece::Literal(text) => (text.clone(), true),
        Piece::Quoted(text) if text.is_empty() => (String::new(), true),
        Piece::Quoted(text) => return expand_marked(shell, text, folder, true, fields),
        Piece::Arithmetic(sum) => text(shell, sum, folder).map(|_| ("0".to_owned(), true))?,
        Piece::Substitution(script) => (substitute(shell, script, folder)?, is_quoted),
        Piece::Process(script) => {
            substitute(shell, script, folder).map(|_| ("/dev/fd/63".to_owned(), true))?
        }
        // Each argument is a word of its own, quoted or not.
        Piece::Parameter(name) if name == "@" => (shell.variable(name, folder), false),
        Piece::Parameter(expression) => (parameter(shell, expression, folder)?, is_quoted),
    };
    shell.spend(value.len())?;
    fields.push_value(&value, is_quoted);
    Ok(())
}

/// What the marked `script` prints.
fn substitute(shell: &mut Shell<'_>, script: &str, folder: &Path) -> Judged<String> {
    shell.output = Default::default();
    shell
        .subshell(|shell| shell.walker.marked_script(shell, script, &[folder.to_owned()].into()))?;
    // Only the last command's output is known. That is the whole output if only a `cd` precedes it.
    let script = script.trim().replace(">&", "");
    let last = script.split_once("&&").filter(|_| script.starts_with("cd "));
    let is_alone = !last.map_or(&*script, |(_, last)| last).contains([';', '&', '\n']);
    let printed = std::mem::take(&mut shell.output);
    Ok(match printed.text {
        Some(text) if is_alone => text.trim_end_matches('\n').to_owned(),
        _ if printed.paths.is_empty() => UNKNOWN.to_owned(),
        _ => printed.paths.join(" "),
    })
}

fn parameter(shell: &mut Shell<'_>, expression: &str, folder: &Path) -> Judged<String> {
    let name_end = expression.find(|c| !is_in_name(c)).unwrap_or(expression.len());
    let (name, operation) = expression.split_at(name_end);
    let operation = operation.strip_prefix(':').unwrap_or(operation);
    let operand = text(shell, operation.trim_start_matches(['-', '=']), folder)?;
    let value = shell.variable(name, folder);
    Ok(match operation.chars().next() {
        Some('$') => "0".to_owned(),
        _ if name.is_empty() => UNKNOWN.to_owned(),
        Some('-' | '=') if value.is_empty() => operand,
        Some('-' | '=') if name != "PWD" && shell.known_variable(name).is_none() => operand,
        Some('?') if value == UNKNOWN => SOME_NAME.to_owned(),
        None | Some('?' | '-' | '=') => value,
        // A path with its suffix removed still names some file in the same folder.
        Some('%') if let Some((parent, _)) = value.rsplit_once('/') => {
            format!("{parent}/{SOME_NAME}")
        }
        _ => UNKNOWN.to_owned(),
    })
}

/// The folder whose visible or hidden entries the glob names without exception, if there is one.
fn globbed_whole(glob: &str, folder: &Path) -> Option<PathBuf> {
    let glob = Path::new(glob);
    let is_whole = matches!(glob.file_name()?.to_str()?, "*" | "**" | ".*" | ".[!.]*" | ".??*");
    glob.parent().filter(|_| is_whole).map(|parent| resolve(folder, parent, true))
}

/// The glob crate's own walk misses hidden names, and panics on one that is not UTF-8.
fn matches(pattern: &str, folder: &Path) -> Vec<String> {
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
    // `**` is no more than `*` unless the shell is told otherwise.
    let pattern = pattern.replace("**", "*");
    let mut found = vec![PathBuf::new()];
    for part in Path::new(&pattern).iter().map(|part| part.to_string_lossy()) {
        if !part.contains(['*', '?', '[']) {
            found.iter_mut().for_each(|path| path.push(&*part));
            continue;
        }
        let Ok(part) = glob::Pattern::new(&part) else { return Vec::new() };
        let below = |parent: &PathBuf| {
            let entries = folder.join(parent).read_dir().into_iter().flatten().flatten();
            let names = entries.map(|entry| entry.file_name());
            let names = names.filter(|name| part.matches_with(&name.to_string_lossy(), options));
            Vec::from_iter(names.map(|name| parent.join(name)))
        };
        found = found.iter().flat_map(below).take(MOST_MATCHES).collect();
    }
    found.retain(|path| match pattern.ends_with('/') {
        true => folder.join(path).is_dir(),
        false => folder.join(path).symlink_metadata().is_ok(),
    });
    found.sort();
    found.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// What comes before, in and after the first innermost pair of braces that holds choices.
fn braces(word: &str) -> Option<(&str, &str, &str)> {
    let mut open = None;
    word.match_indices(['{', '}']).find_map(|(position, brace)| {
        let start = std::mem::replace(&mut open, (brace == "{").then_some(position))?;
        let choices = &word[start + 1..position];
        (brace == "}" && choices.contains(','))
            .then(|| (&word[..start], choices, &word[position + 1..]))
    })
}
