//! Every job, by name.

mod face_study;
mod pretrained;
mod learners;
mod loading;

use anyhow::Result;

use crate::figure::Figure;
use crate::rig::Rig;

pub type Figures = Result<Vec<Figure>>;
type Job = (&'static str, fn(&Rig) -> Figures);

#[rustfmt::skip]
pub const BENCH: &[Job] = &[
    ("loading", loading::photos),
    ("search-svm-pixels", |rig| face_study::kernel_search(rig, "svm", "pixels", 25.0)),
    ("search-svm-boxes", |rig| face_study::kernel_search(rig, "svm", "boxes", 15.0)),
    ("search-laplacian-pixels", |rig| face_study::kernel_search(rig, "laplacian", "pixels", 15.0)),
    ("pretrained", pretrained::training),
    ("svm-small", |rig| learners::svm(rig, "2000")),
    ("svm-large", |rig| learners::svm(rig, "20000")),
    ("logistic-penalties", learners::penalties),
    ("logistic-path", learners::path),
    ("logistic-descent", learners::descent),
];

#[rustfmt::skip]
pub const VERIFY: &[Job] = &[
    ("face-study", face_study::agreement),
    ("pretrained", pretrained::agreement),
];

pub fn listing() -> String {
    let names = |jobs: &[Job]| jobs.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    format!("Jobs of `bench`: {}\n\nJobs of `verify`: {}", names(BENCH), names(VERIFY))
}
