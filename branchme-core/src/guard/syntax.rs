//! Parses shell text within limits. The parser recurses and backtracks, so they come first.

use std::sync::mpsc;
use std::time::Duration;

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token};

use super::{Denial, Verdict};

const LONGEST: usize = 256 << 10;
const DEEPEST_BLOCK: usize = 64;
/// Each level of parentheses can multiply the parser's work.
const DEEPEST_BRACKET: usize = 10;
const MOST_EXPANSIONS: usize = 2000;
/// With no more signs of nesting than this, any thread's stack will do.
const SHALLOW: usize = 8;
const ROOMY_STACK: usize = 256 << 20;
const PATIENCE: Duration = Duration::from_secs(5);
const BLOCK_STARTS: [&str; 7] = ["{", "if", "for", "while", "until", "case", "select"];

pub(super) fn too_complex(what: &str) -> Denial {
    Denial(format!(
        "This command can't be checked: {what}. Split it up, and write long content with the write tool."
    ))
}

/// At least as many as `text` has levels of nesting.
pub(super) fn openers(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    let nests = |word: &&str| {
        BLOCK_STARTS.contains(word) || matches!(*word, "eval" | "sh" | "bash" | "coproc")
    };
    text.bytes().filter(|byte| b"({[`!&|".contains(byte)).count() + words.filter(nests).count()
}

/// Runs `judge` where its recursion has room, and gives up on it in time.
pub(super) fn with_room_for(
    openers: usize,
    judge: impl FnOnce() -> Verdict + Send + 'static,
) -> Verdict {
    if openers <= SHALLOW {
        return judge();
    }
    let (done, verdict) = mpsc::channel();
    let started =
        std::thread::Builder::new().stack_size(ROOMY_STACK).spawn(move || done.send(judge()));
    match started.map(|_| verdict.recv_timeout(PATIENCE)) {
        Ok(Ok(verdict)) => verdict,
        Ok(Err(mpsc::RecvTimeoutError::Timeout)) => Err(too_complex("it takes too long to follow")),
        _ => Ok(()),
    }
}

/// `None` for a syntax error.
pub(super) fn parse(text: &str) -> Verdict<Option<Program>> {
    if text.len() > LONGEST {
        return Err(too_complex("it is longer than 256 KiB"));
    }
    if text.as_bytes().windows(2).filter(|pair| matches!(pair, [b'$', b'(' | b'{' | b'['])).count()
        > MOST_EXPANSIONS
    {
        return Err(too_complex("it has more than 2,000 substitutions"));
    }
    let options = ParserOptions::default();
    let Ok(tokens) = brush_parser::uncached_tokenize_str(text, &options.tokenizer_options()) else {
        return Ok(None);
    };
    let words = || tokens.iter().map(Token::to_str);
    require_depth(words(), |word| *word == "(", |word| *word == ")", DEEPEST_BRACKET)?;
    require_depth(
        starting_words(&tokens),
        |word| BLOCK_STARTS.contains(word),
        |word| matches!(*word, "}" | "fi" | "done" | "esac"),
        DEEPEST_BLOCK,
    )?;
    if words().filter(|word| matches!(*word, "!" | "&&" | "||" | "coproc")).count()
        > MOST_EXPANSIONS
    {
        return Err(too_complex("it has more than 2,000 conditions"));
    }
    Ok(brush_parser::parse_tokens(&tokens, &options).ok())
}

/// The words that may be keywords, since no ordinary word comes just before them.
fn starting_words(tokens: &[Token]) -> impl Iterator<Item = &str> {
    let leads_on = |word: &str| {
        BLOCK_STARTS.contains(&word)
            || matches!(
                word,
                "then" | "else" | "elif" | "do" | "!" | "time" | "}" | "fi" | "done" | "esac"
            )
    };
    let previous = [None].into_iter().chain(tokens.iter().map(Some));
    let starts = move |previous: Option<&Token>| {
        previous
            .is_none_or(|token| matches!(token, Token::Operator(..)) || leads_on(token.to_str()))
    };
    previous
        .zip(tokens)
        .filter(move |(previous, token)| starts(*previous) || token.to_str() == "{")
        .map(|(_, token)| token.to_str())
}

/// Refuses a word that its own parser would choke on.
pub(super) fn require_tame(word: &str) -> Verdict {
    if word.bytes().filter(|byte| b"({[".contains(byte)).count() > MOST_EXPANSIONS {
        return Err(too_complex("one word has more than 2,000 brackets"));
    }
    require_depth(
        word.bytes(),
        |byte| b"({[".contains(byte),
        |byte| b")}]".contains(byte),
        DEEPEST_BRACKET,
    )
}

fn require_depth<T>(
    items: impl Iterator<Item = T>,
    opens: impl Fn(&T) -> bool,
    closes: impl Fn(&T) -> bool,
    deepest: usize,
) -> Verdict {
    let mut depth = 0;
    for item in items {
        depth = (depth + usize::from(opens(&item))).saturating_sub(closes(&item).into());
        if depth > deepest {
            return Err(too_complex("it nests too deeply"));
        }
    }
    Ok(())
}
