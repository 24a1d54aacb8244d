//! Each call is a tracing span with its steps.

use std::cell::RefCell;
use std::fmt::Debug;

use branchme_core::ops::BranchStatus;
use branchme_tests::Dir;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use super::driver::{Mark, Workflow};

thread_local! {
    /// This thread's spans and steps, each indented by its depth, and the present depth.
    static TRACE: RefCell<(Vec<String>, usize)> = RefCell::default();
}

/// It is the global subscriber, since `tracing` caches for all threads whether anyone listens.
struct Recorder;

fn note(line: String) {
    TRACE.with_borrow_mut(|(lines, depth)| lines.push("  ".repeat(*depth) + &line));
}

impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("branchme_git::driver")
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let name = span.metadata().name();
        span.record(&mut |key: &Field, value: &dyn Debug| note(format!("{name} {key}={value:?}")));
        Id::from_u64(1)
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |key: &Field, value: &dyn Debug| note(format!("{key}={value:?}")));
    }

    fn enter(&self, _: &Id) {
        TRACE.with_borrow_mut(|(_, depth)| *depth += 1);
    }

    fn exit(&self, _: &Id) {
        TRACE.with_borrow_mut(|(_, depth)| *depth -= 1);
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

#[test]
fn each_call_is_a_span_with_its_steps() {
    tracing::subscriber::set_global_default(Recorder).unwrap();
    let repo = Dir::repo();
    let (git, workflow) = (repo.session(), Workflow { announced: None, step: Mark(|it| it) });
    git.read(&BranchStatus::default()).unwrap();
    git.preview(&workflow).unwrap();
    git.run(&workflow).unwrap();
    insta::assert_snapshot!(TRACE.take().0.join("\n"), @r#"
    read tool="branch_status"
    preview tool="workflow"
    run tool="workflow"
      step=Lock
      step=Plan
      step=Record
      compose tool="mark"
        step=Record
        step=Apply
        step=Verify
      step=Verify
      step=Finish
    "#);
}
