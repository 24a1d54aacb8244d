//! Which files a `find` picks out, as far as its tests show that.

use branchme_git::matches_glob;

use super::paths::{EVERY_ENTRY, EVERY_NAME, NAME_LIKE, SOME_NAME};

const NEGATIONS: [&str; 2] = ["!", "-not"];
const NAME_TESTS: [&str; 5] = ["-name", "-iname", "-path", "-ipath", "-regex"];

/// The paths that `find` would print: some or all of what is below each of its starting points.
pub(super) fn found_paths(arguments: &[String]) -> Vec<String> {
    let words = arguments.iter().map(String::as_str);
    let words = Vec::from_iter(words.skip_while(|word| matches!(*word, "-H" | "-L" | "-P")));
    let count = words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count();
    let (starts, expression) = words.split_at(count);
    let names = picked_names(expression);
    let starts = if starts.is_empty() { &["."] } else { starts };
    starts.iter().flat_map(|start| names.iter().map(move |it| format!("{start}/{it}"))).collect()
}

/// Whether `grep` may find the Git directory with this pattern.
pub(super) fn greps_git(pattern: &str) -> bool {
    let literal = pattern.replace(['^', '$', '\\', '(', ')'], "");
    pattern.contains(['*', '?', '+', '[']) || literal.split('|').any(|it| "./.git/".contains(it))
}

/// A test that is negated, with its pattern.
struct Exception<'a>(&'a str, &'a str);

impl Exception<'_> {
    /// Whether it is meant for the Git directory.
    fn names_git(&self) -> bool {
        self.matches(".git") || self.matches(".git/HEAD")
    }

    /// Whether it holds for this path below the starting point.
    fn matches(&self, path: &str) -> bool {
        let Self(test, pattern) = self;
        match *test {
            "-name" | "-iname" => matches_glob(pattern, path.rsplit('/').next().unwrap_or(path)),
            "-regex" => pattern.contains(".git") || pattern.contains(r"/\..*"),
            _ if let Some(at) = pattern.rfind("/.git") => matches_glob(&pattern[at + 1..], path),
            _ => matches_glob(pattern, &format!("./{path}")),
        }
    }
}

fn picked_names(expression: &[&str]) -> Vec<String> {
    // An action that another follows is a test.
    let actions = expression.iter().filter(|it| it.starts_with("-exec") || **it == "-delete");
    let has_one_action = actions.count() <= 1;
    let tests = expression.split(|word| word.starts_with("-exec")).next().unwrap_or_default();
    let (tests, spared) = without_exceptions(tests);
    let is_whole = has_one_action && picks_all(&tests, expression);
    let like = |glob: &str| format!("{NAME_LIKE}{glob}");

    // What it spares by name is little beside the rest, unless that is the Git directory.
    let (every, git) = match tests.contains(&"-maxdepth") {
        true => (EVERY_ENTRY, ".git"),
        false => (EVERY_NAME, ".git/HEAD"),
    };
    if is_whole && !spared.iter().any(|it| it.matches(git)) {
        return vec![every.to_owned()];
    }
    if !spared.iter().all(Exception::names_git)
        || tests.iter().any(|word| NEGATIONS.contains(word) || *word == "-prune")
    {
        return vec![SOME_NAME.to_owned()];
    }
    let globs = tests.windows(2).filter(|pair| pair[0] == "-name" && !pair[1].contains('/'));
    let picks_large = tests.windows(2).any(|pair| pair[0] == "-size" && pair[1].starts_with('+'));
    match Vec::from_iter(globs.map(|pair| like(pair[1]))) {
        names if !names.is_empty() => names,
        _ if is_whole || picks_large => vec![like("*")],
        _ => vec![SOME_NAME.to_owned()],
    }
}

/// Takes the negated tests of names out of `tests`, and gives those too.
fn without_exceptions<'a>(mut tests: &[&'a str]) -> (Vec<&'a str>, Vec<Exception<'a>>) {
    let (mut others, mut spared) = (Vec::new(), Vec::new());
    while let [word, rest @ ..] = tests {
        match NEGATIONS.contains(word).then(|| negated_names(rest)).flatten() {
            Some((exceptions, after)) => {
                spared.extend(exceptions);
                tests = after;
            }
            None => {
                others.push(*word);
                tests = rest;
            }
        }
    }
    (others, spared)
}

/// Reads `-name a` or `( -name a -o -name b )`, and gives the words after it too.
fn negated_names<'a, 'w>(words: &'w [&'a str]) -> Option<(Vec<Exception<'a>>, &'w [&'a str])> {
    let (tests, after) = match words {
        ["(", inner @ ..] => {
            let end = inner.iter().position(|word| *word == ")")?;
            (&inner[..end], &inner[end + 1..])
        }
        _ => words.split_at_checked(2)?,
    };
    let exceptions = tests.split(|word| *word == "-o").map(|test| match test {
        [test, pattern] if NAME_TESTS.contains(test) => Some(Exception(test, pattern)),
        _ => None,
    });
    Some((exceptions.collect::<Option<_>>()?, after))
}

/// Whether none of `tests`, which are part of `expression`, spares a file.
fn picks_all(tests: &[&str], expression: &[&str]) -> bool {
    tests.iter().enumerate().all(|(position, word)| match *word {
        "-type" => tests.get(position + 1) == Some(&"f"),
        // What lies deeper still goes if the folders above it are handed to `rm -r`.
        "-maxdepth" => !expression.contains(&"-type") && !expression.contains(&"-delete"),
        "-depth" | "-mindepth" | "-mount" | "-xdev" | "-delete" | "-print" | "-print0" => true,
        word => !word.starts_with(['-', '!']),
    })
}
