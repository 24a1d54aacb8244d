//! The tools through the library, on real Git.

mod cases;
mod fleet;
mod flow;
mod guard;
mod index;
mod inspect;
mod placements;
mod programs;
mod reads;
mod remotes;
