//! Takes a command's arguments apart, as `getopt` would.

/// A command's options and operands.
#[derive(Debug, Default)]
pub(super) struct Options<'a> {
    pub all: &'a [String],
    given: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if there was one.
    pub separator: Option<usize>,
}

impl<'a> Options<'a> {
    /// `valued` lists the options that take a value, with spaces between. If it starts with `+`,
    /// the options end at the first operand, as for a command that runs another.
    pub(super) fn parse(all: &'a [String], valued: &str) -> Self {
        let takes_value = |name: &str| valued.split(' ').any(|option| option == name);
        let mut options = Self { all, ..Self::default() };
        let mut arguments = all.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            if argument == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if let Some((name, value)) =
                argument.split_once('=').filter(|_| argument.starts_with("--"))
            {
                options.given.push((name.to_owned(), Some(value)));
            } else if argument.starts_with("--") {
                options.given.push((
                    argument.to_owned(),
                    takes_value(argument).then(|| arguments.next()).flatten(),
                ));
            } else if let Some(letters) =
                argument.strip_prefix('-').filter(|letters| !letters.is_empty())
            {
                for (position, letter) in letters.char_indices() {
                    let (name, attached) =
                        (format!("-{letter}"), &letters[position + letter.len_utf8()..]);
                    let is_last = takes_value(&name);
                    options.given.push((
                        name,
                        is_last
                            .then(|| {
                                Some(attached)
                                    .filter(|value| !value.is_empty())
                                    .or_else(|| arguments.next())
                            })
                            .flatten(),
                    ));
                    if is_last {
                        break;
                    }
                }
            } else {
                options.operands.push(argument);
                if valued.starts_with('+') {
                    break;
                }
            }
        }
        options.operands.extend(arguments);
        options
    }

    /// Whether any of `names`, with spaces between, is given.
    pub(super) fn has(&self, names: &str) -> bool {
        self.count(names) > 0
    }

    pub(super) fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(given, _)| names.split(' ').any(|name| name == given)).count()
    }

    pub(super) fn values(&self, names: &str) -> Vec<&'a str> {
        self.given
            .iter()
            .filter(|(given, _)| names.split(' ').any(|name| name == given))
            .filter_map(|(_, value)| *value)
            .collect()
    }

    pub(super) fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub(super) fn first(&self) -> &'a str {
        self.operands.first().copied().unwrap_or_default()
    }

    /// The operands from the `skipped`th on.
    pub(super) fn after(&self, skipped: usize) -> &[&'a str] {
        self.operands.get(skipped..).unwrap_or_default()
    }
}
