//! The ways in which GitHub's API misleads or fails a client.
