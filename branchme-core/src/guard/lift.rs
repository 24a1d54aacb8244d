//! Takes quotes, heredocs and expansions out of shell text, and leaves a numbered mark for each.
//!
//! The parser then sees only the shell's grammar. Its own parsing of words takes exponential time
//! on unclosed brackets, and misreads the quotes in a heredoc inside `$(…)`.

use std::rc::Rc;

use super::denial::{Denial, Judged};

/// A mark is a piece's number between these noncharacters.
pub(super) const MARK: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];
const DEEPEST: usize = 32;
const WORD_ENDS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'];

/// The text that a mark replaces. Every kind but a literal may contain further marks.
pub(super) enum Piece {
    Literal(String),
    /// In double quotes, or a heredoc that expands.
    Quoted(String),
    /// `$(…)` or backticks.
    Substitution(String),
    /// `<(…)` or `>(…)`.
    Process(String),
    Arithmetic(String),
    /// What follows `$`, without its braces.
    Parameter(String),
}

/// Returns the text with marks, and whether all its quotes and brackets are closed.
pub(super) fn lift(text: &str, pieces: &mut Vec<Rc<Piece>>) -> Judged<(String, bool)> {
    let mut lifter = Lifter { rest: text, pieces, depth: 0, is_closed: true };
    Ok((lifter.script(None)?, lifter.is_closed))
}

struct Lifter<'a> {
    rest: &'a str,
    pieces: &'a mut Vec<Rc<Piece>>,
    depth: usize,
    is_closed: bool,
}

/// A heredoc whose body starts on the next line.
struct Heredoc {
    piece: usize,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl<'a> Lifter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// The next character, unless it is `end`, which must come before the text runs out.
    fn next_before(&mut self, end: Option<char>) -> Option<char> {
        let next = self.next();
        self.is_closed &= next.is_some() || end.is_none();
        next.filter(|_| next != end)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        taken
    }

    fn mark(&mut self, piece: Piece, out: &mut String) {
        out.push(MARK[0]);
        out.push_str(&self.pieces.len().to_string());
        out.push(MARK[1]);
        self.pieces.push(piece.into());
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Judged<String>) -> Judged<String> {
        if self.depth == DEEPEST {
            return Err(Denial::too_deep());
        }
        self.depth += 1;
        read(self).inspect(|_| self.depth -= 1)
    }

