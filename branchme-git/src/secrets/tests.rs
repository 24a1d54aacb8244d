//! Samples are put together at run time, so that no scanner finds one in this file.

use fastrand::Rng;

use super::scanner::Scanner;
use super::*;
use crate::RepoPath;

fn random(length: usize, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    (0..length).map(|_| rng.alphanumeric()).collect()
}

fn armor(edge: &str, label: &str) -> String {
    format!("-----{edge} {label}-----")
}

/// Six full lines and a short one.
fn body(seed: u64) -> Vec<String> {
    let full = (0..6).map(|line| random(64, seed * 10 + line));
    full.chain([random(10, seed + 999) + "=="]).collect()
}

fn certainty(text: &str, path: &str) -> Option<Certainty> {
    let found = find(text.as_bytes(), Format::of(path.as_bytes()));
    found.iter().map(|found| found.certainty).max()
}

#[test]
fn only_the_secret_goes_and_redacting_again_changes_nothing() {
    let (key, word) = (random(36, 1), ["hunter", "2"].concat());
    for (template, value, expected) in [
        ("use ghp_# now.", &key, "use [REDACTED] now."),
        ("x%20npm_#", &key, "x%20[REDACTED]"),
        ("a\\nsk-#.", &key, "a\\n[REDACTED]."),
        ("\x1b[31msk-#", &key, "\x1b[31m[REDACTED]"),
        ("https:/~me:p@#@host/r", &word, "https://[REDACTED]@host/r"),
        ("https:/~#@host/r", &key, "https://[REDACTED]@host/r"),
        ("postgres:/~me:#@host/db", &word, "postgres://me:[REDACTED]@host/db"),
        ("redis:/~:#é@db", &word, "redis://:[REDACTED]@db"),
        ("Authorization: Bearer #x", &word, "Authorization: Bearer [REDACTED]"),
        ("authorization: Basic #", &key, "authorization: Basic [REDACTED]"),
        ("GH_TOKEN=#", &"0f".repeat(20), "GH_TOKEN=[REDACTED]"),
        (r##"{\"apiKey\": \"#\"}"##, &key, r#"{\"apiKey\": \"[REDACTED]\"}"#),
        ("/x?access_token=#x&a=1", &word, "/x?access_token=[REDACTED]&a=1"),
        ("PGPASSWORD=# psql", &word, "PGPASSWORD=[REDACTED] psql"),
        ("  password: #\n", &word, "  password: [REDACTED]\n"),
        ("Server=db;Password=#;", &word, "Server=db;Password=[REDACTED];"),
    ] {
        let text = template.replace('#', value).replace('~', "/");
        assert_eq!(redact(&text, Format::Text), expected);
        assert_eq!(redact(expected, Format::Text), expected);
    }
}

#[test]
fn code_and_names_stay() {
    let public = [vec![armor("BEGIN", "CERTIFICATE")], body(1), vec![armor("END", "CERTIFICATE")]];
    let parser = format!(
        "const BEGIN: &str = \"{}\";\nconst END: &str = \"{}\";\nstruct Pkcs8PrivateKeyDocumentReader;",
        armor("BEGIN", "PRIVATE KEY"),
        armor("END", "PRIVATE KEY"),
    );
    for text in [
        "token = await x()",
        "const token: string = read();",
        "laughs_per_minute",
        "ssh://git@github.com/o/r",
        "https://alice@bitbucket.org/o/r",
        "https://x-access-token:${TOKEN}@github.com/o/r",
        "postgres://{}:{}@{}/db postgres://%s:%s@db postgres://app:$PASSWORD@db",
        "http://localhost:8080?to=me@example.com",
        "Bearer ${token}",
        "the bearer of bad news, and Bearer AuthenticationScheme",
        "fix/token=refresh",
        "sk-1234-fix-the-oauth2-login-flow",
        "task-0123456789abcdef0123456789abcdef",
        "ghp_import.ghp_import(site_dir)",
        "npm_config_registry hf_hub_download",
        "password = base64_password",
        "connect(password=password1, user=name)",
        "secret_key = Ed25519KeyPair::from_pkcs8_v2",
        // These were found in the sources of dependencies.
        "pub const ERROR_WRONG_PASSWORD: WIN32_ERROR = 1323u32;",
        "pub const MsV1_0ChangePassword: MSV1_0_PROTOCOL_MESSAGE_TYPE = 5i32;",
        "Expected format: scheme://[user[:password]@]host",
        "git://[&lt;user&gt;[:&lt;password&gt;]@]&lt;hostname&gt;",
        "tokens.map((token,i)=>0==i?token:token.replace(a,b))",
        "https://codecov.io/gh/o/r/graph/badge.svg?token=A1B2C3D4E5",
        &public.concat().join("\n"),
        &parser,
    ] {
        assert_eq!(redact(text, Format::Text), text);
    }
}

#[test]
fn samples_and_test_passwords_are_hidden_but_not_likely() {
    for (text, expected) in [
        (["AKIA", "IOSFODNN7EXAMPLE"].concat(), Certainty::Sample),
        (format!("ghp_{}", "x".repeat(36)), Certainty::Sample),
        (["postgres:/", "/postgres:postgres@db/app"].concat(), Certainty::Sample),
        (["postgres:/", "/app:letmein@localhost/app"].concat(), Certainty::Possible),
        (["login(password=\"hunter", "2\")"].concat(), Certainty::Possible),
        (["postgres:/", "/app:PW@db/x"].concat(), Certainty::Likely),
    ] {
        assert_eq!(certainty(&text, "notes.md"), Some(expected), "{text}");
    }
}

#[test]
fn a_setting_is_judged_by_its_name_only_in_a_file_of_settings() {
    for line in [
        "DB_PASSWORD=correct horse",
        "export SMTP_PASS='abc#def' # mail",
        "# OLD_SECRET = \"opensesame\"",
        "SECRET_KEY_BASE=opensesame\r",
        "API_TOKEN_2=opensesame",
        "//registry.npmjs.org/:_authToken=opensesame",
        "  \"dbPassword\": \"opensesame\",",
    ] {
        for path in [".env.production", "deploy/prod.env", ".npmrc", "app-secrets.json"] {
            assert_eq!(certainty(line, path), Some(Certainty::Likely), "{line} in {path}");
        }
        assert_eq!(certainty(line, ".env.example"), Some(Certainty::Sample), "{line}");
        assert_eq!(certainty(line, ".env.ts"), None, "{line}");
        let hidden = redact(line, Format::Settings);
        assert!(["horse", "def", "sesame"].iter().all(|part| !hidden.contains(part)), "{hidden}");
    }
    for line in [
        "DB_PASSWORD=",
        "DB_PASSWORD= # ask Ann",
        "DB_PASSWORD=\"\"",
        "//registry.npmjs.org/:_authToken=${NPM_TOKEN}",
        "export API_TOKEN=$(pass show api)",
        "TOKEN_TTL=3600",
        "SORT_KEY=name",
        "BYPASS=always",
        "always-auth=true",
        "PRIVATE_KEY=./keys/dev.pem",
        "# The token: ask Ann for one",
    ] {
        assert_eq!(certainty(line, ".env.production"), None, "{line}");
    }
}

/// A password that is too short to count as generated.
fn short() -> String {
    ["Zq7ptg", "UzEjfebz"].concat()
}

/// Asserts that committing `template` with `secret` for its `§` needs consent, and hides just that.
#[track_caller]
fn assert_caught(path: &str, template: &str, secret: &str) {
    let (text, hidden) = (template.replace('§', secret), template.replace('§', REDACTED));
    let format = Format::of(path.as_bytes());
    assert_eq!(redact(&text, format), hidden);
    assert_eq!(redact(&hidden, format), hidden);
    assert_eq!(certainty(&text, path), Some(Certainty::Likely), "{text}");
}

#[test]
fn a_suffix_keeps_a_name_secret_unless_it_names_a_property() {
    for name in [
        "DB_PASSWORD_PROD",
        "API_KEY_PROD",
        "JWT_SECRET_STAGING",
        "STRIPE_SECRET_LIVE",
        "API_TOKEN_BILLING",
        "apiKeyEuWest1",
    ] {
        let template = format!("{name}=§");
        assert_caught(".env.production", &template, &short());
        for key in [random(32, 1), "b2ac757f".repeat(4)] {
            assert_caught(".env.production", &template, &key);
            assert_caught("deploy.sh", &template, &key);
        }
    }
    assert_caught(".env.production", "DB_PASSWORD_PROD_V2=§", "opensesame");
    for line in [
        "PASSWORD_MIN_LENGTH=12",
        "TOKEN_URL=https://id.corp.io/oauth2/v2/token",
        "TOKEN_URL_PROD=https://id.corp.io/token",
        "SECRET_FILE=/run/x",
        "PASSWORD_HASHER=argon2id",
        "TOKEN_STORE=redis",
        "MAX_TOKENS=4096",
        "TOKENIZER=cl100k_base",
        &format!("SECRET_KEY_ID={}", random(32, 1)),
        &format!("STRIPE_PUBLIC_KEY_LIVE={}", random(32, 1)),
    ] {
        assert_eq!(certainty(line, ".env.production"), None, "{line}");
    }
}

#[test]
fn a_login_is_found_in_an_address_a_command_or_a_connection_string() {
    for password in [&short(), "Zq7/ab#9ubusu9j", "Zq7@ab/9ubusu9j", "12/Zq7ab?9uBusu9j"] {
        for template in [
            "U=postgres:/~app:§@db/x",
            "DSN=app:§@tcp(db:3306)/x",
            "curl -u admin:§ https://h.corp.io",
            "curl -sSu 'admin:§' https://h.corp.io",
            "curl https://h.corp.io \\\n  --user=admin:§",
            "  -u admin:§ \\",
            "mysql -h db -p§ app",
            "DB=Server=db;User Id=sa;Password=§;",
            "DB=\"Pwd=§;Data Source=db\"",
        ] {
            for path in [".env.production", "run.sh"] {
                assert_caught(path, &template.replace('~', "/"), password);
            }
        }
    }
    for template in ["DSN=app:§@/x", "PG=host=db password=§ port=1", "U=jdbc:x://db?a=1&password=§"]
    {
        assert_caught(".env.production", template, &short());
    }
    for login in [random(40, 1), ["YTpi", "Y2Rl"].concat()] {
        assert_caught("config.json", r#"{"auths":{"h":{"auth":"§"}}}"#, &login);
    }
    for text in [
        "http://localhost:3000/@me https://cdn.io:8443/npm/a@1.2.3 http://h:${PORT}/a@b",
        "file://C:/Users/me@work ssh://corp.io:team/repo@v1 http://[::1]/a@b",
        "docker run -u 1000:1000 -p80:80 app",
        "curl -s https://h.corp.io | docker run -u app:staff app",
        "curl -u \"$USER:$PASSWORD\" -u admin:\"$PASSWORD\" https://h.corp.io",
        "mysql -u root -p app",
        "fmt.Sprintf(\"%s:%s@tcp(%s)/x\")",
        "\"Server=db;Password=\" + password + \";\"",
        "{\"auths\": {}, \"auth\": \"required\"}",
        "Server=db;Password=…;",
    ] {
        assert_eq!(redact(text, Format::Text), text);
    }
}

#[test]
fn punctuation_does_not_end_a_quoted_secret() {
    let key = random(20, 1);
    for tail in ["#$(!95PP3YTV", "(a;b,c", " and more", "\\\"x"] {
        for template in ["SECRET_KEY = \"§\" # ours", "password: \"§\","] {
            assert_caught("s.py", template, &format!("django-insecure-{key}{tail}"));
        }
    }
    let alphabet = b"abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)";
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let key = String::from_iter((0..50).map(|_| char::from(alphabet[rng.usize(..50)])));
        for template in ["SECRET_KEY = '§'", "SECRET_KEY: §"] {
            assert_caught("s.py", template, &format!("django-insecure-{key}"));
        }
    }
}

#[test]
fn a_name_counts_only_for_a_kind_of_credential() {
    for path in
        ["id_rsa", "a/.env", ".env.test.local", "credentials.json", "x/.aws/credentials", "tls.KEY"]
    {
        assert!(is_credential(path.as_bytes()), "{path}");
    }
    for path in [
        "id_rsa.pub",
        "credentials.ts",
        "docs/secrets.md",
        "tests/test_secret_key.py",
        "src/credentials",
        ".npmrc",
        ".envrc",
        ".env.example",
        "ca.pem",
        "ca.crt",
        "mk/llvm-snapshot.gpg.key",
    ] {
        assert!(!is_credential(path.as_bytes()), "{path}");
    }
}

#[test]
fn no_line_of_a_key_shows_however_it_is_wrapped_or_cut() {
    let labels = ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"];
    let joints = [
        "\n",
        "\r\n",
        "\\n",
        " ",
        "\n    ",
        "\n//! ",
        "\\n\" +\n  \"",
        "\n2026-01-02T03:04:05.678Z ",
    ];
    for (seed, label) in (0..200).zip(labels.iter().cycle()) {
        let lines = [vec![armor("BEGIN", label)], body(seed), vec![armor("END", label)]].concat();
        for (joint, kept) in
            joints.iter().flat_map(|joint| [0..9, 0..4, 3..9].map(|it| (joint, it)))
        {
            let text = lines[kept].join(joint);
            let shown = redact(&text, Format::Text);
            assert!(body(seed).iter().all(|line| !shown.contains(&line[..8])), "{shown}");
            assert_eq!(shown.matches(joint).count(), text.matches(joint).count(), "{shown}");
        }
    }
}

#[test]
fn a_hunk_of_a_certificate_or_of_digests_is_shown() {
    let (lines, digest) = (body(1), "0123456789abcdef".repeat(4));
    for hunk in [
        format!(
            "@@ -5,2 +5,3 @@ {}\n {}\n {}\n+more\n",
            lines[0],
            lines[6],
            armor("END", "CERTIFICATE")
        ),
        format!("@@ -5 +5 @@ {digest}\n-{digest}\n+{digest}\n"),
        format!("@@ -0,0 +1,2 @@\n+{}\n+{}\n", lines[0], lines[1]),
        "@@ -5 +5 @@ RunAllTheTests\n-a\n+b\n".to_owned(),
    ] {
        let patch = format!("diff --git a/f b/f\n--- a/f\n+++ b/f\n{hunk}");
        assert_eq!(redact_patch(&patch), patch);
    }
}

#[test]
fn no_seam_of_a_large_file_hides_a_secret_or_shifts_its_line() {
    let token = format!("npm_{}", random(36, 1));
    for seam in [(1 << 20) - keys::LONGEST, 1 << 20] {
        let mut scanner = Scanner::new(&RepoPath::from_git("large"));
        let content = format!("{}{token}{}", "\n".repeat(seam - 9), " ".repeat(40_000));
        content.as_bytes().chunks(4096).for_each(|piece| scanner.feed(piece));
        assert_eq!(Vec::from_iter(scanner.finish().into_values()), [(seam - 8, "an npm token")]);
    }
}

#[test]
fn no_text_makes_it_panic_or_lose_a_line() {
    let (begin, end, key) =
        (armor("BEGIN", "PRIVATE KEY"), armor("END", "PRIVATE KEY"), random(64, 1));
    let mut pieces =
        Vec::from_iter("://|@|:|=|\"|\\|\n|\r\n| |é|+|-|.|#|?|@@|@@ -1 +1 @@ ".split('|'));
    pieces.extend([
        "password",
        "token",
        "bearer ",
        ".eyJ",
        "eyJ",
        "sk-",
        ":AA",
        "hooks.slack.com/",
        "curl",
        " -u",
        " -p",
        "mysql",
        "@tcp(",
        "server=",
        "pwd=",
        ";",
        "/",
        "'",
        "auth",
        "--",
    ]);
    pieces.extend([&begin, &end, &key, "\ndiff --git a/.env b/.env\n", "\ndiff --cc id_rsa\n"]);
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let text =
            String::from_iter((0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]));
        let formats = [Format::Text, Format::Settings, Format::Credential];
        for shown in formats.map(|it| redact(&text, it)).into_iter().chain([redact_patch(&text)]) {
            assert_eq!(shown.matches('\n').count(), text.matches('\n').count(), "{text:?}");
            assert!(!shown.contains(char::REPLACEMENT_CHARACTER), "{text:?}");
        }
    }
}
