//! One fuzzer for all parsers; `BRANCHME_FUZZ` names the target. Run it through `scripts/fuzz`.

#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
mod targets;

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| targets::run(input));

#[cfg(not(fuzzing))]
fn main() -> Result<(), &'static str> {
    Err("run it through scripts/fuzz")
}
