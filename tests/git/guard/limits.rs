//! Huge and deep commands get an answer, on a small stack, and hide nothing.

use super::*;

/// What opens and what closes one level.
const NESTINGS: &[(&str, &str)] = &[
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("( ", " )"),
    ("(", ";)"),
    ("{ ", "; }"),
    ("if ", "; then :; fi"),
    ("while ", "; do :; done"),
    ("case a in a) ", "\nesac"),
    ("cat <(", ")"),
    ("echo `", "`"),
    ("echo ${a:-", "}"),
    ("echo $((", "))"),
    ("sh -c ", ""),
    ("eval ", ""),
    ("env ", ""),
    ("coproc ", ""),
    ("a[", "]"),
    ("{a,", "}"),
];

/// Judges `script` in a protected checkout, with a write after it.
fn assert_denied(scripts: impl Iterator<Item = String> + Send) {
    let main = Project::configured().main;
    let judge = || {
        for script in scripts {
            let reason = reason(&main, &format!("{script}\nrm f"), Rules::All);
            assert!(reason.is_some(), "allowed {} bytes: {script:.60}", script.len());
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, judge).unwrap();
    });
}

#[test]
fn nesting_of_any_kind_and_depth_is_answered() {
    assert_denied([6, 12, 30, 47, 490, 990, 10_000].into_iter().flat_map(|depth| {
        let nested = NESTINGS.iter().flat_map(move |(open, close)| {
            let unclosed = format!("{}true", open.repeat(depth));
            [format!("{unclosed}{}", close.repeat(depth)), unclosed]
        });
        nested.chain(["! ", "a && "].map(|link| format!("[[ {}a ]]", link.repeat(depth))))
    }));
}

#[test]
fn huge_and_swelling_commands_are_answered() {
    let huge = ["a", "a ", "a;", "a|", "'a' ", "$a", "a/", "\n", "<<a "];
    let swelling = [
        format!("a=x; {}", "a=$a$a; ".repeat(100)),
        format!("echo {}", "{a,b}".repeat(100)),
        format!("{}:{}", "for a in 1 2 3 4; do ".repeat(20), "; done".repeat(20)),
        "a='eval $a'; eval $a".to_owned(),
    ];
    let huge = huge.into_iter().map(|unit| unit.repeat((1 << 20) / unit.len()));
    assert_denied(huge.chain(swelling));
}

#[test]
fn a_megabyte_passes_as_data_but_not_as_commands() {
    let (repo, lines) = (Dir::repo(), "true a;\n".repeat(1 << 17));
    assert_eq!(reason(&repo, &format!("cat > f <<EOF\n{lines}EOF"), Rules::All), None);
    assert!(reason(&repo, &lines, Rules::All).unwrap().contains("can't be checked"));
}
