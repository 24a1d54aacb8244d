//! Samples of secrets, put together at run time so that no scanner finds one in these sources.

use fastrand::Rng;

/// Some text with a secret in it.
pub struct Sample {
    pub name: &'static str,
    pub text: String,
    /// A part of the secret, which must not get out.
    pub telltale: String,
}

/// `length` letters and digits, the same for each `seed`.
pub fn random(length: usize, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    (0..length).map(|_| rng.alphanumeric()).collect()
}

/// A token that is told by its shape.
pub fn token(seed: u64) -> String {
    format!("npm_{}", random(36, seed))
}

/// The lines of a key's body. The last one is short.
pub fn key_body(seed: u64) -> Vec<String> {
    let full = (0..24).map(|line| random(64, seed * 100 + line));
    full.chain([random(22, seed) + "=="]).collect()
}

pub fn armored(label: &str, body: &[String]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", body.join("\n"))
}

/// One of each common kind.
pub fn samples() -> Vec<Sample> {
    // What comes before the generated part, its alphabet and length, and what follows it.
    let shapes = [
        ("aws-id", "AKIA", 'U', 16, ""),
        ("aws-secret", "aws_secret_access_key = ", 'a', 40, ""),
        ("azure", "AccountName=a;AccountKey=", 'a', 86, "==;"),
        ("anthropic", "sk-ant-api03-", 'a', 93, "AA"),
        ("basic", "Authorization: Basic ", 'a', 32, ""),
        ("bearer", "curl -H 'Authorization: Bearer ", 'a', 40, "'"),
        ("digitalocean", "dop_v1_", 'x', 64, ""),
        ("discord", "https://discord.com/api/webhooks/1234567890/", 'a', 68, ""),
        ("docker", "dckr_pat_", 'a', 27, ""),
        ("github", "ghp_", 'a', 36, ""),
        ("github-fine", "github_pat_", 'a', 82, ""),
        ("gitlab", "glpat-", 'a', 20, ""),
        ("google", "AIza", 'a', 35, ""),
        ("hugging-face", "hf_", 'a', 34, ""),
        ("jwt", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", 'a', 43, ""),
        ("npm", "npm_", 'a', 36, ""),
        ("openai", "sk-proj-", 'a', 120, ""),
        ("pypi", "pypi-AgEIcHlwaS5vcmc", 'a', 70, ""),
        ("sendgrid", "SG.aaaaaaaaaaaaaaaaaaaaaa.", 'a', 43, ""),
        ("shopify", "shpat_", 'x', 32, ""),
        ("slack", "xoxb-12-34-", 'a', 24, ""),
        ("slack-hook", "https://hooks.slack.com/services/T01/B02/", 'a', 24, ""),
        ("stripe", "sk_live_", 'a', 24, ""),
        ("telegram", "123456789:AA", 'a', 33, ""),
        ("twilio", "SK", 'x', 32, ""),
        ("url", "DATABASE_URL=postgres://app:", 'a', 12, "@db/x"),
        ("vault", "hvs.", 'a', 90, ""),
    ];
    let tokens =
        shapes.into_iter().zip(1..).map(|((name, before, alphabet, length, after), seed)| {
            let telltale = match alphabet {
                'U' => random(length, seed).to_uppercase(),
                'x' => {
                    random(length, seed).bytes().map(|byte| format!("{:x}", byte % 16)).collect()
                }
                _ => random(length, seed),
            };
            Sample { name, text: format!("{before}{telltale}{after}\n"), telltale }
        });
    let labels = [
        ("pem", "RSA PRIVATE KEY"),
        ("ssh", "OPENSSH PRIVATE KEY"),
        ("pgp", "PGP PRIVATE KEY BLOCK"),
    ];
    let keys = labels.into_iter().zip(1..).map(|((name, label), seed)| {
        let body = key_body(seed);
        Sample { name, text: armored(label, &body), telltale: body[12].clone() }
    });
    tokens.chain(keys).collect()
}
