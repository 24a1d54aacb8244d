use branchme_tests::Dir;
use insta::assert_snapshot;

use crate::support::Cli;

#[test]
fn a_bare_branchme_is_status() {
    let origin = Dir::repo();
    origin.git(&["clone", "--quiet", ".", "../clone"]);
    let clone = origin.sandbox.dir("clone");
    clone.commit("a.txt", "a\n");
    clone.git(&["mv", "a.txt", "b.txt"]);
    clone.write("README.md", "edited\n").write("clear\u{1b}[2J", "");

    let status = origin.branchme(&["-C", "../clone", "status"]);
    assert_snapshot!(status, @r"
    out| On branch main in /sandbox/clone
    out| Last commit: db54d28 Write a.txt
    out| Upstream origin/main: 1 ahead, 0 behind
    out| Changes: 1 staged, 1 unstaged, 1 untracked
    out|    M README.md
    out|   R  a.txt -> b.txt
    out|   ?? clear\x1b[2J
    exit 0
    ");
    assert_eq!(clone.branchme(&[]).stdout, status.stdout);
    assert_eq!(clone.branchme(&["--json"]).envelope().ok()["details"]["ahead"], 1);
}

#[test]
fn help_has_examples_for_every_command() {
    let repo = Dir::repo();
    let help = repo.branchme(&["--help"]).exits(0).stdout;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        commands.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = Vec::from_iter(names.filter_map(|line| line.split_whitespace().next()));
    assert!(names.contains(&"merge"), "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(repo.branchme(&[name, "--help"]).exits(0).stdout.contains("Example"), "{name}");
    }
}
