//! What the driver does for any operation, shown with operations of an embedder's own.

use std::sync::Arc;

use branchme_core::extend::{Change, Lock, Operation, Plan, Query, Transaction, finished};
use branchme_core::ops::{ChangeBranch, CreateBranch, UndoOperation};
use branchme_core::{
    Answer, BranchName, Cancel, Code, Effect, Error, Host, Policy, Preview, Repo, Result, Session,
};
use branchme_tests::{Dir, json};

pub(super) fn name(branch: &str) -> BranchName {
    branch.parse().unwrap()
}

struct User(Answer);

impl Host for User {
    fn confirm(&self, _: &Preview) -> Answer {
        self.0
    }
}

fn session(repo: &Dir, policy: Policy, answer: Answer) -> Session {
    let toolbox = repo.toolbox().with_policy(policy).with_host(Arc::new(User(answer)));
    toolbox.blocking(&Cancel::default())
}

/// Creates the branch `mark`, with a plan that its function adds to.
pub(super) struct Mark(pub fn(Plan<()>) -> Plan<()>);

impl Operation for Mark {
    const NAME: &'static str = "mark";
    const EFFECTS: &'static [Effect] = &[Effect::Change, Effect::Publish];
    type Work = ();
    type Outcome = ();

    fn locks(&self, _: &Repo) -> Result<Vec<Lock>> {
        Ok(vec![Lock::branch(&name("mark"))])
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<()>> {
        let created = Change::set_ref(name("mark").full_ref(), None, repo.head()?.commit);
        Ok(self.0(Plan::new("create mark", ()).touching([created])))
    }

    fn apply(&self, tx: &mut Transaction<'_>, (): &mut ()) -> Result<()> {
        tx.run(tx.repo().git(["branch", "mark"])).map(drop)
    }

    fn verify(&self, repo: &Repo, (): &()) -> Result<()> {
        repo.require_branch(&name("mark")).map(drop)
    }
}

/// Composes `step`, after it has announced a step that may be another, or none.
pub(super) struct Workflow<O> {
    pub announced: Option<O>,
    pub step: O,
}

impl<O: Operation> Operation for Workflow<O> {
    const NAME: &'static str = "workflow";
    type Work = Option<()>;
    type Outcome = ();

    fn locks(&self, repo: &Repo) -> Result<Vec<Lock>> {
        self.step.locks(repo)
    }

    fn plan(&self, repo: &Repo) -> Result<Plan<Option<()>>> {
        let plan = Plan::new("do the work", None);
        match &self.announced {
            Some(step) => plan.with_step(step, &step.plan(repo)?),
            None => Ok(plan),
        }
    }

    fn apply(&self, tx: &mut Transaction<'_>, done: &mut Option<()>) -> Result<()> {
        tx.compose(&self.step).map(|_| *done = Some(()))
    }

