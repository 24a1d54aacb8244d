//! The `branchme` binary, as people and scripts use it.
