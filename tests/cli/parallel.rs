use branchme_tests::Dir;

use crate::support::{BRANCHME, Run};

const AGENTS: usize = 16;

const TASK: &str = r#"
    set -e
    read -r _ || true
    "$0" context
    tree=$("$0" new "$1")
    echo "$1" > "$tree/$1.txt"
    git -C "$tree" add .
    git -C "$tree" commit --quiet --message "$1"
    "$0" -C "$tree" merge
    "$0" remove "$1"
"#;

#[test]
fn sixteen_agents_merge_into_one_checkout_at_once() {
    let repo = Dir::repo();
    let (gate, opener) = std::io::pipe().unwrap();
    let agents = Vec::from_iter((0..AGENTS).map(|number| {
        let mut agent = repo.command("sh");
        agent
            .args(["-c", TASK, BRANCHME, &format!("task-{number}")])
            .stdin(gate.try_clone().unwrap());
        agent.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
        agent.spawn().unwrap()
    }));
    drop(opener);

    let outputs = Vec::from_iter(agents.into_iter().map(|agent| agent.wait_with_output().unwrap()));
    for (number, output) in outputs.into_iter().enumerate() {
        let run = Run::new(&repo, output).exits(0);
        assert!(!run.stdout.contains("Git context: unavailable"), "{run}");
        assert_eq!(repo.read(&format!("task-{number}.txt")), format!("task-{number}\n"));
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    assert_eq!(repo.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
    repo.git(&["fsck", "--strict"]);
}
