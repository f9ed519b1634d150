//! The end-to-end tests, in one binary. They run the built program, so start them with `cargo xtask test`.
#![cfg(test)]

mod caching;
mod commands;
mod detector;
mod errors;
mod families;
mod honesty;
mod predict;
mod project;
mod reference;
mod report;
mod resume;
mod stored;
mod tools;
