//! Reads of the status, differences, history and conflicts.
