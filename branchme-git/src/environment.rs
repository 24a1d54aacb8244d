use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use bstr::ByteSlice;

use crate::{Code, Error, Result, text};

/// The variables whose values never appear in a result.
const TOKEN_VARIABLES: &[&str] =
    &["GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// A shorter value is a placeholder, and hiding it would garble ordinary words.
const SHORTEST_TOKEN: usize = 8;

/// The variables, the clock and the cancel token that calls see. Nothing else is taken from the process.
#[derive(Clone)]
pub struct Environment {
    variables: Arc<BTreeMap<OsString, OsString>>,
    clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    cancel: Cancel,
    read_scope: Option<ReadScope>,
    has_terminal: bool,
}

/// A time in which every read heeds a cancel token. Reads that verify a change or clean up after
/// it must go on after a cancellation, so they are outside of it.
#[derive(Clone)]
struct ReadScope {
    cancel: Cancel,
    /// A plan may hand a repository that it opened to the change, after the scope has ended.
    is_open: Arc<AtomicBool>,
}

impl Environment {
    /// Exactly these variables, and the system's clock.
    pub fn new(
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self {
            variables: Arc::new(variables.collect()),
            clock: Arc::new(SystemTime::now),
            cancel: Cancel::default(),
            read_scope: None,
            has_terminal: false,
        }
    }

    /// The process's variables as they are now.
    pub fn inherited() -> Self {
        Self::new(std::env::vars_os())
    }

    /// Sets one variable.
    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        Arc::make_mut(&mut self.variables).insert(name.into(), value.into());
        self
    }

    /// Replaces the clock that dates and expires journal entries.
    #[must_use]
    pub fn with_clock(mut self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.clock = Arc::new(clock);
        self
    }

    /// Says that a person is at the process's terminal. A change may then hand it to a program
    /// that asks for a passphrase. Without this, such a program fails at once.
    #[must_use]
    pub fn with_terminal(self) -> Self {
        Self { has_terminal: true, ..self }
    }

    pub(crate) fn has_terminal(&self) -> bool {
        self.has_terminal
    }

    /// Runs `read` with a copy of this environment whose programs stop when `cancel` is raised.
    pub(crate) fn with_read_scope<T>(&self, cancel: &Cancel, read: impl FnOnce(&Self) -> T) -> T {
        let is_open = Arc::new(AtomicBool::new(true));
        let scope = ReadScope { cancel: cancel.clone(), is_open: is_open.clone() };
        let result = read(&Self { read_scope: Some(scope), ..self.clone() });
        is_open.store(false, Ordering::Relaxed);
        result
    }

    /// The token for a read that starts now. Outside [`Self::with_read_scope`] it is never raised.
    pub(crate) fn read_cancel(&self) -> Cancel {
        let scope = self.read_scope.as_ref().filter(|scope| scope.is_open.load(Ordering::Relaxed));
        scope.map(|scope| scope.cancel.clone()).unwrap_or_default()
    }

    /// Replaces the token that stops long reads, such as a large diff or a request to GitHub.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// The token that stops long reads. Those that verify a change must not heed it.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// A variable, if it is set.
    pub(crate) fn get_os(&self, name: &str) -> Option<&OsStr> {
        let found = if crate::platform::VARIABLES_IGNORE_CASE {
            self.variables
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| value)
        } else {
            self.variables.get(OsStr::new(name))
        };
        found.map(OsString::as_os_str)
    }

    /// A variable, if it is set to text that is not empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_os(name)?.to_str().filter(|value| !value.is_empty())
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(Path::new)
    }

    /// The time now.
    pub fn now(&self) -> SystemTime {
        (self.clock)()
    }

    /// `text` without the values of the token variables, whatever they look like.
    /// Do this before cutting it, since half a token is not recognised.
    pub fn hide_tokens(&self, text: &str) -> String {
        self.tokens().fold(text.to_owned(), |text, token| text.replace(token, text::REDACTED))
    }

    pub(crate) fn hide_tokens_in_bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.tokens().fold(bytes, |bytes, token| ByteSlice::replace(&*bytes, token, text::REDACTED))
    }

    fn tokens(&self) -> impl Iterator<Item = &str> {
        TOKEN_VARIABLES
            .iter()
            .filter_map(|name| Some(self.get(name)?.trim()))
            .filter(|token| token.len() >= SHORTEST_TOKEN)
    }

    /// Looks `program` up on `PATH`. Relative entries are passed over: they would let a
    /// checkout supply the program.
    pub fn find_program(&self, program: &str) -> Result<PathBuf> {
        let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(self.get_os("PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(&file))
            .find(|candidate| crate::platform::is_executable(candidate))
            .ok_or_else(|| {
                Error::new(Code::ProgramNotFound, format_args!("{program} is not on PATH"))
                    .with_fact("program", program)
            })
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }
}

/// Shows no value, since some are tokens.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}

/// Asks a running call to stop. Clones share one flag.
///
/// A cancelled change stops its Git, reads back what happened and reports that.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Raises the flag.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Fails with [`Code::Cancelled`] once the flag is raised.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "the call was cancelled"));
        }
        Ok(())
    }
}

/// Shares a flag that, say, a signal handler raises.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
