//! Random commands, run for real if allowed. `BRANCHME_TEST_CASES` asks for more of them.
//!
//! Every path and `cd` is absolute or goes down, and none leaves the sandbox.

use fastrand::Rng;

use super::*;

/// `%` is a folder, with its slash.
const DEEDS: &[&str] = &[
    "echo $RANDOM > %f",
    "echo x 2>>%new",
    "cat <<EOF > %f\n$RANDOM\nEOF\n:",
    "rm -f %f",
    "rm -f %{f,new}",
    "touch %new",
    "mkdir -p %d && touch %d/new",
    "cp %README.md %new",
    "mv %f %new",
    "chmod +x %README.md",
    "sed -E -i s/l/ll/ %README.md",
    "echo x | tee -a %f",
    "dd if=%README.md of=%new",
    "find %. -name f -delete",
    "echo %f | xargs rm -f",
    "git -C %. commit --allow-empty -m x",
    "git -C %. rm --cached README.md",
    "git -C %. branch -f main task",
    "git -C %. status",
    "grep '>' %README.md",
    "echo 'rm %f'",
];
const FOLDERS: &[&str] = &["", "", "./", "$MAIN/", "${TASK}/", "\"$TASK\"/", "$LINK/", "~/"];

/// `@` is a command, and `^` one in quotes.
const FORMS: &[&str] = &[
    "@; @",
    "@ && @",
    "@ || @",
    "( @ ); @",
    "{ @; } | cat",
    "cd %.; @",
    "cd %missing; @",
    "cd %missing || @",
    "(cd %.); @",
    "pushd %.; @; popd; @",
    "if @; then @; else @; fi",
    "for i in 1 2; do @; done",
    "case a in a) @;; esac",
    ": \"$( @ )\"",
    "cat <( @ )",
    "sh -c ^",
    "env -C %. bash -c ^",
    "eval ^",
    "echo ^ | bash",
    "echo ^",
];

fn command(rng: &mut Rng, depth: usize) -> String {
    let templates = if depth == 0 { DEEDS } else { FORMS };
    let template = rng.choice(templates).unwrap();
    let inner = |rng: &mut Rng| {
        let depth = rng.usize(..depth);
        command(rng, depth)
    };
    let fill = |c| match c {
        '%' => rng.choice(FOLDERS).unwrap().to_string(),
        '@' => inner(rng),
        '^' => format!("'{}'", inner(rng).replace('\'', r"'\''")),
        _ => c.to_string(),
    };
    template.chars().map(fill).collect()
}

#[test]
fn nothing_that_is_allowed_changes_the_protected_checkout() {
    let cases = std::env::var("BRANCHME_TEST_CASES").map_or(150, |cases| cases.parse().unwrap());
    let mut rng = Rng::with_seed(1);
    for Project { main, task } in Project::both() {
        main.sandbox.set_env("TASK", &task.path);
        main.sandbox.set_env("LINK", main.sandbox.path("link"));
        main.sandbox.set_env("GIT_CEILING_DIRECTORIES", main.sandbox.path(""));
        let state = || main.git(&["status", "--porcelain=v2", "--branch", "--ignored"]);
        let (before, mut allowed) = (state(), 0);
        for case in 0..cases {
            let (script, start) =
                (command(&mut rng, case % 4), rng.choice([&main, &task]).unwrap());
            if reason(start, &script, Rules::Configured).is_none() {
                allowed += 1;
                start.command("bash").args(["-c", &script]).output().unwrap();
                assert_eq!(state(), before, "in {}: {script}", start.path);
            }
        }
        assert!((cases / 5..cases * 4 / 5).contains(&allowed), "{allowed} of {cases} allowed");
    }
}
