//! The tools that read the status, differences, history and conflicts.
