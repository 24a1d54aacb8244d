//! The `branchme` binary again, since Cargo builds for a test only its own package's binaries.

fn main() -> std::process::ExitCode {
    branchme_cli::main()
}
