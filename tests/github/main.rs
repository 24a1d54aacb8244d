//! The GitHub tools and landing, against stand-ins on loopback.

mod conformance;
mod emulate;
mod flow;
mod land;
mod traps;
