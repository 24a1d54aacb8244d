//! Graphite's operations on random stacks.

use branchme_tests::{Dir, Value, json};

use super::{FILES, World, explore};
use crate::scenarios::{Call, graphite};

const OPERATIONS: [&str; 10] = [
    "checkout",
    "create",
    "delete",
    "fold",
    "modify_amend",
    "modify_commit",
    "move",
    "rename",
    "restack",
    "squash",
];

impl World {
    /// A start of `gt` is slow, so this mostly sees to what `operation` needs.
    fn stack_request(&mut self, tree: &Dir, operation: &str) -> Call {
        let current = tree.git(&["branch", "--show-current"]);
        let listed = tree.git(&["branch", "--format=%(refname:short)"]);
        let branches = Vec::from_iter(listed.lines());
        let mut others = branches.clone();
        others.retain(|branch| *branch != "main" && *branch != current);
        let other = self.rng.choice(others).unwrap_or("main");
        let name = format!("s{}", self.rng.u16(..));
        let with_message = |mut fields: Value| {
            (fields["subject"], fields["body"]) = ("Work".into(), "Why".into());
            fields
        };
        let mut arguments = match operation {
            "checkout" | "delete" => json!({ "branch": other }),
            "restack" => json!({ "branch": current }),
            "create" => with_message(json!({ "name": name })),
            "modify_commit" | "squash" => with_message(json!({})),
            "move" => json!({ "source": current, "onto": self.pick(&branches) }),
            "rename" => json!({ "name": name }),
            _ => json!({}),
        };
        arguments["operation"] = operation.into();

        if ["create", "modify_amend", "modify_commit", "rename"].contains(&operation) {
            tree.write(&name, "staged\n").git(&["add", &name]);
            let _ = std::fs::write(tree.path.join(self.pick(FILES)), "not staged\n");
        } else if self.rng.u8(..8) > 0 {
            tree.sh("git add --all; git commit --quiet --allow-empty --message Work");
        }
        (graphite::TOOL, arguments)
    }
}

#[test]
#[cfg_attr(not(has_npm_packages), ignore = "needs gt: run scripts/test")]
fn random_stacks_lose_nothing() {
    let exercised = explore(2, |world| {
        world.repo.init_graphite();
        world.repo.gt(&["create", "a"]);
        world.repo.gt(&["create", "b"]);
        // Stacks must grow faster than they are folded and deleted.
        let mut operations = [&OPERATIONS[..], &["create"]].concat().repeat(2);
        world.rng.shuffle(&mut operations);
        let step = |operation| {
            let _ = world.repo.try_git(&["push", "--force", "--set-upstream", "origin", "HEAD"]);
            world.step(|world, tree| world.stack_request(tree, operation))
        };
        operations.into_iter().filter_map(step).collect()
    });
    for name in OPERATIONS.map(|operation| format!("graphite {operation}")) {
        assert!(exercised.contains(&name), "{name} never succeeded: {exercised:?}");
    }
}
