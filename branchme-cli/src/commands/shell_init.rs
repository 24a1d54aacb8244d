use super::prelude::*;

/// The function gives each command a file by this name, and goes to the folder written there.
pub(super) const VARIABLE: &str = "BRANCHME_CD_FILE";

/// The function keeps the folder that it last left here, since a plain `cd` overwrites `OLDPWD`.
pub(super) const PREVIOUS: &str = "BRANCHME_PREVIOUS";

const POSIX: &str = r#"branchme() {
    local file folder code=0
    file=$(command mktemp) || { command branchme "$@"; return; }
    BRANCHME_CD_FILE=$file command branchme "$@" || code=$?
    folder=$(<"$file")
    command rm -f -- "$file"
    if [ -n "$folder" ]; then
        [ "$folder" = "$PWD" ] || export BRANCHME_PREVIOUS="$PWD"
        builtin cd -- "$folder" || return
    fi
    return $code
}"#;

const FISH: &str = r#"function branchme
    set -l file (command mktemp); or begin; command branchme $argv; return; end
    BRANCHME_CD_FILE=$file command branchme $argv
    set -l code $status
    read -lz folder <$file
    command rm -f -- $file
    if test -n "$folder"
        test "$folder" = "$PWD"; or set -gx BRANCHME_PREVIOUS $PWD
        cd $folder; or return
    end
    return $code
end"#;

/// Print the shell function that lets new, switch, remove and land change directory
#[derive(Args)]
#[command(after_help = r#"Examples:
  eval "$(branchme shell-init bash)"    In ~/.bashrc
  eval "$(branchme shell-init zsh)"     In ~/.zshrc
  branchme shell-init fish | source     In ~/.config/fish/config.fish"#)]
pub(crate) struct Arguments {
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Arguments {
    pub(super) fn run(self, _: &App) -> Outcome {
        ui::answer(match self.shell {
            Shell::Bash | Shell::Zsh => POSIX,
            Shell::Fish => FISH,
        });
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether the shell function has started this process.
pub(super) fn is_in_use() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|file| std::path::Path::new(&file).is_file())
}

/// Has the shell go to `way_out` if this process has removed its folder, or else tells the user to.
pub(super) fn leave_if_gone(folder: &std::path::Path, way_out: &str) {
    if !folder.exists() && !change_directory(way_out) {
        ui::hint("this folder is gone; to go on", CommandLine::new("cd").args([way_out]));
    }
}

/// Has the shell go to `folder` when this process ends, and says whether it will.
pub(super) fn change_directory(folder: &str) -> bool {
    use std::io::Write;

    // It isn't created: a variable that was inherited may name a file that is long gone.
    let open = |file| std::fs::File::options().write(true).truncate(true).open(file).ok();
    let file = std::env::var_os(VARIABLE).and_then(open);
    file.is_some_and(|mut file| file.write_all(folder.as_bytes()).is_ok())
}
