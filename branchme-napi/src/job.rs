//! One request, running on a thread of its own.
//!
//! A call may wait a minute for a lock, or longer for the user. On libuv's four threads, a few
//! such calls would stall every file read in the process. A request has no thread until its turn.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};
use std::thread;

use branchme_core::queue::Turn;
use branchme_core::{Answer, Cancel, Host, Preview, Step, Toolbox};
use napi::Status;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use serde_json::{Value, json};

use crate::request::{self, Request};

/// As much as a main thread has, which is what the command line runs the same code on.
const STACK_SIZE: usize = 8 << 20;

/// Hears a job's events. It must not throw, and it keeps Node alive until the job ends.
pub type Listener = ThreadsafeFunction<String, (), String, Status, false>;

/// JavaScript's end of a running request.
#[napi]
pub struct Job {
    cancel: Cancel,
    /// Dropping it wakes a thread that waits for an answer.
    answers: Option<Sender<Value>>,
    launch: Waker,
}

#[napi]
impl Job {
    /// Answers the open question.
    #[napi(catch_unwind)]
    pub fn answer(&self, answer: String) -> napi::Result<()> {
        let answer = crate::parse(&answer)?;
        if let Some(answers) = &self.answers {
            // Nobody listens once the job has ended, and nobody needs to.
            answers.send(answer).ok();
        }
        Ok(())
    }

    /// Asks the request to stop. It still reports how it ended.
    #[napi(catch_unwind)]
    pub fn cancel(&mut self) {
        self.cancel.cancel();
        self.answers = None;
        // A request that waits for its turn now runs only to report that it was cancelled.
        self.launch.wake_by_ref();
    }
}

impl Job {
    pub(crate) fn start(
        toolbox: Toolbox,
        request: Request,
        turn: Option<Turn>,
        is_cancelled: bool,
        listener: Listener,
    ) -> Self {
        let (answers, inbox) = mpsc::channel();
        let cancel = Cancel::default();
        let bridge =
            Arc::new(Bridge { listener, inbox: inbox.into(), was_left_waiting: false.into() });
        let session = toolbox.with_host(bridge.clone()).blocking(&cancel);
        let (failure, job_cancel) = (bridge.clone(), cancel.clone());
        let work = move || {
            let Ok(mut value) = catch_unwind(AssertUnwindSafe(|| request.answer(&session))) else {
                return bridge.tell(&json!({ "kind": "failed", "why": "panicked" }));
            };
            // The core took the missing draft for a missing model, but the call was cancelled.
            if bridge.was_left_waiting.load(Ordering::Relaxed)
                && value["envelope"]["error"]["state"] == "unchanged"
                && let Err(cancelled) = cancel.check()
            {
                value = request::outcome(&cancelled.into());
            }
            bridge.tell(&json!({ "kind": "done", "value": value }));
        };
        let turn = turn.map(Arc::new);
        let waiting = Waiting { work: Box::new(work), turn: turn.clone(), bridge: failure };
        let launch = Waker::from(Arc::new(Launch(Some(waiting).into())));
        let mut job = Self { cancel: job_cancel, answers: Some(answers), launch };
        if is_cancelled {
            job.cancel();
        } else if turn.is_none_or(|turn| turn.poll(&job.launch).is_ready()) {
            job.launch.wake_by_ref();
        }
        job
    }
}

/// Starts a job's thread when it is first woken.
struct Launch(Mutex<Option<Waiting>>);

struct Waiting {
    work: Box<dyn FnOnce() + Send>,
    turn: Option<Arc<Turn>>,
    bridge: Arc<Bridge>,
}

impl Wake for Launch {
    fn wake(self: Arc<Self>) {
        let waiting = self.0.lock().ok().and_then(|mut waiting| waiting.take());
        let Some(Waiting { work, turn, bridge }) = waiting else { return };
        let thread = thread::Builder::new().name("branchme".into()).stack_size(STACK_SIZE);
        let started = thread.spawn(move || {
            work();
            drop(turn);
        });
        if let Err(cause) = started {
            bridge.tell(
                &json!({ "kind": "failed", "why": format!("can't start a thread ({cause})") }),
            );
        }
    }
}

/// The [`Host`] that passes everything on to JavaScript.
struct Bridge {
    listener: Listener,
    inbox: Mutex<Receiver<Value>>,
    was_left_waiting: AtomicBool,
}

impl Bridge {
    fn tell(&self, event: &Value) {
        self.listener.call(event.to_string(), ThreadsafeFunctionCallMode::NonBlocking);
    }

    /// `None` if the job is cancelled, or its JavaScript thread ends, before an answer comes.
    fn ask(&self, question: &Value) -> Option<Value> {
        self.tell(question);
        let answer = self.inbox.lock().ok()?.recv().ok();
        self.was_left_waiting.fetch_or(answer.is_none(), Ordering::Relaxed);
        answer
    }
}

impl Host for Bridge {
    fn confirm(&self, change: &Preview) -> Answer {
        let Preview { tool, summary, effects, warnings, .. } = change;
        let change =
            json!({ "tool": tool, "summary": summary, "effects": effects, "warnings": warnings });
        match self.ask(&json!({ "kind": "confirm", "change": change })) {
            Some(Value::Bool(true)) => Answer::Yes,
            Some(Value::Null) => Answer::CannotAsk,
            Some(Value::Bool(false)) => Answer::No,
            _ => Answer::Unanswered("the host answered neither true nor false"),
        }
    }

    fn draft(&self, prompt: &str) -> Option<String> {
        self.ask(&json!({ "kind": "draft", "prompt": prompt }))?.as_str().map(str::to_owned)
    }

    fn progress(&self, tool: &str, step: Step) {
        self.tell(
            &json!({ "kind": "progress", "progress": { "tool": tool, "step": step.to_string() } }),
        );
    }
}
