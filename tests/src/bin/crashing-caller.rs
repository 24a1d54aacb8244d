//! `crashing-caller N TOOL JSON` makes one call, and is killed as its Nth step begins.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use branchme_core::{Cancel, Host, Step, Toolbox};
use rustix::process::{Signal, getpid, kill_process};

struct Fuse(AtomicUsize);

impl Host for Fuse {
    fn progress(&self, _: &str, _: Step) {
        if self.0.fetch_sub(1, Ordering::Relaxed) == 1 {
            kill_process(getpid(), Signal::KILL).unwrap();
        }
    }
}

fn main() {
    let [steps, tool, json] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        panic!("usage")
    };
    let toolbox =
        Toolbox::new(".").with_host(Arc::new(Fuse(steps.parse::<usize>().unwrap().into())));
    let envelope =
        toolbox.blocking(&Cancel::default()).call(tool, serde_json::from_str(json).unwrap());
    println!("{}", serde_json::json!(envelope));
}
