//! Passwords in URLs, connection strings and commands. Each reader gets the range of its cue.

use std::ops::Range;

use bstr::ByteSlice;

use super::Certainty::{self, Likely, Possible, Sample};
use super::phrases::Found;
use super::value::{self, JUDGED, ahead, behind, dotted, run, run_back, token68, unquoted};

/// What comes between `://` and `@`.
pub(super) fn url(text: &[u8], cue: Range<usize>) -> Found {
    let scheme = run_back(behind(text, cue.start, 8), u8::is_ascii_alphabetic);
    let is_http = scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https");
    let authority = run(&text[cue.end..], |byte| in_url(byte) && *byte != b'/');
    let (info, host) = past_slash(run(ahead(text, cue.end, JUDGED), in_url), authority, is_http)
        .or_else(|| authority.rsplit_once_str("@"))?;
    let (user, password) = info.split_once_str(":").unwrap_or((info, b""));
    // Over HTTP, a token is often passed as the user's name.
    let is_user_a_token = is_http && user.iter().all(token68) && !value::is_words(user);
    // A manual writes `[user[:password]@]`.
    let is_grammar = user.ends_with(b"[");

    let certainty = if is_user_a_token && user.len() >= 40 {
        Likely
    } else if is_http && info == b"token" {
        Sample
    } else if value::is_reference(password) || is_port(password, is_http) || is_grammar {
        is_user_a_token.then_some(Possible)?
    } else if is_user_a_token && value::is_random(user) {
        Likely
    } else {
        judge(user, password, host)
    };
    let end = cue.end + info.len();
    Some((if is_http { cue.end } else { end - password.len() }..end, certainty))
}

fn in_url(byte: &u8) -> bool {
    unquoted(byte) && !b"<>".contains(byte)
}

/// Whether a port starts `password`, so that the `@` is in a path or a query: `host:80?to=me@x`.
fn is_port(password: &[u8], is_http: bool) -> bool {
    let digits = run(password, u8::is_ascii_digit).len();
    digits > 0
        && password.get(digits).is_some_and(|byte| b"/?#,".contains(byte))
        && (is_http || value::is_words(password))
}

/// The login in `address` and what follows it, if its password has a `/` that nobody escaped.
fn past_slash<'a>(
    address: &'a [u8],
    authority: &[u8],
    is_http: bool,
) -> Option<(&'a [u8], &'a [u8])> {
    let path = address.get(authority.len()..)?;
    let path = &path[..path.find("://").unwrap_or(path.len())];
    let end = authority.len() + path.find("@")?;
    // The host follows the last `@` before the next slash.
    let end = end + run(&address[end..], |byte| *byte != b'/').rfind("@")?;
    let (info, host) = (&address[..end], &address[end + 1..]);
    let (user, password) = info.split_once_str(":")?;
    let first = authority.get(user.len() + 1..)?;
    let is_password = match first.rsplit_once_str("@") {
        Some((_, other_host)) => {
            other_host.find_byteset(".:$").is_none()
                && !is_made_up(other_host)
                && !password.contains(&b'=')
                && host.first().is_some_and(u8::is_ascii_alphabetic)
        }
        // A drive's letter, or a stand-in for the port.
        None if first.is_empty() => !is_http && user.len() > 1 && !value::is_words(password),
        None if value::is_reference(first) || first.to_ascii_lowercase().ends_with(b"port") => {
            false
        }
        None if is_port(password, is_http) => false,
        None => !value::is_words(password) || !(user.contains(&b'.') || password.ends_with(b"/")),
    };
    let is_user = user.iter().all(|byte| dotted(byte) || b"%+".contains(byte));
    (is_user && is_password && !host.is_empty()).then_some((info, host))
}

/// `user:password@tcp(host)/database`, as Go's driver for MySQL takes it.
pub(super) fn data_source(text: &[u8], cue: Range<usize>) -> Found {
    let info = run_back(behind(text, cue.start, JUDGED), unquoted);
    let info = info.split_once_str("://").map_or(info, |(_, rest)| rest);
    let (user, password) = info.split_once_str(":")?;
    let certainty = judge(run_back(user, dotted), password, ahead(text, cue.end, JUDGED));
    (!is_stand_in(password)).then_some((cue.start - password.len()..cue.start, certainty))
}

