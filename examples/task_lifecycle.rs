//! One task from start to finish.

fn main() {}
