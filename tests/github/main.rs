//! The GitHub tools and landing, against stand-ins on loopback.

mod land;
mod traps;
