//! Reads, layouts, policy and bad input.

mod added_tools;
mod agreement;
mod catalog;
mod config;
mod context;
mod docs;
mod driver;
mod environment;
mod hints;
mod input;
mod oracle;
mod policy;
mod processes;
mod random;
mod scale;
mod trace;
mod typed;
