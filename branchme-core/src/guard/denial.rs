//! How a check says that a command must not run.

/// Why a command must not run, and what to do instead. The first denial ends the judgement.
pub(super) struct Denial(pub String);

/// The result of a check: its value if the command may go on, or else the denial.
pub(super) type Judged<T = ()> = Result<T, Denial>;

impl Denial {
    pub(super) fn too_complex(why: &str) -> Self {
        Self(format!(
            "This command can't be checked: {why}. Split it up, and write long content with the write tool."
        ))
    }

    /// Says that the denial is about one of the paths that a command may mean.
    pub(super) fn of_unknown_path(self) -> Self {
        Self(format!(
            "There is no telling which path this names, so write it out. At worst: {}",
            self.0
        ))
    }

    pub(super) fn too_deep() -> Self {
        Self::too_complex("it nests too deeply")
    }
}
