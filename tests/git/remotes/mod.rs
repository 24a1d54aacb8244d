//! Remotes, fetching, pushing, rebasing and credentials.
