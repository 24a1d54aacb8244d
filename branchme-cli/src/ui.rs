//! All output: answers on stdout, narration on stderr, colour only on a terminal.
//!
//! A failed write is dropped. The exit code reports the change, whether or not anyone still reads.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use branchme_core::text;
use serde::Serialize;
use serde_json::Value;

use crate::signals;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const NAME: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
const HINT: Style = AnsiColor::Cyan.on_default();

/// Text that came from the repository or the user, made fit for one line of a terminal.
pub(crate) fn safe(value: impl Display) -> String {
    text::line(&value.to_string(), text::PATH_LIMIT)
}

/// [`safe`] text in a style.
pub(crate) fn paint(style: Style, value: impl Display) -> String {
    format!("{style}{}{style:#}", safe(value))
}

pub(crate) fn answer(line: impl Display) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

/// For programs: one write, with no look at the terminal.
pub(crate) fn answer_raw(mut text: String) {
    text.push('\n');
    let _ = io::stdout().lock().write_all(text.as_bytes());
}

pub(crate) fn answer_json(value: impl Serialize) {
    answer_raw(serde_json::json!(value).to_string());
}

pub(crate) fn answer_ok(reply: &impl Serialize) {
    answer_json(success(reply));
}

/// The envelope of a success.
pub(crate) fn success(reply: &impl Serialize) -> Value {
    #[derive(Serialize)]
    struct Success<T> {
        ok: bool,
        #[serde(flatten)]
        reply: T,
    }

    serde_json::json!(Success { ok: true, reply })
}

pub(crate) fn narrate(line: impl Display) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

pub(crate) fn warn(message: impl Display) {
    narrate(format_args!("{} {}", paint(CAUTION.bold(), "warning:"), safe(message)));
}

pub(crate) fn error(message: impl Display) {
    narrate(format_args!("{} {message}", paint(BAD.bold(), "error:")));
}

/// The command gets a line of its own, so that it can be copied whole.
pub(crate) fn hint(purpose: &str, command: impl Display) {
    advise(format_args!("{purpose}, run:\n  {command}"));
}

pub(crate) fn advise(advice: impl Display) {
    narrate(format_args!("{} {advice}", paint(HINT.bold(), "hint:")));
}

/// Whether a person is at the terminal.
pub(crate) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Whether the user says yes; `None` if there is no terminal to ask on. A signal is a no.
pub(crate) fn ask(question: &str) -> Option<bool> {
    if !can_ask() {
        return None;
    }
    let _ = write!(io::stderr(), "{question} [y/N] ");
    // A read goes on after a signal that is handled, so it gets a thread that can be left behind.
    let (sender, replies) = mpsc::channel();
    thread::spawn(move || sender.send(io::stdin().lines().next()));
    let reply = loop {
        match replies.recv_timeout(Duration::from_millis(20)) {
            Ok(Some(Ok(reply))) => break reply,
            Err(RecvTimeoutError::Timeout) if !signals::cancel().is_cancelled() => {}
            _ => {
                narrate("");
                return Some(false);
            }
        }
    };
    Some(matches!(reply.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}
