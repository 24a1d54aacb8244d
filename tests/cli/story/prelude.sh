# shellcheck shell=sh
# The words that the stories are told in. They run in `repo`, beside `origin.git` and `colleague`.

bm() { "$BRANCHME" "$@"; }
branchme() { bm "$@"; }
# Makes a worktree with `branchme new`, and goes there.
new() { cd "$(bm new "$@")" || exit; }
at() { cd "$(bm switch "$1")" || exit; }
# Commits a file, whose content is its name unless another is given.
c() { echo "${2:-$1}" >"$1" && git add "$1" && git commit --quiet --message "Write $1 ${2:-}"; }
remote() { git -C "$ROOT/origin.git" "$@"; }

# Has the colleague run a script on a branch of the remote, new or not, and force-push it.
they() (
    cd "$ROOT/colleague" || exit
    git fetch --quiet --prune
    git switch --quiet --detach "origin/$1" 2>/dev/null ||
        git switch --quiet --detach "$(remote rev-parse HEAD)"
    eval "$2"
    git push --quiet --force origin "HEAD:refs/heads/$1"
)
squash() { they "${2:-main}" "git merge --quiet --squash origin/$1; git commit --quiet -m 'Squash $1'"; }

not() { if "$@"; then return 1; fi; }
is() { [ "$1" = "$2" ]; }
same() { is "$(git rev-parse --verify "$1")" "$(git rev-parse --verify "$2")"; }
has() { git merge-base --is-ancestor "$2" "$1"; }
lacks() { git rev-parse --verify "$1" && git rev-parse --verify "$2" && not has "$1" "$2"; }
exists() { git show-ref --verify "refs/heads/$1"; }
# The subjects of the commits in a range, merges aside, oldest first.
subjects() { git log --no-merges --reverse --format=%s "$@" | sed 's/ *$//' | paste -sd,; }

# Runs a command, and keeps all that it prints for `said`.
run() {
    # The trace would be kept too, and `said` would find the command's own words in it.
    set +x
    "$@" >"$ROOT/said" 2>&1 && status=0 || status=$?
    cat "$ROOT/said" >&2
    set -x
    return "$status"
}
said() { grep --fixed-strings -- "$1" "$ROOT/said"; }
# Runs the command that the last output ends in.
follow() { run eval "$(tail -n 1 "$ROOT/said")"; }
prune() { run bm prune --yes --min-age-hours 0; }

# Calls a tool, and keeps its envelope for `said`.
tool() { run bm call "$1" "${2:-"{}"}"; }
conclude() { tool conclude_merge '{"action": "conclude"}'; }
# Stages files through the tools.
stage() {
    tool git_status
    index=$(grep -o '"index":"[0-9a-f]\{64\}"' "$ROOT/said" | cut -d: -f2)
    tool stage_changes "{\"paths\": [\"$1\"], \"expectedHead\": \"$(git rev-parse HEAD)\", \"expectedIndex\": $index}"
}
message() { git log -1 --format=%B "${1:-HEAD}"; }
clean() { is "$(git status --porcelain)" ''; }
paused() { bm status | grep 'in progress'; }
guard() { run bm guard "$1" && grep -x allow "$ROOT/said"; }
