//! End-to-end tests of the `aipo` command: its output and exit status, for good input and bad.

mod check;
mod fmt;
mod project;
mod simulation;
mod usage;