    fn verify(&self, _: &Repo, done: &Option<()>) -> Result<()> {
        finished(done)
    }
}

fn needs_consent(plan: Plan<()>) -> Plan<()> {
    plan.unless_confirmed(Some(Error::new(Code::UnsafeFiles, "it needs consent")))
}

#[test]
fn a_steps_question_is_asked_or_the_step_is_refused() {
    use Answer::{CannotAsk, No, Yes};
    let (asks, consent, plain) = (|| Mark(Plan::asking), || Mark(needs_consent), || Mark(|it| it));
    let another = Mark(|plan| needs_consent(plan.and(["more"])));
    let (open, confirming) = (Policy::default(), Policy::default().confirm(Effect::Publish));
    let cases = [
        (None, asks(), &open, Yes, Some(Code::NotConfirmed)),
        (None, consent(), &open, Yes, Some(Code::UnsafeFiles)),
        (None, plain(), &confirming, Yes, Some(Code::NotConfirmed)),
        (Some(another), consent(), &open, Yes, Some(Code::UnsafeFiles)),
        (Some(asks()), consent(), &open, CannotAsk, Some(Code::UnsafeFiles)),
        (Some(asks()), asks(), &open, No, Some(Code::NotConfirmed)),
        (Some(consent()), consent(), &open, CannotAsk, Some(Code::UnsafeFiles)),
        (Some(plain()), plain(), &confirming, CannotAsk, Some(Code::NotConfirmed)),
        (None, plain(), &open, No, None),
        (Some(asks()), asks(), &open, CannotAsk, None),
        (Some(consent()), consent(), &open, Yes, None),
        (Some(plain()), plain(), &confirming, Yes, None),
    ];
    let repo = Dir::repo();
    for (case, (announced, step, policy, answer, refusal)) in cases.into_iter().enumerate() {
        let git = session(&repo, policy.clone(), answer);
        let result = git.run(&Workflow { announced, step });
        assert_eq!(result.as_ref().err().map(Error::code), refusal, "case {case}");
        assert_eq!(repo.has_branch("mark"), refusal.is_none(), "case {case}");
        if let Ok(receipt) = result {
            repo.session().run(&UndoOperation::new(receipt.operation_id.unwrap())).unwrap();
        }
    }
}

#[test]
fn a_step_with_a_script_is_refused() {
    let repo = Dir::repo();
    for script in [Plan::preparing, Plan::following_up] {
        for announced in [None, Some(Mark(script))] {
            let error =
                repo.session().run(&Workflow { announced, step: Mark(script) }).unwrap_err();
            assert!(error.message().starts_with("mark runs a script"), "{error}");
        }
    }
    assert!(!repo.has_branch("mark"));
}

#[test]
fn a_joined_plan_brings_its_question_and_its_moves() {
    let repo = Dir::repo();
    let asking = Mark(|plan| plan.join(needs_consent(Plan::new("ask", ()))).map(drop));
    assert_eq!(repo.session().preview(&asking).unwrap().summary, "create mark, and ask");
    assert_eq!(repo.session().run(&asking).unwrap_err().code(), Code::UnsafeFiles);

    let moving = Mark(|plan| plan.join(Plan::new("move", ()).moving([name("main")])).map(drop));
    let git = session(&repo, Policy::default().protect("main"), Answer::Yes);
    assert_eq!(git.run(&moving).unwrap_err().code(), Code::ProtectedBranch);
    assert!(!repo.has_branch("mark"));
}

#[test]
fn a_denied_tool_is_refused_unless_it_is_a_step() {
    let repo = Dir::repo();
    let git = session(&repo, Policy::default().deny_tool("mark"), Answer::Yes);
    let step = Mark(|it| it);
    assert_eq!(git.preview(&step).unwrap_err().code(), Code::PolicyDenied);
    assert_eq!(git.run(&step).unwrap_err().code(), Code::PolicyDenied);
    assert!(!repo.has_branch("mark"));
    git.run(&Workflow { announced: None, step }).unwrap();
    assert!(repo.has_branch("mark"));
}

#[test]
fn a_pinned_worktree_leaves_its_branch_only_by_an_undo() {
    let repo = Dir::repo();
    let created = repo.session().run(&CreateBranch::new(name("fix"))).unwrap();
    let git = session(&repo, Policy::default().pin_branches(), Answer::Yes);
    let back = || ChangeBranch::new(name("main"));
    let before = repo.state();
    for refused in [
        git.preview(&back()).err(),
        git.run(&back()).err(),
        git.run(&CreateBranch::new(name("other"))).err(),
        git.run(&Workflow { announced: None, step: back() }).err(),
        git.preview(&Workflow { announced: Some(back()), step: back() }).err(),
    ] {
        assert_eq!(refused.unwrap().code(), Code::PolicyDenied);
    }
    before.assert_same(&repo.state());

    git.run(&UndoOperation::new(created.operation_id.unwrap())).unwrap();
    assert_eq!(repo.git(&["branch", "--show-current"]), "main");
    repo.git(&["switch", "--detach"]);
    git.run(&back()).unwrap();
    assert_eq!(repo.git(&["branch", "--show-current"]), "main");
}

/// Asks each repository that can be reached from the call's own whether `main` is protected.
struct IsMainProtected;

impl Query for IsMainProtected {
    const NAME: &'static str = "is_main_protected";
    type Answer = Vec<bool>;

    fn read(&self, repo: &Repo) -> Result<Vec<bool>> {
        let ask = |repo: &Repo| Ok(repo.policy().protects(&name("main")));
        let worktrees = repo.worktrees()?;
        let mut answers = repo.within_each(&worktrees, |it| &it.path, |there, _| ask(there));
        answers.extend([ask(repo), ask(&repo.reopen()?), ask(&repo.reopen()?)]);
        answers.push(repo.within(&worktrees[1].path, ask));
        answers.into_iter().collect()
    }
}

#[test]
fn every_repository_of_a_call_has_its_policy() {
    let repo = Dir::repo();
    repo.worktree("fix");
    let git = session(&repo, Policy::default().protect("main"), Answer::Yes);
    assert_eq!(git.read(&IsMainProtected).unwrap(), [true; 6]);
    assert_eq!(repo.session().read(&IsMainProtected).unwrap(), [false; 6]);
}

#[test]
fn a_hint_names_tools_only_once_it_has_come_through_the_toolbox() {
    let repo = Dir::repo();
    let error = repo.session().repo().unwrap().require_branch(&name("none")).unwrap_err();
    assert_eq!(error.hint(), "Name a branch that exists.");

    let by_name =
        repo.refuses("branch_not_found", "change_branch", json!({ "branchName": "none" }));
    let typed = repo.session().run(&ChangeBranch::new(name("none"))).unwrap_err();
    assert_eq!(by_name["hint"], "Pick a name from list_branches.");
    assert_eq!(by_name["hint"], typed.hint());

    for tool in branchme_core::catalog().iter().filter(|tool| tool.name.contains('_')) {
        assert!(Code::ALL.iter().all(|code| !code.hint().contains(tool.name)), "{}", tool.name);
    }
}