/// The password among pairs such as `Server=db;User Id=sa;Password=…`.
pub(super) fn connection_string(text: &[u8], cue: Range<usize>) -> Found {
    const HOSTS: &[&str] = &["server=", "host=", "data source=", "dsn="];
    let in_line = |byte: &u8| *byte != b'\n';
    let (before, rest) =
        (run_back(behind(text, cue.start, JUDGED), in_line), ahead(text, cue.end, JUDGED));
    let line = [before, run(rest, in_line)].concat().to_ascii_lowercase();
    let (_, host) = HOSTS.iter().find_map(|name| line.split_once_str(name))?;
    let range = value::quoted(text, cue.end).unwrap_or_else(|| {
        let length = rest.find_byteset(";\"'`\\ \t\r\n").unwrap_or(rest.len());
        cue.end..cue.end + length
    });
    let password = &text[range.clone()];
    let is_pair = before.trim_ascii_end().ends_with(b";") || text.get(range.end) == Some(&b';');
    // A quote may also end a string to which code adds the password.
    let is_code = password.first().is_some_and(|byte| b" +.,;)\"'".contains(byte))
        || (password.find_byteset(".(").is_some() && value::is_words(password));
    (is_pair && !is_code && !is_stand_in(password)).then(|| (range, judge(b"", password, host)))
}

/// The login after curl's `-u`, `--user` or `--proxy-user`.
pub(super) fn user_option(text: &[u8], cue: Range<usize>) -> Found {
    let end = cue.start + text[cue.clone()].trim_ascii_end().len();
    let option = run_back(behind(text, end, 16), value::url_safe);
    let command = command_before(text, end - option.len());
    let range = argument(text, end);
    let (user, password) = text[range.clone()].split_once_str(":")?;
    // A hunk may begin below the line that names the program.
    let is_continued = command.iter().all(|byte| b" \t+-".contains(byte))
        && !value::is_words(password)
        && !password.starts_with(b"/");
    if !option.starts_with(b"-") || !(command.contains_str("curl") || is_continued) {
        return None;
    }
    if value::is_random(user) && user.iter().all(token68) {
        return Some((range, Likely));
    }
    let rest = run(ahead(text, range.end, JUDGED), |byte| *byte != b'\n');
    let host = [rest, command].into_iter().find_map(|it| it.split_once_str("://")).map(|it| it.1);
    let certainty = judge(user, password, host.unwrap_or_default());
    (!is_stand_in(password)).then_some((range.end - password.len()..range.end, certainty))
}

/// The password after the `-p` of `mysql` or `sshpass`.
pub(super) fn password_option(text: &[u8], cue: Range<usize>) -> Found {
    let (command, range) = (command_before(text, cue.start), argument(text, cue.end));
    let password = &text[range.clone()];
    // After a space, `mysql` takes the name of a database. Other programs have a `-p` for ports.
    let is_mysql = command.split_str(" ").any(|word| word.starts_with(b"mysql"))
        && text.get(cue.end) != Some(&b' ')
        && !password.iter().all(|byte| byte.is_ascii_digit() || *byte == b':');
    ((is_mysql || command.ends_with(b"sshpass")) && !is_stand_in(password))
        .then(|| (range, judge(b"", password, b"")))
}

/// The part of a shell's command that comes before `end`, over continued lines.
fn command_before(text: &[u8], end: usize) -> &[u8] {
    let before = behind(text, end, 2 * JUDGED);
    let is_break = |at: &usize| match before[*at] {
        b'\n' => !matches!(before[..*at], [.., b'\\'] | [.., b'\\', b'\r']),
        b'|' | b'&' => before[..*at].ends_with(b" "),
        _ => false,
    };
    &before[(0..before.len()).rfind(is_break).map_or(0, |at| at + 1)..]
}

/// The argument of the option that ends at `end`, without its quotes.
fn argument(text: &[u8], end: usize) -> Range<usize> {
    let start = end + run(ahead(text, end, 8), |byte| b" =".contains(byte)).len();
    value::quoted(text, start).unwrap_or_else(|| {
        let word = run(ahead(text, start, JUDGED), unquoted);
        // The password alone may be quoted.
        let inner = value::quoted(text, start + word.len()).filter(|_| word.ends_with(b":"));
        let inner = inner.filter(|inner| !value::is_reference(&text[inner.clone()]));
        let past_quote = |at: usize| at + usize::from(matches!(text.get(at), Some(b'"' | b'\'')));
        start..inner.map_or(start + word.len(), |inner| past_quote(inner.end))
    })
}

/// Whether it is a reference, or one sign such as the `…` of a manual.
fn is_stand_in(password: &[u8]) -> bool {
    value::is_reference(password) || password.chars().nth(1).is_none()
}

fn judge(user: &[u8], password: &[u8], host: &[u8]) -> Certainty {
    if password == user || value::is_stock_password(password) {
        Sample
    } else if is_made_up(host) && value::is_words(password) {
        Possible
    } else {
        Likely
    }
}

/// Whether `host` is this machine, or a name that is reserved for documentation and tests.
fn is_made_up(host: &[u8]) -> bool {
    let name = run(host, dotted);
    let is_reserved = |label: &[u8]| matches!(label, b"example" | b"localhost" | b"invalid");
    matches!(name, b"" | b"host" | b"hostname" | b"127.0.0.1")
        || name.ends_with(b".test")
        || name.split_str(".").any(is_reserved)
}
