//! Everyday jobs from end to end: messages, amending, conflicts, backports and republishing.

mod history;
mod messages;
mod paused;
mod people;
mod picks;
mod replace;

use crate::story::{clone, play, stories};
