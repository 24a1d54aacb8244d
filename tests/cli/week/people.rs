//! The commands that only a person types.

super::stories! {
    diff_shows_commits_edits_and_new_files_and_nothing_of_the_base: r#"
        new f; c committed; echo edited >> README.md; echo fresh > new; state=$(git status -s)
        at main; c later; run bm diff f
        said 'Write committed'; said +committed; said +edited; said +fresh; not said later
        run bm diff f --stat; said '3 files changed'; run bm diff; said +later
        at f; is "$(git status -s)" "$state"; run bm diff --json; said '"base":"main"'
        echo "key = ghp_$(echo aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6)" > new; run bm diff; not said aB3dE6"#

    diff_and_commit_use_gits_pager_and_editor_on_a_terminal: r#"
        terminal() { SHELL=/bin/sh script --quiet --return --command "'$BRANCHME' $1" /dev/null </dev/null; }
        unset GIT_PAGER GIT_EDITOR; git config core.pager 'cat > "$ROOT/paged"'; touch a; echo text > b
        terminal diff; grep +text "$ROOT/paged"
        git config branchme.commitStyle conventional; git config core.editor 'sed -i "1s/.*/Add a/"'
        not run terminal commit; said 'message is saved'; saved=$(grep -o '/[^ ]*COMMIT_EDITMSG' "$ROOT/said")
        is "$(cat "$saved")" 'Add a'; rm "$saved"; rmdir "${saved%/*}"
        git config core.editor 'sed -i "1s/.*/feat: a\n\n#1 asked/"'; terminal commit
        git config core.editor 'sed -i 1s/feat/fix/'; terminal 'commit --amend'
        is "$(message)" "$(printf 'fix: a\n\n#1 asked')"
        git config core.editor false; not terminal 'commit --amend'"#

    new_moves_the_changes_and_one_undo_moves_them_back: r#"
        echo staged > one; git add one; echo edit >> README.md; touch two; state=$(git status -s)
        new f --move 2> "$ROOT/said"; not said warning: ; is "$(git status -s)" "$state"; at main; clean
        bm undo; is "$(git status -s)" "$state"; not exists f"#

    a_move_that_would_conflict_makes_nothing: r#"
        c line 1; git branch old; c line 2; echo 3 > line
        not run bm new f --from old --move; not exists f; is $(cat line) 3; follow; clean"#

    branch_names_complete: r#"
        git branch fix-a; git branch 'fix-$(x)'; git branch other; mkdir ../bin; ln -s "$BRANCHME" ../bin/branchme
        export PATH="$ROOT/bin:$PATH"
        offered() { bash -c 'eval "$(branchme completions bash)"; COMP_WORDS=(branchme "$@"); COMP_CWORD=$#
            $(complete -p branchme | sed "s/.*-F \([^ ]*\).*/\1/") branchme "${!#}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[*]}"' - "$@"; }
        is "$(offered switch fi)" 'fix-\$\(x\) fix-a'; is "$(offered merge --into ot)" other
        is "$(offered new x --from origin/m)" origin/main; is "$(offered remove ot)" other
        is "$(offered swi)" switch; is "$(offered diff --st)" --stat
        is "$(fish -c 'branchme completions fish | source; complete -C "branchme switch ot"')" other
        is "$(zsh -fc 'compdef() { :; }; compadd() { shift; echo $@; }; eval "$(branchme completions zsh)"
            words=(branchme switch ot) CURRENT=3 PREFIX=ot; _branchme_with_branches')" other"#

    switch_goes_back_with_a_dash: r#"
        bm new f; mkdir ../bin sub; ln -s "$BRANCHME" ../bin/branchme; export PATH="$ROOT/bin:$PATH"
        not run env -u OLDPWD branchme switch -; said 'has not come here'
        steps='branchme switch f; branchme switch; cd sub; branchme switch - >/dev/null; pwd; branchme switch - >/dev/null; pwd'
        went() { is "$(tail -n 2 | sed 's,.*/,,' | paste -sd,)" f,repo; }
        bash -c "eval \"\$(branchme shell-init bash)\"; $steps" | went
        fish -c "branchme shell-init fish | source; $steps" | went"#

    the_log_has_one_short_line_for_each_change: r#"
        new fix; touch a; bm commit -m 'feat: a'; bm push; bm log > "$ROOT/said"
        is $(wc -l < "$ROOT/said") 3; is $(grep -c '  fix  ' "$ROOT/said") 3; not grep '.\{100\}' "$ROOT/said""#

    nothing_to_prune_names_the_young: "
        new f; c one; bm merge; at main; run bm prune; said 'spared as young: f'; follow; said 'remove  f'"
}
