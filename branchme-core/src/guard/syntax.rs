//! Parses text whose words have been replaced by marks. The parser recurses and backtracks, so the
//! text's size and nesting are checked first.

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token};

use super::denial::{Denial, Judged};

const LONGEST: usize = 256 << 10;
const MOST_OPENERS: usize = 1000;
/// The most tokens that the parser may read, counting those that it reads again.
const MOST_READINGS: usize = 200_000;
/// Each bracket in a word doubles the work of telling whether it assigns to an array.
const DEEPEST_BRACKET: usize = 6;
/// With at most this many tokens that open a block, any thread's stack is large enough.
const SHALLOW: usize = 12;
const LARGE_STACK: usize = 128 << 20;

/// Returns `None` if the text has a syntax error.
pub(super) fn parse(marked: &str) -> Judged<Option<Program>> {
    if marked.len() > LONGEST {
        return Err(Denial::too_complex("it has more than 256 KiB outside quotes and heredocs"));
    }
    let options = ParserOptions::default();
    let Ok(tokens) = brush_parser::uncached_tokenize_str(marked, &options.tokenizer_options())
    else {
        return Ok(None);
    };
    let openers = tokens.iter().filter(|token| may_nest(token.to_str())).count();
    if openers > MOST_OPENERS {
        return Err(Denial::too_complex("it has more than 1,000 blocks and conditions"));
    }
    require_little_backtracking(&tokens)?;
    let parse = || brush_parser::parse_tokens(&tokens, &options).ok();
    if openers <= SHALLOW {
        return Ok(parse());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, parse);
        Ok(thread.map_err(|_| Denial::too_deep())?.join().ok().flatten())
    })
}

/// The simple commands in text that doesn't parse, without the grammar around them.
pub(super) fn loose_commands(marked: &str) -> impl Iterator<Item = &str> {
    let commands = marked.split(['\n', ';', '&', '|', '(', ')']).map(|mut command| {
        while let Some((
            "{" | "!" | "if" | "then" | "elif" | "else" | "while" | "until" | "do",
            rest,
        )) = command.trim_start().split_once([' ', '\t'])
        {
            command = rest;
        }
        command
    });
    commands.filter(|command| command.len() < marked.len() && !command.trim().is_empty())
}

fn may_nest(token: &str) -> bool {
    matches!(token, "(" | "{" | "!" | "&&" | "||")
        || matches!(token, "if" | "for" | "while" | "until" | "case" | "coproc")
}

/// What is in parentheses, a `case` or a `coproc` may be read twice for each one around it.
fn require_little_backtracking(tokens: &[Token]) -> Judged {
    let (mut open, mut coprocesses, mut readings) = (Vec::new(), 0, 0);
    for (position, token) in tokens.iter().enumerate() {
        let ahead = |by: usize| tokens.get(position + by).map(Token::to_str);
        match (token.to_str(), open.last()) {
            ("(", _) => open.push(")"),
            ("case", _) if matches!(ahead(2), Some("in" | "\n")) => open.push("esac"),
            ("coproc", _) => coprocesses += 1,
            (word, Some(closer)) if word == *closer => drop(open.pop()),
            (word, _) if bracket_depth(word) > DEEPEST_BRACKET => return Err(Denial::too_deep()),
            _ => {}
        }
        readings += 1_usize << (open.len() + coprocesses).min(20);
        if readings > MOST_READINGS {
            return Err(Denial::too_deep());
        }
    }
    Ok(())
}

fn bracket_depth(word: &str) -> usize {
    let depths = word.bytes().scan(0, |depth: &mut usize, byte| {
        *depth = match byte {
            b'[' | b'(' => *depth + 1,
            b']' | b')' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
