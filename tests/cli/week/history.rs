//! Authors, the filters of `git_log`, and `git_blame`.

super::stories! {
    the_log_gives_authors_and_filters_by_plain_text: r#"
        GIT_AUTHOR_NAME='Ada L' GIT_AUTHOR_EMAIL=ada@example.com c one 'a.b'; c two axb; c one gone
        tool git_show '{"ref": "HEAD~2"}'; said 'Ada L <ada@example.com>'
        found() { tool git_log "$1"; is "$(grep -o '"subject":"[^"]*"' "$ROOT/said" | cut -d'"' -f4 | paste -sd,)" "$2"; }
        found '{"author": "ada l"}' 'Write one a.b'; said '"author":"Ada L"'
        found '{"grep": "A.B"}' 'Write one a.b'; found '{"grep": "--all"}' ''
        found '{"pickaxe": "a.b"}' 'Write one gone,Write one a.b'; found '{"limit": 1}' 'Write one gone'
        found '{"pickaxe": "a.b", "author": "Ada", "paths": ["one"]}' 'Write one a.b'
        for bad in '"limit": 0' '"limit": 101' '"grep": ""' '"author": "a\nb"'; do not tool git_log "{$bad}"; done"#

    a_pickaxes_pages_miss_nothing_and_repeat_nothing: r#"
        c one needle; c two; c three needle; c four; c five needle; after=
        for file in five three one; do
            tool git_log "{\"pickaxe\": \"needle\", \"limit\": 1$after}"; said "Write $file"
            after=", \"after\": $(grep -o '"next":[^,}]*' "$ROOT/said" | cut -d: -f2-)"
        done; said '"complete":true'"#

    blame_numbers_the_lines_of_the_working_file: r#"
        seq 3 > list; git add list; GIT_AUTHOR_NAME=Ada git commit -qm First; echo 4 >> list; git commit -qam Second
        sed -i 1izero list; tool git_blame '{"path": "list"}'
        said 'Not committed\n 1: zero\n'; said '\"First\" by \"Ada\"\n 2: 1\n 3: 2\n 4: 3\n'
        tool git_blame '{"path": "list", "lines": "5-99"}'; said Second; not said First
        for bad in '"list", "lines": "6"' '"list", "lines": "3-2"' '"nope"' '"."' '"../x"'; do
            not tool git_blame "{\"path\": $bad}"
        done"#

    blame_pages_and_shows_no_secret: r#"
        seq 400 > list; git add list; git commit -qm List; tool git_blame '{"path": "list"}'; said '"next":"301-400"'
        body=MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj; kind='PRIVATE KEY'
        printf -- "-----BEGIN $kind-----\n$body\n$body\n-----END $kind-----\n" > notes; git add notes; git commit -qm Key
        tool git_blame '{"path": "notes", "lines": "3"}'; said REDACTED; not said $body"#
}
