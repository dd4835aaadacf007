//! End-to-end tests of the `aipo` command: its output and exit status, for good input and bad.

mod check;
mod fmt;
mod fuzz;
mod host;
mod javascript;
mod limits;
mod manual;
mod packages;
mod profile;
mod project;
mod repl;
mod run;
mod simulation;
mod test;
mod usage;
