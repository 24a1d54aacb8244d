//! Reads, layouts, policy and bad input.
