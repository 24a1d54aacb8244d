//! Asks Git's own file system monitor what has changed. Git starts it; we never do.

use std::io::{self, BufReader, Read, Write};
use std::time::Duration;

use bstr::ByteSlice;

use crate::platform::{self, Connection};
use crate::repo::{Repo, records};

/// The monitor first waits to see a file that it writes itself, so that it has missed nothing.
const PATIENCE: Duration = Duration::from_secs(2);
/// Past this, a look at everything costs no more.
const LONGEST_REPLY: u64 = 16 << 20;
/// No monitor has given this out, so each answers with a token and "anything".
const NO_TOKEN: &[u8] = b"builtin:none";

/// A question that is on its way.
pub(super) struct Question(Connection);

pub(crate) struct Answer {
    /// Stands for this moment in the next question.
    pub token: Vec<u8>,
    /// The files and folders that have changed. `/` stands for anything.
    pub paths: Vec<Vec<u8>>,
}

impl Question {
    /// Asks what has changed since `token`. `None` unless a monitor is turned on and running.
    pub(super) fn ask(repo: &Repo, token: &[u8]) -> Option<Self> {
        repo.config.is_true("core.fsmonitor").then_some(())?;
        let socket = repo.git_dir.join("fsmonitor--daemon.ipc");
        let mut monitor = platform::connect(socket.as_ref(), PATIENCE).ok()?;
        let token = if token.is_empty() { NO_TOKEN } else { token };
        let length = format!("{:04x}", token.len() + 4);
        monitor.write_all(&[length.as_bytes(), token, b"0000"].concat()).ok()?;
        Some(Self(monitor))
    }

    pub(super) fn answer(self) -> Option<Answer> {
        read_answer(BufReader::new(self.0.take(LONGEST_REPLY))).ok()
    }
}

/// Reads pkt-lines up to the flush, without which the answer may lack paths.
pub(crate) fn read_answer(mut reply: impl Read) -> io::Result<Answer> {
    let mut content = Vec::new();
    loop {
        let mut length = [0; 4];
        reply.read_exact(&mut length)?;
        match usize::from_str_radix(&length.to_str_lossy(), 16).map_err(io::Error::other)? {
            0 => break,
            1..4 => return Err(io::ErrorKind::InvalidData.into()),
            length => {
                let start = content.len();
                content.resize(start + length - 4, 0);
                reply.read_exact(&mut content[start..])?;
            }
        }
    }
    let mut fields = records(&content, 0).map(<[u8]>::to_vec);
    let token = fields.next().ok_or(io::ErrorKind::InvalidData)?;
    Ok(Answer { token, paths: fields.collect() })
}
