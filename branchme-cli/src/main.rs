//! The `branchme` binary.

fn main() -> std::process::ExitCode {
    branchme_cli::main()
}
