//! No value can become a flag, or change the shape of an argv.

use branchme_core::{graphite, herdr};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn hostile() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "-", "--", "--force", "=", " ", "\n", "\0", "\u{202e}", "/", "w", "1", "a", "'", "\"",
        "$(x)", "é",
    ]);
    prop::collection::vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

/// The flags, with a dot for each other word.
fn shape(argv: &[String]) -> String {
    assert!(argv.iter().all(|word| !word.is_empty() && !word.contains('\0')), "{argv:?}");
    let flags = argv
        .iter()
        .map(|word| if word.starts_with('-') { word.split('=').next().unwrap() } else { "." });
    Vec::from_iter(flags).join(" ")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn herdrs(value in hostile()) {
        let (cwd, branch) = (|| "/repo".parse().unwrap(), || "fix".parse().unwrap());
        let open = |target, label| herdr::Request::Open { cwd: cwd(), target, view: herdr::View::new(label, false) };
        let create = |branch, path| herdr::Request::Create { cwd: cwd(), branch, base: "1".repeat(40).parse().unwrap(), path, view: Default::default() };
        for (request, expected) in [
            (value.parse().map(|cwd| herdr::Request::List { cwd }), ". . --cwd ."),
            (value.parse().map(|branch| create(branch, None)), ". . --cwd . --branch . --base . --no-focus"),
            (value.parse().map(|path| create(branch(), Some(path))), ". . --cwd . --branch . --base . --path . --no-focus"),
            (value.parse().map(|path| open(herdr::Target::Path(path), None)), ". . --cwd . --path . --no-focus"),
            (value.parse().map(|label| open(herdr::Target::Branch(branch()), Some(label))), ". . --cwd . --branch . --label . --no-focus"),
            (value.parse().map(|workspace| herdr::Request::Remove { workspace, force: false }), ". . --workspace ."),
        ] {
            let Ok(argv) = request.map(|request| request.argv()) else { continue };
            prop_assert_eq!(shape(&argv), expected);
            prop_assert!(argv.contains(&value) && !value.contains(['\n', '\u{202e}']), "{:?}", argv);
        }
    }

    #[test]
    fn graphites(value in hostile()) {
        use graphite::{Message, Request};
        let create = |message| Request::Create { name: "fix".parse().unwrap(), message };
        for (request, expected) in [
            (value.parse().map(|branch| Request::Checkout { branch }), ". ."),
            (value.parse().map(|name| Request::Rename { name }), ". ."),
            (value.parse().map(|branch| Request::Delete { branch }), ". . --force"),
            (value.parse().map(|branch| Request::Restack { branch }), ". --branch"),
            (value.parse().map(|source| Request::Move { source, onto: "main".parse().unwrap() }), ". --source --onto"),
            (Message::new(&value, "body").map(create), ". . --message --message"),
            (Message::new("subject", &value).map(|message| Request::ModifyCommit { message }), ". --commit --message --message"),
        ] {
            let Ok(argv) = request.map(|request| request.argv()) else { continue };
            prop_assert_eq!(shape(&argv), format!("--no-interactive {expected}"));
        }
    }
}
