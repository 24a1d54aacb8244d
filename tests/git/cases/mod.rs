//! The hard cases of each changing tool.
