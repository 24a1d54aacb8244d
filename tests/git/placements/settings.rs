//! The bare layout's settings, as people write them.

use branchme_core::ops::bare::{ConfigureLayout, LayoutSettings};

use super::*;

const GLOBAL: &str = "../../home/.pi/agent/pi-bare-worktrees.json";

fn settings(dir: &Dir) -> LayoutSettings {
    dir.session().layout(Default::default()).unwrap().unwrap().settings
}

#[test]
fn the_repository_beats_the_global_defaults() {
    let main = layout();
    let global =
        r#"{"defaults": {"branchTemplate": "task/{slug}", "copy": ["a", "b"], "autoLink": false}}"#;
    let utf16 = [0xfeff].into_iter().chain(global.encode_utf16()).flat_map(u16::to_le_bytes);
    main.git(&["config", "BARE-worktrees.COPY", "c"]);
    for saved in [global.into(), format!("\u{feff}{global}\r\n").into_bytes(), utf16.collect()] {
        let read = settings(main.write(GLOBAL, saved));
        assert_eq!(
            (&*read.branch_template, read.copy, read.auto_link),
            ("task/{slug}", vec!["c".into()], false)
        );
    }
    assert!(!create(&main, "task").has(".env"));
}

#[test]
fn quotes_and_an_emptied_list_survive_saving() {
    let main = layout();
    let mut wanted = settings(&main);
    assert_eq!(wanted.protected, ["release/*"]);
    (wanted.protected, wanted.post_create) = (Vec::new(), vec![r#"echo "a;b" \# c"#.into()]);
    main.session().run(&ConfigureLayout::new(wanted.clone())).unwrap();
    assert_eq!(settings(&main), wanted);
    create(&main, "release/1");
    main.ok("worktree", act("remove", "release/1"));

    wanted.shared_env = "../outside".into();
    assert!(main.session().run(&ConfigureLayout::new(wanted)).is_err());
}

#[test]
fn a_mistake_is_named_with_its_file() {
    let main = layout();
    for (content, cause) in [
        ("{\"systemPrompt\": true,}", "trailing comma at line 1"),
        (r#"{"systemPrompt": "yes"}"#, "systemPrompt must be true or false"),
        (r#"{"defaults": {"copy": ["/etc"]}}"#, "a path inside the worktree"),
    ] {
        let error =
            main.write(GLOBAL, content).refuses("invalid_setting", "worktree", act("create", "x"));
        says(&error["message"], "pi-bare-worktrees.json");
        says(&error["message"], cause);
        says(&main.call("worktree", json!({ "action": "list" })).ok()["warnings"], cause);
    }
    main.write(GLOBAL, r#"{"defalts": {}}"#);
    says(&main.call("worktree", act("create", "task")).ok()["warnings"], "defalts is no setting");

    link(&main, "../escape", "../home");
    for (key, value) in [
        ("autoLink", "ture"),
        ("copy", "../x"),
        ("sharedEnv", "/etc"),
        ("sharedEnv", "escape"),
        ("sharedEnv", ".bare"),
    ] {
        let key = format!("bare-worktrees.{key}");
        main.git(&["config", &key, value]);
        says(
            &main.refuses("invalid_setting", "worktree", act("create", "x"))["message"],
            ".bare/config",
        );
        main.git(&["config", "--unset", &key]);
    }
}
