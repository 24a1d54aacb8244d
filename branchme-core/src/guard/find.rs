//! Which files a `find` picks out, as far as its tests show that.

use super::paths::{EVERY_NAME, NAME_LIKE, SOME_NAME};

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

/// Whether leaving out what `pattern` matches may leave out the Git directory.
pub(super) fn spares_git(pattern: &str) -> bool {
    let name = pattern.trim_start_matches(['^', '*', '/', '\\']).replace("./", "");
    pattern.contains("git") || matches!(name.trim_end_matches(['*', '/']), "." | r"\.")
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
    if is_whole && !spared.iter().any(|it| spares_git(it)) {
        return vec![EVERY_NAME.to_owned()];
    }
    if !spared.iter().all(|it| spares_git(it))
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

/// Takes each negated test of the name out of `tests`, and gives the patterns of those too.
fn without_exceptions<'a>(mut tests: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut others, mut spared) = (Vec::new(), Vec::new());
    loop {
        tests = match tests {
            [not, test, pattern, rest @ ..]
                if NEGATIONS.contains(not) && NAME_TESTS.contains(test) =>
            {
                spared.push(*pattern);
                rest
            }
            [word, rest @ ..] => {
                others.push(*word);
                rest
            }
            [] => return (others, spared),
        };
    }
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