    /// Reads `text`, a part of the script that has been cut out and unescaped.
    fn within(
        &mut self,
        text: &str,
        read: impl FnOnce(&mut Lifter<'_>) -> Judged<String>,
    ) -> Judged<String> {
        let mut inner =
            Lifter { rest: text, pieces: self.pieces, depth: self.depth, is_closed: true };
        let marked = inner.nested(read)?;
        self.is_closed &= inner.is_closed;
        Ok(marked)
    }

    fn script(&mut self, end: Option<char>) -> Judged<String> {
        let (mut out, mut heredocs) = (String::new(), Vec::new());
        let (mut parentheses, mut cases, mut is_in_test) = (0_usize, 0_usize, false);
        // Inside more parentheses than this, `<<` is an arithmetic shift and not a heredoc.
        let mut arithmetic = (end.is_some() && self.rest.starts_with('(')).then_some(0);
        loop {
            let starts_word = out.is_empty() || out.ends_with(WORD_ENDS);
            if starts_word {
                match self.rest.split(WORD_ENDS).next() {
                    Some("case") if starts_command(&out) => cases += 1,
                    Some("esac") => cases = cases.saturating_sub(1),
                    Some("[[") => is_in_test = true,
                    Some("]]") => is_in_test = false,
                    _ => {}
                }
            }
            // A pattern of `case` ends in a parenthesis that nothing opened.
            let may_end = (parentheses == 0 && cases == 0) || self.rest.is_empty();
            let Some(c) = self.next_before(end.filter(|_| may_end)) else { return Ok(out) };
            match c {
                '#' if starts_word => drop(self.take_until(|c| c == '\n')),
                '<' | '>' if arithmetic.is_none() && self.eat("(") => {
                    let script = self.nested(|lifter| lifter.script(Some(')')))?;
                    self.mark(Piece::Process(script), &mut out);
                }
                '<' if self.eat("<<") => out.push_str("<<<"),
                '<' if arithmetic.is_none() && self.eat("<") => {
                    heredocs.push(self.heredoc_start());
                    out.push_str("<<<");
                    self.mark(Piece::Literal(String::new()), &mut out);
                }
                '\n' => {
                    out.push(c);
                    heredocs.drain(..).try_for_each(|heredoc| self.heredoc_body(&heredoc))?;
                }
                '(' => {
                    out.push(c);
                    if self.rest.starts_with('(') {
                        arithmetic = arithmetic.or(Some(parentheses));
                    } else if arithmetic.is_none()
                        && !is_in_test
                        && self.rest.trim_start().starts_with('(')
                    {
                        // Without a newline, the parser would read `( (a) )` as arithmetic.
                        out.push('\n');
                    }
                    parentheses += 1;
                }
                ')' => {
                    // Without a newline, the parser would read `esac)` as one more pattern.
                    out.extend(out.trim_end().ends_with("esac").then_some('\n'));
                    out.push(c);
                    parentheses = parentheses.saturating_sub(1);
                    arithmetic = arithmetic.filter(|outside| parentheses > *outside);
                }
                _ => self.unquoted(c, &mut out)?,
            }
        }
    }

    fn unquoted(&mut self, c: char, out: &mut String) -> Judged {
        let piece = match c {
            '\\' if self.eat("\n") => return Ok(()),
            '\\' => Piece::Literal(self.next().unwrap_or(c).into()),
            '\'' => Piece::Literal(std::iter::from_fn(|| self.next_before(Some(c))).collect()),
            '"' => Piece::Quoted(self.quoted(Some(c))?),
            '$' if self.rest.starts_with('"') => return Ok(()),
            '$' if self.eat("'") => Piece::Literal(self.unescaped('\'', |c| match c {
                'n' => Some('\n'),
                't' => Some('\t'),
                _ => "\\'\"".contains(c).then_some(c),
            })),
            _ => return self.expansion(c, out),
        };
        self.mark(piece, out);
        Ok(())
    }

    fn quoted(&mut self, end: Option<char>) -> Judged<String> {
        let mut out = String::new();
        while let Some(c) = self.next_before(end) {
            match c {
                '\\' if self.eat("\n") => {}
                '\\' if self.rest.starts_with(['$', '`', '\\', end.unwrap_or('$')]) => {
                    out.extend(self.next());
                }
                _ => self.expansion(c, &mut out)?,
            }
        }
        Ok(out)
    }

    /// Lifts the expansion that `c` starts, if it starts one.
    fn expansion(&mut self, c: char, out: &mut String) -> Judged {
        let piece = match c {
            '`' => {
                let script = self.unescaped(c, |c| "$`\\".contains(c).then_some(c));
                Piece::Substitution(self.within(&script, |lifter| lifter.script(None))?)
            }
            '$' if self.eat("(") => match self.nested(|lifter| lifter.script(Some(')')))? {
                sum if sum.starts_with('(') && sum.ends_with(')') => Piece::Arithmetic(sum),
                script => Piece::Substitution(script),
            },
            '$' if self.eat("{") => Piece::Parameter(self.nested(Self::braced)?),
            '$' if self.rest.starts_with(|c: char| c.is_ascii_digit() || "@*#?-$!".contains(c)) => {
                Piece::Parameter(self.next().into_iter().collect())
            }
            '$' if self.rest.starts_with(is_in_name) => {
                Piece::Parameter(self.take_until(|c| !is_in_name(c)).to_owned())
            }
            _ => {
                out.push(if MARK.contains(&c) { char::REPLACEMENT_CHARACTER } else { c });
                return Ok(());
            }
        };
        self.mark(piece, out);
        Ok(())
    }

    fn braced(&mut self) -> Judged<String> {
        let mut out = String::new();
        while let Some(c) = self.next_before(Some('}')) {
            self.unquoted(c, &mut out)?;
        }
        Ok(out)
    }

    /// The text up to `end`, with each escape that has a `meaning` replaced.
    fn unescaped(&mut self, end: char, meaning: fn(char) -> Option<char>) -> String {
        let mut out = String::new();
        while let Some(c) = self.next_before(Some(end)) {
            let escaped = self.rest.chars().next().filter(|_| c == '\\').and_then(meaning);
            out.push(escaped.and_then(|escaped| self.next().and(Some(escaped))).unwrap_or(c));
        }
        out
    }

    fn heredoc_start(&mut self) -> Heredoc {
        let strips_tabs = self.eat("-");
        self.take_until(|c| !matches!(c, ' ' | '\t'));
        let (mut delimiter, mut expands) = (String::new(), true);
        while !self.rest.starts_with(WORD_ENDS)
            && let Some(c) = self.next()
        {
            expands &= !matches!(c, '\'' | '"' | '\\');
            match c {
                '\'' | '"' => delimiter.push_str(&self.unescaped(c, |_| None)),
                '\\' => delimiter.extend(self.next()),
                _ => delimiter.push(c),
            }
        }
        Heredoc { piece: self.pieces.len(), delimiter, expands, strips_tabs }
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> Judged {
        let mut body = String::new();
        while !self.rest.is_empty() {
            let line = self.take_until(|c| c == '\n');
            let line = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            self.next();
            if line == heredoc.delimiter {
                break;
            }
            body.extend([line, "\n"]);
        }
        self.pieces[heredoc.piece] = Rc::new(match heredoc.expands {
            true => Piece::Quoted(self.within(&body, |lifter| lifter.quoted(None))?),
            false => Piece::Literal(body),
        });
        Ok(())
    }
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn starts_command(before: &str) -> bool {
    let last_word = before.trim_end_matches([' ', '\t']).rsplit(WORD_ENDS).next();
    matches!(last_word, Some("" | "{" | "!" | "do" | "then" | "else"))
}
