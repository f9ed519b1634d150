//! Each stage: `declare` gives its place in the graph, and its function gives its result, from the store if it is there.

pub mod choose;
pub mod declare;
pub mod features;
pub mod report;
pub mod scan;
pub mod task;
