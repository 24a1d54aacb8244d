//! Staging, restoring, reverting and committing.
