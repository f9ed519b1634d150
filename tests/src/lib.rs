//! The end-to-end tests, in one binary.
#![cfg(test)]

mod families;
