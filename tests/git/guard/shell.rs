//! The shell's grammar: what runs is followed, and what is data is not.

use super::*;

#[test]
fn a_write_is_found_wherever_it_runs() {
    let table = r#"
        true && false || rm ../main/f
        true | (cd ../main; rm f) &
        ( (rm ../main/f) )
        { cd ../main; }; rm f
        cd ../main; cd missing; rm f
        cd ../main; pushd /; pushd /tmp; popd; popd; rm f
        cd ../main; cd /; cd -; rm f
        cd "$(cd ../main && pwd)"; rm f
        for d in . ../main; do rm $d/f; done
        for f in ../main/*; do touch "${f%.x}.y"; done
        while true; do rm f; cd ../main; done
        if cd ../main; then rm f; fi
        echo $(case a in a) rm ../main/f;; esac)
        ( case a in a) :;; esac ); rm ../main/f
        echo "a $(echo "b `rm ../main/f`")"
        echo ${x:-$(rm ../main/f)} ~99999999999999999999999
        echo $((1 << $(rm ../main/f)))
        ((x = 1 << 2))⏎rm ../main/f
        [[ ( -n $(rm ../main/f) ) ]]
        diff <(rm ../main/f) f
        echo > >(tee ../main/f)
        cat <<EOF⏎it's $(rm ../main/f)⏎EOF
        cat <<EOF > "${MAIN}/f"⏎x⏎EOF
        cat <<-A <<'B'⏎	A⏎'⏎B⏎rm ../main/f
        cat <<'EOF' | sh⏎rm ../main/f⏎EOF
        git commit -m "$(cat <<'EOF'⏎Don't :) "⏎EOF⏎)" && rm ../main/f
        echo sed -i s/a/b/ ../main/f | sh
        echo # it's⏎rm ../main/f
        rm \⏎ ../ma'i'"n"/f
        rm ../{task,main}/f
        rm ~/../project/main/f
        wipe() { rm "$@"; }; wipe ../main/f
        eval 'rm ../main/f'
        sudo -u x env A=1 nice -n 1 timeout 5 rm ../main/f
        env -C ../main rm f
        bash -euo pipefail -c 'rm "$1"' - ../main/f
        find ../main -name f -exec rm {} +
        find ../main | while read -r f; do rm "$f"; done
        rm ../main/f⏎fi
        rm ../main/f⏎echo '"#;
    for Project { task, .. } in Project::both() {
        denies(&task, "on the protected branch", table);
    }
}

const EVERYDAY_READS: &str = r#"
    cd . && cargo test 2>&1 | tail -20
    git status --short && git diff --stat; git log --oneline -5
    python3 -c "import json; print([[x['a'] for x in (1, 2)], {'b': \"(\"}])"
    jq -r '.[] | select(.a > 1) | "\(.b) ${c} $(rm ../main/f)"' f
    echo "$(cat <<'EOF'⏎1) Don't `rm ../main/f` (it's "bad⏎EOF⏎)"
    cat <<'EOF'⏎$(rm ../main/f) > ../main/f⏎EOF
    echo "\$(rm ../main/f)" $'it\'s' # ; rm ../main/f
    for ((i = 0; i < 3; i++)); do echo $((i << 1)) ${#a[@]} "${a[i]}"; done
    a=(1 "2 3"); [[ $a =~ ^(a|b)+$ && ( (a > b) ) ]] && case $a in (1|2) ls;; *) ;; esac
    while IFS= read -r line; do echo "${line//a/b}"; done < <(ls) 2>/dev/null
    find . \( -name '*.rs' -o -name x \) -exec grep -l x {} \;"#;

#[test]
fn everyday_commands_pass() {
    let writes = r#"
        git add -A && git commit -m "$(cat <<'EOF'⏎Fix it (don't ask)⏎⏎1) It's "odd⏎EOF⏎)"
        (cd ../main && git log); rm f
        cd ../main | true; rm f
        mkdir -p src/{a,b} && sed -i 's/a/b/' f"#;
    let source = "const a = `${b.map((c) => [c, {d: '${e'}])}`; if (x) { // it's $(\n".repeat(5000);
    let template = "\\${a[{(} ${HOME} it's [[[ $(pwd)\n".repeat(500);
    for Project { main, task } in Project::both() {
        allows(&main, EVERYDAY_READS);
        allows(&task, EVERYDAY_READS);
        allows(&task, writes);
        for script in [format!("cat > f <<'E'\n{source}E"), format!("cat > f <<E\n{template}E")] {
            assert_eq!(reason(&task, &script, Rules::All), None);
            assert!(reason(&main, &script, Rules::All).unwrap().contains("read-only"));
        }
    }
}

#[test]
fn a_syntax_error_is_denied_only_in_a_protected_checkout() {
    let (Project { main, task }, table) = (Project::configured(), "echo 'a\necho $(\nif a; fi");
    denies(&main, "syntax error", table);
    allows(&task, table);
}

#[test]
fn an_ordinary_command_is_judged_without_a_process() {
    for Project { main, task } in Project::both() {
        let path = task.sandbox.variables()["PATH"].clone();
        let script = format!("echo \"$*\" >> \"$HOME/seen\"; PATH='{path}' exec git \"$@\"");
        task.sandbox.set_env("PATH", task.write_script("../../bin/git", &script).parent().unwrap());
        task.write("../../home/seen", "");
        allows(&task, EVERYDAY_READS);
        allows(&task, "echo > f\nrm f\ngit add -A && git commit -m x\ngit push -u origin task");
        denies(&main, "read-only", "echo > f\ngit commit");
        assert_eq!(task.read("../../home/seen"), "");
        allows(&task, "git reset --hard");
        assert!(task.read("../../home/seen").contains("status"));
    }
}
