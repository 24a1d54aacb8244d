//! Undo, crash recovery and the journal itself.
