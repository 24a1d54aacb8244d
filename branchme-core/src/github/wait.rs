use std::time::{Duration, Instant};

use super::{Blocker, Checks, ChecksState, Hub, PullRequestChecks};
use crate::{Code, Error, Query, Receipt, Request, Result, Session, Step, text};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// Checks start late, but a repository may have none.
const TIME_TO_START: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(50);

/// [`PullRequestChecks`] once a check has failed, or nothing more will happen by itself, or the
/// time is up. It shows the [`Host`](crate::Host) each change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WaitForChecks {
    /// The pull request. A new head is followed.
    pub number: u64,
    /// The longest wait, up to [`Self::LONGEST`].
    pub wait: Duration,
}

impl WaitForChecks {
    /// As long as GitHub lets one job run.
    pub const LONGEST: Duration = Duration::from_secs(6 * 60 * 60);

    /// Waits for pull request `number`.
    pub fn new(number: u64, wait: Duration) -> Self {
        Self { number, wait }
    }
}

impl Request for WaitForChecks {
    type Outcome = Checks;

    fn run_in(&self, session: &Session) -> Result<Receipt<Checks>> {
        if self.wait > Self::LONGEST {
            return Err(Error::invalid(format_args!(
                "the longest wait is {} s",
                Self::LONGEST.as_secs()
            )));
        }
        let (started, host) = (Instant::now(), &session.toolbox.host);
        let mut checks = session.read(&PullRequestChecks::new(self.number))?;
        let (mut hub, mut pause, mut shown) = (None, FIRST_PAUSE, String::new());
        while is_worth_waiting_for(&checks, started.elapsed()) {
            let Some(left) = self.wait.checked_sub(started.elapsed()) else {
                let mut receipt = Receipt::unchanged(checks);
                let seconds = self.wait.as_secs();
                receipt
                    .warnings
                    .extend((seconds > 0).then(|| format!("it is not settled after {seconds} s")));
                return Ok(receipt);
            };
            host.progress(PullRequestChecks::NAME, Step::Wait);
            let awaited = awaited(&checks);
            if std::mem::replace(&mut shown, awaited.clone()) != awaited {
                host.show(&awaited);
            }
            let wake = Instant::now() + pause.min(left);
            while let Some(left) = wake.checked_duration_since(Instant::now()) {
                session.cancel.check()?;
                std::thread::sleep(left.min(TICK));
            }
            pause = pause.mul_f32(1.5).min(LONGEST_PAUSE);

            let hub = match &hub {
                Some(hub) => hub,
                None => hub.insert(Hub::connect(&session.repo()?)?.polling()),
            };
            match hub.pull_request(self.number).and_then(|pull| Checks::read(hub, pull)) {
                Ok(now) => checks = now,
                Err(error) if is_passing(&error) => {
                    let asked = error.facts().get("retryAfterSeconds").and_then(|it| it.as_u64());
                    pause = asked.map_or(pause, |seconds| Duration::from_secs(seconds).max(pause));
                }
                Err(error) => return Err(error),
            }
        }
        session.cancel.check().map(|()| Receipt::unchanged(checks))
    }
}

fn is_passing(error: &Error) -> bool {
    matches!(error.code(), Code::GithubUnavailable | Code::RateLimited | Code::Timeout)
}

fn is_worth_waiting_for(checks: &Checks, waited: Duration) -> bool {
    let assessment = &checks.assessment;
    let is_stuck = assessment
        .blockers
        .iter()
        .any(|it| matches!(it, Blocker::Conflict | Blocker::WorkflowHeld(_)));
    checks.pull_request.is_open()
        && match assessment.state {
            ChecksState::Failed => false,
            _ if assessment.is_unsettled() || checks.gaps().any(|(_, error)| is_passing(error)) => {
                true
            }
            state => state == ChecksState::NoChecks && !is_stuck && waited < TIME_TO_START,
        }
}

fn awaited(checks: &Checks) -> String {
    let names =
        Vec::from_iter(checks.assessment.blockers.iter().filter_map(|blocker| match blocker {
            Blocker::CheckPending(name) | Blocker::CheckMissing(name) => Some(text::quoted(name)),
            _ => None,
        }));
    match names.len() {
        0 => "Waiting for the checks to start".to_owned(),
        count => format!("Waiting for {}", text::enumerate(names.iter().take(5), count)),
    }
}
