//! The trunk, shared branches, bases, stacks and the merge proof, each told as a user's session.

mod base;
mod drift;
mod merged;
mod model;
mod shared;
mod stacks;
mod sync;
mod trunk;

use crate::story::{clone, play, stories};
