//! What each stage computes. A stage's function gives its result, from the store if it is there.

pub mod choose;
pub mod detector;
pub mod features;
pub mod model;
pub mod report;
pub mod scan;

use ocellus_core::Result;

use crate::graph::Task;
use crate::run::Run;

/// Sees to it that a stage's result is in the store.
pub fn complete(run: &Run, task: &Task) -> Result<()> {
    match task {
        Task::Data => run.dataset().map(drop),
        Task::Features(name) => features::features(run, name).map(drop),
        Task::Search(name) => model::search(run, name).map(drop),
        Task::Fit(name) => model::fit(run, name).map(drop),
        Task::Evaluate(name) => model::evaluate(run, name).map(drop),
        Task::Choose => choose::choose(run).map(drop),
        Task::Scan(name) => scan::scan(run, name).map(drop),
        Task::Detector(name) => detector::fit(run, name).map(drop),
        Task::EvaluateDetector(name) => detector::evaluate(run, name).map(drop),
        Task::Report => report::report(run).map(drop),
    }
}
