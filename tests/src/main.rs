//! The end-to-end tests, in one binary. It is a test of the package `ocellus`, so Cargo builds the program for it.

mod caching;
mod commands;
mod convert;
mod detector;
mod errors;
mod families;
mod faults;
mod figures;
mod head;
mod honesty;
mod losses;
mod predict;
mod pretrained;
mod project;
mod reference;
mod report;
mod resume;
mod stored;
mod tools;
mod train;
mod usage;
mod video;
