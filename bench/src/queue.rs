//! The merge queue beside plain merges, and beside its check.

use std::rc::Rc;

use crate::Goal::AtMost;
use crate::fixture::{Fixture, Shape};
use crate::measure::{Side, process, processes};
use crate::{Case, Result, case};

pub(crate) const CASES: &[Case] = &[
    case("queue, 12 green branches, an empty check / 12 git merge", AtMost(2.0, 1), green),
    case("queue, 1 bad branch among 16 / its check", AtMost(10.0, 1), one_bad),
];

/// Each branch changes a file of its own, and `main` has moved on to the tag `start`.
fn fleet(branches: usize) -> Result<(Rc<Fixture>, Vec<String>)> {
    let fixture = Shape::USUAL.build()?;
    fixture.sh(&format!(
        r#"for n in $(seq 1 {branches}); do
            git switch -qc work-$n main; echo done >> src/0/$n.txt; git commit -qam Work
        done
        git switch -q main; echo news > news; git add news; git commit -qm News; git tag start"#
    ))?;
    Ok((fixture, (1..=branches).map(|n| format!("work-{n}")).collect()))
}

fn green() -> Result<Vec<Side>> {
    let ((fixture, names), (plain, _)) = (fleet(12)?, fleet(12)?);
    let sources = names.clone();
    let ours = process(move || {
        fixture.git(&["reset", "--quiet", "--hard", "start"])?;
        let mut merge = fixture.branchme(&["merge", "--check", "true"])?;
        merge.args(&sources).stderr(std::process::Stdio::null());
        Ok(merge)
    });
    let each = processes(move || {
        plain.git(&["reset", "--quiet", "--hard", "start"])?;
        Ok(names.iter().map(|name| plain.git_command(&["merge", "--no-edit", name])).collect())
    });
    Ok(vec![ours, each])
}

fn one_bad() -> Result<Vec<Side>> {
    const CHECK: &str = "sleep 0.5; ! grep -q done src/0/11.txt";

    let (fixture, names) = fleet(16)?;
    let alone = fixture.clone();
    let binary = fixture.branchme(&[])?.get_program().to_owned();
    let ours = process(move || {
        fixture.git(&["reset", "--quiet", "--hard", "start"])?;
        let mut merge = fixture.command("sh");
        merge.args(["-c", r#""$0" "$@" 2>/dev/null; [ $? = 3 ]"#]).arg(&binary);
        merge.args(["merge", "--check", CHECK]).args(&names);
        Ok(merge)
    });
    let check = process(move || {
        let mut check = alone.command("sh");
        check.args(["-c", CHECK]);
        Ok(check)
    });
    Ok(vec![ours, check])
}
