//! A child and all that it starts, as one process tree.

use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::Stop;

const DEADLINE: Duration = Duration::from_secs(10);

/// A running child's process tree.
pub(crate) struct Job {
    leader: u32,
}

impl Job {
    pub(crate) fn prepare(command: &mut Command) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub(crate) fn of(child: &Child) -> Self {
        Self { leader: child.id() }
    }

    /// Says whether any process got the signal.
    pub(crate) fn signal(&self, stop: Stop) -> bool {
        let force = match stop {
            Stop::Interrupt => return false,
            Stop::Terminate => None,
            Stop::Kill => Some("/F"),
        };
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/T", "/PID", &self.leader.to_string()]).args(force);
        taskkill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Our own runner would stop a late `taskkill` with another one.
        let Ok(mut taskkill) = taskkill.spawn() else { return false };
        let give_up = Instant::now() + DEADLINE;
        while Instant::now() < give_up {
            match taskkill.try_wait() {
                Ok(None) => std::thread::sleep(Duration::from_millis(20)),
                ended => return ended.is_ok_and(|status| status.is_some_and(|it| it.success())),
            }
        }
        let _ = taskkill.kill();
        false
    }

    /// Windows can't find a tree once its root has exited.
    pub(crate) fn is_alive(&self) -> bool {
        false
    }

    /// Every process shares the console, so none is stopped for using it.
    pub(crate) fn serve_terminal(&mut self, _may_lend: bool) -> bool {
        true
    }

    pub(crate) fn was_interrupted(&self, _status: ExitStatus) -> bool {
        false
    }
}

/// On Unix this kills a job when its caller dies. Windows has no process group to kill.
pub(crate) struct Tether;

impl Tether {
    pub(crate) fn to(_child: &Child) -> Self {
        Self
    }
}

/// Whether another program is using the terminal. Windows doesn't tell.
pub fn is_terminal_busy() -> bool {
    false
}
